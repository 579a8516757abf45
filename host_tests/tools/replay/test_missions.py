"""The verdict on missions that are spoilt in one known place."""

import json
from pathlib import Path

import pytest

from posthunt.replay.blocks import find_blocks
from posthunt.replay.page import replay_page
from posthunt.replay.plots import find_plots
from posthunt.replay.verdict import judge
from posthunt.runlog.reader import read_log

EXAMPLE = Path(__file__).parents[2] / "released" / "mission"
ROVER = """\
from hw.config import Hub, Settings
from lib.rover import Rover
with Rover(Hub, Settings) as robot:
    arm = robot.motor("arm")
"""
PYBRICKS = """\
from pybricks.pupdevices import Motor
from pybricks.parameters import Direction, Port
from pybricks.robotics import DriveBase
if robot := DriveBase(Motor(Port.C, Direction.COUNTERCLOCKWISE), Motor(Port.D), 56, 112):
"""
TABLE = """\
floor = {length_mm = 1200, width_mm = 900}
start = {x_mm = 140, y_mm = 300}
goal = {x_mm = 440, y_mm = 500, within_mm = 20}
"""
BOX = 'box = [{name = "tower", x_mm = 400, y_mm = 300, length_mm = 40, width_mm = 40}]'
LEVER = 'task = [{name = "lever", x_mm = 440, y_mm = 500, within_mm = 20, motor = "arm", motor_deg = 60}]\n'
BY_STEPS = "robot.straight(300); robot.turn(90); robot.straight(200)"


@pytest.fixture
def play(posthunt):
    """Each call is put on a line of its own, from line 5."""

    def play(calls, table="", level="", head=ROVER, command="sim table.toml --log run.phlog"):
        Path("table.toml").write_text(f"{table}\n{TABLE}")
        Path("level.toml").write_text(f'extends = "ideal"\n{level}')
        program = head + "".join(f"    {call}\n" for call in calls.split("; "))
        flags = f"--robot {EXAMPLE / 'robot.toml'} --level level.toml --program mine.py"
        return posthunt(f"{command} {flags}", mine=program)

    return play


def causes():
    return [trouble for trouble in judge(read_log(Path("run.phlog"))).troubles if trouble.role == "cause"]


SPOILT = {
    "last go_to": (
        "robot.reset(140, 300); robot.go_to(440, 300); robot.go_to(440, 560)",
        "",
        "7",
        "60 mm wide of the goal. Try go_to(440, 500)",
    ),
    "reset": ("robot.reset(140, 350); robot.go_to(440, 500)", "", "5", "wrong place, which put it 50 mm off"),
    "reset, wildly": ("robot.reset(140, 650); robot.go_to(440, 500)", "", "5", "wrong place"),
    "correct": (
        "robot.reset(140, 300); robot.square_on_wall(backward=True); robot.correct(x_mm=150); "
        "robot.go_to(440, 500)",
        *("", "7", "wrong place, which put it 50 mm off"),
    ),
    "straight": (BY_STEPS.replace("300", "370"), "", "5", "70 mm too long"),
    "turn": (BY_STEPS.replace("90", "110"), "", "6", "20° too far right"),
    "a zero too many": (BY_STEPS.replace("300", "3000"), "", "5", "Did you mean straight(300)?"),
    "a wrong sign": (
        BY_STEPS.replace("90", "-90"),
        "",
        "",
        "turn(90) on line 6, or straight(-200) on line 7?",
    ),
    "a zero too few": (
        "robot.reset(140, 300); robot.go_to(440, 50)",
        "",
        "6",
        "Did you mean go_to(440, 500)?",
    ),
    "no reset": ("robot.go_to(440, 500)", "", "5", "Begin with reset(140, 300, 0)."),
    "endless loop": (
        f"{BY_STEPS}; while True: robot.wait(90)",
        "time_limit_s = 20",
        "8",
        "never got past line 8",
    ),
    "an object left behind": (
        BY_STEPS.replace("robot.straight(300)", "robot.straight(60); robot.straight(240)"),
        'object = [{name = "crate", x_mm = 1000, y_mm = 100, diameter_mm = 50, mass_g = 40}]\n'
        'task = [{name = "deliver", object = "crate", x_mm = 740, y_mm = 300, within_mm = 20}]',
        *("", "No one line"),
    ),
    "two that fit": ("robot.straight(70); " + BY_STEPS, "", "", "on line 5, or straight(300) on line 6"),
    "obstacle": (BY_STEPS, BOX, "5", "hit tower with its nose"),
    "heavy arm": (
        f"{BY_STEPS}; arm.run_to(90)",
        LEVER + 'motor = [{name = "arm", load_pct = 99}]',
        "8",
        "heavy",
    ),
    "short arm": (f"{BY_STEPS}; arm.run_to(40)", LEVER, "8", "did not move the arm far enough for lever"),
    "at the lever once, but not when it counts": (
        "robot.reset(140, 300); robot.go_to(440, 500); robot.go_to(440, 160); robot.square_on_wall(); "
        "robot.correct(y_mm=70, heading_deg=90); robot.go_to(440, 500, backward=True); arm.run_to(90)",
        *(LEVER, "9", "wrong place"),
    ),
    "no move": ("robot.straight", "", "", "never moved"),
    "drives past": (f"{BY_STEPS}; arm.run_to(90)".replace("200", "260"), LEVER, "7", "60 mm too long"),
    "passes by": (
        BY_STEPS,
        'task = [{name = "gate", x_mm = 290, y_mm = 260, within_mm = 10}]',
        "",
        "No one line",
    ),
    "time": (f"{BY_STEPS}; robot.wait(7000)", "time_limit_s = 10", "", "too little time"),
    "error": ("robot.wait(300); 1 / 0", "", "6", "ZeroDivisionError"),
}


@pytest.mark.parametrize(("calls", "table", "line", "words"), SPOILT.values(), ids=SPOILT)
def test_the_one_cause_is_named_with_its_line(play, calls, table, line, words):
    troubles = json.loads(play(calls, table, command="sim table.toml --json").stdout)["troubles"]
    (cause,) = (trouble for trouble in troubles if trouble["role"] == "cause")
    assert cause is troubles[0] and cause["line"] == line and words in cause["what"]


@pytest.mark.parametrize(
    ("calls", "table", "level", "blames", "line"),
    [
        (BY_STEPS, BOX, "", "obstacle", "5"),
        (BY_STEPS, "", "wheel_error_pct = 12", "turns", ""),
        ("robot.straight(9000); robot.turn(90)", "time_limit_s = 20", "", "obstacle", "5"),
        (
            "robot.straight(-90); robot.straight(340); robot.turn(90); robot.straight(260)",
            "",
            "",
            "number",
            "8",
        ),
    ],
    ids=["obstacle", "wheels", "a ram far too long", "after a ram that was meant"],
)
def test_a_plain_pybricks_program_gets_the_same_verdict(play, calls, table, level, blames, line):
    play(calls, table, level, PYBRICKS, "sim table.toml --json --log run.phlog")
    assert [(cause.blames, cause.line_and_call()[0]) for cause in causes()] == [(blames, line)]


LAUNCHES = """\
floor = {length_mm = 1200, width_mm = 900}
launch = [{name = "north", x_mm = 140, y_mm = 200}, {name = "south", x_mm = 140, y_mm = 700}]
task = [
    {name = "flag", x_mm = 400, y_mm = 200, within_mm = 20},
    {name = "pit", x_mm = 500, y_mm = 700, within_mm = 20},
]
"""
MENU = """\
from hw.config import Hub, Settings
from lib.rover import Rover
def north():
    robot.reset(140, 200); robot.go_to(400, 200)
def south():
    {}; robot.go_to(500, 700)
with Rover(Hub, Settings) as robot:
    robot.missions([("first", {}), ("second", {})])
"""


@pytest.mark.parametrize(
    ("south", "order", "line", "words"),
    [
        ("robot.reset(140, 700)", "south north", "", "The launch north played the mission for south."),
        ("pass", "north south", "6", "Begin with reset(140, 700, 0)."),
    ],
    ids=["out of order", "no reset in the second"],
)
def test_a_slip_between_launches_blames_no_line_of_another(posthunt, south, order, line, words):
    Path("table.toml").write_text(LAUNCHES)
    command = "sim table.toml --robot prime --level ideal --program mine.py --json"
    printed = posthunt(command, mine=MENU.format(south, *order.split())).stdout
    (cause,) = (trouble for trouble in json.loads(printed)["troubles"] if trouble["role"] == "cause")
    assert cause["line"] == line and words in cause["what"]


def test_no_plot_draws_a_reading_between_launches(posthunt):
    Path("table.toml").write_text(LAUNCHES)
    program = MENU.format("robot.reset(140, 700)", "north", "south")
    posthunt("sim table.toml --robot prime --program mine.py --json --log run.phlog", mine=program)
    outlines = [each for plot in find_plots(read_log(Path("run.phlog"))) for each in plot.lines.values()]
    assert {outline.count("M") for outline in outlines} == {2}


def test_a_loop_that_drives_for_ever_is_no_lack_of_time(play):
    calls = "from pybricks.tools import wait; while True:;   robot.drive(0, 40);   wait(10)"
    play(calls, "time_limit_s = 15", head=PYBRICKS, command="sim table.toml --json --log run.phlog")
    assert "never got past line 8" in causes()[-1].text


def test_a_crash_that_only_a_crooked_start_led_to_follows_from_it(play):
    beside = BOX.replace("x_mm = 400, y_mm = 300", "x_mm = 300, y_mm = 392")
    play(BY_STEPS, beside, "start_error_deg = 40", command="sim table.toml --json --log run.phlog")
    cause, crash, *_ = judge(read_log(Path("run.phlog"))).troubles
    assert (cause.blames, cause.move, crash.role, crash.gist[:3]) == ("askew", None, "follows", "hit")


def test_a_crash_is_told_by_both_commands_though_the_run_is_clean(play):
    calls = "robot.reset(140, 300); robot.go_to(900, 300); robot.straight(-100); robot.go_to(200, 500); "
    for command in ("sim table.toml", "campaign --arena table.toml --runs 1 --jobs 1"):
        result = play(calls + "robot.go_to(440, 500)", BOX, command=command)
        assert (
            result.exit_code == 0
            and "ine 6, go_to(900, 300)" in result.stdout
            and "hit tower" in result.stdout
        )


def test_all_the_time_is_accounted_for(play):
    calls = "robot.straight(50); robot.set_duties(30, 30); robot.wait(600); robot.set_duties(20, 20); "
    play(calls + "robot.wait(600); robot.brake()", command="sim table.toml --json --log run.phlog")
    log = read_log(Path("run.phlog"))
    shares = {share.mode: share.time_s for share in log.shares()}
    assert 1.2 < shares["set_duties"] < 1.7 and sum(shares.values()) == pytest.approx(
        log.changes[-1].time_s, abs=0.06
    )


def example(posthunt, program):
    flags = f"--robot {EXAMPLE / 'robot.toml'} --level gym --seed 1 --program mine.py --json --log run.phlog"
    posthunt(f"sim {EXAMPLE / 'table.toml'} {flags}", mine=program)
    return read_log(Path("run.phlog"))


def test_the_crash_names_the_line_the_box_and_the_waypoint(posthunt):
    log = example(posthunt, (EXAMPLE / "mission.py").read_text().replace("(1150, 800)", "(1150, 560)"))
    cause, *others = judge(log).troubles
    assert cause.text.startswith("Line 13, go_to(2220, 250), hit box[1]") and "x 1150, y 560" in cause.text
    assert {trouble.role for trouble in others} == {"follows"}
    assert "[1150,560]" in replay_page(log, "")


def test_the_near_miss_blames_the_start_and_gives_the_cure(posthunt):
    lines = (EXAMPLE / "mission.py").read_text().splitlines(keepends=True)
    example(posthunt, "".join(line for line in lines if "square_on" not in line and "correct" not in line))
    (cause,) = causes()
    assert (cause.blames, cause.move, cause.cure) == (
        "askew",
        None,
        "Square on a wall or a line before line 13.",
    )


def test_a_mission_that_is_left_off_the_menu_is_missed(posthunt):
    Path("table.toml").write_text(LAUNCHES.replace("x_mm = 140, y_mm = 700", "x_mm = 140, y_mm = 200"))
    program = MENU.format("pass", "north", "north")
    printed = posthunt("sim table.toml --robot prime --level ideal --program mine.py", mine=program).stdout
    assert "The launch south played the mission for north." in printed


def test_a_motor_that_runs_backward_is_not_blamed_on_the_tyres(play):
    head = PYBRICKS.replace(", Direction.COUNTERCLOCKWISE", "")
    play(BY_STEPS, head=head, command="sim table.toml --json --log run.phlog")
    assert "Check each motor's direction" in causes()[0].text


def test_an_error_in_a_helper_names_the_line_that_called_it(posthunt):
    Path("helper.py").write_text("def share(mm):\n    return mm / 0\n")
    printed = posthunt("sim --empty --program mine.py", mine="from helper import share\n\nshare(3)\n").stdout
    assert "helper.py:2: ZeroDivisionError: division by zero (called from mine.py:3)" in printed


def test_a_move_that_ended_badly_is_marked_though_the_run_is_clean(play):
    calls = "robot.reset(140, 300); robot.go_to(900, 300); robot.straight(-100); robot.go_to(200, 500); "
    play(calls + "robot.go_to(440, 500)", BOX, command="sim table.toml --json --log run.phlog")
    log = read_log(Path("run.phlog"))
    assert [block.label for block in find_blocks(log, judge(log).troubles) if block.failed] == [
        "6: go_to(900, 300)"
    ]
