"""How long a student waits: for `sim` to start, and from a save to the new replay under `sim --watch`.

Both are on the clock, so run it on an idle computer.
"""

import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

POSTHUNT = [sys.executable, "-m", "posthunt"]
SIM = [*POSTHUNT, "sim", "table.toml", "--robot", "robot.toml", "--program"]
TRIES = 5
_PAGE_ASKS_S = 0.1


def start_s(folder: Path) -> float:
    """Until a program's first line prints, with the firmware loaded."""
    (folder / "start.py").write_text("from lib.rover import Rover\nprint('started')\n")
    began = time.monotonic()
    command = [sys.executable, "-u", *SIM[1:], "start.py"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout and process.stdout.readline().strip() == b"started"
        process.terminate()
        return time.monotonic() - began


def saves_s(folder: Path) -> list[float]:
    """Until the new page has been fetched, asking as often as the page does."""
    program = folder / "main.py"
    text, waits = program.read_text(), []
    with subprocess.Popen([*SIM, "main.py", "--watch"], cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout
        address = re.findall(r"http://\S+", process.stdout.readline().decode())[0]
        for distance_mm in range(600, 601 + TRIES):
            began = time.monotonic()
            program.write_text(text.replace("straight(600)", f"straight({distance_mm})"))
            while (
                f"straight({distance_mm})" not in build_opener(ProxyHandler({})).open(address).read().decode()
            ):
                time.sleep(_PAGE_ASKS_S)
            waits.append(time.monotonic() - began)
        process.send_signal(signal.SIGINT)
    return waits[1:]  # the first is no save, but the start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*POSTHUNT, "new", scratch], check=True, capture_output=True)
        saves = saves_s(Path(scratch))
        starts = [start_s(Path(scratch)) for _ in range(TRIES)]
    for what, times in (("sim starts in", starts), ("From a save to its replay:", saves)):
        print(f"{what} {statistics.median(times):.2f} s, and at worst {max(times):.2f} s")
