"""Gives firmware on CPython the numbers of a hub, which no MicroPython for a computer has.

Every result of a sum or a call is looked at: a float is rounded to 32 bits, or on SPIKE 2 cut to 30, and an
integer must lie within ±2³⁰. That covers the values half-way through an expression, not only the stored ones.
"""

import ast
from array import array
from copy import deepcopy

from posthunt.hubs.dialects import LEGO
from posthunt.sim.hub.metering import METER

SMALL_INT = 1 << 30
_CHECK = "as_on_a_hub"
_single = array("f", [0])
_bits = memoryview(_single).cast("B").cast("I")


class TooLarge(BaseException):
    """Not an Exception, which the firmware would catch and show as a fault."""


def as_on_a_hub(value):
    kind = type(value)
    if kind is int:
        if not -SMALL_INT <= value < SMALL_INT:
            raise TooLarge(value)
    elif kind is float:
        _single[0] = value
        return _single[0]
    return value


def as_on_spike(value):
    """LEGO's MicroPython uses a float's last two bits as a tag, so that it needs no heap."""
    if type(value) is not float:
        return as_on_a_hub(value)
    _single[0] = value
    _bits[0] &= ~3
    return _single[0]


class _Checked(ast.NodeTransformer):
    def _checked(self, node):
        return ast.copy_location(ast.Call(ast.Name(_CHECK, ast.Load()), [node], []), node)

    def visit_BinOp(self, node):
        return self._checked(self.generic_visit(node))

    visit_Call = visit_BinOp

    def visit_Constant(self, node):
        is_float = type(as_on_a_hub(node.value)) is float
        return self._checked(node) if is_float else node

    def visit_If(self, node):
        """The meter's own sums are no part of the firmware."""
        return node if ast.unparse(node.test).startswith(METER) else self.generic_visit(node)

    def visit_AugAssign(self, node):
        """`a += b` stays, since a list must change in place, and `a = as_on_a_hub(a)` follows it."""
        if ast.unparse(node.target).startswith(METER):
            return node
        value = deepcopy(node.target)
        value.ctx = ast.Load()
        again = ast.Assign([deepcopy(node.target)], self._checked(value))
        return [self.generic_visit(node), ast.copy_location(again, node)]


def with_checks(tree):
    return ast.fix_missing_locations(_Checked().visit(tree))


def checked_code(source, filename):
    return compile(with_checks(ast.parse(source)), filename, "exec")


def use_hub_numbers(firmware, robot):
    """Call it before the firmware has loaded anything."""
    firmware.builtins[_CHECK] = check = as_on_spike if robot.profile.dialect is LEGO else as_on_a_hub
    firmware.rewrite = with_checks
    return check
