"""The modules that come with the interpreter and touch no hardware."""

import math
import struct
import sys
from types import ModuleType
from typing import Any

from posthunt.hubs.profiles import profile_of

_MATH = (
    "acos asin atan atan2 ceil copysign cos degrees e exp fabs floor fmod frexp isfinite isinf isnan "
    "ldexp log modf pi pow radians sin sqrt tan trunc"
)
STRUCT = "calcsize pack pack_into unpack unpack_from"


def module(name: str, **contents: Any) -> ModuleType:
    made = ModuleType(name)
    vars(made).update(contents)
    return made


def common_modules(hub: str) -> dict[str, ModuleType]:
    math_name = profile_of(hub).dialect.math_module
    return {
        "micropython": module("micropython", const=lambda value: value),
        math_name: module(math_name, **{name: getattr(math, name) for name in _MATH.split()}),
        "ustruct": module("ustruct", **{name: getattr(struct, name) for name in STRUCT.split()}),
    }


def system_modules() -> dict[str, ModuleType]:
    """Apart from the rest, which tests put among CPython's own modules."""
    return {name: module(name, exit=sys.exit) for name in ("sys", "usys")}
