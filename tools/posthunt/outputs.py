"""The one rule for every file that a command writes.

A command may replace a file of the same kind that posthunt generated and nobody edited. Anything else takes
`--force`. A generated file is known by its seal, which names its kind and holds a digest of its content.
"""

import hashlib
import io
import itertools
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from posthunt.errors import BadInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BYTES = 1 << 28  # nothing generated is this large, so a larger file is not even read


class Kind(NamedTuple):
    name: str
    # How the seal is appended to the file. Where the format has no comments, it is a hidden file beside it.
    comment: str = ""


PAGE = Kind("replay page", "\n<!-- {} -->\n")
PICTURE = Kind("picture", "\n<!-- {} -->\n")  # a comment in SVG; PNG and PDF readers stop before it
ENCODER_LOG = Kind("encoder log")
CAMPAIGN = Kind("campaign")
STARTER = Kind("starter robot file", "\n# {}\n")
REHEARSED_ROBOT = Kind("rehearsal's robot file", "\n# {}\n")
HALL_ROBOT = Kind("robot file from a hall check", "\n# {}\n")  # its log can make it again
HALL_LEVEL = Kind("level file from a hall check", "\n# {}\n")
SIMULATED_LOG = Kind("simulated log")  # needs no seal: it has checks of its own, and ends with the truth
MEASUREMENTS = Kind("file of measurements")  # cannot be made again, so it is never sealed


def check(*outputs: tuple[Path | None, Kind], force: bool, inputs: Iterable[Path | None] = ()) -> None:
    """Call this before the work. Not even `force` lets an output replace an input, or another output."""
    used = [path for path in inputs if path]
    for path, kind in outputs:
        if path is None or _is_stream(path):
            continue
        if any(_same_file(path, other) for other in used):
            raise BadInput(f"{path}: this command already uses that file; give another name")
        used.append(path)
        if path.is_dir():
            raise BadInput(f"{path}: is a folder; give another name")
        if path.exists() and not (force or _is_generated(path, kind)):
            what = "" if kind is MEASUREMENTS else f", and is no unedited {kind.name} of posthunt's"
            raise BadInput(f"{path}: already exists{what}; give another name, or --force to replace it")
        _check_writable(path)


def write(path: Path, kind: Kind, content: str | bytes) -> None:
    """Writes and seals a file that `check` has passed."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if _is_stream(path):
        path.write_bytes(data)
    elif kind in (SIMULATED_LOG, MEASUREMENTS):
        replace(path, data)
    elif kind.comment:
        replace(path, data + _seal(kind, data))
    else:
        replace(path, data)
        replace(_beside(path), _seal(kind, data))


def keep(first: Path, content: bytes) -> tuple[Path, bool]:
    """Saves what came off a hub, numbered if the name is taken. Says where it is, and whether it is new."""
    path = first
    for count in itertools.count(2):
        if not path.exists():
            break
        if path.is_file() and path.read_bytes() == content:
            return path, False
        path = first.with_stem(f"{first.stem}-{count}")
    replace(path, content)
    return path, True


def write_picture(path: Path, figure: "Figure", **savefig_options: Any) -> None:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        # A user's file name may have letters that the font lacks. They are drawn as boxes.
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not support")
        figure.savefig(picture, format=path.suffix[1:].lower(), **savefig_options)
    write(path, PICTURE, picture.getvalue())


def replace(path: Path, data: bytes) -> None:
    """The old file stands until the new one is whole on the disk."""
    _check_writable(path)
    target = path.resolve()  # a link stays a link
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".posthunt-") as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)


def _is_generated(path: Path, kind: Kind) -> bool:
    if kind is MEASUREMENTS or path.stat().st_size > _MOST_BYTES:
        return False
    data = path.read_bytes()
    if kind is SIMULATED_LOG:
        return _is_simulated_log(data)
    if kind.comment:
        body = data[: -len(_seal(kind, b""))]
        return data == body + _seal(kind, body)
    return _beside(path).is_file() and _beside(path).read_bytes() == _seal(kind, data)


def _is_simulated_log(data: bytes) -> bool:
    from posthunt.runlog.reader import parse_log

    try:
        log = parse_log(data, "")
    except BadInput:
        return False
    return log.truth is not None and not log.damaged


def _seal(kind: Kind, data: bytes) -> bytes:
    words = f"Generated by posthunt: {kind.name} {hashlib.sha256(data).hexdigest()[:16]}"
    return (kind.comment or "{}\n").format(words).encode()


def _beside(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.posthunt")


def _check_writable(path: Path) -> None:
    folder = path.resolve().parent
    if not folder.is_dir():
        raise BadInput(f"{path}: its folder does not exist")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise BadInput(f"{path}: is read-only")


def _is_stream(path: Path) -> bool:
    """Such as /dev/null or a pipe, which holds nothing to lose."""
    return path.is_char_device() or path.is_fifo()


def _same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
