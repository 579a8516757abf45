"""The tape-measure procedure: typed readings, the courses on the hub, and the rehearsal."""

import math
import re
from pathlib import Path

import pytest

from host_tests.tools.calibration.made_up import NOMINAL, TRUE, drive, line, spin
from posthunt.calibration.geometry import Geometry
from posthunt.calibration.tape import MOST_EXTRA_RUNS, Procedure, Reading, parse_reading
from posthunt.checks.operator import choose, operate, pause, press, wait_for
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

EV3 = load_robot("ev3")
COURSES = Procedure(EV3).courses
RUNS = Procedure(EV3).first_runs


def read(course, true=TRUE, seed=None):
    ahead_mm, turn_deg = COURSES[course]
    moves = line(ahead_mm) + (spin(turn_deg) + line(ahead_mm) if turn_deg else [])
    return Reading(course, *drive(moves, true=true, seed=seed).truth[-1, :2].round().tolist())


READINGS = [f"{mm:.0f}" for name in RUNS for mm in read(name)[1:]]


def typed(*lines):
    """Whatever further run is asked for, the answer is no."""
    return "\n".join([*lines, "n"]) + "\n"


def procedure_with(readings, robot=EV3):
    procedure = Procedure(robot)
    procedure.readings += readings
    return procedure


def assert_is_calibrated(path):
    """The size of the wheels is the least sure, and the least harmful."""
    found = Geometry.of(load_robot(path).drive)
    assert found.tread_mm / found.left_wheel_mm == pytest.approx(
        TRUE.tread_mm / TRUE.left_wheel_mm, rel=0.002
    )
    assert found.left_wheel_mm - found.right_wheel_mm == pytest.approx(-0.25, abs=0.1)
    assert found == pytest.approx(TRUE, rel=0.006)


@pytest.mark.parametrize(
    ("text", "mm"),
    [("15", 15), (" −15 ", -15), ("1,5 cm", 15), ("2.005m", 2005), ("15 Left", -15), ("15 mm right", 15)],
)
def test_a_reading_may_have_a_unit_and_a_direction(text, mm):
    assert parse_reading(text, "right", "left") == pytest.approx(mm)


@pytest.mark.parametrize("text", ["", "nan", "15 ahead", "-15 left", "1,995", "3 in", "1e9"])
def test_an_unclear_reading_is_refused(text):
    with pytest.raises(ValueError, match="type "):
        parse_reading(text, "right", "left")


def test_typed_readings_give_a_robot_file(posthunt):
    result = posthunt("tape", typed(*READINGS))
    assert re.findall(r'Run \d of 6: "(.*)"', result.output) == list(RUNS)
    assert "Improved" in result.output
    assert "posthunt flash --robot robot.toml" in result.output
    assert_is_calibrated("robot.toml")
    assert [path.name for path in Path().iterdir()] == ["robot.toml"]


def test_the_robots_own_file_is_updated_with_its_comments(posthunt):
    Path("ours.toml").write_text('extends = "ev3"  # team 7\n')
    posthunt("tape --robot ours.toml", typed(*READINGS))
    assert "# team 7" in Path("ours.toml").read_text()
    assert_is_calibrated("ours.toml")


def test_a_slip_of_the_finger_is_asked_again(posthunt):
    result = posthunt("tape", typed("two metres", "148", "n", *READINGS))
    assert "Sorry: type a length in mm" in result.output
    assert "The robot aimed for 1500 mm. Is 148 mm right?" in result.output
    assert_is_calibrated("robot.toml")


def test_it_takes_a_third_run_to_tell_which_of_two_is_wrong(posthunt):
    unsettled = posthunt("tape --out first.toml", typed("1300", *READINGS[1:])).output
    assert 'The "line" runs disagree with each other. Another run would help.\nRun 7: "line"' in unsettled
    assert "Not changed" in unsettled
    assert Geometry.of(load_robot("first.toml").drive) == NOMINAL

    settled = posthunt("tape", typed("1300", *READINGS[1:], "y", *READINGS[:2])).output
    assert "run 1, line disagrees with the others, and was left out" in settled
    assert_is_calibrated("robot.toml")


def test_the_means_before_and_after_count_every_run(posthunt):
    output = posthunt("tape", typed("1300", *READINGS[1:], "y", *READINGS[:2])).output
    runs = [re.findall(r"(\d+) mm", row) for row in output.splitlines() if re.match(r"run \d.* mm", row)]
    means = re.search(r"Mean +(\d+) mm +(\d+) mm", output).groups()
    assert len(runs) == 7
    assert list(map(int, means)) == pytest.approx(
        [sum(map(int, one)) / 7 for one in zip(*runs, strict=True)], abs=1
    )


def test_a_slippery_floor_is_not_taken_for_wrong_figures_or_wrong_readings():
    ends = [(1500, 60), (1505, -75), (5, 70), (0, -90), (0, -15), (5, -20)]
    procedure = procedure_with([Reading(name, *end) for name, end in zip(RUNS, ends, strict=True)])
    assert not procedure.result().is_changed()
    assert not procedure.result().outliers
    asked = 0
    while request := procedure.request():
        assert request.course.startswith("return")
        assert "Unsure of the left wheel against the right" in request.reason
        asked += 1
        procedure.readings.append(Reading(request.course, 0, 150 * (-1) ** (asked // 2)))
    assert asked == MOST_EXTRA_RUNS


def test_the_intervals_hold_and_a_true_robot_is_left_alone():
    held = moved = 0
    for robot in range(20):
        true = TRUE if robot % 2 else NOMINAL
        result = procedure_with(
            [read(name, true, 10 * robot + run) for run, name in enumerate(RUNS)]
        ).result()
        fitted = result.fitted.figures()
        held += all(abs(fitted[name] - mm) < result.within_mm[name] for name, mm in true.figures().items())
        moved += result.is_changed() == (true is TRUE)
    assert held >= 18
    assert moved == 20


def test_it_goes_on_from_where_it_was_stopped(posthunt):
    assert posthunt("tape", "\n".join(READINGS[:5]) + "\n").exit_code == 1
    assert [path.name for path in Path().iterdir()] == ["robot.tape.toml"]
    output = posthunt("tape", typed("", *READINGS[4:])).output
    assert re.findall(r"Run (\d) of", output) == list("3456")
    assert_is_calibrated("robot.toml")
    assert not Path("robot.tape.toml").exists()


def test_it_goes_on_when_force_is_needed_for_its_output(posthunt):
    Path("old.toml").write_text("")
    posthunt("tape --out old.toml --force", "\n".join(READINGS[:4]) + "\n")
    output = posthunt("tape --out old.toml --force", typed("", *READINGS[4:])).output
    assert re.findall(r"Run (\d) of", output) == list("3456")


def test_readings_that_disagree_are_kept_to_be_mended(posthunt):
    slip = str(-int(READINGS[-1]))
    assert "The readings stay" in posthunt("tape", typed(*READINGS[:-1], slip)).output
    notes = Path("robot.tape.toml")
    notes.write_text(f"right_mm = {READINGS[-1]}".join(notes.read_text().rsplit(f"right_mm = {slip}", 1)))
    posthunt("tape --robot robot.toml", typed(""))
    assert_is_calibrated("robot.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("132.6", "130.0", "another robot file's figures"),
        ("line", "spin left", "not the runs"),
        ("[[", "[", ""),
    ],
)
def test_readings_that_do_not_belong_are_kept_and_not_used(posthunt, old, new, message):
    posthunt("tape", "\n".join(READINGS[:2]) + "\n")
    notes = Path("robot.tape.toml")
    notes.write_text(text := notes.read_text().replace(old, new))
    result = posthunt("tape", typed(*READINGS))
    assert result.exit_code == 2
    assert message in result.stderr and "--force, to start afresh" in result.stderr
    assert notes.read_text() == text
    assert posthunt("tape --force", typed(*READINGS)).exit_code == 0


@pytest.mark.parametrize("flags", ["", "--out robot.toml", "--rehearse --robot robot.toml --out robot.toml"])
def test_another_file_is_never_replaced_and_that_is_said_first(posthunt, flags):
    Path("robot.toml").write_text('extends = "spike"\n')
    result = posthunt(f"tape {flags}", typed(*READINGS))
    assert (result.exit_code, result.stdout) == (2, "")
    assert (
        f"robot.toml: {'this command already uses' if '--robot' in flags else 'already exists'}"
        in result.stderr
    )
    assert Path("robot.toml").read_text() == 'extends = "spike"\n'


def test_gyro_runs_that_disagree_change_nothing_and_are_asked_for_again():
    wheels = [Reading(name, *COURSES[name].end()) for name in RUNS]
    gyro = [Reading("gyro left", 10, 125), Reading("gyro right", 10, 125)]  # the second lacks its minus
    procedure = procedure_with(wheels + gyro, load_robot("prime"))
    assert procedure.result().gyro == (1, 1, None)
    assert procedure.request().course == "gyro left"
    procedure.readings.append(gyro[0])
    assert procedure.result().gyro.after == pytest.approx(
        1 + math.asin(125 / 800) / math.radians(900), abs=0.001
    )


def test_a_rehearsal_on_a_walled_table_finds_the_wheels_and_the_gyro(posthunt):
    errors = "wheel_error_pct = 0.5\ntread_error_pct = 3\ngyro_scale_error_pct = 1.5"
    Path("level.toml").write_text(f'extends = "ideal"\n{errors}\n')
    Path("match.toml").write_text('extends = "prime"\n[contest]\ntime_limit_s = 30\n')
    output = posthunt("tape --rehearse --robot match.toml --level level.toml --out new.toml").output
    tread_mm, left_mm, _, scale = map(float, re.findall(r"\d+\.\d+", output[output.index("really had") :]))
    old, new = load_robot("prime"), load_robot("new.toml")
    for robot, is_right in ((old, False), (new, True)):
        turns = robot.drive.tread_mm / robot.drive.left_wheel_mm
        assert (turns == pytest.approx(tread_mm / left_mm, rel=0.004)) == is_right
        assert (robot.sensors.gyro_scale == pytest.approx(scale, abs=0.0012)) == is_right


def test_a_rehearsal_that_cannot_finish_says_why(posthunt):
    Path("crooked.toml").write_text('extends = "ideal"\nstart_error_deg = 50\n')
    result = posthunt("tape --rehearse --level crooked.toml")
    assert result.exit_code == 1
    assert re.search(r"did not finish run \d+: the display says '.* drive it again", result.stderr)


def test_a_matchs_time_limit_does_not_end_a_course():
    simulation = Simulation(EV3.changed("contest", time_limit_s=10), LEVELS["ideal"], 0, Arena())
    world = simulation.world

    def script():
        yield from choose(world, "tape measure", "return left")
        yield from wait_for(world, "measure now")

    assert operate(simulation, script()).duration_s > 11


def test_a_course_that_is_stopped_is_not_to_be_measured():
    simulation = Simulation(EV3, LEVELS["ideal"], 0, Arena())
    world = simulation.world

    def script():
        yield from choose(world, "tape measure", "line")
        yield from pause(world, 2000)
        yield from press(world)
        yield from wait_for(world, "drive it again")
        yield from pause(world, 1500)

    assert operate(simulation, script()).at_rest
    assert 100 < world.chassis.pose()[0] < 1000


def test_a_gyros_course_is_not_driven_without_one():
    simulation = Simulation(EV3, LEVELS["ideal"], 0, Arena())

    def script():
        yield from choose(simulation.world, "tape measure", "gyro left")
        yield from wait_for(simulation.world, "needs a gyro")

    operate(simulation, script())
    assert simulation.world.judge.moving_ms == 0
