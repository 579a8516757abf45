"""A run as the person at the robot meets it: choose, start, abort, read the result, run again."""

import re
from itertools import pairwise

import pytest

from host_tests.scenes import post

AHEAD = post(1, 1800, 0)
FAR_APART = post(1, 2600, 900), post(2, 2800, -900)

pytestmark = pytest.mark.parametrize("robot", ["ev3", "spike"])


def finish(scene):
    assert scene.until(lambda: scene.mode == "finished", 120_000)
    scene.wait(1500)


def test_the_buttons_choose_the_strategy_and_start_nothing(stage, robot):
    scene = stage(AHEAD, robot=robot)
    assert scene.display == "classic"
    scene.press("right")
    assert scene.display == "planner"
    scene.press("left")
    assert scene.display == "classic"
    scene.press("left")
    assert scene.display == "hall"
    scene.press("right")
    scene.press("right")
    assert (scene.mode, scene.pose) == ("standby", (0, 0, 0))
    scene.start()
    assert scene.run.program.name == "planner"
    assert scene.next_mode == scene.run.program.table["standby", "pressed"] != "search_ahead"


def test_the_robot_file_chooses_the_first_strategy_shown(stage, robot):
    assert stage(AHEAD, robot=robot, strategy="planner").display == "planner"


@pytest.mark.parametrize("button", ["centre", "left", "right"])
def test_any_button_aborts_a_run_at_once(stage, robot, button):
    scene = stage(*FAR_APART, robot=robot).start()
    assert scene.until(lambda: scene.pose[0] > 300)
    scene.world.press(button)
    assert scene.until(lambda: not scene.powered, scene.robot.hub.hunt_frame_ms + 6)
    scene.wait(2000)
    assert (scene.mode, scene.powered) == ("finished", False)
    assert scene.display.startswith("button taken []")


@pytest.mark.parametrize("strategy", ["classic", "planner"])
def test_the_run_ends_when_the_time_is_up(stage, robot, strategy):
    scene = stage(*FAR_APART, robot=robot, strategy=strategy, contest={"time_limit_s": 10})
    scene.wait(3000)  # time in standby does not count
    scene.start()
    assert scene.until(lambda: scene.mode == "finished")
    assert scene.judge.since_start_ms(scene.world.now_ms) == pytest.approx(10_000, abs=200)
    scene.wait(100)
    assert scene.display.startswith("time up")
    assert not scene.powered


@pytest.mark.parametrize("strategy", ["classic", "planner"])
def test_the_next_run_starts_with_a_clean_slate(stage, robot, strategy):
    scene = stage(AHEAD, robot=robot, strategy=strategy).start()
    finish(scene)
    assert scene.display.startswith("all taken taken [1]")

    scene.press()
    assert (scene.mode, scene.display) == ("standby", strategy)
    scene.world.chassis.place(0, 0, 0)
    scene.judge.taken.clear()  # the post is lit again
    scene.wait(300)
    scene.start()
    assert scene.robot.pose.now() == pytest.approx((0, 0, 0), abs=0.01)
    assert (scene.run.field.posts, scene.run.progress(), scene.run.target) == ([], [], None)
    finish(scene)
    assert (scene.judge.taken, scene.judge.fouls) == ([1], [])


def test_a_fault_is_forgotten_by_the_next_run(stage, robot):
    scene = stage(*FAR_APART, robot=robot).start()
    scene.world.unplug(scene.ports.floor, 3000)
    finish(scene)
    assert scene.display.startswith("Fault")
    scene.press()
    scene.start()
    assert scene.until(lambda: scene.pose[0] > 300, 5000)
    scene.press()
    assert scene.display.startswith("button")


@pytest.mark.parametrize("late_pct", [0, 60])
def test_late_frames_are_counted_from_the_start_and_shown_at_the_end(stage, robot, late_pct):
    scene = stage(*FAR_APART, robot=robot, world={"late_calls_pct": late_pct})
    scene.robot.late_frames = 500  # in standby
    scene.start().wait(4000)
    scene.press()
    shown = int(re.search(r"(\d+) late", scene.display)[1])
    assert (0 < shown < 40) if late_pct else shown == 0


def test_the_display_follows_the_mode_and_the_posts_taken(stage, robot):
    scene = stage(AHEAD, post(2, 2800, -900), robot=robot).start()
    assert scene.until(lambda: scene.run.progress() and scene.mode == "scan_from_orbit")
    scene.wait(200)
    assert (
        scene.display == {"ev3": "scan_from_orbit taken [1]", "spike": "66666:60000:00000:00000:00009"}[robot]
    )


@pytest.mark.parametrize("strategy", ["classic", "planner"])
@pytest.mark.parametrize(("order", "taken"), [([1, 2], [1, 2]), ("any", [2, 1])])
def test_numbered_order_passes_the_near_post_by_and_free_order_takes_it(stage, robot, strategy, order, taken):
    scene = stage(
        post(2, 1800, 0), post(1, 2500, 700, -135), robot=robot, strategy=strategy, order=order
    ).start()
    finish(scene)
    assert (scene.judge.taken, scene.judge.broken_rule(scene.world.now_ms)) == (taken, None)
    assert scene.history[-1][1] == "all_taken"


@pytest.mark.parametrize("part", ["front_sonar", "ir"])
def test_a_robot_that_lacks_a_part_the_contest_needs_says_so_and_stays_put(stage, robot, part):
    scene = stage(AHEAD, robot=robot, ports={part: ""})
    scene.press()
    assert not scene.until(lambda: scene.powered, 3000)
    assert f"no {part.replace('_', ' ')}" in scene.display


def test_an_outcome_with_no_row_is_a_fault_that_names_it(stage, robot):
    def stray(_robot, _run):
        yield None
        return "puzzled"

    scene = stage(AHEAD, robot=robot).start()
    scene.run.program.modes["search_ahead"] = stray
    finish(scene)
    assert "no row for search_ahead, puzzled" in scene.display


def test_a_mode_steps_once_a_frame(stage, robot):
    times_ms = []

    def counting(robot, _run):
        while True:
            times_ms.append(robot.now_ms)
            yield None

    scene = stage(AHEAD, robot=robot).start()
    scene.run.program.modes["search_ahead"] = counting
    scene.wait(602)
    assert len(times_ms) > 12 and {b - a for a, b in pairwise(times_ms)} == {scene.robot.hub.hunt_frame_ms}


@pytest.mark.parametrize(("pauses", "stops"), [(3, False), (12, False), (40, True)])
def test_long_frames_stop_the_run_only_if_they_go_on(stage, robot, pauses, stops):
    def slow(_robot, _run):
        for _ in range(pauses):
            scene.world.advance(200)
            yield None
        while True:
            yield None

    scene = stage(AHEAD, robot=robot).start()
    scene.run.program.modes["search_ahead"] = slow
    assert scene.until(lambda: "too slow" in scene.display, 9000) == stops
