"""The programs that the XRP's PIO state machines run, so that no edge waits for the interpreter."""

# The assembler supplies the instructions' names.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined,call-overload"

from rp2 import asm_pio


@asm_pio()
def follow_encoder() -> None:
    """Keeps pushing the two signals, B then A, and below them 26 bits that count their whole cycles.

    Forward, the signals go 00, 10, 11, 01. They tell the edge within a cycle themselves, so only the step
    between 01 and 00 is counted. X is the signals now, Y the signals before, and OSR the count.
    """
    mov(osr, null)
    wrap_target()
    in_(pins, 2)
    mov(x, isr)
    jmp(not_x, "now_00")
    jmp(not_y, "was_00")
    jmp("report")

    label("now_00")
    set(x, 1)
    jmp(x_not_y, "report")
    mov(x, invert(osr))  # there is only a decrement, which adds one to the inverse
    jmp(x_dec, "up")
    label("up")
    mov(osr, invert(x))
    jmp("report")

    label("was_00")
    set(y, 1)
    jmp(x_not_y, "report")
    mov(x, osr)
    jmp(x_dec, "down")
    label("down")
    mov(osr, x)

    label("report")
    mov(y, isr)
    in_(osr, 26)
    push(noblock)


@asm_pio()
def time_echo() -> None:
    """Pushes the length of each high pulse, in units of two clock cycles."""
    mov(x, invert(null))
    wait(1, pin, 0)
    label("high")
    jmp(x_dec, "counted")
    label("counted")
    jmp(pin, "high")
    mov(isr, invert(x))
    push(noblock)
