"""Whole contests: in the awkward arenas of this folder, in awkward halls, and with other settings."""

import math
import statistics
from pathlib import Path

import pytest

from posthunt.inputs.arena import load_arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

HERE = Path(__file__).parent
SPECIAL = ("six_posts", "post_that_never_lights")
ARENAS = sorted(path.stem for path in HERE.glob("*.toml") if path.stem not in SPECIAL)

strategies = pytest.mark.parametrize("strategy", ["classic", "planner"])
both_hubs = pytest.mark.parametrize("robot", ["ev3", "spike"])


def contest(robot, strategy, arena=None, level="standard", seed=0, order=None):
    spec = load_robot(robot).changed("contest", strategy=strategy, order=order)
    layout = arena and load_arena(HERE / f"{arena}.toml", spec)
    if layout and order:
        layout = layout.model_copy(update={"order": order})
    return Simulation(spec, LEVELS[level], seed, layout)


@strategies
@both_hubs
@pytest.mark.parametrize("arena", ARENAS)
def test_an_awkward_arena_is_clean(arena, robot, strategy):
    assert contest(robot, strategy, arena).run().cause is None


@strategies
def test_spike_takes_six_posts_in_the_order_given(strategy):
    result = contest("spike", strategy, "six_posts").run()
    assert (result.cause, result.taken) == (None, [4, 6, 1, 5, 2, 3])


@strategies
@pytest.mark.parametrize(("order", "taken"), [(None, [1]), ("any", [1, 3])])
def test_a_post_that_never_lights_leaves_the_rest_to_take_and_the_run_ends(strategy, order, taken):
    result = contest("ev3", strategy, "post_that_never_lights", order=order).run()
    assert (result.modes[-1], result.at_rest, result.left_arena_ms) == ("finished", True, None)
    assert set(taken) <= set(result.taken)
    if strategy == "planner":  # classic touches a dark side by design, and this post's switch is on one
        assert (sorted(result.taken), result.fouls) == (taken, [])


@strategies
@pytest.mark.parametrize("robot", ["ev3", "ev3-bumper", "spike"])
def test_free_order_is_clean(robot, strategy):
    assert contest(robot, strategy, seed=1, order="any").run().cause is None


HALLS = {
    "slow sonar": {"sonar_refresh_ms": 100},
    "held echoes": {"held_echo_runs_pct": 100},
    "held echoes, steady sonar": {"held_echo_runs_pct": 100, "steady_sonar_runs_pct": 100},
    "wide beams, a wall and legs": {
        "narrowest_sonar_deg": 35,
        "widest_sonar_deg": 35,
        "wall_runs_pct": 100,
        "wall_gap_mm": 400,
        "legs": 8,
        "leg_gap_mm": 300,
    },
    "crosstalk and bounced light": {"crosstalk_pct": 10, "bounced_ir_pct": 5},
    "weak motors, slippery floor": {"motor_speed_pct": 70, "friction_duty_pct": 18, "grip_margin_pct": 12},
}


@pytest.mark.parametrize("hall", HALLS)
def test_the_planner_is_clean_and_brisk_in_an_awkward_hall(hall):
    robot = load_robot("ev3").changed("contest", strategy="planner")
    result = Simulation(robot, LEVELS["standard"].changed(**HALLS[hall]), 0).run()
    assert (result.cause, result.time_s < 90) == (None, True)


@pytest.mark.parametrize(
    ("contest_settings", "level_settings"),
    [
        ({"dark_line": True}, {"floor_pct": 80, "line_pct": 10}),
        ({"start_right_mm": 1200}, {}),
        ({"post_diameter_mm": 66}, {}),
        ({"order": "any", "post_count": 3}, {}),
    ],
    ids=["dark line", "start off the middle", "cans", "three posts in free order"],
)
@strategies
def test_another_contest_is_clean(contest_settings, level_settings, strategy):
    robot = load_robot("ev3").changed("contest", strategy=strategy, **contest_settings)
    result = Simulation(robot, LEVELS["standard"].changed(**level_settings), 0).run()
    assert (result.cause, result.changes[-1].reason) == (None, "all_taken")


def test_slow_motors_are_not_taken_for_stuck_ones():
    robot = load_robot("ev3").changed("contest", strategy="planner").changed("drive", wheel_speed_deg_s=400)
    assert Simulation(robot, LEVELS["ideal"], 0).run().cause is None


@strategies
def test_a_hub_that_is_far_too_slow_says_so_and_does_no_harm(strategy):
    robot = load_robot("spike").changed("contest", strategy=strategy)
    result = Simulation(robot, LEVELS["standard"].changed(hub_speed_pct=20), 0).run()
    assert ("too slow" in result.fault, result.fouls, result.left_arena_ms) == (True, [], None)


def test_a_robot_too_large_for_its_arena_stays_inside_or_stops():
    robot = (
        load_robot("ev3")
        .changed("drive", tread_mm=250)
        .changed("body", width_mm=290, nose_mm=180, tail_mm=180)
    )
    robot = robot.changed(
        "contest", arena_length_mm=3000, arena_width_mm=2400, post_diameter_mm=250, time_limit_s=100
    )
    result = Simulation(robot, LEVELS["standard"], 2).run()
    assert (result.left_arena_ms, result.at_rest) == (None, True)


def test_a_badly_calibrated_robot_ends_much_nearer_the_truth_than_its_wheels_say():
    def errors_mm(seed):
        simulation = contest("ev3", "planner", level="hard", seed=seed)
        last = simulation.run().samples[-1]
        by_wheels = simulation.robot.odometry.measure(simulation.robot.pose.snapshot)
        return math.dist(last.believed[:2], last.true[:2]), math.dist(by_wheels[:2], last.true[:2])

    corrected_mm, by_wheels_mm = map(statistics.median, zip(*map(errors_mm, range(7)), strict=True))
    assert corrected_mm < by_wheels_mm / 2


@strategies
def test_a_robot_with_a_gentle_ramp_is_clean(strategy):
    robot = load_robot("ev3").changed("contest", strategy=strategy).changed("speeds", ramp_mm_s2=600)
    assert Simulation(robot, LEVELS["standard"], 2).run().cause is None
