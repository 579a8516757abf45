"""Each motion, and each way that it ends."""

import math
import random
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice, pairwise, product
from typing import NamedTuple

import pytest

from benchmarks.bench import FLAT_BATTERY, GYM, STANDARD, Bench
from posthunt.checks.tape import along_mm, apart_mm, off_post_deg
from posthunt.inputs.arena import Post
from posthunt.inputs.levels import LEVELS, Level
from posthunt.inputs.robot_file import load_robot
from posthunt.inputs.settings import RobotSpec

HUBS = ("ev3", "spike")
ORBIT_MM = 255  # about where the modes circle a post


def straight_error_mm(distance_mm: int, power_pct: int, robot: RobotSpec, level: Level, seed: int) -> float:
    bench = Bench(robot, level, seed)
    bench.world.chassis.place(1800, 0, 0)  # clear of any wall
    start = bench.pose()
    done = bench.play("lib.motions", "straight", distance_mm, power_pct) == "done"
    return abs(along_mm(start, bench.pose()) - distance_mm) if done else math.inf


def turn_error_deg(angle_deg: int, robot: RobotSpec, level: Level, seed: int) -> float:
    bench = Bench(robot, level, seed)
    start = bench.pose()
    angle_deg *= random.Random(seed).choice([1, -1])
    done = bench.play("lib.motions", "turn", angle_deg) == "done"
    return abs(bench.pose()[2] - start[2] - angle_deg) if done else math.inf


def square_up_error_deg(robot: RobotSpec, level: Level, seed: int) -> float:
    """The post is met anywhere across the nose, or up to 20 mm beyond a corner."""
    reach_mm = robot.body.width_mm / 2 + 20
    post = Post(number=1, x_mm=260, y_mm=random.Random(seed).uniform(-reach_mm, reach_mm), facing_deg=0)
    bench = Bench(robot, level, seed, [post])
    bench.rover.sonar_mm()
    done = (
        bench.play("lib.motions", "straight", 400, watch=lambda: "met" if bench.touched else None) != "done"
    )
    done = done and bench.play("lib.post_motions", "square_up") == "done"
    return abs(off_post_deg(bench.pose(), post)) if done else math.inf


def circle_error_mm(power_pct: int, robot: RobotSpec, level: Level, seed: int) -> float:
    bench = Bench(robot, level, seed, [Post(number=1, x_mm=0, y_mm=ORBIT_MM, facing_deg=0)])
    start = bench.pose()
    done = bench.play("lib.motions", "circle", ORBIT_MM, 360, power_pct) == "done"
    return apart_mm(start, bench.pose()) if done and not bench.touched else math.inf


def confirm_dark_mistakes(lit: bool, robot: RobotSpec, level: Level, seed: int) -> float:
    """In three looks from where the nose all but touches the post, with three lit ones round about."""
    posts = [Post(number=1, x_mm=175, y_mm=0, facing_deg=180, lit=lit)]
    for number, (x_mm, y_mm) in enumerate([(300, 800), (300, -800), (900, 0)], 2):
        posts.append(Post(number=number, x_mm=x_mm, y_mm=y_mm, facing_deg=0))
    bench = Bench(robot, level, seed, posts)
    bench.rover.numbers_ahead()
    looks = [bench.play("lib.post_motions", "confirm_dark", 1) for _ in range(3)]
    return 3 - looks.count("still_lit" if lit else "dark")


class Motion(NamedTuple):
    error: Callable[[RobotSpec, Level, int], float]  # infinite if the motion did not end as it should
    bound: float


MOTIONS = {
    "straight 1000 mm": Motion(partial(straight_error_mm, 1000, 0), 10),
    "straight -1000 mm": Motion(partial(straight_error_mm, -1000, 0), 10),
    "straight 1000 mm, full power": Motion(partial(straight_error_mm, 1000, 100), 10),
    **{f"turn ±{angle}°": Motion(partial(turn_error_deg, angle), 3) for angle in (10, 90, 180)},
    "square up": Motion(square_up_error_deg, 6),
    "circle": Motion(partial(circle_error_mm, 0), 40),
    "circle, full power": Motion(partial(circle_error_mm, 100), 40),
    "confirm dark, lit post": Motion(partial(confirm_dark_mistakes, True), 0),
    "confirm dark, dark post": Motion(partial(confirm_dark_mistakes, False), 0),
}


def bench_with(*places, robot="ev3", level=LEVELS["ideal"], seed=0):
    posts = [Post(number=n, x_mm=x, y_mm=y, facing_deg=180) for n, (x, y) in enumerate(places, 1)]
    return Bench(load_robot(robot), level, seed, posts)


def play(bench, module, name, *args, **keywords):
    outcome = bench.play(module, name, *args, **keywords)
    assert not any(wheel.duty_pct for wheel in bench.world.wheels.values())
    return outcome


@pytest.mark.parametrize("name", MOTIONS)
def test_a_motion_keeps_its_bound_in_every_one_of_twenty_runs(name):
    # A motion that failed one run in five would pass this one time in 87.
    kinds = cycle(product([STANDARD, FLAT_BATTERY], map(load_robot, HUBS)))
    errors = [
        MOTIONS[name].error(robot, level, seed) for seed, (level, robot) in enumerate(islice(kinds, 20))
    ]
    assert max(errors) <= MOTIONS[name].bound, errors


@pytest.mark.parametrize("name", ["straight", "turn"])
def test_a_move_of_nothing_is_done_at_once(name):
    bench = bench_with()
    began_ms = bench.world.now_ms
    assert play(bench, "lib.motions", name, 0) == "done"
    assert bench.world.now_ms - began_ms <= 32  # the frame in which it was asked for
    assert bench.world.judge.moving_ms == 0


def test_straight_keeps_unequal_motors_in_step():
    bench = bench_with()
    bench.world.chassis.left.speed_per_pct *= 0.9
    assert bench.rover.straight(1000) == "done"
    _, y_mm, heading_deg = bench.pose()
    assert abs(y_mm) < 25 and abs(heading_deg) < 1.5  # left to themselves, they would turn 45°


@pytest.mark.parametrize("power_pct", [25, 48, 100])
def test_straight_stays_within_its_power_and_its_ramp(power_pct):
    bench = bench_with()
    wheel = bench.world.chassis.left
    seen = []
    bench.world.every(bench.world.now_ms, 100, lambda: seen.append((wheel.duty_pct, wheel.speed_mm_s)))
    assert bench.rover.straight(800, power_pct) == "done"
    duties, speeds = zip(*seen, strict=True)
    assert 0.85 * power_pct < max(duties) <= power_pct
    assert max(abs(a - b) for a, b in pairwise(speeds)) / 0.1 < 2200


def test_a_turn_stays_on_the_spot():
    bench = bench_with()
    assert bench.rover.turn(-720) == "done"
    x_mm, y_mm, heading_deg = bench.pose()
    assert math.hypot(x_mm, y_mm) < 3 and heading_deg == pytest.approx(-720, abs=1.5)


@pytest.mark.parametrize("angle_deg", [90, -90, 360])
def test_a_circle_ends_where_its_arc_does(angle_deg):
    bench = bench_with()
    assert bench.rover.circle(400, angle_deg) == "done"
    x_mm, y_mm, heading_deg = bench.pose()
    turned_rad = math.radians(abs(angle_deg))
    goal = 400 * math.sin(turned_rad), math.copysign(400, angle_deg) * (1 - math.cos(turned_rad))
    assert math.dist((x_mm, y_mm), goal) < 8 and heading_deg == pytest.approx(angle_deg, abs=1)


@pytest.mark.parametrize("hub", HUBS)
@pytest.mark.parametrize(
    ("place", "name", "args"),
    [
        ((400, 0), "straight", [1000]),
        ((-400, 0), "straight", [-1000]),
        ((0, 160), "turn", [180]),
        ((300, 300), "circle", [300, 360]),
    ],
)
def test_a_post_in_the_way_is_contact(hub, place, name, args):
    bench = bench_with(place, robot=hub, level=STANDARD)
    assert play(bench, "lib.motions", name, *args) == "contact"
    assert bench.touched


def test_a_bumper_feels_contact_at_a_power_at_which_wheels_slip():
    bench = bench_with((600, 0), robot="ev3-bumper")
    assert bench.rover.straight(1000, 100) == "contact"
    assert bench.rover.straight(-100) == "done"  # still pressed as it starts


@pytest.mark.parametrize("hub", HUBS)
def test_straight_stops_when_a_post_is_near(hub):
    bench = bench_with((1000, 0), robot=hub, level=STANDARD)
    assert bench.rover.straight(2000, near_mm=300) == "near"
    assert 200 < 1000 - 75 - 40 - bench.pose()[0] <= 300


def test_a_watch_ends_a_motion_with_its_own_outcome():
    bench = bench_with()
    chassis = bench.world.chassis
    assert (
        play(bench, "lib.motions", "circle", 300, 360, watch=lambda: "lit" if chassis.y_mm > 300 else None)
        == "lit"
    )
    assert 90 < bench.pose()[2] < 105


def test_square_up_is_lost_with_no_post_and_faces_as_it_did():
    bench = bench_with()
    assert bench.rover.square_up() == "lost"
    assert abs(bench.pose()[2]) < 3


def test_square_up_ends_in_contact_if_it_cannot_back_off():
    assert bench_with((170, 0), (-220, 0)).rover.square_up() == "contact"


def test_square_up_ignores_a_false_echo_and_a_post_further_off():
    bench = bench_with((200, 40), (350, -500))
    sonar, chassis = bench.world.sonars["front_sonar"], bench.world.chassis
    measure = sonar.measure
    false_echoes = [150]

    def with_one_false_echo(_):
        sweeping_right = chassis.left.speed_mm_s > 50
        if sweeping_right and false_echoes and math.degrees(chassis.heading_rad) > -55:
            return false_echoes.pop()
        return measure(chassis)

    sonar.measure = with_one_false_echo
    assert bench.rover.square_up() == "done"
    assert not false_echoes
    assert abs(off_post_deg(bench.pose(), Post(number=1, x_mm=200, y_mm=40, facing_deg=0))) < 4


@pytest.mark.parametrize("hub", HUBS)
@pytest.mark.parametrize(("lost_ms", "outcome"), [(300, "still_lit"), (2000, "dark")])
def test_a_lost_signal_is_not_taken_for_a_dark_post(hub, lost_ms, outcome):
    bench = bench_with((300, 0), robot=hub)
    assert bench.rover.numbers_ahead() == [1]
    world = bench.world
    world.judge.taken.append(1)  # which puts its light out
    bench.rover.wait(100)
    world.at(world.now_ms + lost_ms, world.judge.taken.clear)
    assert play(bench, "lib.post_motions", "confirm_dark", 1) == outcome


@pytest.mark.parametrize("hub", HUBS)
def test_another_posts_light_does_not_keep_this_one_lit(hub):
    assert bench_with((300, 0), robot=hub).rover.confirm_dark(2) == "dark"


@pytest.mark.parametrize("aside_mm", [-70, 60])
def test_square_up_copes_with_a_wide_slow_sonar_that_holds_its_echo(aside_mm):
    level = STANDARD.changed(
        narrowest_sonar_deg=35, widest_sonar_deg=35, sonar_refresh_ms=(100, 100), held_echo_runs_pct=100
    )
    bench = bench_with((175, aside_mm), level=level)
    assert bench.rover.square_up() == "done"
    assert abs(off_post_deg(bench.pose(), Post(number=1, x_mm=175, y_mm=aside_mm, facing_deg=0))) < 6


@pytest.mark.parametrize("lit", [False, True])
def test_light_that_bounces_from_other_posts_decides_nothing(lit):
    level = GYM.changed(bounced_ir_pct=(5, 5))
    name = f"confirm dark, {'lit' if lit else 'dark'} post"
    assert [MOTIONS[name].error(load_robot("spike"), level, seed) for seed in range(3)] == [0, 0, 0]


def test_a_post_that_is_near_does_not_keep_the_robot_from_reversing():
    bench = bench_with((300, 0))
    assert bench.rover.sonar_mm() < 300
    assert bench.rover.straight(-150, near_mm=300) == "done"
    assert play(bench, "lib.motions", "straight", -150, near_mm=600) == "done"
    assert bench.pose()[0] == pytest.approx(-300, abs=4)
