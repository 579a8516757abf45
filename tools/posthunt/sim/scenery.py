"""A simulation's table and hall, as its log keeps them for the replay page."""

import base64
import io
from pathlib import Path

from posthunt.runlog.scenery import Goal, Line, Scenery, Table
from posthunt.sim.simulation import Simulation
from posthunt.sim.world.things import Bounds, Thing

_MAT_PIXELS = 640  # along its longer side. In 32 colours, even noise then leaves a log under its limit
_MAT_COLOURS = 32


def scenery_of(simulation: Simulation) -> Scenery:
    arena, truth = simulation.arena, simulation.world.truth
    scenery = Scenery(lines=[Line.model_validate(line, from_attributes=True) for line in arena.line])
    if arena.goal:
        scenery.goal = Goal.model_validate(arena.goal, from_attributes=True)
    if floor := arena.floor:
        scenery.table = Table(
            length_mm=floor.length_mm,
            width_mm=floor.width_mm,
            edge=floor.edge,
            reflection_pct=truth.floor_pct,
            mat_png=_small_copy(Path(floor.image)) if floor.image else "",
        )
    scenery.walls = _inner_faces([thing for thing in truth.things if thing.kind == "wall"], truth.bounds)
    for thing in truth.things:
        if thing.kind == "box":
            scenery.boxes.append((thing.x_mm, thing.y_mm, 2 * thing.half_x_mm, 2 * thing.half_y_mm))
        elif thing.kind == "leg":
            scenery.legs.append((thing.x_mm, thing.y_mm, 2 * thing.radius_mm))
    return scenery


def _inner_faces(walls: list[Thing], floor: Bounds) -> list[tuple[float, float, float, float]]:
    """Of the four walls round the floor."""
    if not walls:
        return []
    x_mm, y_mm = (floor[0] + floor[1]) / 2, (floor[2] + floor[3]) / 2
    to_xs, to_ys = zip(*(wall.seen_from(x_mm, y_mm) for wall in walls), strict=True)
    left, right, top, bottom = x_mm + min(to_xs), x_mm + max(to_xs), y_mm + min(to_ys), y_mm + max(to_ys)
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return [(*corners[index - 1], *corner) for index, corner in enumerate(corners)]


def _small_copy(path: Path) -> str:
    from posthunt.inputs.mat import read_mat

    mat = read_mat(path).copy()
    mat.thumbnail((_MAT_PIXELS, _MAT_PIXELS))
    png = io.BytesIO()
    mat.quantize(_MAT_COLOURS).save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()
