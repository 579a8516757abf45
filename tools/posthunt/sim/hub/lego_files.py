"""LEGO MicroPython's `uos` and `open`, over a disk in memory that can fill up and lose power."""

import errno
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from posthunt.sim.hub.micropython import module

_FOLDER, _FILE = 0x4000, 0x8000


class PowerCut(BaseException):
    """The hub is off. Whatever its code does on the way out no longer reaches the disk."""


class Disk:
    def __init__(self, size_bytes: int = 1 << 20):
        self.size_bytes = size_bytes
        self.files: dict[str, bytes] = {}
        self.folders = {""}
        self.changes_until_power_cut: int | None = None

    def free_bytes(self) -> int:
        return max(0, self.size_bytes - sum(map(len, self.files.values())))

    def begin_change(self) -> None:
        if self.changes_until_power_cut == 0:
            raise PowerCut
        if self.changes_until_power_cut is not None:
            self.changes_until_power_cut -= 1

    def place_for(self, path: str) -> str:
        """The name of a file or folder that is about to be made."""
        path = path.strip("/")
        if path.rpartition("/")[0] not in self.folders:
            raise OSError(errno.ENOENT)
        return path

    def existing(self, path: str) -> str:
        if path.strip("/") not in self.files:
            raise OSError(errno.ENOENT)
        return path.strip("/")


def uos_module(disk: Disk) -> ModuleType:
    def ilistdir(path: str = "") -> Iterator[tuple[str, int, int]]:
        path = path.strip("/")
        if path not in disk.folders:
            raise OSError(errno.ENOENT)
        kinds = dict.fromkeys(disk.folders - {""}, _FOLDER) | dict.fromkeys(disk.files, _FILE)
        found = [(name.rpartition("/"), kind) for name, kind in sorted(kinds.items())]
        return iter([(name, kind, 0) for (folder, _, name), kind in found if folder == path])

    def mkdir(path: str) -> None:
        path = disk.place_for(path)
        if path in disk.folders or path in disk.files:
            raise OSError(errno.EEXIST)
        if not disk.free_bytes():
            raise OSError(errno.ENOSPC)
        disk.begin_change()
        disk.folders.add(path)

    def remove(path: str) -> None:
        path = disk.existing(path)
        disk.begin_change()
        del disk.files[path]

    def rename(old_path: str, new_path: str) -> None:
        old_path, new_path = disk.existing(old_path), disk.place_for(new_path)
        disk.begin_change()
        disk.files[new_path] = disk.files.pop(old_path)

    return module("uos", ilistdir=ilistdir, mkdir=mkdir, remove=remove, rename=rename)


def open_function(disk: Disk) -> Callable[..., Any]:
    class File:
        def __init__(self, path: str, mode: str = "r"):
            if mode not in ("r", "rb", "w", "wb", "a", "ab"):
                raise ValueError("invalid mode")
            self._mode: str | None = mode
            self._text = "b" not in mode
            self._path = disk.existing(path) if "r" in mode else disk.place_for(path)
            if self._path in disk.folders:
                raise OSError(errno.EISDIR)
            self._unread = disk.files.get(self._path, b"")
            if "r" not in mode:
                disk.begin_change()
                disk.files[self._path] = self._unread if "a" in mode else b""

        def read(self) -> str | bytes:
            if not self._mode or "r" not in self._mode:
                raise OSError(errno.EINVAL)
            data, self._unread = self._unread, b""
            return data.decode() if self._text else data

        def write(self, data: str | bytes) -> int:
            if not self._mode or "r" in self._mode:
                raise OSError(errno.EINVAL)
            data = data.encode() if isinstance(data, str) else bytes(data)
            disk.begin_change()
            free_bytes = disk.free_bytes()
            disk.files[self._path] += data[:free_bytes]
            if len(data) > free_bytes:
                raise OSError(errno.ENOSPC)
            return len(data)

        def close(self) -> None:
            self._mode = None

        def __enter__(self) -> "File":
            return self

        def __exit__(self, *_error: object) -> None:
            self.close()

    return File
