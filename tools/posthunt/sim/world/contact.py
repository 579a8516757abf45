"""Contact between the body and fixed things. Pymunk solves it, and only on the steps where they touch."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import pymunk

from posthunt.inputs.arena import Post
from posthunt.sim.world.things import Outline, Thing

_FRICTION = 0.4  # plastic on paint or card
_OVERLAP_MM = 0.3  # left in place, so that a resting contact lasts from step to step
# Only speeds go in and out, so any step would do. It must not vary: pymunk would scale the last step's
# impulse by the change, and the body would bounce.
_STEP_S = 0.004


class Touch(NamedTuple):
    thing: Thing
    side_deg: float  # the way that its touched side faces
    on_nose: bool

    @property
    def post(self) -> Post | None:
        return self.thing.post


class Contact:
    def __init__(self, outline: Outline, things: Sequence[Thing], tread_mm: float):
        self.touches: list[Touch] = []
        self._outline = outline
        self._things = things
        self._half_tread_mm = tread_mm / 2
        self.clear_until_mm = 0.0  # nothing can be touched before the body's travel comes to this
        self._each_clear_until_mm = [0.0] * len(things)

    def survey(self, x_mm: float, y_mm: float, heading_rad: float, travel_mm: float) -> None:
        """Lists the touches at this pose. It looks only at what the body may have reached by now."""
        self.touches = []
        for index, until_mm in enumerate(self._each_clear_until_mm):
            if travel_mm >= until_mm:
                thing = self._things[index]
                gap_mm, side_rad = self._outline.gap_to(thing, x_mm, y_mm, heading_rad)
                self._each_clear_until_mm[index] = travel_mm + gap_mm
                if gap_mm <= 0:
                    on_nose = -math.cos(side_rad - heading_rad) > math.sqrt(0.5)
                    self.touches.append(Touch(thing, math.degrees(side_rad), on_nose))
        self.clear_until_mm = min(self._each_clear_until_mm, default=math.inf)

    def nearest_free_place(self, x_mm: float, y_mm: float, heading_rad: float) -> tuple[float, float]:
        """A hand that sets the robot down by a wall can miss its mark, but not into the wall."""
        for thing in self._things:
            gap_mm, side_rad = self._outline.gap_to(thing, x_mm, y_mm, heading_rad)
            if gap_mm < 0 and not thing.radius_mm:
                x_mm, y_mm = x_mm - gap_mm * math.cos(side_rad), y_mm - gap_mm * math.sin(side_rad)
        return x_mm, y_mm

    @cached_property
    def _model(self) -> tuple[pymunk.Space, pymunk.Body, pymunk.GrooveJoint]:
        space = pymunk.Space()
        space.collision_slop = _OVERLAP_MM
        space.iterations = 20
        # With this inertia, a force on one wheel leaves the other's speed alone, as in free driving.
        body = pymunk.Body(mass=1, moment=self._half_tread_mm**2)
        shapes: list[pymunk.Shape] = [pymunk.Poly(body, self._outline.corners())]
        for thing in self._things:
            if thing.radius_mm:
                shapes.append(pymunk.Circle(space.static_body, thing.radius_mm, (thing.x_mm, thing.y_mm)))
            else:
                shapes.append(pymunk.Poly(space.static_body, thing.corners()))
        for shape in shapes:
            shape.friction = math.sqrt(_FRICTION)
        # The tyres resist a sideways skid, up to their grip.
        tyres = pymunk.GrooveJoint(body, space.static_body, (-1000, 0), (1000, 0), (0, 0))
        tyres.max_bias = 0
        space.add(body, *shapes, tyres)
        return space, body, tyres

    def solve(
        self,
        x_mm: float,
        y_mm: float,
        heading_rad: float,
        left_mm_s: float,
        right_mm_s: float,
        grip_mm_s: float,
    ) -> tuple[float, float, float, float, float, float]:
        """The pose eased out of any overlap, then the speeds that are possible: left, right and sideways."""
        space, body, tyres = self._model
        forward = pymunk.Vec2d(1, 0).rotated(heading_rad)
        body.position = tyres.anchor_b = (x_mm, y_mm)
        body.angle = heading_rad
        # Pymunk moves a body before it solves contacts, so the speeds go in as one step's force.
        body.velocity, body.angular_velocity = (0, 0), 0
        body.force = forward * ((left_mm_s + right_mm_s) / 2 / _STEP_S)
        body.torque = (left_mm_s - right_mm_s) / 2 * self._half_tread_mm / _STEP_S
        tyres.max_force = grip_mm_s / _STEP_S
        space.step(_STEP_S)
        along_mm_s = body.velocity.dot(forward)
        spin_mm_s = body.angular_velocity * self._half_tread_mm
        aside_mm_s = body.velocity.dot(forward.perpendicular())
        return *body.position, body.angle, along_mm_s + spin_mm_s, along_mm_s - spin_mm_s, aside_mm_s
