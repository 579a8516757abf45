"""Decides, from the map, what is worth doing next. The wheels keep rolling meanwhile."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot


def choose(robot: "Robot", run: "Run") -> "Steps":
    if run.field.all_taken():
        return "all_taken"
    x_mm, y_mm, _ = robot.pose.now()
    yield None
    run.target = post = run.field.next_post(x_mm, y_mm)
    if not post:
        yield None
        run.field.doubt_a_number()
        run.target = post = run.field.next_post(x_mm, y_mm)
    if not post:
        return "none_known"
    return "due_known" if post.number and post.facing_deg is not None else "may_be_due"
