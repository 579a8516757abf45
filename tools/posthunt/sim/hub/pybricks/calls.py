"""How Pybricks takes arguments and refuses them, and how a stand-in says what it leaves out."""

import errno
import inspect
import os
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn, TypeVar

_MOST_INT = 2**31 - 1

Kind = TypeVar("Kind")
Made = TypeVar("Made", bound=Callable[..., Any])


def os_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))  # CPython sets .errno only when there is a text too


def not_connected(port: str) -> OSError:
    return OSError(errno.ENODEV, f"A sensor or motor is not connected to the specified port: {port}")


def require(is_valid: object) -> None:
    if not is_valid:
        raise ValueError("Invalid argument")


def type_name(value: object) -> str:
    """As MicroPython has it, where an `async def` is a generator."""
    return "generator" if inspect.iscoroutinefunction(value) else type(value).__name__


def whole(value: Any) -> int:
    """Pybricks drops the fraction of nearly every argument. Its processor saturates, and makes 0 of a NaN."""
    if not isinstance(value, (int, float)):
        raise TypeError(f"can't convert {type_name(value)} to int")
    if -_MOST_INT <= value <= _MOST_INT:
        return int(value)
    return _MOST_INT if value > 0 else -_MOST_INT if value < 0 else 0


def percent(value: Any) -> int:
    return min(max(whole(value), 0), 100)


def of_kind(value: Any, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise TypeError(f"can't convert {type_name(value)} to {kind.__name__}")
    return value


def spelt(name: str, *arguments: object) -> str:
    """A call, as a log has it."""
    return f"{name}({', '.join(map(str, arguments))})"


def strict(made: Made) -> Made:
    """Gives a function, or each method of a class, the hub's words for a missing or an extra argument."""
    if isinstance(made, type):
        for name, method in list(vars(made).items()):
            is_public = name == "__init__" or not name.startswith("_")
            if is_public and inspect.isfunction(method) and method.__code__.co_argcount > 1:
                setattr(made, name, strict(method))
        return made

    @wraps(made)
    def call(*args: Any, **keywords: Any) -> Any:
        try:
            return made(*args, **keywords)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # the call itself went through
                raise
            raise TypeError(_complaint(made, len(args), set(keywords))) from None

    return call  # type: ignore[return-value]


def _complaint(function: Callable[..., Any], count: int, keywords: set[str]) -> str:
    parameters = list(inspect.signature(function).parameters.values())
    for parameter in parameters[count:]:
        if parameter.default is parameter.empty and parameter.name not in keywords:
            return f"'{parameter.name}' argument required"
    return f"extra {'positional' if count > len(parameters) else 'keyword'} arguments given"


class NotSimulated:
    """Stands for a name that Pybricks has. It may be imported, and raises as soon as it is used."""

    def __init__(self, name: str):
        self._name = name

    def __call__(self, *_args: Any, **_keywords: Any) -> NoReturn:
        raise NotImplementedError(f"{self._name} is not simulated; see docs/pybricks-api.md")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self()

    def __mro_entries__(self, _bases: Any) -> NoReturn:
        self()


def not_simulated(names: str) -> dict[str, NotSimulated]:
    return {name: NotSimulated(name) for name in names.split()}
