"""Contact between the robot and things. Pymunk solves it, and only on the steps where something is pushed."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import pymunk

from posthunt.inputs.arena_tables import Post
from posthunt.inputs.things import Outline, Thing

_FRICTION = 0.4  # plastic on paint or card
_OVERLAP_MM = 0.3  # left in place, so that a resting contact lasts from step to step
# Only speeds go in and out, so any step would do. It must not vary: pymunk would scale the last step's
# impulse by the change, and the body would bounce.
_STEP_S = 0.004
_ITERATIONS = 20
_ROBOT_G = 2000  # as a push feels it: under 1 kg of robot, and the rest in its motors' rotors
_LIGHTEST_G = 10  # a lighter object is given this mass. No motor could tell, and the solver would need longer
_GRAVITY_MM_S2 = 9810
_STILL_MM = 0.001  # in a step


class Touch(NamedTuple):
    thing: Thing
    piece: Thing  # of the robot's outline
    side_deg: float  # the way that the thing's touched side faces
    depth_mm: float

    @property
    def post(self) -> Post | None:
        return self.thing.post

    @property
    def on_nose(self) -> bool:
        facing = -math.cos(math.radians(self.side_deg) - self.piece.heading_rad)
        return self.piece.name == "body" and facing > math.sqrt(0.5)


class Contact:
    def __init__(self, outline: Outline, things: Sequence[Thing], tread_mm: float):
        self.touches: list[Touch] = []
        self.sliding: list[Thing] = []  # the objects that moved in the last step
        self.sliding_mm_s = 0.0  # the fastest of them
        self.clear_until_mm = 0.0  # nothing can be touched before the body's travel comes to this
        self._outline = outline
        self._things = things
        self._half_tread_mm = tread_mm / 2
        self._each_clear_until_mm = [0.0] * len(things)
        self._dt_s = self._last_dt_s = _STEP_S

    def survey(self, x_mm: float, y_mm: float, heading_rad: float, travel_mm: float) -> None:
        """Lists the touches at this pose. It looks only at what the body may have reached by now."""
        self.touches = []
        pieces = self._outline.at(x_mm, y_mm, heading_rad)
        for index, until_mm in enumerate(self._each_clear_until_mm):
            if travel_mm >= until_mm:
                thing = self._things[index]
                gaps = [piece.gap_to(thing) for piece in pieces]
                self._each_clear_until_mm[index] = travel_mm + min(gaps)[0]
                for piece, (gap_mm, side_rad) in zip(pieces, gaps, strict=True):
                    if gap_mm <= 0:
                        self.touches.append(Touch(thing, piece, math.degrees(side_rad), -gap_mm))
        self.clear_until_mm = min(self._each_clear_until_mm, default=math.inf)

    def nearest_free_place(self, x_mm: float, y_mm: float, heading_rad: float) -> tuple[float, float]:
        """A hand that sets the robot down by a wall can miss its mark, but not into the wall."""
        for thing in self._things:
            if thing.kind in ("wall", "box"):
                gap_mm, side_rad = min(p.gap_to(thing) for p in self._outline.at(x_mm, y_mm, heading_rad))
                if gap_mm < 0:
                    x_mm, y_mm = x_mm - gap_mm * math.cos(side_rad), y_mm - gap_mm * math.sin(side_rad)
        return x_mm, y_mm

    def solve(
        self,
        pose: tuple[float, float, float],
        left_mm_s: float,
        right_mm_s: float,
        grip_mm_s: float,
        dt_s: float,
    ) -> tuple[float, float, float, float, float, float]:
        """The pose eased out of any overlap, then the speeds that are possible: left, right and sideways."""
        space, body, tyres = self._model
        body.position = tyres.anchor_b = pose[:2]
        body.angle = pose[2]
        forward = pymunk.Vec2d(1, 0).rotated(pose[2])
        # Pymunk moves a body before it solves contacts, so the speeds go in as one step's force.
        body.velocity, body.angular_velocity = (0, 0), 0
        body.force = forward * ((left_mm_s + right_mm_s) / 2 / _STEP_S)
        body.torque = (left_mm_s - right_mm_s) / 2 * self._half_tread_mm / _STEP_S
        tyres.max_force = grip_mm_s / _STEP_S
        # A wall's push comes through a light object only a little in each iteration.
        pushed = [*self.sliding, *(touch.thing for touch in self.touches if touch.thing.mass_g)]
        space.iterations = _ITERATIONS + math.ceil(4 / min(map(_mass, pushed), default=math.inf))
        self.sliding, self.sliding_mm_s = [], 0.0
        self._last_dt_s, self._dt_s = self._dt_s, dt_s
        space.step(_STEP_S)
        along_mm_s = body.velocity.dot(forward)
        spin_mm_s = body.angular_velocity * self._half_tread_mm
        aside_mm_s = body.velocity.dot(forward.perpendicular())
        return *body.position, body.angle, along_mm_s + spin_mm_s, along_mm_s - spin_mm_s, aside_mm_s

    @cached_property
    def _model(self) -> tuple[pymunk.Space, pymunk.Body, pymunk.GrooveJoint]:
        space = pymunk.Space()
        space.collision_slop = _OVERLAP_MM
        # With this inertia, a force on one wheel leaves the other's speed alone, as in free driving.
        body = pymunk.Body(mass=1, moment=self._half_tread_mm**2)
        # The tyres resist a sideways skid, up to their grip.
        tyres = pymunk.GrooveJoint(body, space.static_body, (-1000, 0), (1000, 0), (0, 0))
        tyres.max_bias = 0
        space.add(body, *(_shape(body, piece) for piece in self._outline.pieces), tyres)
        for index, thing in enumerate(self._things):
            if thing.mass_g:
                self._add_object(space, index, thing)
            else:
                space.add(_shape(space.static_body, thing))
        return space, body, tyres

    def _add_object(self, space: pymunk.Space, index: int, thing: Thing) -> None:
        """It stands on four feet that drag. It sleeps, and costs nothing, until something meets it."""
        body = pymunk.Body()
        shape = _shape(body, replace(thing, x_mm=0, y_mm=0, heading_rad=0))
        shape.mass = _mass(thing)
        body.position, body.angle = (thing.x_mm, thing.y_mm), thing.heading_rad
        half_x, half_y = (half + thing.radius_mm * 0.87 for half in (thing.half_x_mm, thing.half_y_mm))
        feet = [  # this far out, they resist a turn as much as the whole underside would
            pymunk.PivotJoint(space.static_body, body, (0, 0), (along * half_x, across * half_y))
            for along in (-0.54, 0.54)
            for across in (-0.54, 0.54)
        ]
        drag = _FRICTION * _GRAVITY_MM_S2 * _mass(thing) / len(feet)
        for foot in feet:
            foot.max_bias, foot.max_force = 0, drag
        reach_mm = math.hypot(half_x, half_y)

        def slide(body: pymunk.Body, _step_s: float) -> None:
            """For as long as the last step really took, as the robot did."""
            pymunk.Body.update_position(body, self._last_dt_s)
            place, heading_rad = body.position, body.angle
            moved_mm = math.dist(place, (thing.x_mm, thing.y_mm))
            moved_mm += abs(heading_rad - thing.heading_rad) * reach_mm
            (thing.x_mm, thing.y_mm), thing.heading_rad = place, heading_rad
            if moved_mm > _STILL_MM:
                self.sliding.append(thing)
                self.sliding_mm_s = max(self.sliding_mm_s, moved_mm / self._last_dt_s)
                self._each_clear_until_mm[index] = self.clear_until_mm = 0.0
            if moved_mm > _STILL_MM or any(touch.thing is thing for touch in self.touches):
                for foot in feet:  # which keeps it awake
                    foot.max_force = drag * self._dt_s / _STEP_S

        body.position_func = slide
        space.sleep_time_threshold, space.idle_speed_threshold = 0.1, 1
        space.add(body, shape, *feet)
        body.sleep()


def _mass(thing: Thing) -> float:
    """As a share of the robot's."""
    return max(thing.mass_g, _LIGHTEST_G) / _ROBOT_G


def _shape(body: pymunk.Body, thing: Thing) -> pymunk.Shape:
    shape: pymunk.Shape
    if thing.radius_mm:
        shape = pymunk.Circle(body, thing.radius_mm, (thing.x_mm, thing.y_mm))
    else:
        shape = pymunk.Poly(body, thing.corners())
    shape.friction = math.sqrt(_FRICTION)
    return shape
