"""Keeps the slow work on the firmware from one command to the next, as Python does in __pycache__."""

import contextlib
import hashlib
import marshal
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

Result = TypeVar("Result")

_PACKAGE = Path(__file__).parents[1]
_WORKERS = ("build/*.py", "sim/hub/loader.py", "sim/hub/metering.py", "sim/hub/costs.py")


def remembered(inputs: object, work: Callable[[], Result]) -> Result:
    """`inputs` is all that the result depends on, but for this package's own code."""
    key = hashlib.sha256(_version() + repr(inputs).encode()).digest()
    file = user_cache_path("posthunt") / key.hex()[:3]  # so there are never more than 4,096
    with contextlib.suppress(OSError):
        kept = file.read_bytes()
        if kept[: len(key)] == _seal(key, data := kept[len(key) :]):
            return marshal.loads(data)
    data = marshal.dumps(result := work())  # type: ignore[arg-type]
    with contextlib.suppress(OSError):  # then it is only slower
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(_seal(key, data) + data)
    return result


def _seal(key: bytes, data: bytes) -> bytes:
    """Tells a file that is whole, and is for this work, from any other."""
    return hashlib.sha256(key + data).digest()


@cache
def _version() -> bytes:
    files = sorted(file for pattern in _WORKERS for file in _PACKAGE.glob(pattern))
    return hashlib.sha256(sys.version.encode() + b"".join(map(Path.read_bytes, files))).digest()
