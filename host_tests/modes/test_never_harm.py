"""Staged scenes, each of which once ended in a foul, an exit or a run that got nowhere."""

import math

import pytest
from pytest import approx

from host_tests.scenes import beside, post

AT_CENTRE = (1800, 0, 0)
FIRST = post(1, 600, -1200, 180)  # due, and out of the way: touching any other switch is a foul
SLIPPERY = {"grip_duty_pct": 20}


def planning(stage, *posts, pose=(0, 0, 0), **keywords):
    return stage(*posts, strategy="planner", **keywords).start(pose)


@pytest.mark.parametrize("mode", ["go_to_centre", "scan_in_place", "face_post"])
def test_no_turn_begins_without_room_to_swing(stage, mode):
    lit = post(2, 2700, 0, 180)
    scene = stage(FIRST, lit).start(beside(lit, 180, 170))
    scene.know(lit, read=True)
    scene.aim_at(FIRST)
    scene.play(mode)
    assert not scene.touched
    assert abs(scene.pose[2] - 360) > 90  # it did turn


def test_recover_does_not_back_into_a_switch(stage):
    ahead, behind = post(3, 2300, 0, 0), post(2, 1890, 0, 0)
    scene = stage(FIRST, ahead, behind).start((2130, 0, 0))
    scene.know(ahead), scene.know(behind)
    scene.run.last_speed_mm_s = 200
    scene.play("recover")
    assert not scene.touched


def test_a_post_heard_only_from_afar_is_located_before_it_is_circled(stage):
    real = post(2, 1300, -230, -110)
    scene = planning(stage, FIRST, real, world={"narrowest_sonar_deg": 35, "widest_sonar_deg": 35})
    scene.run.aim_at(scene.guess(post(2, 1320, 0), 120))
    scene.enter("inspect")
    assert scene.until(lambda: scene.distance_to(real) < 310, 10_000)
    (known,) = [each for each in scene.run.field.posts if each.x_mm > 1000]
    assert known.is_fixed and math.dist((known.x_mm, known.y_mm), (real.x_mm, real.y_mm)) < 50


def test_a_ghost_is_dropped_and_no_sonar_is_blamed_for_it(stage):
    scene = planning(stage, post(1, 3800, -1500, 0))
    for ghost in (post(1, 700, 0), post(1, 300, 700)):
        scene.run.aim_at(scene.guess(ghost))
        assert scene.play("inspect", within_ms=12_000) == "lost"


def pressing_in_vain(stage, shows):
    """The switch is missed, and the light is seen only while `shows(scene, distance_mm)`."""
    real = post(1, 2700, 0, 180)
    scene = stage(real, post(2, 600, -1200)).start(beside(real, 180, 300))
    scene.aim_at(real, read=True)
    scene.judge._press = lambda *_: None
    scene.feed("ir", lambda light: light if shows(scene, scene.distance_to(real)) else [(None, None)] * 4)
    scene.enter("capture")
    return scene


@pytest.mark.parametrize("jolts", [0, 1], ids=["backing freely", "jolted on the way back"])
def test_light_that_fades_at_the_edge_of_its_beam_is_not_taken_for_a_press(stage, jolts):
    scene = pressing_in_vain(stage, lambda scene, distance_mm: distance_mm > 270 or not scene.touched)
    in_contact, left = scene.robot.in_contact, [True] * jolts
    scene.robot.in_contact = lambda: (
        in_contact() or bool(left and scene.robot.drive.asked_mm_s < 0 < left.pop())
    )
    assert not scene.until(lambda: scene.run.score.taken, 3000)
    assert scene.touched and not left


def test_light_that_lingers_at_the_touch_is_watched_from_there(stage):
    scene = pressing_in_vain(stage, lambda scene, distance_mm: distance_mm < 170 or not scene.touched)
    assert not scene.until(lambda: scene.run.score.taken, 3000)
    assert scene.touched


def test_light_that_faded_before_the_touch_is_looked_for_to_each_side(stage):
    def shows(scene, distance_mm):
        return scene.pose[2] < 352 if scene.touched else distance_mm > 75 + scene.robot.settings.nose_mm + 50

    scene = pressing_in_vain(stage, shows)
    assert not scene.until(lambda: scene.run.score.taken, 4000)
    assert scene.touched


@pytest.mark.parametrize("robot", ["spike", "xrp"])
def test_light_that_shows_only_at_the_post_is_looked_for_there(stage, robot):
    real = post(1, 2700, 0, 180)
    scene = stage(real, post(2, 600, -1200), robot=robot).start(beside(real, 180, 330))
    scene.aim_at(real, read=True)
    scene.judge._press = lambda *_: None
    light, touched_ms = scene.world.light, []
    shines_on = light.shines_on

    def on_the_edge(chassis, receiver, now_ms):
        """The touch jolts the receiver out of the beam, so the number has to be read afresh."""
        if scene.touched and not touched_ms:
            touched_ms.append(now_ms)
        is_jolted = touched_ms and now_ms < touched_ms[0] + 250
        is_near = scene.distance_to(real) < 75 + scene.robot.settings.nose_mm + 60
        return is_near and not is_jolted and shines_on(chassis, receiver, now_ms)

    light.shines_on = on_the_edge
    scene.enter("capture")
    assert scene.until(lambda: scene.touched, 8000)
    assert not scene.until(lambda: scene.run.score.taken, 3000)


def test_a_lit_post_is_not_touched_because_another_is_believed_to_have_its_number(stage):
    lit, misread = post(2, 2900, 0, 180), post(3, 1800, 1200)
    scene = stage(FIRST, lit, misread).start(AT_CENTRE)
    scene.know(post(2, misread.x_mm, misread.y_mm), read=True)
    scene.aim_at(lit)
    assert scene.play("approach") == "lit"
    assert not scene.touched


def test_two_dark_laps_after_a_knock_count_a_due_post_as_taken(stage):
    real = post(1, 900, 0, 180)
    scene = planning(stage, real, post(2, 1900, 600, -135))
    known = scene.know(real, read=True)
    known.forget_light(), known.note_knock()
    scene.judge._press(1, 0)
    scene.enter("choose")
    assert scene.until(lambda: scene.mode == "finished", 90_000)
    assert (scene.judge.taken, scene.judge.fouls) == ([1, 2], [])


@pytest.mark.parametrize("robot", ["ev3", "spike"])
def test_a_press_on_a_slippery_floor_leaves_the_pose_right(stage, robot):
    real = post(1, 2700, 0, 180)
    scene = stage(real, post(2, 600, -1200), robot=robot, world=SLIPPERY).start(beside(real, 180, 400))
    known = scene.aim_at(real, read=True)
    assert scene.play("capture") == "taken"
    believed_mm = math.dist(scene.robot.pose.now()[:2], (known.x_mm, known.y_mm))
    assert believed_mm == approx(scene.distance_to(real), abs=20)


def test_wheels_that_slip_against_a_post_are_caught(stage):
    scene = stage(FIRST, post(2, 500, 0, 0), world=SLIPPERY).start()

    def blindly(robot, _run):
        while True:
            robot.drive.go(400, 0, 100)
            yield None

    scene.run.program.modes["capture"] = blindly
    assert scene.ending("capture", within_ms=2000) == ("caught", "recover")


def test_a_robot_that_gets_nowhere_gives_the_plan_up(stage):
    scene = planning(stage, real := post(1, 3000, 0, 0))
    scene.aim_at(real)
    scene.robot.drive.go = lambda *_: None
    assert scene.ending("inspect", within_ms=12_000) == ("timed_out", "choose")


def test_a_robot_that_believes_it_is_outside_stops_and_says_so(stage):
    scene = stage(FIRST).start((3000, 0, 0))
    scene.believe((4300, 0, 0))
    assert scene.until(lambda: "may be outside the arena" in scene.display, 1500)
    assert not scene.powered


@pytest.mark.parametrize("off_deg", [120, 180, -100])
def test_a_robot_that_has_lost_its_heading_never_leaves(stage, off_deg):
    scene = stage(FIRST, contest={"time_limit_s": 40}).start((2400, 1500, 10))
    scene.believe((2400, 1500, 10 + off_deg))
    scene.enter("go_to_centre")
    assert scene.until(lambda: scene.mode == "finished")
    assert (scene.judge.left_arena_ms, ("go_to_centre", "line") in scene.history) == (None, True)


def test_a_robot_that_meets_the_line_again_and_again_stops_and_says_so(stage):
    scene = stage(FIRST).start()
    for _ in range(5):
        scene.world.chassis.place(3955, 0, 0)
        scene.believe((3955, 0, 0))
        scene.play("white_line")
    assert "the line is met again and again" in scene.run.fault


def test_glints_on_the_floor_do_not_back_the_robot_onto_ground_that_it_has_not_seen(stage):
    scene = stage(FIRST).start()
    scene.feed("floor", lambda pct: pct if scene.mode == "white_line" else 100)
    assert scene.until(lambda: scene.mode == "finished")
    assert scene.pose[0] > -30 and "Check line_pct" in scene.run.fault


def test_a_ghost_in_front_of_the_due_post_is_not_pressed(stage):
    scene = planning(stage, post(1, 1700, 0, 180), post(2, 600, -1200), pose=(600, 0, 0))
    ghost = scene.aim_at(post(1, 1000, 0, 180), read=True)
    scene.feed("ir", lambda light: light if scene.pose[0] < 830 else [(None, None)] * 4)
    assert scene.play("capture") != "taken"
    scene.wait(100)
    assert (scene.run.score.taken, ghost.dropped) == ([], True)


def test_a_post_whose_light_fades_on_the_way_in_is_not_touched(stage):
    real = post(1, 2700, 0, 180)
    scene = stage(real, post(2, 600, -1200), speeds={"cruise_pct": 30, "gentle_pct": 25}).start(
        beside(real, 180, 320)
    )
    scene.aim_at(real, read=True)
    scene.feed("ir", lambda light: light if scene.distance_to(real) > 260 else [(None, None)] * 4)
    scene.enter("capture")
    assert not scene.until(lambda: scene.touched, 2500)


def test_ghosts_that_keep_coming_do_not_put_off_a_due_post_for_ever(stage):
    scene = planning(stage, FIRST)
    due = scene.know(FIRST, read=True)
    due.note_setback()
    scene.guess(post(2, 900, 0)), scene.guess(post(2, 900, 900))
    scene.run.field.remove_post(scene.run.choose_target())
    scene.run.aim_at(None)
    assert scene.run.choose_target() is due


def test_a_take_gives_a_post_that_was_put_off_another_turn(stage):
    scene = planning(stage, FIRST, second := post(2, 900, 900))
    put_off = scene.know(second, read=True)
    put_off.note_setback(), put_off.note_setback(), put_off.note_setback()
    scene.count_as_taken(scene.know(FIRST, read=True))
    assert scene.run.choose_target() is put_off


@pytest.mark.parametrize("is_doubted", [False, True])
def test_light_from_behind_a_near_post_teaches_no_bearing_and_fools_it_only_once(stage, is_doubted):
    near = post(2, 1000, 0, 0)
    scene = planning(stage, FIRST, near, pose=beside(near, 180, 300, 85))
    known = scene.know(near)
    known.forget_number(is_doubted)
    scene.feed("ir", lambda _: [(None, None), (None, None), (90, 36), (None, None)])
    scene.run.program.modes["choose"] = lambda *_: iter(lambda: None, 0)
    scene.enter("choose")
    scene.wait(2000)
    assert (known.number, scene.robot.ir.eyes[0].glimpses) == (0 if is_doubted else 3, [(3, 81, 1800)])


def test_a_post_that_was_touched_well_off_its_line_is_looked_at_from_each_side(stage):
    scene = pressing_in_vain(stage, lambda scene, _: scene.pose[2] < 352 or not scene.touched)
    assert scene.until(lambda: scene.pose[0] > 2450, 3000)
    scene.run.target.find_facing = lambda *_: iter(())
    scene.run.target.facing_deg = 140
    assert not scene.until(lambda: scene.run.score.taken, 2500)
    assert scene.touched
