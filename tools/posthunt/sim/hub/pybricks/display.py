"""The Prime hub's 5 × 5 lights and the EV3's screen. Words, numbers and icons go into the run's story."""

from collections.abc import Sequence
from typing import Any

from posthunt.sim.hub.pybricks.brick import Brick
from posthunt.sim.hub.pybricks.calls import NotSimulated, of_kind, percent, require, strict, whole
from posthunt.sim.hub.pybricks.matrix import Matrix
from posthunt.sim.hub.pybricks.parameters import Side
from posthunt.sim.hub.pybricks.tasks import Steps

_SIZE = 5
_MOST_ROWS = 20  # of text that are kept; older ones have scrolled off


def _pixels(icon: Any) -> list[list[int]]:
    if isinstance(icon, Matrix):
        icon = [[icon[row, column] for column in range(icon.shape[1])] for row in range(icon.shape[0])]
    require([len(row) for row in icon] == [_SIZE] * _SIZE)
    return [[percent(pixel) for pixel in row] for row in icon]


def light_matrix(brick: Brick) -> Any:
    world, console, tasks = brick.world, brick.console, brick.tasks

    def light_up(lights: Any, text: str) -> None:
        console.lights = lights
        if text != world.display:
            world.show(text)

    def spell(text: str, letter_ms: int) -> Steps:
        world.show(text)
        for letter in text:
            require(" " <= letter <= "~")
            console.lights = letter
            yield from tasks.sleep(letter_ms)
        console.lights = None

    @strict
    class LightMatrix:
        def char(self, char: str) -> None:
            require(len(of_kind(char, str)) == 1 and " " <= char <= "~")
            console.lights = char
            if brick.journal:  # posthunt's firmware spells out what it has printed already
                light_up(char, char)

        def number(self, number: float) -> None:
            light_up(whole(number), str(whole(number)))

        def text(self, text: str, on: float = 500, off: float = 50) -> Any:
            return tasks.perform(spell(of_kind(text, str), whole(on) + whole(off)), self)

        def icon(self, icon: Any) -> None:
            pixels = _pixels(icon)
            light_up(pixels, ":".join("".join(str(9 * pixel // 100) for pixel in row) for row in pixels))

        def animate(self, icons: Sequence[Any], interval: float) -> None:
            whole(interval)
            require(2 <= len(icons) <= 255)
            console.lights, *_ = map(_pixels, icons)

        def pixel(self, row: float, column: float, brightness: float = 100) -> None:
            row, column, brightness = whole(row), whole(column), percent(brightness)
            if not isinstance(console.lights, list):
                self.off()
            if 0 <= row < _SIZE and 0 <= column < _SIZE:
                console.lights[row][column] = brightness

        def on(self, brightness: float = 100) -> None:
            console.lights = _pixels([[brightness] * _SIZE] * _SIZE)

        def off(self) -> None:
            self.on(0)

        def orientation(self, up: Any) -> None:
            of_kind(up, Side)

    return LightMatrix()


def screen(brick: Brick) -> Any:
    world = brick.world

    class Screen:
        width, height = 178, 128
        empty, load_image, draw_image, set_font = (
            NotSimulated(f"screen.{name}") for name in ("empty", "load_image", "draw_image", "set_font")
        )

        def clear(self) -> None:
            world.display = ""

        def print(self, *args: Any, sep: str = " ", end: str = "\n") -> None:
            rows = (world.display + sep.join(map(str, args)) + end).splitlines(keepends=True)
            world.show("".join(rows[-_MOST_ROWS:]))

        def draw_text(
            self, x: int, y: int, text: Any, text_color: Any = brick.Color.BLACK, background_color: Any = None
        ) -> None:
            self.print(text)

        def draw_pixel(self, *_args: Any, **_keywords: Any) -> None:
            """Shapes are taken, and not kept."""

        draw_line = draw_box = draw_circle = draw_pixel

    return Screen()
