"""Keeps the map and the pose right, from every sensor, in the time that each frame leaves over.

Whatever changes the filter is a generator that waits its turn in one queue, and each `work` runs one slice of
it. The IR goes first, since only its newest look is kept.
"""

from micropython import const

from lib.device import Fault
from lib.hunt.map.chart import Chart
from lib.hunt.map.coverage import Coverage
from lib.hunt.map.echoes import Echoes
from lib.hunt.map.estimator import Estimator
from lib.hunt.map.landmarks import correct_by_line, correct_by_touch, doubt_after_knock
from lib.hunt.map.sight import place_of
from lib.hunt.map.sightings import Sightings

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.hunt.posts.field import Field
    from lib.hunt.posts.post import Post
    from lib.hunt.posts.score import Score
    from lib.robot import Robot

_BACKLOG = const(2)  # with more jobs than this waiting, only urgent ones are taken
_FAR_BEHIND = const(4)  # and with more than this, the robot slows down
_MOST_JOBS = const(8)
_ROUND_MS = const(115)
_SILENCE_EVERY = const(3)  # rounds, unless the robot is searching
_KNOCKED_MM = const(450)  # a post this near may be what the robot ran into
_SURELY_THERE = const(12)  # less trust than this can come of a few false readings
_DEAF_AFTER = const(2)  # such posts missed from close by, by a sonar that has never heard anything


class Mapper:
    def __init__(self, robot: "Robot", field: "Field", score: "Score"):
        self._robot = robot
        self._field = field
        self._score = score
        self.estimator = Estimator(robot.pose, robot.settings.tread_mm)
        self.coverage = Coverage(field.bounds_mm)
        self._chart = Chart(field, self.estimator, score.most_posts)
        self.front = Echoes(robot.front_sonar, robot.pose, field, self._chart, self._queue)
        self.left = Echoes(robot.left_sonar, robot.pose, field, self._chart, self._queue)
        self._sightings = Sightings(robot.ir, robot.pose, robot.settings, field, score)
        self._jobs: "list[Work]" = []
        self._lights: "list[Work]" = []
        self._looks = robot.ir.count
        self._round_ms = self._rounds = self._vain_looks = 0

    def sense(self) -> None:
        """Once a frame."""
        robot = self._robot
        if self.front.count != robot.front_sonar.count and self.front.has_news():
            self.front.take_reading(robot.now_ms, robot.drive.forward_mm_s, robot.left_sonar)
        if self.left.count != robot.left_sonar.count and self.left.has_news():
            self.left.take_reading(robot.now_ms, robot.drive.forward_mm_s, robot.front_sonar)
        if self._looks != robot.ir.count and not self._lights:
            self._looks = robot.ir.count
            self._lights = self._sightings.reads(robot.now_ms, len(self._jobs) >= _BACKLOG)
        if robot.now_ms >= self._round_ms:
            self._round_ms = robot.now_ms + _ROUND_MS
            self._do_rounds()

    def work(self) -> bool:
        jobs = self._lights or self._jobs
        if not jobs:
            return False
        for _ in jobs[0]:
            return True
        jobs.pop(0)
        return bool(self._lights or self._jobs)

    def _do_rounds(self) -> None:
        """What needs doing a few times a second, whatever is heard."""
        self._rounds += 1
        if self.estimator.follow_wheels():
            self._jobs.append(self.estimator.predict())
        self._find_a_facing()
        if not self._jobs and (self._score.is_at_a_loss or self._rounds % _SILENCE_EVERY == 0):
            self._note_silence()

    def _find_a_facing(self) -> None:
        settings = self._robot.settings
        for post in self._field.posts:
            if (
                post.facing_is_stale
                and not post.taken
                and (post.facing_deg is None or self._score.is_due(post.number))
            ):
                self._lights.append(post.find_facing(settings.beam_deg, settings.switch_deg))
                return

    def _note_silence(self) -> None:
        """The sonars take turns."""
        is_searching = len(self._field.posts) < self._score.most_posts or self._score.is_at_a_loss
        doubtful = [post for post in self._field.posts if not post.number_is_sure()]
        if doubtful or is_searching:
            echoes = self.front if self._rounds & 1 or not self.left.count else self.left
            self._jobs.append(echoes.note_silence(doubtful, self.coverage if is_searching else None))

    def is_behind(self) -> bool:
        return len(self._jobs) > _FAR_BEHIND

    def _queue(self, job: "Work", urgent: bool) -> None:
        if len(self._jobs) <= (_MOST_JOBS if urgent else _BACKLOG - 1):
            self._jobs.append(job)

    def note_line(self) -> None:
        """The floor sensor has just met the line."""
        robot = self._robot
        settings = robot.settings
        sensor = place_of(
            robot.pose, robot.pose.snapshot, (settings.floor_ahead_mm, settings.floor_right_mm, 0)
        )
        self._jobs.append(correct_by_line(self.estimator, self._field, sensor, settings.line_width_mm))

    def note_touch(self, post: "Post") -> None:
        """The nose is against this post."""
        robot = self._robot
        nose = place_of(robot.pose, robot.pose.snapshot, (robot.settings.nose_mm, 0, 0))
        post.note_knock()
        self._jobs.append(correct_by_touch(self.estimator, post, nose, self._field.post_radius_mm))

    def note_knock(self) -> None:
        """The robot has run into something, and may have been pushed aside."""
        x_mm, y_mm, _ = self._robot.pose.now()
        post = self._field.post_near(x_mm, y_mm, _KNOCKED_MM)
        if post:
            post.note_knock()
        self._jobs.append(doubt_after_knock(self.estimator))

    def note_absent(self, post: "Post") -> None:
        """The front sonar has crossed where this post should be, from close by, and heard nothing there."""
        if self.front.heard_ms or post.trust < _SURELY_THERE:
            self._jobs.append(self._drop(post))
            return
        self._vain_looks += 1
        if self._vain_looks >= _DEAF_AFTER:
            raise Fault(self.front.sonar.device.name + " hears nothing")

    def _drop(self, post: "Post") -> "Work":
        if not post.dropped:
            self._chart.drop(post)
        yield None

    def note_dark_lap(self, post: "Post", began_ms: int) -> None:
        """The robot has been all round this post, and read nothing."""
        self._score.note_dark(post, began_ms)
        dark_posts = [each for each in self._field.posts if each.dark_since_ms is not None]
        if not self._score.seen_ms and len(dark_posts) > 1:
            raise Fault(self._robot.ir.device.name + " sees nothing")
