"""The replay page in real Chromium, with the network off."""

from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from host_tests.lib.log.recorder_rig import Rig, a_mission, mapped_post
from lib.log.move_log import MoveLog
from posthunt.replay.page import replay_page
from posthunt.runlog.model import Truth
from posthunt.runlog.reader import parse_log, read_log
from posthunt.runlog.scenery import Scenery, Table

LOGS = Path(__file__).parents[1] / "runlog"
FOULED = read_log(LOGS / "simulated-v1.phlog")
LAPTOP, PHONE = {"width": 1366, "height": 700}, {"width": 390, "height": 844}
PLOTS = "Bokeh.documents[0].roots()[0].children"


@pytest.fixture
def show(browser, tmp_path):
    """Opens a log's page. The test fails if the page reports an error or asks for anything else."""
    complaints, pages = [], []

    def show(log, title="run.phlog", **device):
        path = tmp_path / "run.html"
        path.write_text(replay_page(log, title), encoding="utf-8")
        page = browser.new_page(**{"offline": True, "viewport": LAPTOP} | device)
        pages.append(page)
        page.on("pageerror", complaints.append)
        page.on(
            "console",
            lambda message: message.type in ("error", "warning") and complaints.append(message.text),
        )
        page.on(
            "request",
            lambda sent: sent.url.startswith((path.as_uri(), "blob:")) or complaints.append(sent.url),
        )
        page.goto(path.as_uri())
        page.wait_for_function("replay.cursor !== null")
        return page

    yield show
    for page in pages:
        page.close()
    assert not complaints


def now_s(page):
    """The cursor's time, which the clock, the slider and every plot must agree on."""
    time_s = page.evaluate("replay.timeS")
    assert float(page.inner_text("#clock").removesuffix(" s")) == pytest.approx(time_s, abs=0.051)
    assert float(page.input_value("#scrub")) == pytest.approx(time_s, abs=0.001)
    cursors = page.evaluate(f"{PLOTS}.map(plot => plot.center.find(part => part.name == 'cursor').location)")
    assert set(cursors) == {time_s}
    return time_s


def place_on_plot(page, index, time_s):
    """The pixel of that time, half-way up that plot."""
    script = f"""() => {{
        const view = Bokeh.index.get_one({PLOTS}[{index}]);
        view.el.scrollIntoView({{block: "nearest"}});
        const box = view.el.getBoundingClientRect();
        return [box.left + view.frame.x_scale.compute({time_s}), box.top + view.frame.bbox.vcenter];
    }}"""
    return page.evaluate(script)


def test_a_failed_run_opens_with_its_verdict_at_its_first_trouble(show):
    page = show(FOULED)
    assert page.inner_text("h1") == "Not clean: it pressed post 3 while post 1 was due. Took 3 of 4 posts."
    assert " ".join(page.inner_text("#taken ul").split()) == (
        "31.9 s Post 1 44.8 s Post 2 49.9 s Post 3 missed Post 4: on its map"
    )
    assert page.inner_text("#shares tr").split()[:2] == ["capture", "19.5"]
    assert "Foul: it pressed post 3 while post 1 was due" in page.inner_text("#troubles li")
    assert now_s(page) == 12.714
    for place in ("#troubles", "#taken", "#shares", "#timeline", "#arena"):
        expect(page.locator(place)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate(f"{PLOTS}.map(plot => plot.name)") == [
        "Speed, mm/s",
        "Sonar, mm",
        "Duty, %",
        "Pose error",
    ]

    drawn = {".true.robot": 1, ".believed.robot": 1, ".true.post": 4, ".believed.post": 2, ".taken": 0}
    drawn |= {".sonar .wedge": 2, ".sonar .echo": 1, ".ir .ray": 2, ".trouble:visible": 1}
    assert {what: page.locator(f"#arena {what}").count() for what in drawn} == drawn
    page.keyboard.press("End")
    assert page.locator("#arena .true.post.taken").count() == 3
    assert page.locator("#arena .true.post.fouled").text_content() == "3"
    x_mm, y_mm, heading_deg = FOULED.truth.poses[-1]
    assert (
        page.get_attribute("#arena .true.robot", "transform")
        == f"translate({x_mm} {y_mm}) rotate({heading_deg})"
    )


def test_play_pause_scrub_and_keys(show):
    page = show(FOULED)
    page.click("#play")
    page.wait_for_function("replay.timeS > 13")
    page.keyboard.press("Space")
    paused_s = now_s(page)
    page.wait_for_timeout(150)
    assert now_s(page) == paused_s and page.inner_text("#play") == "Play"

    box = page.locator("#scrub").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert now_s(page) == pytest.approx(FOULED.duration_s / 2, abs=0.1)

    first, second = (sample.time_s for sample in FOULED.samples[:2])
    for key, time_s in [
        ("Home", 0),
        ("ArrowRight", first),
        ("ArrowRight", second),
        ("ArrowLeft", first),
        ("Shift+ArrowRight", first + 5),
        ("n", 9.142),
        ("p", 4.886),
        ("t", 12.714),
        ("t", 12.81),
        ("End", FOULED.duration_s),
        ("ArrowRight", FOULED.duration_s),
    ]:
        page.keyboard.press(key)
        assert now_s(page) == pytest.approx(time_s), key

    for key in "+++ ":  # from the end, it plays again from the start, and stops by itself
        page.keyboard.press(key)
    assert page.input_value("#rate") == "16" and page.evaluate("replay.timeS") < FOULED.duration_s
    page.evaluate("replay.seek(49)")
    expect(page.locator("#play")).to_have_text("Play")
    assert now_s(page) == FOULED.duration_s


def test_the_timeline_the_verdict_and_the_plots_all_move_the_one_cursor(show):
    page = show(FOULED)
    page.click("#timeline button:has-text('recover')")
    assert now_s(page) == 12.81
    assert page.inner_text("#mode") == "recover since 12.8 s, because it bumped into something"
    page.click("#taken .jump")
    assert now_s(page) == 31.893

    page.mouse.click(*place_on_plot(page, 1, 20))
    page.wait_for_function("replay.timeS < 30")
    assert now_s(page) == pytest.approx(20, abs=0.2)

    page.mouse.move(*place_on_plot(page, 0, 10))
    page.mouse.down()
    page.mouse.move(*place_on_plot(page, 0, 15), steps=3)
    page.mouse.up()
    page.wait_for_function(f"Math.abs({PLOTS}[3].x_range.end - 15) < 0.2")
    page.click("#taken .jump")
    assert page.evaluate("[zoom.range.start, zoom.range.end]") == pytest.approx([29.4, 34.4], abs=0.2)
    page.mouse.dblclick(*place_on_plot(page, 2, 30))
    page.wait_for_function(f"{PLOTS}[3].x_range.end > 50")
    assert now_s(page) == 31.893
    expect(page.locator("#whole-run")).to_be_disabled()

    page.focus("#troubles .jump")
    page.keyboard.press("Space")
    assert (now_s(page), page.inner_text("#play")) == (12.714, "Play")


def test_a_programs_page_shows_its_table_its_moves_and_only_the_sensors_in_use(show):
    log = parse_log(a_mission(Rig(kind=MoveLog)), "the rig")
    scenery = Scenery(
        table=Table(length_mm=600, width_mm=500, edge="none", reflection_pct=85),
        walls=[(0, 0, 600, 0)],
        legs=[(-500, 0, 150)],
    )
    log.truth = Truth(poses=log.path(), scenery=scenery)
    page = show(log)
    assert page.locator("#timeline button").all_text_contents() == ["7: straight(500)", "arm.py:3: turn(90)"]
    page.click("#timeline button")
    assert "line 7; goal x 700, y 300, 0°; ended “done”" in page.inner_text("#mode")
    drawn = {".table": 1, ".wall": 1, ".leg": 1, ".goal": 1, ".edge": 0, ".sonar": 0}
    assert {what: page.locator(f"#arena {what}").count() for what in drawn} == drawn
    assert "not used, not used IR not used" in " ".join(page.inner_text("#readings").split())

    page.keyboard.press("End")  # it has driven off the table
    view, robot = (page.locator(what).bounding_box() for what in ("#arena", "#arena .true.robot"))
    assert log.path()[-1].x_mm > 600 and robot["x"] + robot["width"] < view["x"] + view["width"]


def test_a_hubs_log_shows_no_truth_and_fits_a_phone(show):
    page = show(read_log(LOGS / "hub-v1.phlog"), viewport=PHONE, is_mobile=True, has_touch=True)
    assert "no truth" in page.inner_text(".about")
    assert page.locator("#arena .true").count() == 0 and page.locator("#arena .believed.robot").count() == 1
    assert "Pose error" not in page.evaluate(f"{PLOTS}.map(plot => plot.name)")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    expect(page.get_by_text("turning")).to_be_visible()  # a plot's legend

    page.touchscreen.tap(*place_on_plot(page, 1, 1))
    page.wait_for_function("Math.abs(replay.timeS - 1) < 0.1")


def test_text_from_a_file_stays_text(show):
    text = "</script><b id=x>\"' {{7*7}} <!--"
    rig = Rig()
    rig.start(mode=text, program=text)
    rig.robot.loose_cable = text
    rig.wait(400)
    rig.change(text, text)
    rig.wait(400)
    log = parse_log(rig.finish("fault", text), "the rig")
    log.setup.robot = text
    log.setup.parts.append(text)

    page = show(log, title=text)
    page.keyboard.press("Home")
    assert page.locator("#x").count() == 0 and page.title().startswith(text)
    assert page.inner_text(".about").count(text) == 3
    for place in ("h1", "#troubles", "#shares", "#mode"):
        assert text in page.inner_text(place)
    assert page.locator("#timeline button").nth(1).get_attribute("title").count(text) == 3


def test_the_fullest_300_s_makes_a_page_under_3_mb_that_still_opens(show):
    rig = Rig()
    rig.start()
    rig.wheels = (3, 2)
    rig.robot.front_sonar.raw_mm = rig.robot.left_sonar.raw_mm = 1230
    rig.robot.ir.eyes[0].sightings = [(1, -20, 0), (2, 100, 0)]
    rig.field.posts.append(mapped_post(1, 0.0, 0.0, 50.0))
    for turn in range(1500):
        rig.wait(196)
        rig.change(("scan_from_orbit", "go_to_centre")[turn % 2], "timed_out")
    log = parse_log(rig.finish("time_up"), "the rig")
    log = replace(log, truth=Truth(poses=[sample.pose for sample in log.samples], broken_rule="posts left"))

    size_bytes = len(replay_page(log, "run").encode())
    print(f"{size_bytes} bytes")
    assert len(log.changes) > 800 and size_bytes < 3_000_000
    page = show(log)
    assert page.locator("#troubles li").count() < 15  # one that repeats is listed once
    assert "changes are left out" in page.inner_text(".warning")
