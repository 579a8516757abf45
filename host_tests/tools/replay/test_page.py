"""The replay page in real Chromium, with the network off."""

from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from host_tests.lib.log.recorder_rig import Rig, a_mission, mapped_post
from host_tests.tools.replay.waiting import wait_for
from lib.log.move_log import MoveLog
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.replay.page import replay_page
from posthunt.runlog.match import Launch, TaskResult
from posthunt.runlog.model import Truth
from posthunt.runlog.origins import Origin
from posthunt.runlog.reader import parse_log, read_log
from posthunt.runlog.scenery import Patch, Scenery, Shape, Table, Target
from posthunt.sim.simulation import Simulation

LOGS = Path(__file__).parents[1] / "runlog"
FOULED = read_log(LOGS / "simulated-v1.phlog")
LAPTOP, PHONE = {"width": 1366, "height": 700}, {"width": 390, "height": 844}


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
            lambda sent: sent.url.startswith(path.as_uri()) or complaints.append(sent.url),
        )
        page.goto(path.as_uri())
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
    cursors = page.eval_on_selector_all(
        ".timed", "all => all.map(each => +each.style.getPropertyValue('--now'))"
    )
    assert cursors == [time_s / page.evaluate("replay.run.whole_s")] * 2
    return time_s


def plots(page):
    return page.eval_on_selector_all("#plots h2", "all => all.map(each => each.firstChild.data.trim())")


def test_a_failed_run_opens_with_its_verdict_at_its_first_trouble(show):
    page = show(FOULED)
    assert page.inner_text("h1") == "Not clean: it pressed post 3 while post 1 was due. Took 3 of 4 posts."
    assert " ".join(page.inner_text("#taken ul").split()) == (
        "31.9 s Post 1 44.8 s Post 2 49.9 s Post 3 missed Post 4: on its map"
    )
    assert page.inner_text("#shares tr").split()[:2] == ["capture", "19.5"]
    assert "Foul: it pressed post 3 while post 1 was due" in page.inner_text("#troubles li")
    assert now_s(page) == 12.714
    for place in ("#troubles", "#taken", "#timeline", "#arena"):
        expect(page.locator(place)).to_be_in_viewport(ratio=0.99)
    assert plots(page) == ["Speed, mm/s", "Sonar, mm", "Duty, %", "Place error, mm", "Heading error, °"]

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
    wait_for(page, "replay.timeS > 13")
    page.click("#rate")  # which must not keep Space to itself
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
    assert page.inner_text("#rate") == "16 ×" and page.evaluate("replay.timeS") < FOULED.duration_s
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

    plot = page.locator(".plot").first
    width = plot.bounding_box()["width"]
    plot.click(position={"x": width * 20 / FOULED.duration_s, "y": 30})
    assert now_s(page) == pytest.approx(20, abs=0.2)

    page.click("#stretch")
    page.keyboard.press("End")
    assert plot.bounding_box()["width"] == pytest.approx(3 * width, abs=1)
    expect(page.locator("#timeline .now")).to_be_in_viewport()
    expect(page.locator("#timeline button").first).not_to_be_in_viewport()

    page.focus("#troubles .jump")
    page.keyboard.press("Space")
    assert (now_s(page), page.inner_text("#play")) == (12.714, "Play")


def mission():
    log = parse_log(a_mission(Rig(kind=MoveLog)), "the rig")
    table = Table(length_mm=600, width_mm=500, edge="none", reflection_pct=85)
    log.truth = Truth(poses=log.path(), scenery=Scenery(table=table, walls=[(0, 0, 600, 0)]))
    return log


def on_screen(page, x_mm, y_mm):
    place = f"new DOMPoint({x_mm}, {y_mm}).matrixTransform(byId('arena').getScreenCTM())"
    return page.evaluate(f"[{place}.x, {place}.y]")


def test_the_mouse_reads_copies_and_measures_in_the_programs_own_numbers(show):
    log = mission()  # which calls its start (200, 300, 0), and is set down elsewhere
    log.truth.poses = [Origin(1500, 500, 90).place(pose) for pose in log.path()]
    page = show(log, permissions=["clipboard-read", "clipboard-write"])
    page.mouse.move(*on_screen(page, 1100, 800))
    page.mouse.wheel(0, -900)
    wait_for(page, "replay.arena.view.shown.times == 8")
    page.mouse.click(*on_screen(page, 1100, 800))
    expect(page.locator("#pointer")).to_contain_text("copied")
    copied = page.evaluate("navigator.clipboard.readText()").split(", ")
    assert list(map(int, copied)) == pytest.approx([300, 400], abs=1)

    for button in ("right", "left"):  # pans, and then measures
        start, end = on_screen(page, 1100, 800), on_screen(page, 1100, 750)
        page.mouse.move(*start)
        page.mouse.down(button=button)
        page.mouse.move(*end, steps=2)
        page.mouse.up(button=button)
        assert on_screen(page, 1100, 800) == pytest.approx(end if button == "right" else start, abs=1)
    assert page.inner_text("#pointer").startswith("50 mm, heading -180°, to x 250, y 400 to the program")


def test_a_match_has_its_launches_tasks_colours_forks_and_an_object_that_moves(show):
    log = mission()
    log.launches = [Launch("crane", 0, 1), Launch("dock", 1.3, log.duration_s)]
    log.truth.tasks = [TaskResult("deliver", 20, True, 1), TaskResult("lever", 15, False, 1.5, "9 mm short")]
    scenery, square = log.truth.scenery, {"x_mm": 300, "y_mm": 200, "length_mm": 60, "width_mm": 60}
    scenery.things = [Shape(name="crate", kind="object", path=[(1, 450, 210, 5)], **square)]
    scenery.patches = [Patch(colour="#ff0000", **square)]
    scenery.targets = [Target(name="deliver", x_mm=450, y_mm=200, within_mm=40)]
    scenery.parts = [(110, 50, 80, 8)]
    page = show(log)
    assert page.locator("#launches button").all_text_contents() == ["crane", "dock"]
    assert " ".join(page.inner_text("#tasks").split()) == (
        "Tasks: 20 of 35 points 1.5 s lever missed: 9 mm short 1.0 s deliver 20 points"
    )
    expect(page.locator(".patch rect")).to_have_css("fill", "rgb(255, 0, 0)")
    assert page.locator(".true.robot rect").count() == 2
    for launch, place, met in (("crane", "300 200", 0), ("dock", "450 210", 1)):
        page.click(f"#launches button[title={launch}]")
        assert place in page.get_attribute(".thing", "transform")
        assert page.locator(".target.taken").count() == met


def test_a_programs_page_shows_its_table_its_moves_and_only_the_sensors_in_use(show):
    log = mission()
    log.truth.scenery.legs = [(-500, 0, 150)]
    log.moves[:2] = [log.moves[1]._replace(via=((400, 350),))]
    page = show(log)
    assert page.locator("#timeline button").all_text_contents() == ["7: straight(500)", "arm.py:3: turn(90)"]
    page.click("#timeline button")
    assert "goal x 700, y 300, 0°; ended “done”" in page.inner_text("#mode")
    assert page.get_attribute("#arena .asked.path", "d") == "M200 300L400 350L700 300"
    drawn = {".table": 1, ".wall": 1, ".leg": 1, ".asked.mark": 2, ".edge": 0, ".sonar": 0}
    assert {what: page.locator(f"#arena {what}").count() for what in drawn} == drawn
    assert "not used, not used IR not used" in " ".join(page.inner_text("#readings").split())

    page.keyboard.press("End")  # it has driven off the table
    view, robot = (page.locator(what).bounding_box() for what in ("#arena", "#arena .true.robot"))
    assert log.path()[-1].x_mm > 600 and robot["x"] + robot["width"] < view["x"] + view["width"]


def test_a_hubs_failed_mission_opens_in_red_at_the_move_that_was_stopped(show):
    log = parse_log(a_mission(Rig(kind=MoveLog)), "the rig")
    log.moves[1] = log.moves[1]._replace(outcome="contact")  # at the very moment that the turn begins
    page = show(log)
    assert page.inner_text("h1.bad").startswith("Line 7, straight(500), was stopped")
    assert page.locator("#troubles .cause li").count() == page.locator("#troubles .follows li").count() == 1
    for _ in ("as it opens", "after a click"):
        assert page.inner_text("#mode").startswith("7: straight(500)") and now_s(page) == 1.3
        page.keyboard.press("End")
        page.click("#troubles .jump")
    assert page.inner_text("#steps li b") == "7: straight(500)"


def test_a_mission_that_crashed_comes_off_its_hub_and_onto_a_page(posthunt, spike_hub, browser):
    moves = "with Rover(Hub, Settings) as robot:\n    robot.straight(500)\n    robot.straight(-50)\n"
    Path("mine.py").write_text("from hw.config import Hub, Settings\nfrom lib.rover import Rover\n" + moves)
    table = Arena.model_validate({"box": [{"x_mm": 300, "y_mm": 0, "length_mm": 50, "width_mm": 400}]})
    simulation = Simulation(load_robot("spike"), LEVELS["ideal"], 0, table)
    simulation.run(Path("mine.py"))
    (spike_hub.disk / "runlogs").mkdir()
    (spike_hub.disk / "runlogs/run-0001.phlog").write_bytes(simulation.disk.files["runlogs/run-0001.phlog"])

    headline = "Line 4, straight(500), was stopped by something in its way"
    assert headline in posthunt(f"logs --robot spike --port {spike_hub.port}").stdout
    posthunt("report logs/run-0001.phlog")
    with browser.new_page() as page:
        page.goto(Path("logs/run-0001.html").resolve().as_uri())
        assert headline in page.inner_text("h1.bad") and page.inner_text("#mode b") == "4: straight(500)"
        assert page.locator("#arena .trouble.mark").count() == 1


def test_a_hubs_log_shows_no_truth_and_fits_a_phone(show):
    page = show(read_log(LOGS / "hub-v1.phlog"), viewport=PHONE, is_mobile=True, has_touch=True)
    assert "no truth" in page.inner_text(".about")
    assert page.locator("#arena .true").count() == 0 and page.locator("#arena .believed.robot").count() == 1
    assert plots(page) == ["Speed, mm/s", "Sonar, mm", "Duty, %"]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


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


def test_the_fullest_300_s_makes_a_page_under_1_mb_that_still_opens(show):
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
    assert len(log.changes) > 800 and size_bytes < 1_000_000
    page = show(log)
    assert page.locator("#troubles li").count() < 15  # one that repeats is listed once
    assert "changes are left out" in page.inner_text(".warning")
