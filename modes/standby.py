"""Mode 1. Waits for the start button. Left and right choose what it starts."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.program import Run
    from lib.robot import Robot

_SPARE = ("left_sonar", "touch")  # a robot may be built without these


def standby(robot: "Robot", run: "Run") -> "Steps":
    robot.stand_by()
    while True:
        _show_choice(robot, run)
        yield None
        while not robot.buttons.pressed and not robot.display_is_stale:  # a loose cable writes over it
            yield None
        if robot.buttons.pressed == "centre":
            break
        step = {"left": -1, "right": 1}.get(robot.buttons.pressed or "", 0)
        run.choose(run.menu, run.menu[(run.menu.index(run.program) + step) % len(run.menu)])

    program = run.program.loaded()
    run.choose([program if each is run.program else each for each in run.menu], program)

    # Start when the finger has left, or it would push the robot off its mark.
    while robot.buttons.down:
        yield None
    robot.connect([part for part in run.program.parts if part in robot.settings.ports or part not in _SPARE])
    if run.program.parts:  # a door or the wiring check may be in someone's hand, and needs no gyro
        yield from robot.get_ready()
    robot.pose.reset()
    robot.pose.reset_distance()
    robot.drive.set_battery(robot.hub.battery_mv())
    return "pressed"


def _show_choice(robot: "Robot", run: "Run") -> None:
    lines = [run.program.name]
    if run.program.hint:
        lines.append(run.program.hint)
    devices = [robot.devices[part] for part in run.program.parts]
    missing = ["no " + device.name for device in devices if device.port and not device.connected]
    lines += missing
    robot.display_is_stale = False
    robot.hub.show(lines, run.menu.index(run.program) + 1, fault=bool(missing))
