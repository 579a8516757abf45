"""One sonar's part in the map: turns its runs of echoes into arcs, and its silences into clear floor."""

from micropython import const

from lib.hunt.map.beam_edges import Beam
from lib.hunt.map.echo_runs import NO_ECHO_MM, EchoRuns
from lib.hunt.map.sight import place_of, sight
from lib.senses.sonar import BLIND_MM

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.hints import Place, Reading, Work
    from lib.hunt.map.chart import Chart
    from lib.hunt.map.coverage import Coverage
    from lib.hunt.map.echo_runs import Edge
    from lib.hunt.posts.field import Field
    from lib.hunt.posts.post import Post
    from lib.position.pose import Pose
    from lib.senses.sonar import Sonar

_CROSSTALK_MM = const(200)  # an echo this like the other sonar's may be its ping
_SURELY_HEARD_MM = const(1200)  # any sonar hears a post this near; beyond, only as far as it has shown
_BEHIND_MM = const(200)  # a reading this much further than a post has missed it
_URGENT_MM = const(900)  # a nearer echo is kept when the map is behind


class Echoes:
    def __init__(
        self,
        sonar: "Sonar",
        pose: "Pose",
        field: "Field",
        chart: "Chart",
        queue: "Callable[[Work, bool], None]",
    ):
        self.sonar = sonar
        self.beam = Beam(field.post_radius_mm)
        self.heard_ms = 0  # the last echo; 0 before the first
        self._pose = pose
        self._field = field
        self._chart = chart
        self._queue = queue
        self._runs = EchoRuns(self._report, sonar.taken_before)
        self.count = sonar.count  # of the last reading taken
        self._now_ms = 0
        self._furthest_mm = _SURELY_HEARD_MM
        self._cleared_from = sonar.taken_from

    def has_news(self) -> bool:
        """The sonar's new reading is not just more silence."""
        self.count = self.sonar.count
        return self.sonar.reading_mm < self.sonar.range_mm or not self._runs.is_silent

    def take_reading(self, now_ms: int, speed_mm_s: int, other: "Sonar") -> None:
        """In the frame, and so quick: the rest is queued."""
        sonar = self.sonar
        step_mm = abs(speed_mm_s) * sonar.refresh_ms // 1000
        self._now_ms = now_ms
        if not sonar.is_doubtful:
            distance_mm = sonar.reading_mm if sonar.reading_mm < sonar.range_mm else NO_ECHO_MM
            self._runs.add((distance_mm, sonar.taken_from), step_mm, _may_be_crosstalk(distance_mm, other))
        else:
            self._runs.repeat(not step_mm)

    def hears_within(self, distance_mm: float) -> bool:
        """An echo from no further than that post's centre has begun, and not yet ended."""
        last = self._runs.last
        return last is not None and last[0] + self._field.post_radius_mm < distance_mm

    def _report(self, edge: "Edge", first: "Edge | None") -> None:
        self.heard_ms = self._now_ms
        if edge[0][0] > BLIND_MM:
            self._queue(self._map(edge, first), edge[0][0] < _URGENT_MM and edge[1] is not None)

    def _place(self, reading: "Reading") -> "Place":
        return place_of(self._pose, reading[1], self.sonar.mount)

    def _map(self, edge: "Edge", first: "Edge | None") -> "Work":
        echo, miss = edge
        if echo[0] > _SURELY_HEARD_MM and not first and self._chart.is_full():
            return  # it would tell too little to be worth a slow hub's time
        radius_mm = self._field.post_radius_mm
        place = self._place(echo)
        arcs = []
        if miss:
            this = (place, echo[0] + radius_mm, self._place(miss))
            if first and first[1]:
                yield None
                arc = self.beam.between(
                    (self._place(first[0]), first[0][0] + radius_mm, self._place(first[1])), this
                )
                arcs = [arc] if arc else []
            arcs = arcs or self.beam.on_edge(this)
            yield None
        if len(arcs) > 1:
            arcs = self._chart.likelier(arcs[0], arcs[1])
        arc = arcs[0] if arcs else self.beam.anywhere(place, echo[0] + radius_mm)
        if (yield from self._chart.note(arc, self._now_ms)):
            self._furthest_mm = max(self._furthest_mm, echo[0])

    def note_silence(self, posts: "list[Post]", coverage: "Coverage | None") -> "Work":
        """Doubts any of those posts that should be echoing now, and crosses off the floor that is clear."""
        sonar = self.sonar
        sonar.date_reading()
        if sonar.is_doubtful or not sonar.taken_from.has_rolled_since(self._cleared_from):
            return
        self._cleared_from = sonar.taken_from
        place = place_of(self._pose, sonar.taken_from, sonar.mount)
        clear_mm = min(sonar.reading_mm, sonar.distance_mm)  # by two readings, since one may be lost
        if coverage:
            coverage.cross_off(place, min(clear_mm, self._furthest_mm) + self._field.post_radius_mm)
        yield None
        for post in posts if self.heard_ms else ():
            self._doubt_if_silent(post, place, min(clear_mm - _BEHIND_MM, _SURELY_HEARD_MM))

    def _doubt_if_silent(self, post: "Post", place: "Place", clear_mm: int) -> None:
        distance_mm, bearing_rad = sight(place, post.x_mm, post.y_mm)
        if not post.dropped and distance_mm + post.spread_mm < clear_mm and abs(bearing_rad) < 1:
            inside_mm = (self.beam.sure_reach_rad(distance_mm) - abs(bearing_rad)) * distance_mm
            if inside_mm > 1.5 * post.spread_mm:
                self._chart.note_silence(post)


def _may_be_crosstalk(distance_mm: int, other: "Sonar") -> bool:
    if other.distance_mm < other.range_mm and abs(distance_mm - other.distance_mm) < _CROSSTALK_MM:
        return True
    return other.raw_mm < other.range_mm and abs(distance_mm - other.raw_mm) < _CROSSTALK_MM
