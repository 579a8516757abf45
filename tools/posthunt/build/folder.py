"""Writes a build into a folder, replacing the last build's files and no others."""

import contextlib
import hashlib
import json
from pathlib import Path, PureWindowsPath

from posthunt.errors import BadInput

MANIFEST = "posthunt-build.json"


def write_build(folder: Path, files: dict[str, bytes], force: bool = False) -> None:
    """Unless forced, changes nothing if a file is in the way that no build wrote, or that was edited."""
    manifest = folder / MANIFEST
    listed = read_manifest(manifest.read_bytes()) if manifest.exists() else {}
    if manifest.exists() and not listed and not force:
        raise BadInput(f"{manifest}: is not from an earlier build; choose another --out, or give --force")
    ours = {
        path
        for path, digest in listed.items()
        if (folder / path).is_file() and _sha256((folder / path).read_bytes()) == digest
    }
    for path in files:
        file = folder / path
        if (file.exists() or file.is_symlink()) and path not in ours:
            if force and not file.is_dir():
                ours.add(path)
                continue
            why = "was edited since the last build" if path in listed else "is not from an earlier build"
            raise BadInput(f"{file}: {why}, and would be overwritten; choose another --out, or give --force")
        for parent in file.parents:
            if parent.is_file():
                raise BadInput(f"{parent}: is a file, where the build needs a folder; choose another --out")

    for path in ours:
        (folder / path).unlink()
        for parent in Path(path).parents[:-1]:
            with contextlib.suppress(OSError):  # not empty
                (folder / parent).rmdir()
    folder.mkdir(parents=True, exist_ok=True)
    digests = {path: _sha256(data) for path, data in files.items()}
    manifest.write_text(json.dumps(digests, indent=1) + "\n", encoding="utf-8")
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def read_manifest(data: bytes) -> dict[str, str]:
    """The SHA-256 of each file that a build wrote. What is damaged, or points outside, counts as not ours."""
    try:
        listed = dict(json.loads(data).items())
    except (ValueError, AttributeError):
        return {}
    return {
        path: digest
        for path, digest in listed.items()
        if _stays_inside(PureWindowsPath(path)) and len(str(digest)) == len(_sha256(b""))
    }


def _stays_inside(path: PureWindowsPath) -> bool:
    """A Windows path splits at either slash and knows drives, so this holds on every system."""
    return not path.anchor and ".." not in path.parts


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
