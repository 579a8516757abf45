"""`sim --watch`, as a student runs it: a real process, real saves and real browsers."""

import http.client
import re
import shutil
import signal
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

from host_tests.tools.replay.firefox import firefox_tab

PATIENCE_S = 120
OPENING = "from hw.config import Hub, Settings\nfrom lib.rover import Rover\nfrom moves.arm import FAR\n"
OPENING += "with Rover(Hub, Settings) as robot:\n"
TABLE = "floor = {length_mm = 1500, width_mm = 900}\nstart = {x_mm = 200, y_mm = 300}\n"


class Watcher:
    def __init__(self, folder):
        self.folder = folder
        (folder / "moves").mkdir()
        self.save("moves/arm.py", "FAR = 50\n")
        self.save("table.toml", TABLE)
        self.save("robot.toml", 'extends = "prime"\n')
        self.program("robot.straight(FAR)")
        flags = ["table.toml", "--robot", "robot.toml", "--program", "main.py", "--watch"]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "posthunt", "sim", *flags],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a terminal
        )
        self.address = re.search(r"http://\S+", self.process.stdout.readline())[0]

    def save(self, name, text):
        """As many editors do: to another name first."""
        (self.folder / "draft").write_text(text)
        (self.folder / "draft").replace(self.folder / name)

    def program(self, line):
        self.save("main.py", f"{OPENING}    {line}\n")

    def get(self, path="/", **headers):
        connection = http.client.HTTPConnection(urlsplit(self.address).netloc, timeout=PATIENCE_S)
        connection.request("GET", path, headers=headers)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()

    def shows(self, text):
        return until(lambda: text in (page := self.get()[1]) and page)


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.fixture(scope="module")
def watcher(tmp_path_factory):
    watcher = Watcher(tmp_path_factory.mktemp("team"))
    yield watcher
    watcher.process.send_signal(signal.SIGINT)
    _, complaints = watcher.process.communicate(timeout=PATIENCE_S)
    assert (watcher.process.returncode, complaints) == (0, "")


def test_each_kind_of_input_is_followed_and_an_error_keeps_the_last_good_run(watcher):
    watcher.program("robot.straight(FAR)")
    watcher.save("moves/arm.py", "FAR = 61\n")
    watcher.shows("straight(61)")
    for name, broken, mended, message in [
        ("moves/arm.py", "FAR = (\n", "FAR = 61\n", "arm.py: line 1"),
        ("moves/arm.py", "FAR = None + 1\n", "FAR = 61\n", "arm.py:1: TypeError"),
        ("robot.toml", 'extends = "prim"\n', 'extends = "prime"\n', "robot.toml: "),
        ("table.toml", TABLE + "<b>", TABLE, "table.toml: "),
    ]:
        watcher.save(name, broken)
        assert "straight(61)" in watcher.shows(message)
        watcher.save(name, mended)


def test_a_save_ends_a_program_that_would_never_end(watcher):
    watcher.program("sum(iter(int, 1))  # within a built-in, where no time limit can cut it off")
    until(lambda: watcher.get("/version")[1].endswith("playing"))
    time.sleep(1)  # for it to reach that line
    watcher.program("robot.turn(17)")
    watcher.shows("turn(17)")


def test_it_serves_its_page_and_nothing_else_to_this_computer_alone(watcher):
    assert urlsplit(watcher.address).hostname == "127.0.0.1"
    assert [watcher.get(path)[0] for path in ("/", "/version", "/main.py")] == [200, 200, 404]
    assert watcher.get(Host="another.example")[0] == 400


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, require, tmp_path):
    if request.param == "chromium":
        yield request.getfixturevalue("browser").new_page()
    else:
        with firefox_tab(require(shutil.which("firefox-esr"), "needs `firefox-esr`"), tmp_path) as tab:
            yield tab


def test_an_open_page_follows_the_saves(watcher, tab):
    def has(selector, text):
        try:
            return text in tab.evaluate(f"document.querySelector('{selector}').textContent")
        except Exception:  # it was reloading just then
            return False

    tab.goto(watcher.address)
    watcher.program("sum(iter(int, 1))")
    until(lambda: has("#playing.now", "Playing"))
    for size, angle in (({"width": 1366, "height": 768}, 21), ({"width": 390, "height": 844}, 22)):
        tab.set_viewport_size(size)
        watcher.program(f"robot.turn({angle})")
        until(lambda angle=angle: has("body", f"turn({angle})"))
        watcher.program("robot.trun(1)")
        until(lambda: has("#error", "main.py: line 5: robot has no trun; did you mean turn?"))
        assert has("body", f"turn({angle})") and has("#error", "the last run without an error")
        assert (
            tab.evaluate("document.getElementById('error').getBoundingClientRect().bottom") < size["height"]
        )


@pytest.mark.parametrize(
    ("flags", "message"), [("", "no file to follow"), ("--program m.py --json", "no JSON")]
)
def test_flags_that_make_no_sense_with_it_are_refused(posthunt, flags, message):
    result = posthunt(f"sim --watch {flags}", m="")
    assert result.exit_code == 2 and message in result.stderr
