"""Objects that the robot pushes, with its body or its forks, and boxes at any angle."""

import math
import random

import pytest
from pytest import approx

from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import robot_from
from posthunt.inputs.things import Outline
from posthunt.sim.world.world import World

FORKS = [{"ahead_mm": 130, "right_mm": side, "length_mm": 80, "width_mm": 8} for side in (-50, 50)]
NOSE_MM = 90


def crate(x_mm=500, y_mm=500, size_mm=64, **keys):
    return {"x_mm": x_mm, "y_mm": y_mm, "length_mm": size_mm, "width_mm": size_mm} | keys


def table(*objects, boxes=(), parts=(), length_mm=2000, **level):
    robot = robot_from({"extends": "ev3", "body": {"parts": list(parts)}}, "test")
    floor, start = {"length_mm": length_mm, "width_mm": 1000}, {"x_mm": 200, "y_mm": 500}
    arena = Arena.model_validate(
        {"floor": floor, "start": start, "object": list(objects), "box": list(boxes)}
    )
    world = World(robot, arena, LEVELS["ideal"].changed(**level), 0)
    return world, *(thing for thing in world.truth.things if thing.mass_g)


def drive(world, left_pct, right_pct, duration_ms, step_ms=4):
    world.chassis.left.set_duty(left_pct)
    world.chassis.right.set_duty(right_pct)
    for _ in range(duration_ms // step_ms):
        world.move_on(step_ms)


@pytest.mark.parametrize("shape", [crate(), {"x_mm": 500, "y_mm": 500, "diameter_mm": 64}])
def test_pushed_square_it_goes_straight_and_stays_where_it_is_left(shape):
    world, pushed = table(shape)
    drive(world, 35, 35, 3000)
    assert pushed.x_mm > 850
    assert pushed.pose() == approx((world.chassis.x_mm + NOSE_MM + 32, 500, 0), abs=1.5)
    left_at = pushed.pose()
    drive(world, -35, -35, 1000)
    assert pushed.pose() == approx(left_at, abs=8) and not world.chassis.contact.sliding


@pytest.mark.parametrize("side", [-1, 1])
def test_pushed_at_a_corner_it_turns_away(side):
    world, pushed = table(crate(y_mm=500 + side * 104))
    drive(world, 35, 35, 3000)
    _, y_mm, heading_deg = pushed.pose()
    assert side * heading_deg > 15 and side * (y_mm - 500) > 108
    assert world.chassis.x_mm > pushed.x_mm + 100


@pytest.mark.parametrize("mass_g", [1, 40, 400])
@pytest.mark.parametrize("duty_pct", [35, 100])
def test_a_row_of_them_against_a_wall_stops_the_robot(mass_g, duty_pct):
    world, first, second = table(crate(mass_g=mass_g), crate(650, mass_g=mass_g), length_mm=800)
    drive(world, duty_pct, duty_pct, 4000)
    assert (world.chassis.x_mm, first.x_mm, second.x_mm) == approx((800 - 128 - NOSE_MM, 704, 768), abs=1.5)
    assert abs(world.chassis.left.ground_mm_s) < 5


@pytest.mark.parametrize("step_ms", [1, 4])
def test_it_loads_the_motors_by_its_mass(step_ms):
    speeds_mm_s = []
    for mass_g in (0.1, 200, 400, 5000):
        world, pushed = table(crate(330, mass_g=mass_g))
        drive(world, 45, 45, 1200, step_ms)
        speeds_mm_s.append(world.chassis.left.speed_mm_s)
    free, light, heavy, immovable = speeds_mm_s
    assert free - heavy == approx(2 * (free - light), rel=0.1) and 0.5 * free < heavy < 0.85 * free
    assert immovable == approx(0, abs=1) and pushed.x_mm < 335


def test_a_light_one_makes_no_tyre_slip_however_hard_the_robot_sets_off():
    world, _ = table(crate(322), grip_duty_pct=25)
    drive(world, 100, 100, 500)
    assert world.chassis.x_mm - 200 == approx(world.chassis.left.motor_mm, abs=2)


def test_forks_take_it_round_a_turn_and_touch_as_the_body_does():
    world, pushed = table(crate(), parts=FORKS)
    drive(world, 35, 35, 1500)
    drive(world, 30, -30, 550)
    x_mm, y_mm, heading_deg = world.chassis.pose()
    assert heading_deg > 60
    assert math.degrees(math.atan2(pushed.y_mm - y_mm, pushed.x_mm - x_mm)) == approx(heading_deg, abs=12)

    (world,) = table(boxes=[crate(y_mm=560, name="tower")], parts=FORKS)
    drive(world, 25, 25, 1500)
    touch = world.judge.touches()[0]
    assert touch[2:] == ("tower", "box", "parts[2]", approx(468, abs=2), 550) and not world.bumper_pressed()


def test_it_echoes_from_wherever_it_has_been_pushed():
    world, pushed = table(crate())
    drive(world, 35, 35, 2000)
    drive(world, -35, -35, 1500)
    echo_mm = world.sonars["front_sonar"].echo_mm(world.chassis)
    assert pushed.x_mm > 700 and echo_mm == approx(pushed.x_mm - 32 - world.chassis.x_mm - 40, abs=1)


def test_a_box_at_an_angle_echoes_and_blocks_at_that_angle():
    (world,) = table(boxes=[crate(700, size_mm=400, heading_deg=12)])
    face_mm = 500 * math.cos(math.radians(12)) - 200
    assert world.sonars["front_sonar"].echo_mm(world.chassis) == approx(face_mm - 39, abs=1)
    drive(world, 35, 35, 3000)
    assert world.chassis.pose()[2] == approx(12, abs=0.5)


@pytest.mark.parametrize(
    ("place", "duties", "part"),
    [
        ((400, 500), (30, 30), "nose"),
        ((40, 500), (-30, -30), "tail"),
        ((200, 340), (30, -30), "rear left corner"),
        ((170, 615), (-30, 30), "right side"),
    ],
)
def test_a_touch_names_the_part_and_is_told_once(place, duties, part):
    (world,) = table(boxes=[crate(*place, heading_deg=0)])
    drive(world, *duties, 1500)
    assert [(touch.thing, touch.part) for touch in world.judge.touches()] == [("box[1]", part)]


def deepest_overlap_mm(seed):
    """Ramming small things into a thin box, with thin forks, at up to four times a real robot's speed."""
    rng = random.Random(seed)
    objects = [
        {"x_mm": x_mm, "y_mm": 500 + rng.uniform(-60, 60), "mass_g": rng.choice([1, 40, 300])}
        | rng.choice([{"diameter_mm": size_mm}, {"length_mm": size_mm, "width_mm": 40, "heading_deg": seed}])
        for x_mm, size_mm in ((480, rng.choice([10, 50])), (560, rng.choice([10, 50])))
    ]
    fence = {"x_mm": 700, "y_mm": 500, "length_mm": 5, "width_mm": 1400, "heading_deg": rng.uniform(-25, 25)}
    parts = rng.choice([[], FORKS])
    world, *pushed = table(*objects, boxes=[fence], parts=parts, motor_speed_pct=rng.choice([100, 200, 400]))
    chassis, deepest_mm = world.chassis, 0
    outline, fence = Outline.of(world.robot.body), world.truth.things[0]
    for _ in range(250):
        drive(world, 100, 100, 4)
        pieces = outline.at(chassis.x_mm, chassis.y_mm, chassis.heading_rad)
        for one in (*pushed, *pieces):
            along_rad = fence.heading_rad
            assert (one.x_mm - 700) * math.cos(along_rad) + (one.y_mm - 500) * math.sin(along_rad) < 0
            others = [other for other in (fence, *pushed) if other is not one]
            deepest_mm = max(deepest_mm, *(-one.gap_to(other)[0] for other in others))
    return deepest_mm


def test_at_no_speed_does_anything_pass_through_anything():
    assert 0 < max(map(deepest_overlap_mm, range(6))) < 7
