"""Finds a sonar, floor or IR sensor that has frozen or gone silent: its reading stays as it is to the end of
the log, through movement that would have changed it."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

from posthunt.replay.troubles import Trouble
from posthunt.runlog.model import Post, RunLog, Sample

_HELD_S = 4  # a working EV3 sonar has been logged repeating a lost echo for 3 s
_SWEEP_DEG = 120  # wider than any sonar's beam, or any post's
_APPROACH_MM = 300  # of driving, after which a front sonar's echo must have changed
_FLOOR_SAMPLES = 40  # in motion; of a reading that used to change on every other one
_IN_BEAM_DEG = 10  # the narrowest half-angle known
_SURE_ECHO_MM = 1000
_SURE_POST_MM = 100
_MISSED_LOOKS = 3

_READINGS: dict[str, Callable[[Sample], object]] = {
    "front_sonar": lambda sample: sample.front_mm,
    "left_sonar": lambda sample: sample.left_mm,
    "floor": lambda sample: sample.floor_pct,
    "ir": lambda sample: [sighting.number for sighting in sample.sightings],
}
_SONAR_FACINGS_DEG = {"front_sonar": 0, "left_sonar": -90}


def frozen(log: RunLog) -> Iterator[Trouble]:
    for part in filter(log.uses, _READINGS):
        steady = _steady_end(log, part)
        value = _READINGS[part](steady[0])
        if steady[-1].time_s - steady[0].time_s < _HELD_S:
            continue
        turned_deg, driven_mm = _movement(log, steady)
        if part == "floor":
            is_frozen, reading = _floor_is_frozen(log, steady), f"{value} %"
        elif part == "ir":
            # An orbit keeps a post in view right across its beam, but not for a whole turn.
            is_frozen, reading = bool(value) and turned_deg > 360, "the same light"
        else:
            approached = part == "front_sonar" and driven_mm > _APPROACH_MM and not _is_pushing(steady)
            is_frozen, reading = value is not None and (turned_deg > _SWEEP_DEG or approached), f"{value} mm"
        if is_frozen:
            text = (
                f"From here on, the {name_of(part)} read {reading} however the robot moved. Check its cable."
            )
            yield Trouble(steady[0].time_s, text, part)


def silent(log: RunLog) -> Iterator[Trouble]:
    """A sonar that hears nothing is working if there is nothing to hear. The map says whether there was."""
    for part in filter(log.uses, _SONAR_FACINGS_DEG):
        steady = _steady_end(log, part)
        if (
            _READINGS[part](steady[0]) is None
            and (looks := _looks_at_posts(log, steady, part)) >= _MISSED_LOOKS
        ):
            text = (
                f"From here on, the {name_of(part)} heard nothing, though it faced a known post "
                f"{looks} times. Check its cable, and that it is level and uncovered."
            )
            yield Trouble(steady[0].time_s, text, part)


def silent_throughout(log: RunLog) -> Iterator[Trouble]:
    """A wrong map can make a sonar miss its posts for a while, but not hear nothing for a whole run."""
    return (cause for cause in silent(log) if cause.time_s == log.samples[0].time_s)


def name_of(part: str) -> str:
    return {"ir": "IR sensor", "floor": "floor sensor"}.get(part, part.replace("_", " "))


def with_map(log: RunLog, samples: list[Sample]) -> Iterator[tuple[Sample, dict[int, Post]]]:
    """Each sample with the map of that moment, by id."""
    posts: dict[int, Post] = {}
    waiting = log.map_changes[::-1]
    for sample in samples:
        while waiting and waiting[-1].time_s <= sample.time_s:
            change = waiting.pop()
            posts.pop(change.id, None)
            if change.post:
                posts[change.id] = change.post
        yield sample, posts


def range_and_bearing(sample: Sample, post: Post) -> tuple[float, float]:
    to_x, to_y = post.x_mm - sample.pose.x_mm, post.y_mm - sample.pose.y_mm
    bearing_deg = math.degrees(math.atan2(to_y, to_x)) - sample.pose.heading_deg
    return math.hypot(to_x, to_y), math.remainder(bearing_deg, 360)


def _steady_end(log: RunLog, part: str) -> list[Sample]:
    """The samples since this part's reading last changed."""
    samples = log.unbroken_samples()
    read = _READINGS[part]
    changed = (
        index for index in range(len(samples) - 1, 0, -1) if read(samples[index - 1]) != read(samples[-1])
    )
    return samples[next(changed, 0) :]


def _movement(log: RunLog, samples: list[Sample]) -> tuple[float, float]:
    """The spans of heading and of forward travel, by the encoders."""
    setup = log.setup
    mm_per_tick = math.pi * (setup.left_wheel_mm + setup.right_wheel_mm) / 2 / setup.ticks_per_turn
    turns = [math.degrees((s.left_ticks - s.right_ticks) * mm_per_tick / setup.tread_mm) for s in samples]
    travels = [(s.left_ticks + s.right_ticks) * mm_per_tick / 2 for s in samples]
    return max(turns) - min(turns), max(travels) - min(travels)


def _is_pushing(samples: list[Sample]) -> bool:
    """Against a wall or a post the wheels may spin, and the echo rightly stay."""
    return (samples[0].front_mm or 0) < 150


def _floor_is_frozen(log: RunLog, steady: list[Sample]) -> bool:
    """An even floor can read the same for a whole run, so a steady reading alone proves nothing."""

    def moving(samples: list[Sample]) -> list[tuple[Sample, Sample]]:
        return [
            (a, b)
            for a, b in pairwise(samples)
            if (a.left_ticks, a.right_ticks) != (b.left_ticks, b.right_ticks)
        ]

    if not log.is_contest() or len(moving(steady)) < _FLOOR_SAMPLES:
        return False
    before = moving(log.unbroken_samples()[: -len(steady)])
    used_to_change = (
        len(before) >= 10 and sum(a.floor_pct != b.floor_pct for a, b in before) > len(before) / 2
    )
    return used_to_change or steady[0].floor_pct == 0


def _looks_at_posts(log: RunLog, samples: list[Sample], part: str) -> int:
    """How many separate times the sonar pointed at a near post whose place was known."""
    looks, was_looking = 0, False
    for sample, posts in with_map(log, samples):
        views = [range_and_bearing(sample, post) for post in posts.values() if post.spread_mm < _SURE_POST_MM]
        is_looking = any(
            range_mm < _SURE_ECHO_MM and abs(bearing_deg - _SONAR_FACINGS_DEG[part]) < _IN_BEAM_DEG
            for range_mm, bearing_deg in views
        )
        looks += is_looking and not was_looking
        was_looking = is_looking
    return looks
