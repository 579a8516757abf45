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
_RUN_IN_S = 5  # before a press, in which the robot faces the post's light
_TOO_MANY_DARK = 3  # for broken posts, or echoes mistaken for posts, to explain


def pressed_in_the_dark(log: RunLog) -> Iterator[Trouble]:
    """A robot that has read the other posts works out the last number, and takes darkness for a press."""
    seen = _numbers_seen(log)
    for time_s, number in log.claims() if seen - {0} and log.full_at_s is None else []:
        run_in = [
            s for sample in log.samples if 0 <= time_s - sample.time_s < _RUN_IN_S for s in sample.sightings
        ]
        if number not in seen and all(sighting.number for sighting in run_in):
            text = f"It counted post {number} as taken, but never saw its IR, though other posts were lit."
            yield Trouble(time_s, text + " Check that it lights.", f"post {number}")
            return


def dark(log: RunLog) -> Iterator[Trouble]:
    samples, seen = log.unbroken_samples(), _numbers_seen(log)
    counted = {press.number for press in log.believed_taken()}
    wanted = [number for number in log.setup.order if number not in counted]
    due = wanted[0] if wanted else None
    last_light_s = max((sample.time_s for sample in samples if sample.sightings), default=0)
    dark_since = _dark_all_round(log, [sample for sample in samples if sample.time_s > last_light_s])
    unread = [(s, post) for s, post in _dark_all_round(log, samples) if post.number not in seen - {0}]

    # Only light that came afterwards shows that the sensor still worked. After the last post, none can.
    if due and due not in seen and seen and unread and (unread[0][0] < last_light_s or len(wanted) == 1):
        text = f"Post {due} was due, and its IR was never seen, though other posts were lit."
        text += " Check that it lights."
        if unread[0][0] > last_light_s:
            text += " If it does, the IR sensor failed on the way."
        yield Trouble(unread[0][0], text, f"post {due}")
    elif not log.setup.order and unread and unread[0][0] < last_light_s:
        time_s, post = unread[0]
        text = f"The post at x {post.x_mm}, y {post.y_mm} was dark all round, though others were lit."
        yield Trouble(time_s, text + " Check that it lights.", "post")
    elif (
        len(dark_since) >= (_TOO_MANY_DARK if seen else 2)
        or (dark_since and due in seen)
        or any(post.number in seen - {0} for _, post in dark_since)
    ):
        text = "From here on, the IR sensor saw no light, even all the way round a post that should be lit."
        yield Trouble(last_light_s, text + " Check its cable, and then the posts.", "ir")
    elif dark_since:
        text = "A post was dark all round, and no light was seen later: it or the IR sensor has failed."
        yield Trouble(dark_since[0][0], text)


def _numbers_seen(log: RunLog) -> set[int]:
    """0 stands for light whose number was not read."""
    return {sighting.number for sample in log.samples for sighting in sample.sightings}


def _dark_all_round(log: RunLog, samples: list[Sample]) -> list[tuple[float, Post]]:
    """The posts, not taken, that were watched from so many sides that no beam could hide; and by when.

    Each is given as it was last mapped, since its number may have been read afterwards.
    """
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
                found.append((sample.time_s, last_map[id] or post))
    return found


def _is_in_view(log: RunLog, bearing_deg: float) -> bool:
    """Version 1 does not say where the sensor looks. Its robots all saw ahead and to their right."""
    facing_deg, view_deg = log.setup.ir_facing_deg or 0, log.setup.ir_view_deg or 20
    return abs(bearing_deg - facing_deg) < view_deg or abs(bearing_deg - 90) < 20


def _widest_gap_deg(sides: list[float]) -> float:
    in_order = sorted(sides)
    return max(after - before for before, after in pairwise([*in_order, in_order[0] + 360]))
