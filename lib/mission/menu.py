"""A menu of a team's missions, on the hub's buttons."""

from micropython import const

from lib.device import Fault

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.mission.session import Session


def play_menu(session: "Session", missions: "list[tuple[str, Callable[[], object]]]") -> None:
    """Left and right choose, and centre starts. Only an error, or the hub's stop button, ends it."""
    for mission in missions or [None]:  # type: ignore[list-item]
        if not (isinstance(mission, (tuple, list)) and len(mission) == 2 and callable(mission[1])):
            raise ValueError('missions should be a list of names and functions, such as [("crane", crane)]')
    robot = session._live()
    session._play(session._finishing())
    session._log.finish(None)
    index = 0
    while True:
        robot.stand_by()
        pressed = ""
        while pressed != "centre":
            index = (index + (pressed == "right") - (pressed == "left")) % len(missions)
            robot.hub.show([str(index + 1), str(missions[index][0])], choice=index + 1)
            pressed = session.wait_for_button()
        name, function = missions[index]
        session._start(str(name))
        stopped = None
        try:
            function()
            session._play(session._finishing())
        except Fault as error:
            if not robot.buttons.pressed:
                raise
            stopped = error
        session._rolling = True  # it may still be, as the menu comes back
        session._log.finish(stopped)
