"""What a hub makes of the world's turning, given how it is mounted and how it is told that it is."""

from posthunt.sim.world.world import World

_OPPOSITES = ({"top", "bottom"}, {"front", "back"}, {"left", "right"})


def sensed_share(world: World, face_taken_as_up: str) -> int:
    """1, or -1 if the gyro is the other way up, or 0 if it lies on its side."""
    truly_up = world.robot.sensors.gyro_up
    share = 1 if face_taken_as_up == truly_up else -1 if {face_taken_as_up, truly_up} in _OPPOSITES else 0
    return share * world.sign("gyro")
