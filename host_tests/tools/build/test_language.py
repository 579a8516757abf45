import ast
import subprocess

import pytest

from posthunt.build.language import problems

NEITHER_HUB = [
    "from math import hypot",
    "import math\nmath.gcd(4, 6)",
    "'7'.zfill(3)",
    "(5).bit_length()",
    "vars()",
    "try:\n    1 / 0\nexcept FileNotFoundError:\n    pass",
    "list(zip([1], [2], strict=True))",
]
NOT_PYBRICKS = [
    "class A:\n    @property\n    def x(self): ...",
    "class A(list, dict): ...",
    "filter(None, [])",
    "frozenset()",
    "print(len.__name__)",
    "print([].__class__)",
    "class A: ...\nA().__dict__",
    "'text'.encode()",
    "'a=b'.partition('=')",
    "from umath import log10",
    "open('log.txt')",
]
NOT_ON_THE_FIELD = [
    "import lib.robot",
    "from . import robot",
    "LIMIT = 1 << 30",
    "LIMIT = 2 * 1000**3",
    "@micropython.viper\ndef fast(): ...",
]
FINE = [
    "def filter(x): ...\nfilter(1)",
    "LIMIT = (1 << 29) + 5",
    "def f(x: frozenset) -> property: ...",
    "TYPE_CHECKING = const(0)\nif TYPE_CHECKING:\n    import collections.abc",
    "'{:02x}'.format(1)",
]


def found(source, hub, own_methods=()):
    return problems(ast.parse(source), hub, own_methods)


@pytest.mark.parametrize("source", NEITHER_HUB + NOT_ON_THE_FIELD)
def test_what_both_hubs_lack(source):
    assert found(source, "ev3") and found(source, "spike")


@pytest.mark.parametrize("source", NOT_PYBRICKS)
def test_what_only_pybricks_lacks(source):
    assert "Pybricks has no" in found(source, "ev3")[0][1]
    assert not found(source, "spike")


@pytest.mark.parametrize("source", ["f'{1}'", "input()"])
def test_what_only_legos_micropython_lacks(source):
    assert found(source, "spike") and not found(source, "ev3")


@pytest.mark.parametrize("source", FINE)
def test_look_alikes_pass(source):
    assert not found(source, "ev3") and not found(source, "spike")


def test_a_method_of_the_programs_own_passes():
    assert not found("packet.encode()", "ev3", own_methods={"encode"})


@pytest.mark.parametrize("source", NEITHER_HUB)
def test_what_is_refused_does_fail_on_real_micropython(micropython, source):
    result = subprocess.run([micropython, "-c", source], capture_output=True, text=True)
    assert result.returncode == 1 and "ZeroDivisionError" not in result.stderr


@pytest.mark.parametrize("module", ["array", "collections", "time", "os", "typing", "__future__", "enum"])
def test_build_names_a_module_that_pybricks_lacks(posthunt, module):
    result = posthunt("build --out out --program mine.py", mine=f"x = 1\nfrom {module} import thing\n")
    assert result.exit_code == 2
    assert f"mine.py: line 2: no module {module} in Pybricks" in result.stderr


def test_build_checks_the_modules_that_a_program_imports(posthunt):
    result = posthunt(
        "build --out out --program mine.py", mine="import helper\n", helper="\nfilter(None, [])"
    )
    assert result.exit_code == 2
    assert "helper.py: line 2: Pybricks has no filter" in result.stderr
