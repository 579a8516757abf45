"""The replay page under a finger, in Chromium and Firefox, on a laptop and on a phone either way up.

Each test leaves a picture of its screen in its temporary folder; `--basetemp DIR` says where that is.
"""

import shutil
from pathlib import Path

import pytest

from host_tests.tools.replay.firefox import firefox_tab
from posthunt.replay.page import replay_page
from posthunt.runlog.reader import read_log

FOULED = read_log(Path(__file__).parents[1] / "runlog" / "simulated-v1.phlog")
SCREENS = {"laptop": (1366, 768), "phone": (390, 844), "phone on its side": (844, 390)}
# The middle of an element, if a finger there would land on it.
REACH = """((element) => {
    const box = element.getBoundingClientRect();
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
    return element.contains(document.elementFromPoint(x, y)) ? [x, y] : null;
})"""
ARENA_IS_WHOLE = """(() => {
    const { left, right, top, bottom } = byId("arena").getBoundingClientRect();
    const isSeen = (x, y) => byId("arena").contains(document.elementFromPoint(x, y));
    return bottom - top > 200 &&
        [left + 6, right - 6].every((x) => isSeen(x, top + 6) && isSeen(x, bottom - 6));
})()"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, require, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    path = folder / "run.html"
    path.write_text(replay_page(FOULED, "run.phlog"), encoding="utf-8")
    if request.param == "chromium":
        tab = request.getfixturevalue("browser").new_page(has_touch=True, offline=True)
        tab.touch, tab.errors = tab.touchscreen.tap, []
        tab.on("pageerror", lambda error: tab.errors.append(error))
        tab.goto(path.as_uri())
        yield tab
        tab.close()
    else:
        firefox = require(shutil.which("firefox-esr") or shutil.which("firefox"), "needs Firefox on the PATH")
        with firefox_tab(firefox, folder) as tab:
            tab.goto(path.as_uri())
            yield tab
    assert not tab.errors


def wait_for(tab, condition):
    """And for a frame after it, so that the page has been laid out."""
    assert tab.evaluate(f"""new Promise((answer) => {{
        const givesUp = Date.now() + 30000;
        const look = () => ({condition}) || Date.now() > givesUp
            ? requestAnimationFrame(() => requestAnimationFrame(() => answer(Date.now() <= givesUp)))
            : setTimeout(look, 20);
        look();
    }})"""), condition


def tap(tab, element):
    """Scrolls no further than it takes to reach it."""
    if not tab.evaluate(f"{REACH}({element})"):
        tab.evaluate(f"void ({element}.scrollIntoView({{block: 'end'}}), scrollBy(0, 20))")
        wait_for(tab, f"{REACH}({element})")
    tab.touch(*tab.evaluate(f"{REACH}({element})"))


@pytest.mark.parametrize("screen", SCREENS)
def test_nothing_is_cut_each_mark_is_in_reach_and_a_jump_shows_the_robot(tab, screen, tmp_path):
    width, height = SCREENS[screen]
    tab.set_viewport_size({"width": width, "height": height})
    wait_for(tab, f"replay.cursor && innerWidth == {width}")
    tab.evaluate("void (scrollTo(0, 0), replay.jump(replay.run.opens_at_s))")
    wait_for(tab, f"document.documentElement.scrollWidth <= {width}")
    (tmp_path / "opened.png").write_bytes(tab.screenshot())
    sections = "[...document.querySelectorAll('section')]"
    assert tab.evaluate(f"{sections}.every((part) => part.scrollHeight <= part.clientHeight)")

    marks = "[...byId('marks').children]"
    assert tab.evaluate(f"{marks}.length") == 7 and all(tab.evaluate(f"{marks}.map({REACH})"))
    for index, time_s in ((1, 12.81), (0, 12.714)):  # the bump, and the foul 0.1 s before it
        tap(tab, f"{marks}[{index}]")
        wait_for(tab, f"replay.timeS == {time_s}")

    tap(tab, "document.querySelector('#taken .jump')")
    wait_for(tab, "replay.timeS == 31.893")
    assert tab.evaluate(ARENA_IS_WHOLE)

    tap(tab, "byId('zoom-in')")
    wait_for(tab, "zoom.range.start > 20")
    tap(tab, "byId('whole-run')")
    wait_for(tab, "zoom.range.start == 0")
    tab.evaluate("void scrollBy(0, 200)")
    wait_for(tab, ARENA_IS_WHOLE)
    assert tab.evaluate("replay.timeS") == 31.893
    (tmp_path / "scrolled.png").write_bytes(tab.screenshot())
