"""Tells a post that does not light from an IR sensor that does not see.

Darkness is evidence only where there should have been light: all the way round a post that is not yet taken.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from posthunt.replay.senses import range_and_bearing, with_map
from posthunt.replay.troubles import LOST_MM, Trouble
from posthunt.runlog.model import Post, RunLog, Sample

_NEAR_MM = 1000  # well within any IR sensor's range
_STRAY_SIGHTINGS = 3  # in a hall, light also arrives by a bounce


def dark(log: RunLog) -> Iterator[Trouble]:
    samples = log.unbroken_samples()
    counted = {press.number for press in log.believed_taken()}
    wanted = [number for number in log.setup.order if number not in counted]
    sightings = [sighting.number for sample in samples for sighting in sample.sightings]
    lit_s = max((sample.time_s for sample in samples if sample.sightings), default=0)
    dark_since = _dark_all_round(log, [sample for sample in samples if sample.time_s > lit_s])

    due = wanted[0] if wanted else None
    due_was_seen = due is not None and sightings.count(due) > _STRAY_SIGHTINGS
    if len(dark_since) > 1:
        text = f"From here on, the IR sensor saw no light, all the way round {len(dark_since)} posts."
        yield Trouble(lit_s, text + " Check its cable.", "ir")
    elif dark_since and due_was_seen:
        text = f"Post {due} had been lit, but from here on the IR sensor saw no light, even all round a post."
        yield Trouble(lit_s, text + " Check the sensor's cable, and then the post.", "ir")
    elif due and not due_was_seen and sightings and (circled := _dark_all_round(log, samples)):
        time_s, post = circled[0]
        text = (
            f"Post {due} was due, and its IR was never seen, though other posts' was. The post at "
            f"x {post.x_mm:.0f}, y {post.y_mm:.0f} was dark all round. Check that it lights."
        )
        yield Trouble(time_s, text, f"post {due}")


def _dark_all_round(log: RunLog, samples: list[Sample]) -> list[tuple[float, Post]]:
    """The posts, not taken, that were watched from so many sides that no beam could hide; and by when."""
    sides: dict[int, list[float]] = defaultdict(list)
    found: list[tuple[float, Post]] = []
    least_x, most_x, least_y, most_y = log.setup.bounds_mm()
    last_map = {change.id: change.post for change in log.map_changes}
    taken = [post for post in last_map.values() if post and post.taken]
    for sample, posts in with_map(log, samples):
        for id, post in posts.items():
            range_mm, bearing_deg = range_and_bearing(sample, post)
            if range_mm > _NEAR_MM or not _is_in_view(log, bearing_deg):
                continue
            if any(sighting.number in (0, post.number) for sighting in sample.sightings):
                continue
            sides[id].append((sample.pose.heading_deg + bearing_deg) % 360)
            is_inside = least_x < post.x_mm < most_x and least_y < post.y_mm < most_y
            others = [*taken, *(other for _, other in found)]
            is_new = all(math.dist(post[1:3], other[1:3]) > LOST_MM for other in others)
            if is_inside and is_new and _widest_gap_deg(sides[id]) < 2 * log.setup.beam_deg:
                found.append((sample.time_s, post))
    return found


def _is_in_view(log: RunLog, bearing_deg: float) -> bool:
    """Version 1 does not say where the sensor looks. Its robots all saw ahead and to their right."""
    facing_deg, view_deg = log.setup.ir_facing_deg or 0, log.setup.ir_view_deg or 20
    return abs(bearing_deg - facing_deg) < view_deg or abs(bearing_deg - 90) < 20


def _widest_gap_deg(sides: list[float]) -> float:
    in_order = sorted(sides)
    return max(after - before for before, after in pairwise([*in_order, in_order[0] + 360]))
