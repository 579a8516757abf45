"""A run seen from above: the arena, the true path and the believed one."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Rectangle, Wedge
from matplotlib.patheffects import withStroke
from PIL import Image

from posthunt import outputs
from posthunt.inputs.arena import Arena
from posthunt.inputs.arena_tables import Goal, Line, Patch
from posthunt.inputs.mat import read_mat
from posthunt.inputs.settings import Contest
from posthunt.inputs.things import Bounds, Thing

if TYPE_CHECKING:
    from posthunt.sim.result import Result
    from posthunt.sim.simulation import Simulation

TRUE, BELIEVED = "#a3abb5", "#1565c0"  # grey and blue, as on the replay page
GOOD, BAD = "#2e8b57", "#c0392b"
_IR = "#ffc2d6"
_SOLIDS = {"wall": "#6d5c4b", "box": "#b08d57", "object": "#f28e2b", "leg": "#b9a7c9"}
_PALE_FLOOR = "#f4f4f0"
_FADE = 0.8  # the floor's own shades are drawn this strong, so that paths show on black too
_BEAM_MM = 330
_ARROW_MM = 90
_LETTER_MM = 25
_FIGURE_INCHES = 8


def save_picture(simulation: "Simulation", result: "Result", title: str, path: Path) -> None:
    arena, contest = simulation.arena, simulation.spec.contest
    fouled = {number for _, number in result.fouls}
    missed = {task.name for task in result.tasks if not task.met}
    axes = arena_axes(arena, contest, title, simulation.world.truth.things, result.taken, fouled, missed)
    for thing in arena.things(contest).values():
        if simulation.world.judge.object_paths.get(thing.name):
            axes.add_patch(_outline(thing, fc="none", ec=_SOLIDS["object"], ls=":", label="where it began"))
    for post in arena.post:
        if post.number in result.taken:
            time_s = result.taken_ms[result.taken.index(post.number)] / 1000
            behind_rad = math.radians(post.facing_deg + 180)
            place = (post.x_mm + 260 * math.cos(behind_rad), post.y_mm + 180 * math.sin(behind_rad))
            backing = {"fc": "white", "ec": "none", "alpha": 0.8, "pad": 1}
            colour = BAD if post.number in fouled else GOOD
            axes.text(*place, f"{time_s:.0f} s", color=colour, ha="center", va="center", size=9, bbox=backing)

    axes.plot(*np.transpose(result.driven()), color=TRUE, lw=3, label="true path")
    if believed := result.believed_path():
        axes.plot(*np.transpose(result.driven(believed)), color=BELIEVED, lw=1.1, label="believed path")
    if mapped := simulation.probe.mapped_posts():
        places = [post.x_mm for post in mapped], [post.y_mm for post in mapped]
        axes.plot(*places, "o", mfc="none", ms=17, color=BELIEVED, label="believed posts")
    save(axes, path)


def arena_axes(
    arena: Arena,
    contest: Contest,
    title: str,
    things: Sequence[Thing] | None = None,
    taken: Collection[int] = (),
    fouled: Collection[int] = (),
    missed: Collection[str] = (),
) -> Axes:
    """A new figure of the arena, to draw paths on. `things` are one run's, with its hall's wall and legs."""
    least_x, most_x, least_y, most_y = bounds = arena.bounds_mm(contest)
    shape = min(max((most_y - least_y) / (most_x - least_x), 0.4), 1.2)
    figure = Figure(figsize=(_FIGURE_INCHES, _FIGURE_INCHES * shape + 1))
    axes = figure.add_subplot(aspect="equal", xlabel="x (mm)", ylabel="y (mm)")
    axes.set_title(title, parse_math=False)
    _draw_floor(axes, arena, bounds)
    for patch in arena.patch:
        _draw_patch(axes, patch)
    for line in arena.line:
        _draw_line(axes, line)
    for thing in arena.things(contest).values() if things is None else things:
        if thing.post:
            number = thing.post.number
            _draw_post(
                axes, thing, contest, BAD if number in fouled else GOOD if number in taken else "#555555"
            )
            continue
        axes.add_patch(
            _outline(thing, fc=_SOLIDS[thing.kind], label=thing.kind, zorder=3 if thing.mass_g else 1)
        )
    for task in arena.task:
        if not task.avoid:
            _draw_goal(axes, task.place(), *((BAD, "missed") if task.name in missed else (GOOD, "task")))
            _write(axes, task.x_mm, task.place().y_mm - task.place().within_mm - _LETTER_MM, task.name)
    for solid in arena.box:
        _write(axes, solid.x_mm, solid.y_mm, solid.name or "")
    if arena.goal:
        _draw_goal(axes, arena.goal, GOOD, "goal")
    for start in arena.marks():
        arrowhead = (3, 0, -90 - start.heading_deg)
        axes.plot(start.x_mm, start.y_mm, marker=arrowhead, ls="", color="black", label="start", zorder=5)
    axes.set_autoscale_on(True)
    axes.use_sticky_edges = False
    axes.yaxis.set_inverted(True)  # y runs to the robot's right
    return axes


def save(axes: Axes, path: Path) -> None:
    """Adds a key to all that has a label, and writes the picture."""
    handles, labels = axes.get_legend_handles_labels()
    keys = dict(zip(labels, handles, strict=True))  # one of each
    axes.legend(
        keys.values(),
        keys.keys(),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=3.5,
        ncols=4 if len(keys) > 5 else 5,
        frameon=False,
    )
    assert isinstance(axes.figure, Figure)
    outputs.write_picture(path, axes.figure, dpi=100, bbox_inches="tight")


def _outline(thing: Thing, **style: Any) -> Circle | Polygon:
    if thing.radius_mm:
        return Circle((thing.x_mm, thing.y_mm), thing.radius_mm, **style)
    return Polygon(thing.corners(), **style)


def _write(axes: Axes, x_mm: Any, y_mm: float, name: str) -> None:
    rim = [withStroke(linewidth=2, foreground="white")]
    axes.text(
        x_mm, y_mm, name, ha="center", va="center", size=8, zorder=6, parse_math=False, path_effects=rim
    )


def _draw_patch(axes: Axes, patch: Patch) -> None:
    corner = (patch.x_mm - patch.length_mm / 2, patch.y_mm - patch.width_mm / 2)
    size = (patch.length_mm, patch.width_mm)
    axes.add_patch(
        Rectangle(corner, *size, angle=patch.heading_deg, rotation_point="center", fc=patch.colour)
    )


def _shade(reflection_pct: float) -> str:
    return str(1 - _FADE * (1 - reflection_pct / 100))


def _draw_floor(axes: Axes, arena: Arena, bounds: Bounds) -> None:
    least_x, most_x, least_y, most_y = bounds
    floor = arena.floor
    shade = _PALE_FLOOR if floor is None or floor.reflection_pct is None else _shade(floor.reflection_pct)
    if floor and floor.image:
        left, top, right, bottom = floor.mat_mm()
        mat = Image.eval(read_mat(Path(floor.image)), lambda level: round(255 - _FADE * (255 - level)))
        axes.imshow(mat, extent=(left, right, bottom, top), zorder=0.5)
    size = (most_x - least_x, most_y - least_y)
    axes.add_patch(
        Rectangle(
            (least_x, least_y), *size, fc=shade, ec="#888", lw=2 if arena.edge == "line" else 0.5, zorder=0
        )
    )


def _draw_line(axes: Axes, line: Line) -> None:
    """To scale, which a plotted line's width would not be."""
    half_mm, shade = line.width_mm / 2, line.colour or _shade(line.reflection_pct)
    outlines = []
    for (from_x, from_y), (to_x, to_y) in pairwise(line.points_mm):
        along_rad = math.atan2(to_y - from_y, to_x - from_x)
        back_half = along_rad + np.linspace(math.pi / 2, 3 * math.pi / 2, 9)
        cap = half_mm * np.column_stack([np.cos(back_half), np.sin(back_half)])
        outlines.append(np.vstack([np.add((from_x, from_y), cap), np.subtract((to_x, to_y), cap)]))
    axes.add_collection(PolyCollection(outlines, facecolors=shade, linewidths=0))


def _draw_goal(axes: Axes, goal: Goal, colour: str, label: str) -> None:
    place = (goal.x_mm, goal.y_mm)
    axes.add_patch(Circle(place, goal.within_mm, fc="none", ec=colour, lw=1.5, zorder=4))
    axes.plot([], [], "o", mfc="none", mew=1.5, color=colour, label=label)
    if goal.heading_deg is not None:
        along = np.array([math.cos(math.radians(goal.heading_deg)), math.sin(math.radians(goal.heading_deg))])
        tail, tip = (tuple(place + along * mm) for mm in (goal.within_mm, goal.within_mm + _ARROW_MM))
        axes.annotate("", tip, tail, arrowprops={"arrowstyle": "->", "color": colour, "shrinkA": 0})


def _draw_post(axes: Axes, thing: Thing, contest: Contest, colour: str) -> None:
    post, place = thing.post, (thing.x_mm, thing.y_mm)
    assert post
    if post.lit:
        beam = (post.facing_deg - contest.beam_deg, post.facing_deg + contest.beam_deg)
        axes.add_patch(Wedge(place, _BEAM_MM, *beam, fc=_IR, label="IR"))
    axes.add_patch(Circle(place, thing.radius_mm, fc=colour, zorder=3))
    rim = [withStroke(linewidth=2.5, foreground=colour)]  # a can is narrower than its number
    axes.text(
        *place,
        str(post.number),
        color="white",
        weight="bold",
        ha="center",
        va="center_baseline",
        zorder=4,
        path_effects=rim,
    )
