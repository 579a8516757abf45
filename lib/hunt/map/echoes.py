"""One sonar's part in the map: turns its runs of echoes into arcs, and its silences into clear floor."""

from micropython import const

from lib.hunt.map.beam_edges import Arc, Beam
from lib.hunt.map.echo_runs import NO_ECHO_MM, EchoRuns
from lib.hunt.map.sight import place_of, sight
from lib.senses.sonar import BLIND_MM

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.control.drive import Drive
    from lib.hints import Place, Work
    from lib.hunt.map.chart import Chart
    from lib.hunt.map.coverage import Coverage
    from lib.hunt.map.echo_runs import Echo
    from lib.hunt.posts.post import Post
    from lib.position.pose import Pose
    from lib.senses.sonar import Sonar

_CROSSTALK_MM = const(200)  # an echo this like the other sonar's may be its ping
_SURELY_HEARD_MM = const(1200)  # any sonar hears a post this near; beyond, only as far as it has shown
_BEHIND_MM = const(200)  # a reading this much further than a post has missed it
_FAST_UM = const(12000)  # of each wheel between two readings, in a turn: about 10°
_URGENT_MM = const(900)  # a nearer echo is kept when the map is behind


class Echoes:
    def __init__(self, sonar: "Sonar", pose: "Pose", chart: "Chart", queue: "Callable[[Work, bool], None]"):
        self.sonar = sonar
        self.beam = Beam(chart.field.post_radius_mm)
        self.heard_ms = 0  # the last echo; 0 before the first
        self._pose = pose
        self._field = chart.field
        self._chart = chart
        self._queue = queue
        self.runs = EchoRuns(self._report, sonar.taken_before)
        self.count = sonar.count  # of the last reading taken
        self._now_ms = 0
        self._furthest_mm = _SURELY_HEARD_MM
        self._cleared_from = sonar.taken_from

    def has_news(self) -> bool:
        """The sonar's new reading is not just more silence."""
        self.count = self.sonar.count
        return self.sonar.reading_mm < self.sonar.range_mm or not self.runs.is_silent

    def take_reading(self, now_ms: int, drive: "Drive", other: "Sonar") -> None:
        """In the frame, and so quick: the rest is queued."""
        sonar = self.sonar
        step_mm = abs(drive.forward_mm_s) * sonar.step_ms // 1000
        self._now_ms = now_ms
        if sonar.is_doubtful:
            self.runs.repeat(sonar.taken_from, not step_mm)
            return
        distance_mm = sonar.reading_mm if sonar.reading_mm < sonar.range_mm else NO_ECHO_MM
        is_fast = abs(drive.turn_mm_s) * sonar.refresh_ms > _FAST_UM
        self.runs.add(distance_mm, sonar.taken_from, step_mm, _may_be_crosstalk(distance_mm, other), is_fast)
        if self.runs.gap == 2 and sonar.step_ms > 2 * sonar.refresh_ms:
            self.runs.miss()  # a sonar that is deaf after each miss has been silent long enough

    def hears_within(self, distance_mm: float) -> bool:
        """An echo from no further than that post's centre has begun, and not yet ended."""
        return self.runs.run_mm + self._field.post_radius_mm < distance_mm

    def _report(self, echo: "Echo", run: int) -> None:
        self.heard_ms = self._now_ms
        distance_mm, _, missed_from = echo
        if distance_mm > BLIND_MM:
            self._queue(self._map(echo, run), distance_mm < _URGENT_MM and missed_from is not None)

    def _map(self, echo: "Echo", run: int) -> "Work":
        heard_mm, taken_from, missed_from = echo
        if heard_mm > _SURELY_HEARD_MM and self._chart.is_full():
            return  # it would tell too little to be worth a slow hub's time
        beam, distance_mm = self.beam, heard_mm + self._field.post_radius_mm
        place = place_of(self._pose, taken_from, self.sonar.mount)
        arcs = []
        if missed_from and self.sonar.is_quick:  # or else the edge may have come much earlier
            yield None
            arcs = beam.arcs(place, distance_mm, place_of(self._pose, missed_from, self.sonar.mount), run)
            yield None
        arcs = self._chart.likelier(arcs[0], arcs[1]) if len(arcs) > 1 else arcs
        arcs = arcs or [Arc(place, distance_mm, 0, beam.reach_rad(distance_mm), beam.noise_rad2(distance_mm))]
        if (yield from self._chart.note(arcs[0], self._now_ms)):
            self._furthest_mm = max(self._furthest_mm, heard_mm)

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
            sure_rad = self.beam.reach_rad(distance_mm) - 1.5 * self.beam.noise_rad2(distance_mm) ** 0.5
            if (sure_rad - abs(bearing_rad)) * distance_mm > 1.5 * post.spread_mm:
                self._chart.note_silence(post)


def _may_be_crosstalk(distance_mm: int, other: "Sonar") -> bool:
    if other.distance_mm < other.range_mm and abs(distance_mm - other.distance_mm) < _CROSSTALK_MM:
        return True
    return other.raw_mm < other.range_mm and abs(distance_mm - other.raw_mm) < _CROSSTALK_MM
