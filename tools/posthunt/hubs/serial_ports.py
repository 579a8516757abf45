"""The serial ports of hubs on a cable, and why one does not open."""

import errno
import os
import sys

from serial.tools import list_ports

from posthunt.errors import JobFailed
from posthunt.hubs.profile import Link


def plugged_in(link: Link) -> dict[str, str]:
    """Each port with such a hub on it, and what the hub calls itself where the system tells."""
    ports = sorted(list_ports.comports(), key=lambda port: port.device)
    return {port.device: port.product or "" for port in ports if (port.vid, port.pid) in link.usb_ids}


def the_only(ports: dict[str, str]) -> str:
    if len(ports) > 1:
        raise JobFailed(f"Several hubs found. Choose one with --port: {', '.join(ports)}")
    return next(iter(ports))


def none_found(title: str) -> str:
    return (
        f"No {title} found. Turn it on, and connect it with a USB cable that carries data: some only charge. "
        "For another kind of hub, give --robot."
    )


def refusal(port: str, error: OSError, link: Link) -> JobFailed:
    # Windows denies access to a port that is in use, and its serial library gives no error number.
    if error.errno in (errno.EBUSY, errno.EAGAIN) or (sys.platform == "win32" and port in plugged_in(link)):
        return JobFailed(f"Another program is using {port}. Close {link.app} and any terminal, and retry.")
    if error.errno in (errno.EACCES, errno.EPERM) and sys.platform != "win32":
        import grp

        group = {entry.gr_gid: entry.gr_name for entry in grp.getgrall()}.get(os.stat(port).st_gid, "dialout")
        return JobFailed(
            f"You have no permission to use {port}. Run `sudo usermod -aG {group} $USER`, and log in again."
        )
    return JobFailed(f"No hub is on {port}. Plug it in, or leave --port out to have it found.")
