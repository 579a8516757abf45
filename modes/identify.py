"""Mode 9. Stands in the post's light until its number is sure."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_PATIENCE_MS = const(1200)  # several windows of the blink meter
_TRIES = const(3)  # from further round, before the post is left for later


def identify(robot: "Robot", run: "Run") -> "Steps":
    post = run.target
    waited_ms = 0
    while post and not post.dropped and waited_ms < _PATIENCE_MS:
        if post.number_is_sure() and post.facing_deg is not None:
            return "read"
        yield None
        waited_ms += robot.dt_ms
    if not post or post.dropped:
        return "lost"
    post.note_unread()
    if post.unread % _TRIES:
        return "unreadable"
    post.note_setback()
    return "lost"
