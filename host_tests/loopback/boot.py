"""Makes MicroPython 1.29 a hub, with a confined disk and stand-ins for its devices. Then it runs main.py."""

import builtins
import os
import sys

import bench
import spike_devices
import vfs
import xrp_devices
from bench import Things

disk, folder, firmware, start_main = sys.argv[1:]
bench.presses_file = open(folder + "/presses")  # noqa: SIM115  (out of reach once the disk is mounted)
bench.events_file = open(folder + "/events", "a")  # noqa: SIM115
vfs.umount("/")
if firmware != "spike2, unmounted":
    vfs.mount(vfs.VfsPosix(disk), "/")
os.chdir("/")
sys.path[:] = ["", "/lib"]
print("confined")


class BadFile:
    """A .mpy being written to a disk that is full, or that silently drops a byte."""

    def __init__(self, file):
        self.file = file

    def write(self, data):
        if firmware == "spike2, full disk":
            raise OSError(28)
        return self.file.write(data[1:]) + 1

    def close(self):
        self.file.close()


def open_on_bad_disk(path, mode="r", real_open=open):
    file = real_open(path, mode)
    return BadFile(file) if mode == "wb" and path.endswith(".mpy") else file


if firmware.endswith("disk"):
    builtins.open = open_on_bad_disk

if firmware.startswith("spike2"):
    sys.modules.update(spike_devices.MODULES)
elif firmware == "spike3":
    sys.modules["hub"] = Things(light_matrix=Things(), port=Things(A=0, B=1))
elif firmware.startswith("xrp"):
    sys.modules.update(xrp_devices.MODULES)
    if firmware == "xrp, old":
        sys.modules["sys"] = Things(implementation=Things(version=(1, 25, 0), _mpy=6))

if start_main == "yes" and "main.py" in os.listdir("/"):
    with open("/main.py") as main:
        exec(compile(main.read(), "main.py", "exec"), {"__name__": "__main__"})
