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
_MOST_JOBS = const(8)
_SILENCE_MS = const(50)  # between looks at what the sonars do not hear; they take turns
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
        self._silence_ms = self._vain_looks = 0
        self._fronts_turn = False

    def sense(self) -> None:
        """Once a frame."""
        robot = self._robot
        speed_mm_s = robot.drive.forward.speed_mm_s
        self.estimator.follow_wheels()
        self.front.take_reading(robot.now_ms, speed_mm_s, robot.left_sonar)
        self.left.take_reading(robot.now_ms, speed_mm_s, robot.front_sonar)

    def work(self) -> bool:
        now_ms = self._robot.now_ms
        if self._sightings.read(now_ms):
            return True
        if self._jobs:
            for _ in self._jobs[0]:
                return True
            self._jobs.pop(0)
            if self.estimator.is_behind():
                self._jobs.insert(0, self.estimator.predict())
            return True
        return self._work_without_hurry(now_ms)

    def _work_without_hurry(self, now_ms: int) -> bool:
        if self.estimator.is_behind():
            self._jobs.append(self.estimator.predict())
            return True
        for post in self._field.posts:
            if post.facing_is_stale:
                post.find_facing(self._robot.settings.beam_deg, self._robot.settings.switch_deg)
                return True
        if now_ms >= self._silence_ms:
            self._silence_ms = now_ms + _SILENCE_MS
            self._fronts_turn = not self._fronts_turn
            numbered = len([post for post in self._field.posts if post.number])
            coverage = self.coverage if numbered < self._score.most_posts else None
            (self.front if self._fronts_turn else self.left).note_silence(coverage)
        return False

    def is_behind(self) -> bool:
        return len(self._jobs) > _BACKLOG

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
