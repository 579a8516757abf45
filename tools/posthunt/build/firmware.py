"""Finds the firmware's source."""

from functools import cache
from pathlib import Path
from runpy import run_path

PACKAGES = ("lib", "modes", "hw")
CONFIG_MODULE = "hw.config"
MENU_MODULE = "modes.menu"
WORKSHOP_MODULE = "modes.workshop"


def firmware_root() -> Path:
    """The folder that holds main.py: the checkout we are in, or else the copy that came with this package."""
    package = Path(__file__).resolve().parents[1]
    for folder in (Path.cwd(), *Path.cwd().parents, package.parents[1]):
        if (folder / "main.py").is_file() and (folder / "tools" / "posthunt").is_dir():
            return folder
    return package / "_firmware"


def path_of(module: str) -> str:
    return module.replace(".", "/") + ".py"


def is_firmware(module: str) -> bool:
    return module.partition(".")[0] in PACKAGES and (firmware_root() / path_of(module)).is_file()


@cache
def strategies() -> tuple[str, ...]:
    return tuple(name for name, _ in run_path(str(firmware_root() / "modes" / "strategies.py"))["STRATEGIES"])
