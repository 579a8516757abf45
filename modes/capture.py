"""Mode 10. If the post is due, lines up on its switch, presses it, and tries again if it stays lit."""

from micropython import const

from lib.hunt.driving.press import line_up, press
from lib.motions import stop, wait

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_TRIES = const(4)
_RETHINK_MS = const(200)  # for the mapper to work out the facing again


def capture(robot: "Robot", run: "Run") -> "Steps":
    post = run.target
    if not post or post.dropped:
        return "lost"
    outcome = "not_due"
    if run.score.is_due(post.number):
        for _ in range(_TRIES):
            outcome = yield from line_up(robot, run, post)
            if outcome != "lined_up":
                break
            outcome = yield from press(robot, run, post)
            if outcome == "taken":
                break
            if outcome != "off_line":
                yield from wait(robot, _RETHINK_MS)
        else:
            outcome = "still_lit"
        if outcome in ("still_lit", "timed_out"):
            post.note_setback()

    if run.score.all_taken():
        return "all_taken"
    if outcome not in ("taken", "not_due"):
        yield from stop(robot)
        return outcome
    if run.target_is_centre:
        return "at_centre"
    return "hidden_post" if run.turn_to_hidden() else outcome
