"""A copy of a hub's whole disk, as a zip file. New firmware may format that disk."""

import errno
import io
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from posthunt.errors import BadInput
from posthunt.hubs.mpremote_link import MpremoteLink

_MOST_BYTES = 32 << 20  # the largest of the hubs' disks


def zip_disk(link: MpremoteLink) -> bytes:
    """It has no dates, so the same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path in link.walk():
            entry, data = zipfile.ZipInfo(path[1:]), b""
            entry.external_attr = (0o40755 if entry.is_dir() else 0o100644) << 16
            if not entry.is_dir() and not link.holds(path, data := link.read(path)):
                raise OSError(errno.EIO, f"{path} reads back wrong")
            archive.writestr(entry, data)
    return content.getvalue()


def read_zip(path: Path) -> dict[str, bytes]:
    """Each file by its path on the hub, and each folder by its path and a slash."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise BadInput(f"{path}: holds more than {_MOST_BYTES >> 20} MiB, which no hub has room for")
            files = {f"/{entry.filename}": archive.read(entry) for entry in archive.infolist()}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise BadInput(f"{path}: not a whole zip file; give the one that `posthunt flash` saved") from error
    if any(".." in PurePosixPath(name).parts or name.startswith("//") for name in files):
        raise BadInput(f"{path}: names a file outside itself; give the one that `posthunt flash` saved")
    return files | {f"{folder}/": b"" for name in files for folder in PurePosixPath(name).parents[:-1]}
