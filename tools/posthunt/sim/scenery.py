"""A simulation's table and hall, as its log keeps them for the replay page."""

import base64
import io
from functools import lru_cache
from pathlib import Path

from posthunt.inputs.mat import read_mat
from posthunt.inputs.things import Bounds, Thing
from posthunt.runlog.scenery import Goal, Line, Patch, Scenery, Shape, Table, Target
from posthunt.sim.simulation import Simulation

_MAT_PIXELS = 640  # along its longer side. In 32 colours, even noise then leaves a log under its limit
_MAT_COLOURS = 32
_MOST_PATH_POINTS = 5000  # of all the objects together, for the same reason


def scenery_of(simulation: Simulation) -> Scenery:
    arena, truth = simulation.arena, simulation.world.truth
    scenery = Scenery(
        walls=_inner_faces([thing for thing in truth.things if thing.kind == "wall"], truth.bounds),
        things=_boxes_and_objects(simulation),
        legs=[(leg.x_mm, leg.y_mm, 2 * leg.radius_mm) for leg in truth.things if leg.kind == "leg"],
        patches=[Patch(**patch.model_dump()) for patch in arena.patch],
        lines=[Line(**line.model_dump(exclude_none=True)) for line in arena.line],
        goal=Goal(**arena.goal.model_dump()) if arena.goal else None,
        targets=[Target(**task.model_dump()) for task in arena.task if not task.avoid],
        parts=[(p.ahead_mm, p.right_mm, p.length_mm, p.width_mm) for p in simulation.spec.body.parts],
    )
    if floor := arena.floor:
        mat = Path(floor.image) if floor.image else None
        scenery.table = Table(
            length_mm=floor.length_mm,
            width_mm=floor.width_mm,
            edge=floor.edge,
            reflection_pct=truth.floor_pct,
            mat_png=_small_copy(mat, mat.stat().st_mtime_ns) if mat else "",
            mat_mm=floor.image_mm,
        )
    return scenery


def _boxes_and_objects(simulation: Simulation) -> list[Shape]:
    judge = simulation.world.judge
    every = 1 + sum(map(len, judge.object_paths.values())) // _MOST_PATH_POINTS
    shapes = []
    for thing in simulation.arena.things(simulation.spec.contest).values():
        if thing.kind in ("box", "object"):
            path = judge.object_paths.get(thing.name, [])[::-every][::-1]  # counted from its end
            shape = Shape(
                name=thing.name,
                kind="object" if thing.mass_g else "box",
                x_mm=thing.x_mm,
                y_mm=thing.y_mm,
                heading_deg=round(thing.pose()[2], 1),
                length_mm=2 * (thing.half_x_mm + thing.radius_mm),
                width_mm=2 * (thing.half_y_mm + thing.radius_mm),
                round=bool(thing.radius_mm),
                path=[
                    (max(judge.since_start_ms(time_ms), 0) / 1000, round(x, 1), round(y, 1), round(deg, 1))
                    for time_ms, (x, y, deg), _ in path
                ],
            )
            shapes.append(shape)
    return shapes


def _inner_faces(walls: list[Thing], floor: Bounds) -> list[tuple[float, float, float, float]]:
    """Of the four walls round the floor."""
    if not walls:
        return []
    x_mm, y_mm = (floor[0] + floor[1]) / 2, (floor[2] + floor[3]) / 2
    to_xs, to_ys, _ = zip(*(wall.seen_from(x_mm, y_mm) for wall in walls), strict=True)
    left, right, top, bottom = x_mm + min(to_xs), x_mm + max(to_xs), y_mm + min(to_ys), y_mm + max(to_ys)
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return [(*corners[index - 1], *corner) for index, corner in enumerate(corners)]


@lru_cache(maxsize=2)  # a campaign asks once for each run
def _small_copy(path: Path, _changed_ns: int) -> str:
    mat = read_mat(path).copy()
    mat.thumbnail((_MAT_PIXELS, _MAT_PIXELS))
    png = io.BytesIO()
    mat.quantize(_MAT_COLOURS).save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()
