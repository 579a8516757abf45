"""The replay page under a finger, in Chromium and Firefox, on a laptop and on a phone either way up.

Each test leaves a picture of its screen in its temporary folder; `--basetemp DIR` says where that is.
"""

import re
import shutil
from functools import partial
from pathlib import Path

import pytest

from host_tests.tools.replay.firefox import firefox_tab
from host_tests.tools.replay.waiting import wait_for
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


def touch(chromium, *strokes):
    """As in firefox.py. Playwright by itself can only tap."""
    for step, places in enumerate([*zip(*strokes, strict=True), ()]):
        kind = "touchStart" if step == 0 else "touchMove" if places else "touchEnd"
        points = [{"x": round(x), "y": round(y), "id": id} for id, (x, y) in enumerate(places)]
        chromium.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, require, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    path = folder / "run.html"
    path.write_text(replay_page(FOULED, "run.phlog"), encoding="utf-8")
    if request.param == "chromium":
        tab = request.getfixturevalue("browser").new_page(has_touch=True, offline=True)
        tab.touch, tab.errors = partial(touch, tab.context.new_cdp_session(tab)), []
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


def tap(tab, element):
    """Scrolls no further than it takes to reach it."""
    if not tab.evaluate(f"{REACH}({element})"):
        tab.evaluate(f"void {element}.scrollIntoView({{block: 'nearest'}})")
        wait_for(tab, f"{REACH}({element})")
    tab.touch([tab.evaluate(f"{REACH}({element})")])


def pinch(tab, x, y):
    """Two fingers spread to three times their gap, and slide 40 pixels down."""
    tab.touch(*([(x + side * apart, y + apart - 20) for apart in (20, 40, 60)] for side in (-1, 1)))


def on_screen(tab, x_mm, y_mm):
    place = f"new DOMPoint({x_mm}, {y_mm}).matrixTransform(byId('arena').getScreenCTM())"
    return tab.evaluate(f"[{place}.x, {place}.y]")


def told(tab, word):
    """The numbers in what the page says of the pointer, once that has this word in it."""
    wait_for(tab, f"byId('pointer').textContent.includes('{word}')")
    return [int(number) for number in re.findall(r"-?\d+", tab.evaluate("byId('pointer').textContent"))]


def open_on(tab, screen):
    width, height = SCREENS[screen]
    tab.set_viewport_size({"width": width, "height": height})
    wait_for(tab, f"innerWidth == {width} && document.documentElement.scrollWidth <= {width}")
    tab.evaluate(
        "void (document.querySelector('article').scrollTop = 0, replay.jump(...replay.run.opens_at))"
    )


@pytest.mark.parametrize("screen", SCREENS)
def test_nothing_is_cut_each_mark_is_in_reach_and_a_jump_shows_the_robot(tab, screen, tmp_path):
    open_on(tab, screen)
    (tmp_path / "opened.png").write_bytes(tab.screenshot())
    assert tab.evaluate(f"{REACH}(document.querySelector('h1'))")

    marks = "[...byId('marks').children]"
    assert tab.evaluate(f"{marks}.length") == 7 and all(tab.evaluate(f"{marks}.map({REACH})"))
    for index, time_s in ((1, 12.81), (0, 12.714)):  # the bump, and the foul 0.1 s before it
        tap(tab, f"{marks}[{index}]")
        wait_for(tab, f"replay.timeS == {time_s}")

    tab.evaluate("void (document.querySelector('details').open = true)")
    tap(tab, "document.querySelector('details li:last-child .jump')")
    wait_for(tab, "replay.timeS > 49")
    assert tab.evaluate(ARENA_IS_WHOLE) and tab.evaluate(f"{REACH}(byId('play'))")
    (tmp_path / "scrolled.png").write_bytes(tab.screenshot())


@pytest.mark.parametrize("screen", ["laptop", "phone"])
def test_one_finger_reads_and_measures_the_floor_and_two_zoom_and_pan(tab, screen, tmp_path):
    open_on(tab, screen)
    tab.touch([on_screen(tab, 1000, -500)])
    assert told(tab, "“")[:2] == pytest.approx([1000, -500], abs=15)  # a pixel of the phone's

    tab.touch([on_screen(tab, 1000 + step, step) for step in (0, 500, 1000)])
    length_mm, heading_deg, *_ = told(tab, "mm")
    assert (length_mm, heading_deg) == (pytest.approx(1414, abs=30), pytest.approx(45, abs=1))

    x, y = on_screen(tab, 2000, 0)
    pinch(tab, x, y)
    wait_for(tab, "Math.abs(replay.arena.view.shown.times - 3) < 0.2")
    assert on_screen(tab, 2000, 0) == pytest.approx([x, y + 40], abs=4)
    (tmp_path / "zoomed.png").write_bytes(tab.screenshot())
    tap(tab, "byId('whole-floor')")
    wait_for(tab, "replay.arena.view.zoom === null")


def test_a_tap_straight_after_a_quick_pinch_is_not_lost(tab):
    open_on(tab, "phone")
    for _ in range(10):
        pinch(tab, *on_screen(tab, 2000, 0))
        wait_for(tab, "replay.arena.view.zoom")
        tap(tab, "byId('whole-floor')")
        wait_for(tab, "replay.arena.view.zoom === null")
