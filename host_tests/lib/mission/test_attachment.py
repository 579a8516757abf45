"""An arm's motor, by itself and while the robot drives."""

import pytest

from benchmarks.motions import GYM, STANDARD, Bench
from posthunt.inputs.arena import Arena
from posthunt.inputs.robot_file import robot_from

FILES = {
    "prime": {"motors": {"arm": "E"}},
    "ev3": {"motors": {"arm": "A"}},
    "spike": {"motors": {"arm": "D"}},
    "xrp": {"motors": {"arm": "3"}},
}
STOPS = Arena.model_validate({"motor": [{"name": "arm", "least_deg": -30, "most_deg": 400}]})


def with_arm(hub="prime", level=STANDARD):
    bench = Bench(robot_from({"extends": hub, **FILES[hub]}, "the test"), level, 0, table=STOPS)
    return bench, bench.rover.motor("Arm"), bench.world.motors["arm"]


@pytest.mark.parametrize("hub", FILES)
def test_it_runs_to_an_angle_and_by_one_and_into_its_end_stop(hub):
    bench, arm, true = with_arm(hub, GYM)
    assert arm.run_to(90) == "done"
    assert {arm.run_by(-7) for _ in range(10)} == {"done"}
    bench.rover.wait(200)
    assert (arm.angle_deg(), true.angle_deg) == pytest.approx((20, 20), abs=4)
    assert arm.run_until_stalled(-40) == "stalled"
    assert (true.angle_deg, true.duty_pct) == (-30, 0)
    arm.reset()
    assert arm.run_to(500, speed_deg_s=900) == "stalled"
    assert (arm.angle_deg(), true.duty_pct) == pytest.approx((430, 0), abs=1)


def test_it_lifts_a_load_that_takes_most_of_its_power():
    _, arm, true = with_arm(level=STANDARD.changed(friction_duty_pct=45))
    assert arm.run_to(90) == "done"
    assert true.angle_deg == pytest.approx(90, abs=4)


def test_it_moves_at_its_speed_while_the_robot_drives():
    bench, arm, true = with_arm()
    assert arm.run_to(360, wait=False, speed_deg_s=180) == "moving"
    assert bench.rover.straight(1000, timeout_ms=800) == "timed_out"
    assert 140 < true.angle_deg < 200
    assert arm.wait() == "done"
    assert true.angle_deg == pytest.approx(360, abs=4)


def test_stop_brakes_it():
    bench, arm, true = with_arm()
    arm.run_to(360, wait=False)
    bench.rover.wait(300)
    arm.stop()
    bench.rover.wait(500)
    assert true.duty_pct == 0 and true.angle_deg < 150 and arm.wait() == "stopped"


def test_the_end_of_the_program_lets_it_finish_but_an_error_does_not():
    for error, least_deg, most_deg in ((None, 355, 365), (KeyboardInterrupt(), 0, 60)):
        bench, arm, true = with_arm()
        arm.run_to(360, wait=False)
        bench.rover.__exit__(None, error, None)
        assert true.duty_pct == 0 and least_deg <= true.angle_deg < most_deg


@pytest.mark.parametrize("port", ["A", "B"], ids=["its own", "a wheel's"])
def test_it_waits_for_a_loose_cable(port):
    bench, arm, true = with_arm("ev3")
    world, duties = bench.world, []
    world.at(world.now_ms + 200, lambda: world.unplug(port, 1000))
    world.at(world.now_ms + 900, lambda: duties.append(true.duty_pct))
    assert arm.run_to(300) == "done"
    assert duties == [0]
    assert 295 < true.angle_deg < 400  # it cannot count what it turned while unplugged


def test_a_motor_that_the_robot_file_lacks_is_named():
    with pytest.raises(Exception, match=r"no motor named claw under \[motors\]"):
        with_arm()[0].rover.motor("claw")


def test_fractions_of_a_degree_add_up():
    _, arm, _ = with_arm()
    assert {arm.run_by(0.5) for _ in range(40)} == {"done"}
    assert arm.angle_deg() == pytest.approx(20, abs=4)
