"""Decides, from the map, what is worth doing next. The wheels keep rolling meanwhile."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot


def choose(robot: "Robot", run: "Run") -> "Steps":
    if run.score.all_taken():
        return "all_taken"
    post = run.choose_target()
    if not post:
        yield None
        return "none_known"
    return "due_known" if post.number and post.facing_deg is not None else "may_be_due"
