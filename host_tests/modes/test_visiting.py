"""Modes 7 to 10: closing in on a post, finding its light, reading it and pressing it."""

import math

import pytest
from pytest import approx

from host_tests.scenes import CRAWLING, beside, post

AT_CENTRE = (1800, 0, 0)
ELSEWHERE = post(2, 600, -1200, 180)
NOSE_ON_POST_MM = 165
ORBIT_MM = 260
all_robots = pytest.mark.parametrize("robot", ["ev3", "ev3-bumper", "spike"])
both_hubs = pytest.mark.parametrize("robot", ["ev3", "spike"])


def ahead(facing_deg, number=1, lit=True):
    """900 mm beyond the centre."""
    return post(number, 2700, 0, facing_deg, lit)


def touching(stage, real, *others, **keywords):
    """As mode 7 leaves the robot after meeting a post from the centre."""
    scene = stage(real, *others, **keywords).start(beside(real, 180, NOSE_ON_POST_MM + 1))
    scene.aim_at(real)
    return scene


def in_its_light(stage, real, *others, off_deg=0, bearing_deg=0, read=True, **keywords):
    """As mode 7 leaves it before a lit post or, with a bearing of 90°, as mode 8 does."""
    scene = stage(real, *others, **keywords).start(
        beside(real, real.facing_deg + off_deg, ORBIT_MM, bearing_deg)
    )
    scene.aim_at(real, read=read)
    return scene


@all_robots
@pytest.mark.parametrize("facing_deg", [180, 155, -155])
def test_approach_stops_short_when_ir_is_in_its_path(stage, robot, facing_deg):
    scene = stage(real := ahead(facing_deg), robot=robot, level="standard").start(AT_CENTRE)
    scene.aim_at(real)
    assert scene.ending("approach") == ("lit", "identify")
    assert NOSE_ON_POST_MM + 30 < scene.distance_to(real) < 400
    assert not scene.touched


@all_robots
@pytest.mark.parametrize("facing_deg", [0, 90, -130])
def test_approach_drives_until_contact_when_there_is_none(stage, robot, facing_deg):
    scene = stage(real := ahead(facing_deg), robot=robot, level="standard").start(AT_CENTRE)
    scene.aim_at(real)
    assert scene.ending("approach") == ("contact", "orbit")
    assert (scene.touched, scene.judge.taken) == ({1}, [])
    assert scene.bearing_to(real) == approx(0, abs=15)
    assert math.dist(scene.robot.pose.now()[:2], scene.pose[:2]) < 30  # the wheels did not slip


@pytest.mark.parametrize("error_mm", [-70, 70])
def test_approach_closes_in_by_sonar_on_a_post_that_was_mapped_wrong(stage, error_mm):
    scene = stage(real := ahead(180)).start(AT_CENTRE)
    scene.aim_at(post(1, real.x_mm + error_mm, 0))
    assert scene.play("approach") == "lit"
    assert scene.distance_to(real) == approx(ORBIT_MM, abs=40)


def test_approach_gives_up_on_a_post_that_is_not_there(stage):
    scene = stage(post(1, 1800, -700, -90)).start(AT_CENTRE)
    scene.aim_at(ahead(0))
    assert scene.ending("approach") == ("lost", "go_to_centre")


def test_approach_times_out(stage):
    scene = stage(real := ahead(0), **CRAWLING).start()
    scene.aim_at(real)
    assert scene.ending("approach") == ("timed_out", "go_to_centre")


@all_robots
@pytest.mark.parametrize("facing_deg", [-90, 0, 120])
def test_orbit_circles_clockwise_until_it_sees_the_posts_ir(stage, robot, facing_deg):
    scene = touching(stage, real := ahead(facing_deg), robot=robot, level="standard")
    poses = scene.trace()
    assert scene.ending("orbit") == ("lit", "identify")
    assert next(pose[1] for pose in poses if abs(pose[1]) > 100) < 0  # by the left, so clockwise
    side_deg = math.degrees(math.atan2(scene.pose[1] - real.y_mm, scene.pose[0] - real.x_mm))
    assert side_deg == approx(facing_deg, abs=45)
    assert not scene.touched


@all_robots
def test_orbit_goes_back_to_the_centre_from_a_post_that_is_dark_all_round(stage, robot):
    scene = touching(stage, ahead(0, lit=False), ELSEWHERE, robot=robot)
    poses = scene.trace()
    assert scene.ending("orbit") == ("dark", "go_to_centre")
    assert poses[-1][2] - min(pose[2] for pose in poses) >= 360


@all_robots
def test_orbit_finds_a_post_hidden_behind_a_dark_one_and_approach_goes_for_it(stage, robot):
    hidden = post(1, 3550, 0, 0)
    scene = touching(stage, ahead(0, number=2, lit=False), hidden, robot=robot)
    assert scene.ending("orbit") == ("hidden_post", "approach")
    assert scene.play() == "contact"
    assert scene.touched == {1}


def test_a_post_off_the_line_from_the_centre_is_not_a_hidden_one(stage):
    scene = touching(stage, ahead(0, lit=False), post(2, 2700, -900, -90))
    assert scene.play("orbit") == "dark"


@both_hubs
def test_orbit_does_not_take_another_posts_light_for_this_ones(stage, robot):
    scene = touching(stage, ahead(0, number=2, lit=False), post(1, 2700, 750, -90), robot=robot)
    dark = scene.run.target
    scene.play("orbit")
    while scene.next_mode in ("identify", "orbit"):  # it may stop to check
        scene.play()
    assert (scene.next_mode, dark.number_is_sure()) == ("go_to_centre", False)


@pytest.mark.parametrize("bearing_deg", [0, 90], ids=["from 7", "from 8"])
@pytest.mark.parametrize(
    ("robot", "number"),
    [("ev3", number) for number in range(1, 5)] + [("spike", number) for number in range(1, 7)],
)
def test_identify_reads_the_number(stage, robot, number, bearing_deg):
    real = ahead(60, number)
    scene = in_its_light(stage, real, bearing_deg=bearing_deg, read=False, robot=robot, level="standard")
    assert scene.ending("identify") == ("read", "capture")
    assert scene.run.target.number == number


@both_hubs
@pytest.mark.parametrize("aside_mm", [200, 300, 450])
def test_identify_never_gives_a_post_the_number_of_one_that_shines_past_it(stage, robot, aside_mm):
    other = post(2, 3300, aside_mm, -160)
    scene = in_its_light(stage, ahead(180, number=3), other, read=False, robot=robot, order=[2, 3])
    target = scene.run.target
    outcome = scene.play("identify")
    assert outcome == "unreadable" or (outcome, target.number) == ("read", 3)


def test_identify_tries_from_further_round_when_the_light_has_no_number_and_then_gives_up(stage):
    scene = stage(real := ahead(180), robot="spike")
    scene.feed("ir", lambda _: 1)  # steady, on the front receiver
    scene.start(beside(real, 180, ORBIT_MM)).aim_at(real)
    endings = [scene.ending("identify") for _ in range(3)]
    assert endings == [("unreadable", "orbit")] * 2 + [("lost", "go_to_centre")]


@all_robots
@pytest.mark.parametrize(
    ("off_deg", "bearing_deg"), [(0, 0), (32, 0), (-32, 0), (0, 90), (-32, 90)], ids=lambda value: f"{value}°"
)
def test_capture_lines_up_on_a_post_that_is_due_and_takes_it(stage, robot, off_deg, bearing_deg):
    real = ahead(100)
    scene = in_its_light(stage, real, ELSEWHERE, off_deg=off_deg, bearing_deg=bearing_deg, robot=robot)
    assert scene.ending("capture") == ("taken", "go_to_centre")
    assert scene.run.score.taken == scene.judge.taken == [1]
    assert scene.distance_to(real) > 215  # with room to turn


def test_capture_turns_right_90_degrees_when_it_comes_from_an_orbit(stage):
    scene = in_its_light(stage, ahead(100), ELSEWHERE, bearing_deg=90)
    heading_deg = scene.pose[2]
    assert scene.play("capture") == "taken"
    assert scene.pose[2] - heading_deg == approx(90, abs=15)


@both_hubs
def test_capture_leaves_a_post_that_is_not_due_alone(stage, robot):
    scene = in_its_light(stage, ahead(100), ELSEWHERE, order=[2, 1], robot=robot)
    assert scene.ending("capture") == ("not_due", "go_to_centre")
    assert not scene.touched


def test_capture_takes_any_post_in_free_order(stage):
    scene = in_its_light(stage, ahead(100, number=3), ELSEWHERE, order="any")
    assert (scene.play("capture"), scene.judge.taken) == ("taken", [3])


def test_capture_of_the_last_post_ends_the_run(stage):
    scene = in_its_light(stage, ahead(100))
    assert scene.ending("capture") == ("all_taken", "finished")


def jam_switches(scene, touches):
    """The first few touches of a switch do nothing. Gives the list of them."""
    jammed_ms = []
    press = scene.judge._press

    def press_unless_jammed(number, time_ms):
        if not jammed_ms or time_ms - jammed_ms[-1] > 500:
            jammed_ms.append(time_ms)
        if len(jammed_ms) > touches:
            press(number, time_ms)

    scene.judge._press = press_unless_jammed
    return jammed_ms


@both_hubs
def test_capture_tries_again_if_the_post_stays_lit(stage, robot):
    scene = in_its_light(stage, ahead(100), ELSEWHERE, robot=robot)
    touches = jam_switches(scene, 1)
    assert (scene.play("capture"), scene.judge.taken, len(touches)) == ("taken", [1], 2)


def test_capture_gives_up_on_a_post_that_never_goes_dark(stage):
    scene = in_its_light(stage, ahead(100), ELSEWHERE)
    touches = jam_switches(scene, math.inf)
    assert scene.ending("capture") == ("still_lit", "go_to_centre")
    assert scene.run.score.taken == []
    assert len(touches) > 1


@both_hubs
def test_capture_does_not_take_a_lost_signal_for_a_dark_post(stage, robot):
    scene = in_its_light(stage, ahead(100), ELSEWHERE, robot=robot)
    touches = jam_switches(scene, math.inf)
    darkness = 0 if robot == "spike" else [(None, None)] * 4

    def lost_at_each_touch(light):
        return (
            darkness
            if touches and scene.judge.since_start_ms(scene.world.now_ms) < touches[-1] + 400
            else light
        )

    scene.feed("ir", lost_at_each_touch)
    assert scene.play("capture") != "taken"
    assert touches
    assert scene.run.score.taken == []


@both_hubs
def test_capture_does_not_touch_a_post_that_turns_out_to_have_another_number(stage, robot):
    real = ahead(100, number=2)
    scene = stage(real, post(1, 600, -1200), robot=robot).start(beside(real, 100, 400))
    scene.aim_at(ahead(100, number=1), read=True)
    assert scene.ending("capture") == ("unsure", "orbit")
    assert not scene.touched


def test_capture_times_out(stage):
    scene = stage(real := ahead(0), **CRAWLING).start()
    scene.aim_at(real, read=True)
    assert scene.ending("capture") == ("timed_out", "go_to_centre")


@pytest.mark.parametrize("order", [[1, 2], [2, 1]], ids=["taken", "not due"])
def test_after_capture_comes_the_hidden_post_that_the_orbit_noted(stage, order):
    scene = touching(stage, ahead(100), hidden := post(2, 3550, 0, 0), order=order)
    assert [scene.play("orbit"), scene.play()] == ["lit", "read"]
    assert scene.ending() == ("hidden_post", "approach")
    assert scene.judge.taken == ([1] if order == [1, 2] else [])
    assert scene.play() == "contact"
    assert scene.distance_to(hidden) < 200


@all_robots
@pytest.mark.parametrize(
    ("met", "route"),
    [
        (post(1, 1800, 0, 180), ["approach", "identify", "capture"]),
        (post(2, 1800, 0, 180), ["approach", "identify", "capture"]),
        (post(1, 1750, 380, 0), ["approach", "orbit", "identify", "capture"]),
        (post(1, 1800, 0, 0, lit=False), ["approach", "orbit"]),
    ],
    ids=["lit and due", "lit and not due", "off the centre", "dark"],
)
def test_the_post_met_on_the_way_in_is_visited_and_then_scanned_from(stage, robot, met, route):
    scene = stage(met, post(3 - met.number, 3200, -1200, -45), robot=robot).start()
    assert scene.until(lambda: scene.mode in ("scan_from_orbit", "go_to_centre", "finished"))
    assert [mode for mode, _ in scene.history[2:]] == route
    assert scene.mode == "scan_from_orbit"
    assert scene.judge.taken == ([1] if met.number == 1 and met.lit else [])
    assert math.dist((scene.run.target.x_mm, scene.run.target.y_mm), (met.x_mm, met.y_mm)) < 75


def test_approach_remembers_light_that_it_saw_early_on_the_way_in(stage):
    scene = stage(real := ahead(180)).start((1200, 0, 0))
    scene.aim_at(real)
    scene.feed("ir", lambda light: light if scene.distance_to(real) > 800 else [(None, None)] * 4)
    assert (scene.play("approach"), scene.touched) == ("lit", set())


def test_a_post_on_the_map_is_no_hidden_post_unless_the_left_sonar_hears_it(stage):
    scene = touching(stage, ahead(0, number=2, lit=False), hidden := post(1, 3550, 0, 0))
    scene.know(hidden)
    scene.feed("left_sonar", lambda _: 2550)
    assert scene.play("orbit") == "dark"


def test_orbit_circles_no_post_that_it_could_not_square_up_to(stage):
    scene = touching(stage, ahead(0), ELSEWHERE)
    scene.feed("front_sonar", lambda _: 2550)
    assert scene.ending("orbit") == ("lost", "go_to_centre")


def test_a_lap_that_is_blocked_is_not_reported_as_dark(stage):
    scene = touching(stage, ahead(0, lit=False), post(2, 2800, -400, -90))
    assert (scene.ending("orbit"), scene.touched - {1}) == (("blocked", "go_to_centre"), set())
