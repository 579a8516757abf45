"""What the traces cannot show: the sensors, the hub's own parts, and the world acting on the servos."""

import pytest
from pytest import approx

TABLE = """
[floor]
length_mm = 1000
width_mm = 1000
[start]
x_mm = 300
y_mm = 500
[[patch]]
x_mm = 600
y_mm = 500
length_mm = 100
width_mm = 200
colour = "red"
"""
ARM = '[[motor]]\nname = "C"\nleast_deg = -10\nmost_deg = 100\nload_pct = 20\n'


def numbers(run):
    return [float(word) for line in run.printed for word in line.split()]


def test_the_sensors_see_the_table(play, save):
    run = play(
        """
        eye, sonar, bumper = ColorSensor(Port.C), UltrasonicSensor(Port.D), ForceSensor(Port.E)
        print(eye.color(), bumper.pressed(), round(sonar.distance(), -1))
        base.straight(240)
        print(eye.color(), eye.hsv().s > 60)
        Color.BRICK = Color(350, 80, 70)
        eye.detectable_colors([Color.WHITE, Color.BRICK, Color.BLUE])
        print(eye.color())
        base.drive(200, 0)
        while not bumper.pressed():
            pass
        """,
        arena=save(TABLE.replace("[start]", "reflection_pct = 90\n[start]"), "table.toml"),
    )
    assert run.printed == ["Color.WHITE False 680", "Color.RED True", "Color.BRICK"]
    assert run.x_mm == approx(930, abs=2)


def test_wheels_that_slip_on_a_wall_end_the_move_as_if_it_had_been_made(play, save):
    run = play("base.straight(900); print(base.distance())", arena=save(TABLE, "table.toml"))
    assert (numbers(run), run.x_mm) == (approx([900], abs=10), approx(930, abs=2))


def test_a_base_with_too_little_torque_to_slip_stalls_and_says_so(play, save):
    run = play(
        """
        base.distance_control.limits(torque=30)
        base.straight(600); base.settings(50)
        base.straight(300, wait=False)
        while not base.stalled():
            wait(10)
        print(base.distance(), int(base.done()))
        """,
        arena=save(TABLE, "table.toml"),
    )
    assert numbers(run) == approx([630, 0], abs=5)


def test_an_infinite_speed_is_the_top_one_as_on_the_hub(play):
    run = play("base.drive(float('inf'), float('nan')); wait(1000); print(*base.state()[1::2])")
    assert numbers(run) == approx([488, 0], abs=15)


def test_the_gyro_makes_good_a_tread_that_the_program_has_wrong(play, save):
    robot = save(
        'extends = "prime"\n[drive]\ntread_mm = 124\n[ports]\nleft_motor = "A"\nright_motor = "B"', "r.toml"
    )
    ends = [
        play(f"base.use_gyro({use}); base.turn(180); wait(1000)", robot=robot).heading_deg
        for use in (False, True)
    ]
    assert ends == approx([180 * 112 / 124, 180], abs=1.5)


@pytest.mark.parametrize(
    ("up", "side", "share"), [("top", "TOP", 1), ("bottom", "BOTTOM", -1), ("left", "LEFT", 0)]
)
def test_the_heading_is_right_in_any_mounting_but_an_axis_is_the_programs_own(play, save, up, side, share):
    ports = '[ports]\nleft_motor = "A"\nright_motor = "B"'
    run = play(
        f"""
        base.turn(90)
        print(hub.imu.heading(), hub.imu.rotation(-Axis.Z), hub.imu.acceleration(Axis.Z) / 9807)
        assert hub.imu.up() == Side.{side} and abs(hub.imu.orientation() * Axis.X) > 0.99
        """,
        robot=save(f'extends = "prime"\n{ports}\n[sensors]\ngyro_up = "{up}"', "robot.toml"),
    )
    assert (run.fault, numbers(run)) == (None, approx([90, 90 * share, share], abs=0.01, rel=0.02))


def test_a_hub_that_names_its_mounting_feels_level(play):
    run = play("hub = PrimeHub(top_side=-Axis.X, front_side=Axis.Z); print(*hub.imu.tilt(), hub.imu.up())")
    assert run.printed == ["0.0 0.0 Side.BACK"]


def test_an_arm_is_held_against_its_weight_and_falls_when_it_coasts(play, save):
    run = play(
        """
        arm = Motor(Port.C, Direction.COUNTERCLOCKWISE, gears=[12, 24])
        arm.run_target(300, 80); wait(500); print(arm.angle())
        arm.stop(); wait(2000); print(arm.angle())
        arm.dc(60); wait(1500); print(100 * arm.stalled())
        """,
        arena=save(TABLE + ARM, "table.toml"),
    )
    assert numbers(run) == approx([80, -10, 100], abs=8)


def test_an_arm_with_no_end_stop_is_not_run_for_ever(play):
    fault = play("Motor(Port.C).run_until_stalled(200)").fault
    assert fault.startswith("main.py:5: RuntimeError") and '[[motor]] with name = "C"' in fault


def test_the_centre_button_stops_a_program_that_has_not_chosen_another(play):
    waits = "while not hub.buttons.pressed(): wait(10)\nprint('pressed')"
    stopped, freed = play(waits), play("hub.system.set_stop_button(Button.BLUETOOTH)\n" + waits)
    assert (stopped.cause, stopped.printed) == ("ended by its stop button at main.py:5", [])
    assert (freed.cause, freed.printed) == (None, ["pressed"])


def test_the_menu_goes_round_and_does_not_stop_the_program(play):
    assert play("print('hub:', hub_menu('A', 2, 'C'))", buttons="left,left,centre").printed == ["hub: 2"]


def test_sounds_and_text_take_their_time_and_a_paused_watch_does_not_count_it(play):
    run = play(
        """
        watch = StopWatch()
        hub.speaker.beep(); print(watch.time())
        watch.reset(); hub.speaker.play_notes(["C#4/4.", "R/8"]); print(watch.time())
        watch.reset(); hub.display.text("ab"); print(watch.time())
        watch.pause(); wait(100); watch.resume(); wait(20); print(watch.time())
        hub.speaker.play_notes(["H4/4"])
        """
    )
    assert numbers(run) == approx([100, 1000, 1100, 1120], abs=1)
    assert "ValueError: 'H4/4' is not a note" in run.fault


def test_a_sensor_is_awaited_within_a_task_and_a_task_may_poll(play):
    run = play(
        """
        eye = ColorSensor(Port.C)
        async def near():
            while base.distance() < 100:
                await wait(0)
            return await eye.reflection()
        async def main():
            print(type((await multitask(base.straight(500), near(), race=True))[1]), eye.reflection() == 10)
        run_task(main())
        """
    )
    assert (run.printed, run.x_mm) == (["<class 'int'> False"], approx(110, abs=10))


def test_an_ev3_program_has_the_ev3s_motors_and_sensors(play):
    run = play(
        """
        from pybricks.ev3devices import *; from pybricks.parameters import *
        from pybricks.robotics import DriveBase
        left, gyro, eye = Motor(Port.B), GyroSensor(Port.S2), ColorSensor(Port.S3)
        base = DriveBase(left, Motor(Port.C), 56, 114)
        gyro.reset_angle(10); base.straight(300); base.turn(90)
        print(left.control.limits()[0], round(gyro.angle(), -1), len(eye.rgb()), hasattr(base, "use_gyro"))
        """
    )
    assert (run.printed, run.x_mm) == (["800 100 3 False"], approx(300, abs=4))


def test_the_small_modules_and_matrices_work(play):
    run = play(
        """
        import uerrno, uio, ujson, umath, urandom, ustruct, usys
        turn = Matrix([[0, -1], [1, 0]])
        print(list(turn * turn.T * vector(3, 4) / 2), abs(cross(Axis.X, Axis.Y) - Axis.Z), Icon.UP[0, 2])
        values = [uerrno.ENODEV, ustruct.calcsize("h"), umath.floor(urandom.random())]
        print(ujson.dumps(values), file=usys.stdout)
        """
    )
    assert run.printed == ["[1.5, 2.0] 0.0 100.0", "[19, 2, 0]"]


def test_one_run_leaves_nothing_behind_for_the_next(play):
    text = """
        print(hub.system.storage(0, read=1), hasattr(Color, "OURS"), hasattr(Motor, "ours"), left.angle())
        hub.system.storage(0, write=b"x"); Color.OURS = Color(1); Motor.ours = 1
        base.drive(100, 0); wait(300)
        """
    first = play(text, level="standard")
    assert play(text, level="standard") == first and first.printed == [r"b'\x00' False False -123"]
