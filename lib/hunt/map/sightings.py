"""Reads what the IR sees, and what it does not, into each post's number and facing."""

from micropython import const

from lib.geometry import DEG_PER_RAD, RAD_PER_DEG
from lib.hunt.map.estimator import Sight

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.hunt.map.mapper import Mapper
    from lib.hunt.posts.post import Post
    from lib.infrared import Eye

_CLOSE_MM = const(400)  # a post this near hides most of what is behind it
_UNRELIABLE_MM = const(350)  # nearer than this, the seeker's distance means nothing
_CLEARLY_BETTER_RAD = 0.25
_STILL_SHINING = const(8)  # looks at a number that we thought was taken


class Lights:
    def __init__(self, mapper: "Mapper"):
        self._estimator = mapper.estimator
        self._field = mapper.field
        self._robot = mapper.robot
        self._ir = mapper.robot.ir
        self._view_rad = mapper.robot.settings.ir_view_deg * RAD_PER_DEG
        self._range_mm = mapper.robot.settings.ir_range_mm
        self._shining: "dict[int, int]" = {}
        self._count = self._ir.count
        self._reading = False

    def has_work(self) -> bool:
        return self._reading or self._count != self._ir.count

    def keep_reading(self) -> "Work":
        """Never ends. When it cannot keep up, it skips to the newest look."""
        ir = self._ir
        while True:
            self._reading = True
            self._count = ir.count
            taken_from = ir.taken_from
            # Darkness from afar says little, so it is noted only now and then, and the eyes take turns.
            turn = ir.eyes[self._count % len(ir.eyes)]
            dark_mm = _CLOSE_MM if self._count % 5 else self._range_mm
            looks = [(eye, eye.sightings) for eye in ir.eyes if eye.sightings or eye is turn]
            for eye, sightings in looks:
                if eye is not looks[0][0]:
                    yield None
                place = self._estimator.sensor_at(taken_from, eye.mount)
                range_mm = self._range_mm if sightings else dark_mm
                posts = self._field.posts_in_view(place, self._view_rad + 0.1, range_mm)
                if sightings or any(not post.taken for post in posts):
                    yield None
                    yield from self._read_eye(eye, sightings, [Sight(post, place) for post in posts])
            for post in self._field.posts:
                if post.changed:
                    yield from self._find_facing(post)
                    break
            self._reading = False
            yield None

    def _find_facing(self, post: "Post") -> "Work":
        settings = self._robot.settings
        yield None
        post.changed = False
        scores = post.score_facings(settings.beam_deg)
        yield None
        post.choose_facing(scores, settings.switch_deg)
        if post.facing_deg is None and post.number and not post.number_is_sure():
            post.forget_number()

    def _read_eye(self, eye: "Eye", sightings: "list[tuple[int, int, int]]", sights: "list[Sight]") -> "Work":
        dark = [sight for sight in sights if not sight.post.taken]
        for number, bearing_deg, distance_mm in sightings:
            yield None
            self._note_number(number)
            bearing_rad = (bearing_deg - eye.mount[2]) * RAD_PER_DEG
            sources = []
            for sight in sights:
                if self._may_be_source(sight, eye, number, bearing_rad, distance_mm):
                    sources.append(sight)
                    if sight in dark:
                        dark.remove(sight)
            if len(sources) > 1:
                yield None
                sources = self._likeliest(sources, number, bearing_rad)
                yield None
            if len(sources) == 1:  # a number counts only once it is tied to one post
                self._note_light(sources[0], number, bearing_rad)
        for sight in dark:
            if self._in_plain_view(sight, sights):
                yield None
                side_deg = sight.direction_rad * DEG_PER_RAD + 180
                sight.post.note_light(side_deg, False, sight.distance_mm < _CLOSE_MM)

    def _note_number(self, number: int) -> None:
        self._field.seen_ms[number] = self._robot.now_ms
        if number in self._field.taken:
            self._shining[number] = self._shining.get(number, 0) + 1
            if self._shining[number] >= _STILL_SHINING:
                self._shining[number] = 0
                self._field.untake(number)

    def _may_be_source(
        self, sight: Sight, eye: "Eye", number: int, bearing_rad: float, distance_mm: int
    ) -> bool:
        post = sight.post
        if post.taken:
            return False
        if number and number != post.number and post.number_is_sure() and sight.distance_mm > _CLOSE_MM:
            return False
        doubt_rad = eye.spread_deg * RAD_PER_DEG + 2 * post.spread_mm / sight.distance_mm
        if not -doubt_rad < sight.bearing_rad - bearing_rad < doubt_rad:
            return False
        if distance_mm < _UNRELIABLE_MM or sight.distance_mm < _UNRELIABLE_MM + 50:
            return True
        return 0.55 * sight.distance_mm - 60 < distance_mm < 1.45 * sight.distance_mm + 60

    def _likeliest(self, sources: "list[Sight]", number: int, bearing_rad: float) -> "list[Sight]":
        """Narrows down several posts that a light may come from."""
        nearest = sources[0]
        for sight in sources:
            if number and sight.post.number == number and sight.post.number_is_sure():
                return [sight]
            if sight.distance_mm < nearest.distance_mm:
                nearest = sight
        if nearest.distance_mm < _CLOSE_MM:  # those within its outline are hidden
            outline_rad = 0.7 * self._field.post_radius_mm / nearest.distance_mm
            sources = [
                s for s in sources if s is nearest or abs(s.bearing_rad - nearest.bearing_rad) > outline_rad
            ]
        if self._ir.meters:
            return sources  # a receiver gives no bearing to choose by
        best_rad = min([abs(sight.bearing_rad - bearing_rad) for sight in sources])
        return [
            sight
            for sight in sources
            if abs(sight.bearing_rad - bearing_rad) < best_rad + _CLEARLY_BETTER_RAD
        ]

    def _note_light(self, sight: Sight, number: int, bearing_rad: float) -> None:
        post = sight.post
        surprise_rad = bearing_rad - sight.bearing_rad
        close = sight.distance_mm < _CLOSE_MM and abs(surprise_rad) * sight.distance_mm < 70
        if number and not self._vote(post, number, close):
            return
        if (number == post.number) if number else close:
            post.note_light(sight.direction_rad * DEG_PER_RAD + 180, True, close)
            if close:
                post.lit_ms = self._robot.now_ms

    def _vote(self, post: "Post", number: int, close: bool) -> bool:
        """False if the number is more likely another post's."""
        for other in self._field.posts:
            if other is not post and other.number == number:
                if other.taken or (other.votes > 1 and not close):
                    return False
                if not other.number_is_sure() and (other.votes <= 1 or post.number_is_sure()):
                    other.forget_number()
        post.vote(number, close)
        return True

    def _in_plain_view(self, sight: Sight, sights: "list[Sight]") -> bool:
        """Its light would surely have been seen, had it shone this way."""
        distance_mm = sight.distance_mm
        doubt_rad = sight.post.spread_mm / distance_mm
        if distance_mm > self._range_mm - 100 or doubt_rad > 0.25:
            return False
        if abs(sight.bearing_rad) + doubt_rad > self._view_rad - 0.05:
            return False
        for other in sights:
            if other.distance_mm < distance_mm:
                aside_mm = abs(other.bearing_rad - sight.bearing_rad) * other.distance_mm
                if aside_mm < self._field.post_radius_mm + 40 + other.post.spread_mm:
                    return False
        return True
