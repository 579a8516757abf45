"""The end of a run: the motors are off, and the result stays on the display until a button is pressed."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.program import Run
    from lib.robot import Robot


def finished(robot: "Robot", run: "Run") -> "Steps":
    lines = ["Fault: " + run.fault] if run.fault else [run.outcome.replace("_", " ")]
    lines += run.report or [
        "taken " + str(run.taken()),
        str((robot.now_ms - run.started_ms) // 1000) + " s",
    ]
    if robot.gyro_fault():
        lines.append(robot.gyro_fault())
    lines.append(str(robot.late_frames) + " late frames")
    while True:
        robot.display_is_stale = False
        robot.hub.show(lines, fault=bool(run.fault))
        yield None
        while not robot.buttons.pressed and not robot.display_is_stale:  # a loose cable writes over it
            yield None
        if robot.buttons.pressed:
            return "pressed"
