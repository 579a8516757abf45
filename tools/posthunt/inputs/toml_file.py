"""Reads a user's TOML file into a checked model, or says in one line what is wrong with it."""

import difflib
import json
import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from posthunt.errors import BadInput

LIMIT_BYTES = 100_000
_MOST_DOTS = 100  # in a line: tomllib's time and memory grow with the square of a dotted key's length
_LARGEST_NUMBER = 10**18

# What is wrong with a line that does not parse, where tomllib says only "Invalid value".
_SLIPS = (
    ("\xa0", "replace the no-break space with a plain one"),
    ("[“”‘’]", 'use plain quotes, "like these"'),
    (r"^```", "delete the code fence"),
    (r"=\s*-?\d+,\d", "write a decimal point, not a comma; a list goes in [ ]"),
    (r"=\s*-?[\d.]+\s*[a-z°%]", "leave out the unit, which is in the key's name"),
    (r"=\s*(True|TRUE|False|FALSE)", "write true and false in lower case"),
    (r"=\s*(?!true|false)[A-Za-z]", "put text in quotes"),
    (r"^[^\[=]+$", "write key = value, and start a comment with #"),
)
_PLAINER = {
    "int_type": "should be a whole number",
    "float_type": "should be a number",
    "bool_type": "should be true or false",
    "string_type": "should be text in quotes",
}


class Table(BaseModel):
    """A TOML table in which unknown keys are errors, and text is never taken for a number."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


Model = TypeVar("Model", bound=Table)


def read_toml(path: Path) -> dict[str, Any]:
    """The file's tables, with every key in lower case, and 160.0 read as 160."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LIMIT_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8") from error
    if len(text.encode()) > LIMIT_BYTES:
        raise BadInput(f"{path}: larger than the limit of {LIMIT_BYTES // 1000} kB")
    for number, line in enumerate(text.split("\n"), 1):
        if len(re.findall(r"""\.[ \t]*[\w"'-]""", line)) > _MOST_DOTS:
            raise BadInput(f"{path}, line {number}: more than the limit of {_MOST_DOTS} dots in a line")
    try:
        return _tidy(tomllib.loads(text), path)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path}: {error}{_quote_line(text, str(error))}") from error
    except RecursionError as error:
        raise BadInput(f"{path}: nested too deeply") from error
    except ValueError as error:
        raise BadInput(f"{path}: a number has too many digits") from error


def base_of(data: Mapping[str, Any], built_in: Collection[str], source: object) -> str:
    """The built-in robot or level that a file extends."""
    choices = ", ".join(built_in)
    if "extends" not in data:
        raise BadInput(
            f"{source}: extends is missing: it goes above the first table, and is one of {choices}"
        )
    base = str(data["extends"]).strip().lower()
    if base not in built_in:
        raise BadInput(f"{source}: extends = {_as_typed(data['extends'])}: should be one of {choices}")
    return base


def validate(model: type[Model], data: Mapping[str, Any], source: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also a missing one: report the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise BadInput(f"{source}: {_explain(model, first)}") from error


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, table by table."""
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = overlay(base[key], value) if both_tables else value
    return merged


def _tidy(value: Any, path: Path) -> Any:
    if isinstance(value, list):
        return [_tidy(item, path) for item in value]
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e9:
        return int(value)
    if isinstance(value, int) and abs(value) > _LARGEST_NUMBER:
        raise ValueError("too many digits")  # as tomllib does for longer ones still
    if not isinstance(value, dict):
        return value
    table = {}
    for key, item in value.items():
        if key.lower() in table:
            raise BadInput(f"{path}: {key!r} is given twice")
        table[key.lower()] = _tidy(item, path)
    return table


def _quote_line(text: str, message: str) -> str:
    """The line that tomllib's message points at, so that the user sees the key."""
    lines = text.split("\n")
    _, found, rest = message.rpartition("(at line ")
    line = lines[int(rest.split(",")[0]) - 1] if found else text.rstrip().rpartition("\n")[2]
    line = line.strip(" \t")[:60]
    advice = next((f"; {advice}" for pattern, advice in _SLIPS if re.search(pattern, line)), "")
    return f": {line!r}{advice}"


def _as_typed(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)[:40]


def _explain(model: type[BaseModel], problem: Any) -> str:
    place = problem["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    if problem["type"] == "extra_forbidden":
        known = {key.rpartition(".")[2]: key for key in _keys(model)}
        alike = difflib.get_close_matches(place[-1], known, n=1)
        return f"unknown key {key[:60]!r}" + (f"; did you mean {known[alike[0]]}?" if alike else "")
    if problem["type"] == "missing":
        return f"{key} is missing"
    if problem["type"] == "value_error":
        return f"{key}{': ' if key else ''}{problem['ctx']['error']}"
    if problem["type"] == "model_type":
        return f"{key} should be a table"
    if problem["type"] == "list_type" and isinstance(problem["input"], dict):
        return f"[{key}] should be written [[{key}]]"
    if problem["type"] == "too_long":
        return f"{key}: at most {problem['ctx']['max_length']} are allowed"
    if problem["type"] == "too_short":
        return f"{key} is empty"
    rule = _PLAINER.get(problem["type"], problem["msg"].replace("Input should", "should"))
    if isinstance(problem["input"], str) and problem["type"] in ("int_type", "float_type", "bool_type"):
        rule += ", without quotes"
    return f"{key} = {_as_typed(problem['input'])}: {rule}"


def _keys(model: type[BaseModel], prefix: str = "") -> list[str]:
    keys = []
    for name, field in model.model_fields.items():
        keys.append(prefix + name)
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                keys += _keys(kind, f"{name}.")
    return keys
