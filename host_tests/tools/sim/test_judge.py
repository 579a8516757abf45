"""Each rule of a clean run."""

import pytest

from host_tests.tools.sim.bench import ROBOTS, Bench, at, post
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.sim.simulation import Simulation

FIRST, SECOND = post(1, 1000, 0), post(2, 2000, 800, -90)


def started(*posts, **keywords):
    bench = Bench(*posts, **keywords)
    bench.wait(500)
    bench.world.press()
    return bench


def bump(bench, target, off_deg=0):
    """Drives the nose into a post, that far round from its facing, and backs away to rest."""
    side_deg = target.facing_deg + off_deg
    bench.place(*at(200, side_deg, (target.x_mm, target.y_mm)), side_deg + 180)
    bench.drive(30, 30, 600)
    bench.drive(-30, -30, 300)
    bench.drive(0, 0, 1600)


def broken_rule(bench):
    return bench.judge.broken_rule(bench.world.now_ms)


def play(tmp_path, source, robot="ev3"):
    """A whole simulation of a short program, with one post ahead and a time limit of 10 s."""
    program = tmp_path / "program.py"
    program.write_text(source)
    spec = ROBOTS[robot].changed("contest", time_limit_s=10)
    return Simulation(spec, LEVELS["ideal"], 0, Arena(post=[post(1, 400, 0)])).run(program)


PRESS_THE_POST = """
from pybricks.ev3devices import Motor
from pybricks.hubs import EV3Brick
from pybricks.parameters import Port
from pybricks.tools import wait

while not EV3Brick().buttons.pressed():
    wait(10)
motors = Motor(Port.B), Motor(Port.C)
wait({before_ms})
for motor in motors:
    motor.dc(30)
wait({driving_ms})
for motor in motors:
    motor.dc(0)
wait(20000)
"""


def test_all_posts_in_order_is_clean():
    bench = started(FIRST, SECOND)
    bump(bench, FIRST)
    assert (bench.judge.taken, broken_rule(bench)) == ([1], "posts left")
    bump(bench, SECOND)
    assert (bench.judge.taken, broken_rule(bench)) == ([1, 2], None)
    assert bench.judge.taken_ms == pytest.approx([285, 2785], abs=20)


@pytest.mark.parametrize(
    ("off_deg", "pressed"), [(24, True), (-24, True), (26, False), (-26, False), (180, False)]
)
def test_a_switch_covers_25_degrees_each_side_and_a_touch_elsewhere_is_allowed(off_deg, pressed):
    bench = started(FIRST, SECOND)
    bump(bench, SECOND, off_deg)
    bump(bench, FIRST, off_deg)
    assert (bench.judge.taken, len(bench.judge.fouls)) == (([1], 1) if pressed else ([], 0))


@pytest.mark.parametrize(
    ("pose", "duties"), [((780, 0, 180), (-30, -30)), ((795, 0, 90), (30, -30))], ids=["tail", "corner"]
)
def test_any_part_of_the_body_presses_a_switch(pose, duties):
    bench = started(FIRST)
    bench.place(*pose)
    bench.drive(*duties, 600)
    assert bench.judge.taken == [1]


def test_pressing_a_post_before_it_is_due_is_a_foul_that_nothing_makes_good():
    bench = started(FIRST, SECOND)
    for target in (SECOND, FIRST, SECOND):
        bump(bench, target)
    assert [number for _, number in bench.judge.fouls] == [2]
    assert (bench.judge.taken, broken_rule(bench)) == ([1, 2], "foul")


@pytest.mark.parametrize("order", [[2, 1], "any"])
def test_another_order_and_free_order(order):
    bench = started(FIRST, SECOND, order=order)
    bump(bench, SECOND)
    bump(bench, FIRST)
    assert (bench.judge.taken, broken_rule(bench)) == ([2, 1], None)


def test_a_taken_post_stays_where_it_stands_and_may_be_pressed_again():
    bench = started(FIRST)
    bump(bench, FIRST)
    bench.drive(40, 40, 2000)
    assert bench.pose()[0] == pytest.approx(1000 - 165, abs=2)
    assert (bench.judge.taken, bench.judge.fouls) == ([1], [])


@pytest.mark.parametrize(("beyond_mm", "rule"), [(-1, None), (1, "left the arena")])
@pytest.mark.parametrize(
    ("edge", "heading_deg"), [((4050, 0), 0), ((1800, 1800), 90), ((-450, 0), 180), ((1800, -1800), -90)]
)
def test_the_middle_of_the_axle_may_never_be_outside(edge, heading_deg, beyond_mm, rule):
    bench = started(FIRST)
    bench.place(*at(beyond_mm, heading_deg, edge), heading_deg)
    bench.wait(4)
    bump(bench, FIRST)
    assert broken_rule(bench) == rule


def test_no_move_before_the_button():
    bench = Bench(FIRST)
    bench.drive(20, 0, 8)
    bench.drive(0, 0, 1000)
    bench.world.press()
    bump(bench, FIRST)
    assert broken_rule(bench) == "moved before the button"


@pytest.mark.parametrize(("press_ms", "rule"), [(299_900, None), (300_100, "posts left")])
def test_the_last_press_must_come_within_300_s_of_the_button(press_ms, rule):
    bench = started(FIRST)
    bench.wait(press_ms - 240)
    bump(bench, FIRST)
    assert broken_rule(bench) == rule
    assert bench.judge.deadline_ms() == 500 + 310_000


def test_both_motors_must_be_unpowered_and_still_for_a_second():
    bench = started(FIRST)
    bump(bench, FIRST)
    bench.drive(0, 5, 2000)  # powered, though too weakly to move
    assert broken_rule(bench) == "did not stop"
    bench.drive(0, 0, 990)
    assert broken_rule(bench) == "did not stop"
    bench.wait(20)
    assert broken_rule(bench) is None
    bench.drive(0, -60, 300)
    bench.drive(0, 0, 1100)  # unpowered for a second, but it coasted for part of that
    assert broken_rule(bench) == "did not stop"


@pytest.mark.parametrize(("driving_ms", "rule"), [(16_800, None), (17_200, "did not stop")])
def test_a_run_is_timed_by_its_last_press_and_has_10_s_over_the_limit_to_stop(tmp_path, driving_ms, rule):
    result = play(tmp_path, PRESS_THE_POST.format(before_ms=2000, driving_ms=driving_ms))
    assert (result.broken_rule, result.taken) == (rule, [1])
    assert result.time_s == pytest.approx(2 + 235 / 169 + 0.08, abs=0.03)
