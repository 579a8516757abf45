"""What each build of MicroPython has and lacks. Hubs that run the same build share one."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Dialect:
    name: str
    modules: frozenset[str]
    math_module: str
    missing_builtins: frozenset[str]
    missing_methods: frozenset[str]
    missing_math: frozenset[str]
    missing_attributes: frozenset[str]
    has_f_strings: bool = True
    has_multiple_inheritance: bool = True
    has_files: bool = True


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _with_and_without_u(text: str) -> set[str]:
    return {prefix + name for name in text.split() for prefix in ("", "u")}


_NO_BUILTINS = _words(
    "aiter anext ascii breakpoint exit format quit vars FileExistsError FileNotFoundError IOError "
    "ModuleNotFoundError PermissionError RecursionError TimeoutError UnicodeDecodeError"
)
_NO_METHODS = _words(
    "bit_count bit_length capitalize casefold expandtabs format_map fromhex hex is_integer isalnum isascii "
    "isdecimal isnumeric ljust removeprefix removesuffix rjust swapcase title translate zfill"
)
_NO_MATH = _words("cbrt comb dist exp2 fsum gcd hypot inf isqrt lcm log1p nan perm prod remainder tau")

# What is missing is what its firmware image holds no name for.
LEGO = Dialect(
    name="LEGO's MicroPython 1.14",
    modules=_words("builtins cmath gc hub math micropython mindstorms spike uasyncio uctypes utimeq")
    | _with_and_without_u("array binascii collections errno hashlib heapq io json machine os random re")
    | _with_and_without_u("bluetooth select struct sys time zlib"),
    math_module="math",
    missing_builtins=_NO_BUILTINS | {"input"},
    missing_methods=_NO_METHODS,
    missing_math=_NO_MATH,
    missing_attributes=_words("__doc__"),
    has_f_strings=False,
)

RP2 = Dialect(
    name="the XRP's MicroPython",
    modules=_words("builtins cmath framebuf gc math micropython neopixel network rp2 vfs _thread")
    | _with_and_without_u("array asyncio binascii bluetooth collections errno hashlib heapq io json machine")
    | _with_and_without_u("os random re select socket struct sys time")
    | {"uctypes"},
    math_module="math",
    missing_builtins=_NO_BUILTINS,
    missing_methods=_NO_METHODS - {"hex", "fromhex"},
    missing_math=_NO_MATH - {"inf", "nan", "tau"},
    missing_attributes=_words("__doc__"),
)


def pybricks(own_modules: str) -> Dialect:
    """From its mpconfigport.h, which leaves MicroPython at the "core" feature level."""
    return Dialect(
        name="Pybricks",
        modules=_words("gc micropython pybricks umath")
        | _with_and_without_u("errno io json random select struct sys")
        | {f"pybricks.{name}" for name in _words(f"hubs iodevices parameters robotics tools {own_modules}")},
        math_module="umath",
        missing_builtins=_NO_BUILTINS
        | _words("NotImplemented __file__ compile delattr filter frozenset property"),
        missing_methods=_NO_METHODS | _words("center decode encode partition rpartition splitlines"),
        missing_math=_NO_MATH | _words("cosh erf expm1 factorial gamma isclose log10 log2 sinh tanh"),
        missing_attributes=_words("__class__ __dict__ __doc__ __name__"),
        has_multiple_inheritance=False,
        has_files=False,
    )
