"""The XRP's PIO programs, assembled and run by tools that know nothing of this project."""

import itertools
import random
from collections import deque
from types import FunctionType

import pytest
from adafruit_pioasm import Program
from pioemu import State, emulate

from host_tests.hw.test_adapters import boot
from posthunt.sim.hub.xrp_board import encoder_word

FORWARD = (0b00, 0b10, 0b11, 0b01)  # B and A, as in the vendor's library
OTHER_PINS = 0b10110100
CYCLES_PER_EDGE = 30  # on the board there are over 100,000


def assembled(name):
    """MicroPython writes each instruction as a call. The assembler takes it as a line."""
    lines = []
    words = {word: word for word in ("x", "y", "isr", "osr", "null", "pins", "pin", "noblock")}
    words |= {"not_x": "!x", "not_y": "!y", "x_dec": "x--", "x_not_y": "x!=y", "invert": "~{}".format}
    words["label"] = lambda label: lines.append(f"{label}:")
    words["wrap_target"] = lambda: lines.append(".wrap_target")
    for call in ("mov", "in_", "jmp", "set", "push", "wait"):
        words[call] = lambda *args, call=call: lines.append(" ".join([call.rstrip("_"), *map(str, args)]))
    firmware = type(boot("xrp")[0]).__init__.__globals__["Motor"].__init__.__globals__
    FunctionType(firmware[name].__code__, words)()
    return Program("\n".join(lines))


def last_words(program, levels, cycles_each, **registers):
    """Holds the pins at each level in turn, and gives what was pushed last during each."""
    steps = emulate(
        list(program.assembled),
        stop_when=lambda _opcode, state: state.clock >= len(levels) * cycles_each,
        initial_state=State(**registers),
        input_source=lambda clock: levels[clock // cycles_each] | OTHER_PINS,
        shift_isr_right=False,
        wrap_target=program.pio_kwargs.get("wrap_target", 0),
    )
    pushed = [None] * len(levels)
    for before, after in steps:
        while after.receive_fifo:
            pushed[before.clock // cycles_each] = after.receive_fifo.popleft()
    return pushed


@pytest.mark.parametrize("start", range(4))
def test_the_encoder_follows_every_edge_both_ways_and_through_zero(start):
    steps = [1] * 13 + [-1] * 30 + random.Random(start).choices((-1, 1), k=60)
    path = list(itertools.accumulate(steps, initial=start))
    levels = [FORWARD[ticks % 4] for ticks in path]
    words = last_words(assembled("follow_encoder"), levels, CYCLES_PER_EDGE, y_register=levels[0])
    assert words == [encoder_word(ticks) for ticks in path]


@pytest.mark.parametrize("ticks", [0, 1, 2, 3, 4, -1, -4, -5, 10**8, -(10**8)])
def test_the_adapter_reads_those_words_back_as_ticks(ticks):
    _hub, (_left, right), world = boot("xrp")
    wheel = world.wheels["right_motor"]
    first = wheel.ticks()
    wheel.ticks = lambda: first + ticks
    assert right() == ticks


def test_the_echo_timer_pushes_each_pulse_in_units_of_two_cycles():
    levels = [0] * 3 + [1] * 58 + [0] * 5 + [1] * 7 + [0] * 2
    words = last_words(assembled("time_echo"), levels, 10, receive_fifo=deque())
    assert [word for word in words if word is not None] == pytest.approx([290, 35], abs=1)


def test_each_program_fits_its_block_of_state_machines():
    assert all(len(assembled(name).assembled) <= 32 for name in ("follow_encoder", "time_echo"))
