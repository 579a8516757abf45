"""Every adapter over their stand-ins, against the `Hub` interface in lib/hints.pyi."""

import ast
import contextlib
import itertools

import pytest
from pytest import approx

from host_tests.tools.sim.bench import ROBOTS, at, post
from posthunt.build.firmware import firmware_root
from posthunt.hubs.profiles import PROFILES
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import robot_from
from posthunt.sim.hub.console import Console
from posthunt.sim.hub.lego_files import Disk
from posthunt.sim.hub.loader import Firmware
from posthunt.sim.hub.standins import builtins_for, standins_for
from posthunt.sim.world.world import World

every_hub = pytest.mark.parametrize("name", PROFILES)
lego_hubs = pytest.mark.parametrize("name", ["ev3", "spike", "prime"])

# Each with a gyro, a second floor sensor or a touch sensor, and an arm.
GYRO = {"ev3": {"gyro": "S2"}, "spike": {"gyro": "HUB"}, "prime": {}, "xrp": {}}
SPARE_PORT = {"ev3": "S2", "spike": "D", "prime": "A"}
ARM_PORT = {"ev3": "A", "spike": "D", "prime": "E", "xrp": "3"}


def robot_with(name, **tables):
    return robot_from({"extends": name, **tables}, "test")


def boot(name, *posts, robot=None, level="ideal", console=None, **changes):
    """The adapter with its motors open, their readers, and its world."""
    robot = robot or ROBOTS[name]
    world = World(robot, Arena(post=list(posts)), LEVELS[level].changed(**changes), 0)
    surroundings = (world, Disk(), console or Console())
    config = Firmware(robot, standins_for(*surroundings), builtins_for(*surroundings)).load("hw.config")
    hub = config.Hub(config.Settings)
    world.advance(1000)
    return hub, (hub.open("left_motor"), hub.open("right_motor")), world


@pytest.mark.parametrize("deaf_ms", [38, 70, 150])
def test_the_xrp_tells_of_a_lost_echo_at_once_however_long_its_sonar_is_deaf(deaf_ms):
    hub, _, world = boot("xrp", post(1, 935, 0), deaf_sonar_ms=[deaf_ms])
    sonar = hub.open("front_sonar")

    def wait_for(is_wanted):
        began_ms = world.now_ms
        while not is_wanted(sonar()):
            world.advance(2)
        return world.now_ms - began_ms

    wait_for(lambda mm: mm < 2550)
    world.chassis.place(0, 0, 90)
    assert wait_for(lambda mm: mm > 2550) < 70
    world.chassis.place(0, 0, 0)
    assert deaf_ms - 20 < wait_for(lambda mm: mm < 2550) < deaf_ms + 50


def is_still(world):
    world.advance(1000)
    return all(abs(wheel.speed_mm_s) < 1 for wheel in world.wheels.values())


@every_hub
def test_it_offers_the_whole_interface(name):
    hints = ast.parse((firmware_root() / "lib" / "hints.pyi").read_text(encoding="utf-8"))
    interface = next(node for node in hints.body if getattr(node, "name", "") == "Hub")
    methods = {node.name for node in interface.body if isinstance(node, ast.FunctionDef)}
    values = {node.target.id for node in interface.body if isinstance(node, ast.AnnAssign)}
    assert {member for member in dir(boot(name)[0]) if not member.startswith("_")} == methods | values


@every_hub
@pytest.mark.parametrize("left_reversed", [False, True])
@pytest.mark.parametrize("right_reversed", [False, True])
def test_positive_duty_and_rising_ticks_are_forward(name, left_reversed, right_reversed):
    robot = ROBOTS[name].changed("drive", left_reversed=left_reversed, right_reversed=right_reversed)
    hub, (left, right), world = boot(name, robot=robot)
    hub.set_duties(60, 40)
    world.advance(600)
    x_mm, _, heading_deg = world.chassis.pose()
    assert x_mm > 50 and heading_deg > 5
    assert left() > right() > 0


@every_hub
def test_sensors_read_in_the_same_units(name):
    robot = ROBOTS[name]
    hub, _, world = boot(name, post(1, robot.sensors.front_sonar_ahead_mm + 875, 0))
    sonar, floor = hub.open("front_sonar"), hub.open("floor")
    world.advance(200)
    assert (sonar(), floor(), hub.battery_mv()) == (
        approx(800, abs=1),
        10,
        approx(robot.drive.nominal_mv, abs=2),
    )
    world.chassis.place(0, 0, 90)
    world.advance(150)
    assert sonar() >= robot.sensors.sonar_range_mm


def test_the_seeker_reads_each_channel():
    channels = boot("ev3", post(3, *at(1000, 0)))[0].open("ir")()
    assert channels == ((None, None), (None, None), (50, -45), (None, None))


@pytest.mark.parametrize(("place", "bit"), [((1000, 0, 180), 1), ((0, 1000, -90), 2)])
@pytest.mark.parametrize("name", ["spike", "xrp"])
def test_each_receiver_has_its_own_bit(name, place, bit):
    hub, _, world = boot(name, post(1, *place))
    read, seen = hub.open("ir"), set()
    for _ in range(30):
        world.advance(4)
        seen.add(read())
    assert seen == {0, bit}


@every_hub
def test_the_bumper_or_force_sensor_reads_a_touch(name):
    robot = robot_with(name, ports={"touch": SPARE_PORT.get(name, "GP14")})
    hub, _, world = boot(name, post(1, 300, 0), robot=robot)
    pressed = hub.open("touch")
    assert pressed() is False
    hub.set_duties(40, 40)
    world.advance(1500)
    assert pressed() is True


def ms_until_it_raises(read, world):
    """Reads once a frame. No read may block, since the motors would run on meanwhile."""
    for waited_ms in range(0, 2000, 20):
        began_ms = world.now_ms
        try:
            read()
        except OSError:
            return waited_ms
        assert world.now_ms == began_ms
        world.advance(20)
    return None


def open_when_it_is_back(hub, part, world):
    for _ in range(30):
        with contextlib.suppress(OSError):
            (read := hub.open(part))()
            return read
        world.advance(100)
    raise AssertionError("it never came back")


@pytest.mark.parametrize(
    ("name", "part", "noticed_ms"),
    [
        *[("spike", part, 0) for part in ("left_motor", "right_motor", "front_sonar", "floor")],
        *[("ev3", part, 300) for part in ("front_sonar", "floor", "ir", "gyro")],
        *[("ev3 4.0.1", part, 300) for part in ("front_sonar", "floor", "ir", "gyro")],
        *[("prime", part, 300) for part in ("left_motor", "front_sonar", "floor")],
        ("ev3", "left_motor", 200),
        ("xrp", "front_sonar", 300),
        ("xrp", "floor", 0),
    ],
)
def test_a_part_that_is_unplugged_raises_oserror_and_can_be_opened_again(name, part, noticed_ms):
    name, _, pybricks = name.partition(" ")
    hub, _, world = boot(name, robot=robot_with(name, ports=GYRO[name]))
    if pybricks:
        world.pybricks.version = pybricks
    read = hub.open(part)
    assert ms_until_it_raises(read, world) is None, "a value that never changes is no fault"
    world.unplug(getattr(world.robot.ports, part), 1500)
    assert ms_until_it_raises(read, world) == approx(noticed_ms, abs=40)
    with pytest.raises(OSError):
        hub.open(part)()
    assert ms_until_it_raises(open_when_it_is_back(hub, part, world), world) is None


@pytest.mark.parametrize("name", ["ev3", "prime"])
@pytest.mark.parametrize("away_ms", [20, 280, 305, 900])
@pytest.mark.parametrize("pybricks", ["4.0.1", "4.1.0"])
def test_on_pybricks_a_sensor_that_comes_back_is_noticed_and_never_blocks_a_read(name, away_ms, pybricks):
    hub, _, world = boot(name, level="standard")
    world.pybricks.version = pybricks
    read = hub.open("floor")
    for _ in range(5):
        read()
    world.unplug(world.robot.ports.floor, away_ms)
    assert ms_until_it_raises(read, world) <= max(away_ms + 240, 420)
    assert ms_until_it_raises(open_when_it_is_back(hub, "floor", world), world) is None


@every_hub
def test_the_second_floor_sensor_reads_its_own_spot(name):
    ports = {"second_floor": SPARE_PORT.get(name, "LINE_L")}
    hub, _, world = boot(name, robot=robot_with(name, ports=ports, sensors={"second_floor_right_mm": -100}))
    first, second = hub.open("floor"), hub.open("second_floor")
    world.chassis.place(1000, -1675, 0)
    assert (first(), second()) == (10, 80)


@every_hub
def test_an_attachment_turns_by_degrees_and_is_braked_by_stop_but_not_by_brake(name):
    hub, _, world = boot(name, robot=robot_with(name, motors={"arm": ARM_PORT[name]}))
    angle_deg, arm = hub.open("arm"), world.attachments["arm"]
    first_deg = angle_deg()
    hub.set_duty("arm", 40)
    hub.brake()
    world.advance(500)
    assert arm.duty_pct == 40
    hub.stop()
    world.advance(1000)
    assert angle_deg() - first_deg == approx(arm.angle_deg, abs=2) and arm.angle_deg > 100
    assert arm.speed_deg_s == 0 and not arm.coasting


@every_hub
def test_a_duty_of_zero_brakes(name):
    hub, _, world = boot(name)
    hub.set_duties(50, 50)
    hub.set_duties(0, 0)
    assert [(wheel.duty_pct, wheel.coasting) for wheel in world.wheels.values()] == [(0, False)] * 2


@pytest.mark.parametrize(
    ("name", "up"), [(name, up) for name, profile in PROFILES.items() for up in profile.gyro_faces]
)
def test_the_gyro_reads_clockwise_past_a_whole_turn_however_it_is_mounted(name, up):
    hub, _, world = boot(name, robot=robot_with(name, ports=GYRO[name], sensors={"gyro_up": up}))
    hub.start_tick(lambda now_ms: None)
    read = hub.open("gyro")
    world.advance(100)
    first_cdeg = read()[0]
    world.knock(400, 2000)
    for _ in range(19):
        world.advance(100)
        assert read()[1] == approx(20000, abs=200)
    world.advance(200)
    assert read()[0] - first_cdeg == approx(40000, abs=110)


def test_the_ev3s_gyro_is_unwrapped_past_16_bits():
    hub, _, world = boot("ev3", robot=robot_with("ev3", ports=GYRO["ev3"]))
    read = hub.open("gyro")
    for jumps in range(1, 8):
        world.gyro.jump(10000)
        assert read()[0] == jumps * 1000000


def test_the_ev3s_gyro_learns_its_bias_as_it_is_opened():
    hub, _, world = boot("ev3", robot=robot_with("ev3", ports=GYRO["ev3"]), level="hard")
    hub.open("gyro")
    assert world.gyro.bias_is_learnt


def test_prime_learns_its_bias_at_rest_though_the_drive_keeps_writing_zero():
    robot = ROBOTS["prime"]
    world = World(robot, Arena(post=[]), LEVELS["standard"], 0)
    config = Firmware(robot, standins_for(world)).load("hw.config")
    hub = config.Hub(config.Settings)
    hub.open("left_motor"), hub.open("right_motor")
    hub.brake()
    world.advance(1500)
    assert not hub.rest()
    hub.set_duties(0, 0)
    hub.brake()
    world.advance(1100)
    assert hub.rest()
    hub.set_duties(30, 30)
    hub.brake()
    assert not any(wheel.coasting for wheel in world.wheels.values())


def test_prime_spells_a_message_as_the_ticks_pass():
    console = Console()
    hub, _, _ = boot("prime", console=console)
    hub.show(["off", "é"], choice=2)
    shown = [(hub.wait_tick(), console.lights)[1] for _ in range(800)]
    assert "".join(letter for letter, _ in itertools.groupby(shown)).split() == list("2off?")


@pytest.mark.parametrize("name", ["ev3", "prime"])
def test_on_pybricks_a_last_message_waits_for_a_new_press(name):
    hub, _, world = boot(name)
    hub.start_tick(lambda now_ms: 1 / 0)
    world.press()
    pressed_ms = world.now_ms + 5000
    world.at(pressed_ms, world.press)
    hub.stop()
    hub.keep_showing()
    assert world.now_ms == approx(pressed_ms, abs=4)


def heard(hub, world, duration_ms):
    """Each change of what the buttons say, with its time, when they are read once a frame."""
    said = [(waited_ms, hub.button(), world.advance(20))[:2] for waited_ms in range(0, duration_ms, 20)]
    return [next(spell) for _, spell in itertools.groupby(said, key=lambda each: each[1])]


def test_the_xrps_one_button_starts_on_a_tap_chooses_on_a_hold_and_stops_at_once():
    hub, _, world = boot("xrp")
    hub.start_tick(lambda now_ms: None)
    world.press()
    assert heard(hub, world, 200) == [(0, None), (80, "centre"), (100, None)]
    world.press("right")
    assert heard(hub, world, 1000) == [(0, None), (600, "right"), (760, None)]
    hub.set_duties(50, 50)
    world.press("right")
    assert heard(hub, world, 1000) == [(0, "centre"), (760, None)]


def test_the_xrps_light_counts_the_choice_and_turns_red_for_a_fault():
    console = Console()
    hub, _, _ = boot("xrp", console=console)
    hub.start_tick(lambda now_ms: None)

    def colours():
        shown = [(hub.wait_tick(), console.lights)[1] for _ in range(350)]
        return [colour.index(max(colour)) for colour, _ in itertools.groupby(shown) if any(colour)]

    red, green, blue = range(3)
    hub.show(["wiring"], choice=3)
    assert colours() == [blue] * 3
    hub.show_progress("orbit", 8, [1, 2])
    assert colours() == [green] * 2
    hub.show(["Fault: no floor"], fault=True)
    assert colours() == [red]


@lego_hubs
def test_the_wrong_sensor_on_a_port_is_refused(name):
    hub, _, world = boot(name)
    world.wiring[world.robot.ports.floor] = "front_sonar"
    with pytest.raises(OSError):
        hub.open("floor")


@every_hub
@pytest.mark.parametrize("unplugged", ["left_motor", "right_motor"])
def test_brake_stops_the_motor_that_is_left(name, unplugged):
    hub, _, world = boot(name)
    hub.set_duties(50, 50)
    world.unplug(getattr(world.robot.ports, unplugged))
    hub.brake()
    assert is_still(world)


@every_hub
def test_the_tick_comes_every_4_ms_for_longer_than_the_clock_takes_to_wrap(name):
    hub, handled_ms = boot(name)[0], []
    hub.start_tick(handled_ms.append)
    waited_ms = [hub.wait_tick() for _ in range(1500)]
    assert waited_ms == handled_ms == list(range(waited_ms[0], waited_ms[0] + 6000, 4))


@every_hub
def test_one_wait_can_span_a_frame_and_no_tick_is_lost(name):
    hub, handled_ms = boot(name)[0], []
    hub.start_tick(handled_ms.append)
    first_ms = hub.wait_tick()
    assert hub.wait_tick(first_ms + 18) == first_ms + 20 and len(handled_ms) == 6
    assert hub.wait_tick(first_ms) == first_ms + 24


@every_hub
def test_late_ticks_do_not_make_the_clock_drift(name):
    hub, _, world = boot(name, level="hard")
    hub.start_tick(lambda now_ms: None)
    first_ms, began_ms = hub.wait_tick(), world.now_ms
    assert [hub.wait_tick() for _ in range(1000)][-1] - first_ms == approx(world.now_ms - began_ms, abs=1)


@pytest.mark.parametrize(("name", "calls"), [("ev3", 3), ("spike", 12)])
def test_a_slow_step_delays_the_ev3s_tick_but_not_spikes_timer(name, calls):
    hub, _, world = boot(name)
    handled_ms = []
    hub.start_tick(handled_ms.append)
    hub.wait_tick()
    world.advance(40)
    late_ms = hub.wait_tick()
    assert hub.wait_tick() == late_ms + 4, "no burst of ticks follows"
    assert len(handled_ms) == calls


@pytest.mark.parametrize("name", ["spike", "xrp"])
def test_a_timer_brakes_on_an_error_and_ctrl_c_outranks_a_later_one(name):
    hub, _, world = boot(name)
    errors = iter([KeyboardInterrupt, ValueError])

    def fail_twice(_now_ms):
        if error := next(errors, None):
            raise error

    hub.start_tick(fail_twice)
    hub.set_duties(50, 50)
    world.advance(8)
    hub.set_duties(50, 50)  # the main loop, which has not heard yet
    assert is_still(world)
    with pytest.raises(KeyboardInterrupt):
        hub.wait_tick()


@every_hub
def test_stop_ends_the_motors_and_the_tick(name):
    hub, _, world = boot(name)
    handled_ms = []
    hub.start_tick(handled_ms.append)
    hub.set_duties(50, 50)
    hub.stop()
    assert is_still(world) and handled_ms == []


@lego_hubs
@pytest.mark.parametrize("button", ["centre", "left", "right", None])
def test_buttons_have_the_same_names(name, button):
    hub, _, world = boot(name)
    world.button = button
    assert hub.button() == button


@every_hub
def test_showing_text_never_blocks(name):
    hub, _, world = boot(name)
    began_ms = world.now_ms
    hub.show(["no left motor", "on B"])
    assert world.now_ms == began_ms and world.display.split() == ["no", "left", "motor", "on", "B"]


def test_the_ev3_wraps_text_to_its_screen():
    hub, _, world = boot("ev3")
    hub.show(["no front sonar on S1, no floor on S3", "x" * 30])
    assert world.display.splitlines() == ["no front sonar on S1,", "no floor on S3", "x" * 22, "x" * 8]


@pytest.mark.parametrize(
    ("mode_number", "taken", "picture"),
    [(7, [1, 2], "66666:66000:00000:00000:00099"), (22, [1, 2, 3, 4, 5, 6], "66666:66666:66666:66669:99999")],
)
def test_spike_shows_the_mode_and_the_posts_as_dots(mode_number, taken, picture):
    hub, _, world = boot("spike")
    hub.show_progress("orbit", mode_number, taken)
    assert world.display == picture
