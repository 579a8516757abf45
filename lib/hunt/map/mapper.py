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
from lib.hunt.map.sight import place_of
from lib.hunt.map.sightings import Sightings

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.hunt.posts.field import Field
    from lib.hunt.posts.post import Post, Spot
    from lib.hunt.posts.score import Score
    from lib.robot import Robot

_BACKLOG = const(2)  # with more jobs than this waiting, only urgent ones are taken
_MOST_JOBS = const(8)
_ROUND_MS = const(115)
_SILENCE_EVERY = const(3)  # rounds, unless the robot is searching
_LINE_NOISE_MM = const(20)  # about what is driven in a frame
_TOUCH_NOISE_MM = const(8)
_SLIP_MM = const(15)  # what wheels may spin unnoticed in a press
_SLIP_RAD = 0.018
_KNOCK_MM = const(50)  # and in a collision that nobody expected
_KNOCK_RAD = 0.1
_KNOCKED_MM = const(300)  # a post this near may be what the robot ran into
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
        self.front = Echoes(robot.front_sonar, robot.pose, self._chart, self._queue)
        self.left = Echoes(robot.left_sonar, robot.pose, self._chart, self._queue)
        self._sightings = Sightings(robot.ir, robot.pose, robot.settings, field, score)
        self._jobs: "list[Work]" = []
        self._lights: "list[Work]" = []
        self._looks = robot.ir.count
        self._round_ms = self._rounds = self._vain_looks = 0

    def sense(self) -> None:
        """Once a frame."""
        robot = self._robot
        if self.front.count != robot.front_sonar.count and self.front.has_news():
            self.front.take_reading(robot.now_ms, robot.drive, robot.left_sonar)
        if self.left.count != robot.left_sonar.count and self.left.has_news():
            self.left.take_reading(robot.now_ms, robot.drive, robot.front_sonar)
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
            if post.facing_is_stale and (post.facing_deg is None or self._score.is_due(post.number)):
                self._lights.append(post.find_facing(settings.beam_deg, settings.switch_deg))
                return

    def _note_silence(self) -> None:
        """The sonars take turns."""
        is_searching = len(self._field.posts) < self._score.most_posts or self._score.is_at_a_loss
        doubtful = [post for post in self._field.posts if not post.number_is_sure()]
        if doubtful or is_searching:
            echoes = self.front if self._rounds & 1 or not self.left.count else self.left
            self._jobs.append(echoes.note_silence(doubtful, self.coverage if is_searching else None))

    def think(self, job: "Work") -> None:
        """Gives that work the first of the spare time."""
        self._lights.append(job)

    def backlog(self) -> int:
        return len(self._jobs)

    def _queue(self, job: "Work", urgent: bool) -> None:
        if len(self._jobs) <= (_MOST_JOBS if urgent else _BACKLOG - 1):
            self._jobs.append(job)

    def note_line(self, mark: "Spot", outward_deg: float) -> None:
        least_x, most_x, least_y, most_y = self._field.bounds_mm
        width_mm = self._robot.settings.line_width_mm
        side = round(outward_deg / 90) % 4
        along_y = side % 2
        line_mm = (most_x - width_mm, most_y - width_mm, least_x + width_mm, least_y + width_mm)[side]
        surprise_mm = line_mm - (mark.y_mm if along_y else mark.x_mm)
        if abs(surprise_mm) < 2 * self.estimator.place_spread_mm() + _LINE_NOISE_MM:
            self._jobs.append(self.estimator.measure_robot(along_y, mark, surprise_mm, _LINE_NOISE_MM))
        else:  # the filter cannot explain it. The posts still lie right about the robot, so the edges move
            self._field.move_edges(0 if along_y else -surprise_mm, -surprise_mm if along_y else 0)

    def note_touch(self, post: "Post") -> None:
        """The nose is against this post."""
        pose, ahead_mm = self._robot.pose, self._robot.settings.nose_mm + round(self._field.post_radius_mm)
        x_mm, y_mm, heading_rad = place_of(pose, pose.snapshot, (ahead_mm, 0, 0))
        post.note_knock()
        self._jobs.append(self.estimator.doubt(_SLIP_MM, _SLIP_RAD))
        self._jobs.append(self.estimator.measure_post(post, heading_rad, False, x_mm, y_mm, _TOUCH_NOISE_MM))

    def note_knock(self) -> None:
        """The robot has run into something, and may have been pushed aside."""
        x_mm, y_mm, _ = self._robot.pose.now()
        for post in self._field.posts_near(x_mm, y_mm, _KNOCKED_MM):
            post.note_knock()
        self._jobs.append(self.estimator.doubt(_KNOCK_MM, _KNOCK_RAD))

    def note_absent(self, post: "Post") -> None:
        """The front sonar has crossed where this post should be, from close by, and heard nothing there."""
        if self.front.heard_ms or post.trust < _SURELY_THERE:
            self._jobs.append(self._drop(post))
        else:
            self.note_look()

    def note_look(self) -> None:
        """The front sonar has crossed something that is surely there."""
        if not self.front.heard_ms:
            self._vain_looks += 1
        if self._vain_looks >= _DEAF_AFTER:
            raise Fault(self.front.sonar.device.name + " hears nothing")

    def _drop(self, post: "Post") -> "Work":
        yield None
        self._chart.drop(post)

    def note_dark_lap(self, post: "Post", began_ms: int) -> None:
        """The robot has been all round this post, and read nothing."""
        self._score.note_dark(post, began_ms)
        dark_posts = [each for each in self._field.posts if each.dark_since_ms is not None]
        if not self._score.seen_ms and len(dark_posts) > 1:
            raise Fault(self._robot.ir.device.name + " sees nothing")
