"""Modes 11 and 12, which no row leads to: the white line, and being caught on a post."""

import pytest

from host_tests.scenes import beside, post

FAR = post(1, 1000, -1200)
EDGES = [
    (3700, 0, 0),
    (1800, 1450, 90),
    (-100, 0, 180),
    (1800, -1450, -90),
    (3700, 600, 50),
    (3650, 1400, 45),
]

pytestmark = pytest.mark.parametrize("robot", ["ev3", "ev3-bumper", "spike"])
strategies = pytest.mark.parametrize(
    ("strategy", "then"), [("classic", "go_to_centre"), ("planner", "choose")]
)


def drive(scene, forward_mm_s, turn_mm_s, power_pct):
    """Plays a mode that drives on blindly, and returns the ending that a guard gives it."""

    def blindly(robot, _run):
        while True:
            robot.drive.go(forward_mm_s, turn_mm_s, power_pct)
            yield None

    scene.run.program.modes["capture"] = blindly
    return scene.ending("capture")


@pytest.mark.parametrize("pose", EDGES)
def test_the_line_is_seen_at_full_speed_and_the_robot_backs_off_it(stage, robot, pose):
    scene = stage(FAR, robot=robot, level="standard").start(pose)
    assert drive(scene, 700, 0, 100) == ("line", "white_line")
    assert scene.ending() == ("backed_off", "go_to_centre")
    assert scene.ending() == ("arrived", "scan_in_place")
    assert scene.judge.left_arena_ms is None


@pytest.mark.parametrize("run_up_mm", range(0, 24, 4))  # which frame sees the line, and how late
def test_out_of_a_corner_met_at_full_speed_it_drives_inward(stage, robot, run_up_mm):
    scene = stage(FAR, robot=robot).start((3650 - run_up_mm, 1400 - run_up_mm, 45))
    assert drive(scene, 700, 0, 100) == ("line", "white_line")
    assert scene.play() == "backed_off"
    assert scene.pose[0] < 3940 and scene.pose[1] < 1690


def test_a_correction_that_comes_while_it_brakes_does_not_send_it_over_the_line(stage, robot):
    scene = stage(FAR, robot=robot).start((3700, 0, 0))
    assert drive(scene, 400, 0, 100) == ("line", "white_line")
    scene.enter("white_line")
    scene.wait(100)
    scene.believe((scene.pose[0] - 110, 0, 0))
    assert scene.play() == "backed_off"
    assert scene.pose[0] < 3940 and scene.judge.left_arena_ms is None


def test_backing_to_hear_a_post_better_stops_short_of_the_line(stage, robot):
    scene = stage(FAR, robot=robot, strategy="planner").start((3930, 0, 180))
    scene.run.aim_at(scene.guess(post(2, 3720, 0), 90))
    poses = scene.trace()
    scene.play("inspect")
    assert max(x_mm for x_mm, _, _ in poses) < 3960


@strategies
def test_a_sensor_that_swings_onto_the_line_is_swung_off_it(stage, robot, strategy, then):
    scene = stage(FAR, robot=robot, strategy=strategy).start((3945, 0, -100))
    assert drive(scene, 0, 150, 48) == ("line", "white_line")
    assert scene.ending() == ("backed_off", then)
    assert not scene.robot.on_line
    assert scene.judge.left_arena_ms is None


def test_a_robot_that_is_lost_meets_the_line_on_its_way_to_the_centre(stage, robot):
    scene = stage(FAR, robot=robot).start((2800, 0, 0))
    scene.believe((0, 0, 0))
    assert scene.ending("go_to_centre") == ("line", "white_line")
    assert scene.play() == "backed_off"
    assert scene.judge.left_arena_ms is None


def test_the_line_guard_has_a_way_out_on_a_floor_that_reads_white_everywhere(stage, robot):
    scene = stage(FAR, robot=robot, world={"floor_pct": 60}).start()
    assert scene.until(lambda: scene.mode == "finished", 30_000), scene.history[-4:]
    scene.wait(100)
    assert scene.judge.left_arena_ms is None
    assert "floor" in scene.display


@strategies
@pytest.mark.parametrize(
    ("side_deg", "distance_mm", "bearing_deg", "speeds"),
    [(0, 300, 0, (250, 0)), (0, 300, 20, (250, 0)), (0, 300, 180, (-250, 0)), (0, 190, -90, (0, 150))],
    ids=["nose", "front corner", "tail", "tail in a spin"],
)
def test_recover_frees_a_caught_robot(
    stage, robot, strategy, then, side_deg, distance_mm, bearing_deg, speeds
):
    real = post(1, 2000, 500, 180)
    scene = stage(real, robot=robot, strategy=strategy).start(
        beside(real, side_deg, distance_mm, bearing_deg)
    )
    assert drive(scene, *speeds, 48) == ("caught", "recover")
    assert scene.ending() == ("no_target", then)
    assert scene.distance_to(real) > 215  # with room to turn


@pytest.mark.parametrize(("strategy", "then"), [("classic", "approach"), ("planner", "choose")])
def test_recover_goes_on_to_approach_when_there_is_a_post_to_approach(stage, robot, strategy, then):
    wanted, obstacle = post(1, 3000, 0), post(2, 500, 0, 0)
    scene = stage(wanted, obstacle, robot=robot, strategy=strategy).start()
    scene.aim_at(wanted)
    assert drive(scene, 250, 0, 48) == ("caught", "recover")
    assert scene.ending() == ("freed", then)


def test_a_real_mode_is_caught_by_a_post_that_stands_where_the_tail_swings(stage, robot):
    real = post(1, 1800, -195, -90)
    scene = stage(real, robot=robot).start((1800, 0, 0))
    assert scene.ending("scan_in_place") == ("caught", "recover")
    assert scene.play() == "no_target"
    assert scene.until(lambda: scene.judge.taken, 90_000), scene.history


def test_recover_ends_even_if_the_robot_cannot_move_at_all(stage, robot):
    scene = stage(FAR, robot=robot).start()
    scene.hold_wheels()
    assert scene.ending("go_to_centre") == ("caught", "recover")
    assert scene.play(within_ms=5000) == "no_target"


def test_after_meeting_the_line_at_a_slant_there_is_room_to_spin(stage, robot):
    scene = stage(FAR, robot=robot, strategy="planner").start((1800, 1700, 0))
    assert drive(scene, 0, 150, 48) == ("line", "white_line")
    assert scene.play() == "backed_off"
    assert scene.pose[1] + 70 < 1750


def test_between_a_switch_and_the_line_it_stops_and_does_not_spin(stage, robot):
    behind = post(2, 3745, 0, 0)
    scene = stage(FAR, behind, robot=robot).start((3945, 0, 0))
    scene.know(behind, read=True)
    assert scene.ending("go_to_centre") == ("line", "white_line")
    assert scene.ending() == ("fault", "finished")
    assert scene.run.fault.startswith("hemmed in") and not scene.judge.fouls
