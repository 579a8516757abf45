"""What a person would measure on the floor, with a tape and a protractor."""

import math

from posthunt.inputs.arena import Post

Pose = tuple[float, float, float]  # x_mm, y_mm, heading_deg


def along_mm(start: Pose, end: Pose, bearing_deg: float = 0) -> float:
    """How far the axle has moved the way it faced at the start, or at that bearing from it."""
    toward_rad = math.radians(start[2] + bearing_deg)
    return (end[0] - start[0]) * math.cos(toward_rad) + (end[1] - start[1]) * math.sin(toward_rad)


def apart_mm(start: Pose, end: Pose) -> float:
    return math.dist(start[:2], end[:2])


def off_post_deg(pose: Pose, post: Post) -> float:
    """How far clockwise from straight ahead the post's centre is."""
    toward_deg = math.degrees(math.atan2(post.y_mm - pose[1], post.x_mm - pose[0]))
    return math.remainder(toward_deg - pose[2], 360)
