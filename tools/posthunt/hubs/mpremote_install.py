"""Puts a build on a hub's disk, and takes it off again.

The code goes into a new folder, and one rename of main.py then switches to it. Until that moment the hub
starts what it started before, so no pulled cable leaves it with a mix of two builds.
"""

import contextlib
import hashlib
import itertools
from collections.abc import Callable
from pathlib import PurePosixPath

from posthunt.build.folder import MANIFEST, read_manifest
from posthunt.build.image import CODE_FOLDER, LAUNCHER_MARK
from posthunt.build.module import MAIN
from posthunt.errors import JobFailed
from posthunt.hubs.mpremote_link import MpremoteLink

BACKUP = "main.py.stock"
_UNFINISHED = "posthunt.tmp"


def install(
    link: MpremoteLink, code_folder: str, files: dict[str, bytes], on_progress: Callable[[int], None]
) -> list[str]:
    """Returns notes for the user. `on_progress` is told the number of bytes copied so far."""
    old_main = _read(link, MAIN)
    notes = _keep_foreign_main(link, old_main)
    in_use = CODE_FOLDER.findall(old_main.decode(errors="replace"))
    _remove_code_folders(link, keep=in_use)  # left by a flash that was cut short

    code = {f"/{path}": data for path, data in files.items() if path != MAIN}
    for folder in sorted({parent for path in code for parent in PurePosixPath(path).parents[:-1]}):
        link.make_folder(str(folder))
    done = 0
    for path, data in code.items():
        # Flashing the same build again must not rewrite the files that the hub starts from.
        if not (code_folder in in_use and link.holds(path, data)):
            link.write(path, data, lambda part: on_progress(done + part))  # noqa: B023
        done += len(data)
        on_progress(done)

    _replace(link, MAIN, files[MAIN])
    on_progress(done + len(files[MAIN]))
    _remove_stale_files(link, keep=[code_folder])
    return notes


def restore(link: MpremoteLink) -> list[str]:
    """Puts the saved main.py back and removes the firmware. Recorded runs stay."""
    main = _read(link, MAIN)
    if _is_foreign(link, _read(link, BACKUP)):
        notes = _keep_foreign_main(link, main)
        link.rename(f"/{BACKUP}", f"/{MAIN}")
        notes.append("Restored the hub's own main.py, and removed the firmware.")
    elif _is_foreign(link, main):
        notes = ["The hub's main.py is not posthunt's, so it stays as it is."]
    elif not link.board.own_menu:  # it came with no main.py
        if main:
            link.remove(f"/{MAIN}")
        notes = ["Removed the firmware."]
    elif link.board.own_menu[0] in link.files():  # a build was copied by hand, over the only main.py
        _replace(link, MAIN, link.board.own_menu[1])
        notes = [
            f"The hub had no {BACKUP}. Wrote a main.py that starts its own menu, and removed the firmware."
        ]
    else:
        raise JobFailed(
            f"The hub has neither {BACKUP} nor its own menu to restore. {link.board.how_to_install}"
        )
    _remove_stale_files(link, keep=[])
    return notes


def is_displaced(link: MpremoteLink) -> bool:
    """True if the firmware is on the disk, but main.py starts something else."""
    has_code = any(map(CODE_FOLDER.fullmatch, link.folders()))
    return has_code and not _read(link, MAIN).startswith(LAUNCHER_MARK.encode())


def put_back(link: MpremoteLink, saved: dict[str, bytes]) -> list[str]:
    """Writes the files that the disk lacks, as `saved_files.read_zip` gives them. It replaces none."""
    there, written, notes = set(link.walk()), 0, []
    for path in sorted(saved, key=lambda path: (path == f"/{MAIN}", path)):  # last, since it needs the rest
        if path.endswith("/"):
            link.make_folder(path[:-1])
        elif path not in there:
            _replace(link, path[1:], saved[path])
            written += 1
        elif link.holds(path, saved[path]):
            continue
        elif path == f"/{MAIN}":
            notes += _keep_foreign_main(link, saved[path])
        else:
            notes.append(f"The hub has another {path!r}, which stays.")
    return [*notes, f"Put back {written} file{'s' * (written != 1)}."]


def _read(link: MpremoteLink, name: str) -> bytes:
    return link.read(f"/{name}") if name in link.files() else b""


def _keep_foreign_main(link: MpremoteLink, main: bytes) -> list[str]:
    """The first main.py that is not ours becomes the backup, for good. Later ones are kept beside it."""
    if not _is_foreign(link, main):
        return []
    names = link.files()
    for name in itertools.chain([BACKUP], (f"{MAIN}.{number}" for number in itertools.count(1))):
        if name not in names:
            _replace(link, name, main)
            return [f"Saved the hub's main.py as {name} on the hub."]
        if link.holds(f"/{name}", main):
            break
    return []


def _is_foreign(link: MpremoteLink, main: bytes) -> bool:
    """True for a main.py worth keeping: the maker's, or one that its user wrote."""
    if not main or main.startswith(LAUNCHER_MARK.encode()):
        return False
    return hashlib.sha256(main).hexdigest() != _hand_copied(link).get(MAIN)


def _hand_copied(link: MpremoteLink) -> dict[str, str]:
    """The files of a build that was copied with plain mpremote, with their SHA-256."""
    return read_manifest(_read(link, MANIFEST))


def _replace(link: MpremoteLink, name: str, data: bytes) -> None:
    link.write(f"/{_UNFINISHED}", data)
    link.rename(f"/{_UNFINISHED}", f"/{name}")


def _remove_code_folders(link: MpremoteLink, keep: list[str]) -> None:
    for name in link.folders():
        if CODE_FOLDER.fullmatch(name) and name not in keep:
            link.remove_folder(f"/{name}")


def _remove_stale_files(link: MpremoteLink, keep: list[str]) -> None:
    _remove_code_folders(link, keep)
    copied = _hand_copied(link)
    for path, digest in copied.items():
        if path != MAIN and link.sha256(f"/{path}") == digest:
            link.remove(f"/{path}")
    folders = {str(parent) for path in copied for parent in PurePosixPath("/", path).parents[:-1]}
    for folder in sorted(folders, reverse=True):
        if not link.files(folder) and not link.folders(folder):
            with contextlib.suppress(FileNotFoundError):
                link.remove_folder(folder)
    if BACKUP in link.files() and not _is_foreign(link, _read(link, BACKUP)):
        # A build's own main.py, which without its manifest would pass for the maker's.
        link.remove(f"/{BACKUP}")
    for name in {MANIFEST, _UNFINISHED}.intersection(link.files()):
        link.remove(f"/{name}")
