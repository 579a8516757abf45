"""An arm, by itself and while the robot drives. tools/benchmarks/motions.py has the figures of 100 runs."""

import math

import pytest

from benchmarks.bench import ARM_PORTS, GYM, HUBS, STANDARD, with_arm
from benchmarks.motions import arm_stray_deg
from posthunt.errors import BadInput
from posthunt.inputs.robot_file import load_robot, robot_from, starter_text

STOPS = {"least_deg": -30, "most_deg": 400}


def rig(hub="prime", level=STANDARD, entry=None, **table):
    bench = with_arm(hub, level, 0, entry, **table)
    return bench, bench.rover.motor("Arm"), bench.world.attachments["arm"]


@pytest.mark.parametrize("hub", HUBS)
def test_it_runs_to_an_angle_and_by_one_and_into_its_end_stop(hub):
    bench, arm, true = rig(hub, GYM, **STOPS)
    assert arm.run_to(90) == "done"
    assert {arm.run_by(-7) for _ in range(10)} == {"done"}
    assert (arm.angle_deg(), true.angle_deg) == pytest.approx((20, 20), abs=2)
    assert arm.run_until_stalled(-40) == "stalled"
    assert (true.angle_deg, true.duty_pct) == (-30, 0)
    arm.reset()
    assert arm.run_to(500, speed_deg_s=900) == "stalled"
    bench.rover.wait(200)
    assert (arm.angle_deg(), true.duty_pct) == pytest.approx((430, 0), abs=1)


@pytest.mark.parametrize("hub", HUBS)
def test_it_holds_a_weight_while_the_robot_drives(hub):
    assert arm_stray_deg(load_robot(hub), GYM, 0) <= 3


def test_it_holds_a_weight_while_a_sensor_is_opened_and_drops_it_at_stop():
    bench, arm, true = rig("ev3", load_pct=25)
    arm.run_to(90)
    bench.rover.wait(100)
    lowest = []
    bench.world.every(bench.world.now_ms + 1, 8, lambda: lowest.append(true.angle_deg))
    bench.rover.numbers_ahead()
    assert len(lowest) > 100 and min(lowest) > 87
    arm.stop()
    bench.rover.wait(500)
    assert true.duty_pct == 0 and true.angle_deg < 60


def test_it_lets_go_when_it_is_overpowered():
    bench, arm, true = rig()
    arm.run_to(90)
    true.angle_deg, true.blocked = 60, True
    bench.rover.wait(1500)
    assert true.duty_pct == 0


def test_it_lifts_a_load_that_takes_most_of_its_power():
    _, arm, true = rig(load_pct=50)
    assert arm.run_to(90) == "done"
    assert true.angle_deg == pytest.approx(90, abs=2)


def test_small_moves_are_made_and_fractions_add_up():
    _, arm, true = rig()
    assert arm.run_to(3) == "done" and true.angle_deg > 1.4
    assert {arm.run_by(0.5) for _ in range(40)} == {"done"}
    assert true.angle_deg == pytest.approx(23, abs=2)


def test_a_move_may_be_asked_for_over_and_over():
    bench, arm, _ = rig("spike")
    while bench.rover.clock_ms() < 1000:
        arm.run_to(90, wait=False)
    assert arm.angle_deg() == pytest.approx(90, abs=2)


def test_it_is_steered_while_a_long_route_is_planned():
    bench, arm, true = rig("spike")
    highest = []
    bench.world.every(bench.world.now_ms + 1, 8, lambda: highest.append(true.angle_deg))
    circle = [
        (400 * math.sin(at * math.pi / 50), 400 - 400 * math.cos(at * math.pi / 50)) for at in range(100)
    ]
    arm.run_to(40, wait=False)
    bench.rover.wait(50)
    bench.rover.go_to(0, 0, via=circle, smooth=True, timeout_ms=1000)
    assert max(highest) == pytest.approx(40, abs=4)


@pytest.mark.parametrize(
    ("friction_pct", "table", "outcome"),
    [
        (22, STOPS, "stuck"),
        (8, {"load_pct": 15, **STOPS}, "stuck"),
        (8, {"most_deg": 0}, "stalled"),
        (8, {}, "timed_out"),
    ],
    ids=["too stiff", "too heavy", "at its stop already", "no stop"],
)
def test_it_is_stalled_only_if_it_could_move_up_to_there(friction_pct, table, outcome):
    _, arm, _ = rig(level=STANDARD.changed(friction_duty_pct=friction_pct), **table)
    assert arm.run_until_stalled(20) == outcome


def test_it_moves_at_its_speed_while_the_robot_drives():
    bench, arm, true = rig()
    assert arm.run_to(360, wait=False, speed_deg_s=180) == "moving"
    assert bench.rover.straight(1000, timeout_ms=800) == "timed_out"
    assert 140 < true.angle_deg < 200
    assert arm.wait() == "done"
    assert true.angle_deg == pytest.approx(360, abs=2)


def test_it_runs_for_a_time_or_until_it_is_stopped():
    bench, arm, true = rig(level=GYM, load_pct=10, least_deg=-30)
    assert arm.run_for(1000, 200) == "done"
    assert true.angle_deg == pytest.approx(200, abs=25)
    assert arm.run(300) == arm.wait() == "moving"
    bench.rover.wait(1000)
    assert true.speed_deg_s == pytest.approx(300, rel=0.15)
    arm.stop()
    assert (true.duty_pct, arm.wait()) == (0, "stopped")
    assert arm.run_for(5000, -500) == "stalled"


def test_the_end_of_the_program_lets_it_finish_but_an_error_does_not():
    for error, least_deg, most_deg in ((None, 355, 365), (KeyboardInterrupt(), 0, 60)):
        bench, arm, true = rig()
        arm.run_to(360, wait=False)
        bench.rover.__exit__(None, error, None)
        assert true.duty_pct == 0 and least_deg <= true.angle_deg < most_deg


def test_a_hand_can_turn_it_at_the_menu():
    bench, arm, true = rig()
    world = bench.world

    def turn_by_hand():
        true.angle_deg += 120

    def mission():
        arm.run_by(90)
        raise KeyboardInterrupt

    arm.run_to(10)
    world.at(world.now_ms + 500, turn_by_hand)
    world.at(world.now_ms + 1500, world.press)
    with pytest.raises(KeyboardInterrupt):
        bench.rover.missions([("lift", mission)])
    assert true.angle_deg == pytest.approx(220, abs=3)


@pytest.mark.parametrize("port", ["A", "B"], ids=["its own", "a wheel's"])
def test_it_waits_for_a_loose_cable(port):
    bench, arm, true = rig("ev3")
    world, duties = bench.world, []
    world.at(world.now_ms + 200, lambda: world.unplug(port, 1000))
    world.at(world.now_ms + 900, lambda: duties.append(true.duty_pct))
    assert arm.run_to(300) == "done"
    assert duties == [0]
    assert 295 < true.angle_deg < 460  # it cannot count what it turned while unplugged


def test_a_motor_that_the_robot_file_lacks_is_named():
    with pytest.raises(Exception, match=r"no motor named claw under \[motors\]"):
        rig()[0].rover.motor("claw")


@pytest.mark.parametrize("hub", HUBS)
def test_with_gears_and_reversed_the_angles_and_speeds_are_the_arms(hub):
    bench, arm, true = rig(hub, entry={"port": ARM_PORTS[hub], "gears": [12, 36], "reversed": True}, **STOPS)
    arm.run_to(90, wait=False, speed_deg_s=100)
    bench.rover.wait(500)
    assert true.speed_deg_s == pytest.approx(100, rel=0.2)
    assert arm.wait() == "done"
    assert (arm.angle_deg(), true.angle_deg, true.shaft_deg() / 3) == pytest.approx((90, 90, 90), abs=1)
    assert (arm.run_until_stalled(-50), true.angle_deg) == ("stalled", -30)


def test_gears_survive_a_starter_file(tmp_path):
    entry = {"port": "e", "gears": [[12, 20, 36], [8, 40]], "reversed": True}
    robot = robot_from({"extends": "prime", "motors": {"arm": entry, "claw": "A"}}, "test")
    (tmp_path / "robot.toml").write_text(starter_text(robot), encoding="utf-8")
    assert load_robot(tmp_path / "robot.toml") == robot
    assert robot.motors["arm"].ratio == 15


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"port": "E", "gears": 3}, "such as \\[12, 36\\]"),
        ({"port": "E", "gears": [12, 0]}, "such as \\[12, 36\\]"),
        ({"port": "E", "gears": [1, 500]}, "at most 100 times"),
        ({"gears": [12, 36]}, "motors.arm.port is missing"),
        ({"port": "E", "reverse": True}, "did you mean"),
        ("SERVO_1", "prime has no port that takes this"),
    ],
)
def test_a_bad_entry_in_the_robot_file_is_named(entry, message):
    with pytest.raises(BadInput, match=message):
        robot_from({"extends": "prime", "motors": {"arm": entry}}, "test")


@pytest.mark.parametrize("entry", ["SERVO_1", {"port": "servo_2", "reversed": True}])
def test_a_hobby_servo_turns_to_angles_and_refuses_the_rest(entry):
    bench, arm, true = rig("xrp", entry=entry)
    assert (arm.run_to(150), true.angle_deg) == ("done", pytest.approx(150))
    arm.run_by(-100, wait=False, speed_deg_s=100)
    bench.rover.wait(500)
    assert true.angle_deg == pytest.approx(100, abs=6)
    assert (arm.wait(), arm.angle_deg(), true.angle_deg) == ("done", 50, pytest.approx(50))
    for call, message in (
        (arm.run_to, "from 0 to 200"),
        (arm.run, "only turn to"),
        (arm.run_until_stalled, "only"),
    ):
        with pytest.raises(ValueError, match=message):
            call(-40)
    bench.rover.__exit__(None, None, None)
    assert true.sent_deg is None
