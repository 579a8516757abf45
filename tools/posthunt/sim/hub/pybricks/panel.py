"""What every hub has built in: buttons, a light, a speaker, a battery and `system`."""

import re
from collections.abc import Iterable
from typing import Any

from posthunt.sim.hub.pybricks.brick import Brick
from posthunt.sim.hub.pybricks.calls import NotSimulated, of_kind, percent, require, strict, whole
from posthunt.sim.hub.pybricks.parameters import Button
from posthunt.sim.hub.pybricks.tasks import Steps

_STORAGE_BYTES = 512
_NOTE = re.compile(r"(?:R|(?!Cb|E#|Fb|B#)([A-G])([#b]?)([2-8]))/(\d\d?)(\.?)")
_C0_HZ = 16.35
_IDLE_MA, _MA_PER_PCT = 100, 2  # assumed: the hub's own current, and a motor's for each point of duty


def panel(brick: Brick) -> dict[str, Any]:
    world = brick.world

    class Keypad:
        def pressed(self) -> set[Any]:
            if brick.journal:
                brick.clock.pace("buttons")
            return brick.clock.pressed()

    class Battery:
        type, temperature = NotSimulated("battery.type"), NotSimulated("battery.temperature")

        def voltage(self) -> int:
            return round(1000 * world.chassis.battery_v)

        def current(self) -> int:
            return round(_IDLE_MA + _MA_PER_PCT * sum(abs(motor.duty_pct) for motor in world.motors.values()))

    parts = {"light": _light(brick), "speaker": _speaker(brick), "system": _system(brick)}
    return {"buttons": Keypad(), "battery": Battery()} | parts


def _light(brick: Brick) -> Any:
    @strict
    class ColorLight:
        def on(self, color: Any) -> None:
            brick.light = of_kind(color, brick.Color)

        def off(self) -> None:
            brick.light = brick.Color.NONE

        def blink(self, color: Any, durations: Iterable[int]) -> None:
            require(all(whole(duration) > 0 for duration in durations))
            self.on(color)

        def animate(self, colors: Iterable[Any], interval: int) -> None:
            whole(interval)
            for color in reversed(list(colors)):
                self.on(color)

    return ColorLight()


def _speaker(brick: Brick) -> Any:
    tasks = brick.tasks
    volume_pct = 100

    def sound(hz: int, duration_ms: int) -> Steps:
        brick.beeps.append((brick.world.now_ms, hz, duration_ms))
        return tasks.sleep(duration_ms)

    def play(notes: Iterable[str], whole_note_ms: int) -> Steps:
        for note in notes:
            if not (found := _NOTE.match(of_kind(note, str))):
                raise ValueError(f"{note!r} is not a note, such as 'C#4/8' or 'R/4'")
            name, shift, octave, fraction, dotted = found.groups()
            steps = name and "C D EF G A B".index(name) + {"#": 1, "b": -1, "": 0}[shift] + 12 * int(octave)
            duration_ms = whole_note_ms // int(fraction) * (3 if dotted else 2) // 2
            yield from sound(int(_C0_HZ * 2 ** (int(steps) / 12)) if name else 0, duration_ms)

    @strict
    class Speaker:
        def volume(self, volume: Any = None) -> int | None:
            nonlocal volume_pct
            if volume is None:
                return volume_pct
            volume_pct = percent(volume)
            return None

        def beep(self, frequency: float = 500, duration: float = 100) -> Any:
            """With a negative duration it returns at once, and sounds on."""
            steps = sound(whole(frequency), whole(duration))
            return tasks.perform(steps, self) if duration >= 0 else None

        def play_notes(self, notes: Iterable[str], tempo: float = 120) -> Any:
            return tasks.perform(play(iter(notes), 4 * 60_000 // whole(tempo)), self)

    return Speaker()


def _system(brick: Brick) -> Any:
    kept = bytearray(_STORAGE_BYTES)

    @strict
    class System:
        def set_stop_button(self, button: Any) -> None:
            """One, or several that must be held together, or None."""
            buttons = [button] if isinstance(button, Button) else button or []
            brick.clock.stop_buttons = {of_kind(each, Button) for each in buttons}

        def storage(self, offset: int, read: Any = None, write: Any = None) -> bytes | None:
            if (read is None) == (write is None):
                raise TypeError("Must set either read (int) or write (bytes).")
            data = bytes(write, "utf-8") if isinstance(write, str) else write
            end = of_kind(offset, int) + (read if write is None else len(data))
            require(0 <= offset <= end <= _STORAGE_BYTES)
            if write is None:
                return bytes(kept[offset:end])
            kept[offset:end] = memoryview(data)
            return None

        def reset_storage(self) -> None:
            kept[:] = bytes(_STORAGE_BYTES)

        def name(self) -> str:
            return "Pybricks Hub"

        def reset_reason(self) -> int:
            return 0

        def info(self) -> dict[str, Any]:
            """Of a hub with no computer, started from its first slot by its button."""
            links = {"host_connected_ble": False, "host_connected_usb": False}
            return {"name": self.name(), "reset_reason": 0, "program_id": 0, "program_start_type": 2} | links

        def shutdown(self) -> None:
            brick.stop_motors()
            brick.world.processor.halt(SystemExit())

    return System()
