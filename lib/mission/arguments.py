"""The bounds of what a team's program may ask for. A bad argument is named before anything moves."""

from micropython import const

WEAKEST_PCT = const(20)
FURTHEST_MM = const(100000)  # keeps every move within the hubs' small integers
MOST_DEG = const(36000)
LONGEST_MS = const(3600000)


def check(name: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, (int, float)) and least <= value <= most):
        raise ValueError("{} should be a number from {} to {}, not {}".format(name, least, most, repr(value)))


def check_choice(name: str, value: object, choices: "tuple[str, ...] | list[str]") -> None:
    if value not in choices:
        raise ValueError("{} should be {}, not {}".format(name, " or ".join(choices), repr(value)))


def check_place(x_mm: object, y_mm: object) -> None:
    check("x_mm", x_mm, -FURTHEST_MM, FURTHEST_MM)
    check("y_mm", y_mm, -FURTHEST_MM, FURTHEST_MM)


def check_power(power_pct: float) -> int:
    """0 stands for the usual power."""
    if power_pct != 0:
        check("power_pct", power_pct, WEAKEST_PCT, 100)
    return round(power_pct)


def check_speed(name: str, speed: "float | None") -> float:
    """0 stands for the usual speed."""
    if speed:
        check(name, speed, 5, 5000)
    return speed or 0


def checked_missions(missions: list) -> list:
    for mission in missions or [None]:
        if not (isinstance(mission, (tuple, list)) and len(mission) == 2 and callable(mission[1])):
            raise ValueError('missions should be a list of names and functions, such as [("crane", crane)]')
    return missions
