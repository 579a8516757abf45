"""What the modes of one hunt share: the map, the score, and the notes that they leave for each other."""

from micropython import const

from lib.device import Fault
from lib.hunt.driving.clearance import Clearance
from lib.hunt.map.mapper import Mapper
from lib.hunt.map.sight import place_of
from lib.hunt.map_log import MapLog
from lib.hunt.posts.field import Field
from lib.hunt.posts.post import Post, Spot
from lib.hunt.posts.score import Score
from lib.mode_table import ModeTable, Notes

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.menu import Menu
    from lib.position.odometry import Snapshot
    from lib.robot import Robot

_CHECK_PLACE_MS = const(400)
_MOST_LINES = const(4)  # a robot that meets the line more often than this
_LINES_MS = const(30000)  # in this time no longer knows which way the arena lies
_SCRAP_MM = const(80)  # from where a scrap of tape was first met
_SCRAPS_KEPT = const(8)
_AT_A_POST_MM = const(250)  # nothing outside the arena echoes from this near its line
_OUTSIDE_MM = const(50)  # beyond the doubt in its place


class Run(Notes):
    def __init__(self, robot: "Robot", menu: "Menu", program: ModeTable):
        super().__init__(robot, menu, program)
        robot.set_frame(robot.hub.hunt_frame_ms)
        self.field = Field(robot.settings)
        self.score = Score(robot.settings, self.field.posts)
        self.mapper = Mapper(robot, self.field, self.score)
        self.clearance = Clearance(robot, self.field)
        self.work = self.mapper.work  # type: ignore[method-assign]  # a call less on SPIKE's short stack
        self.senses = self.mapper.sense, self._check_place
        map_log = MapLog(self.field.posts, self.score)
        self.record = map_log.record  # type: ignore[method-assign]
        self.record_end = map_log.record_end  # type: ignore[method-assign]

        self.target: "Post | None" = None  # the post being visited
        self.target_is_centre = False  # it was met on the way in, and stands in for the centre
        self.hidden: "Post | None" = None  # one noticed behind it
        self.lookout = self.field.centre  # where the next scan is made from
        self.sidesteps = 0
        self.lane_mm: "list[float]" = []  # what the last sidestep read along the new lane
        self.jams = 0  # recoveries running in which the robot could move neither way

        self._check_place_ms = 0
        self._scraps: "list[Spot]" = []  # marks on the floor that have proved not to be the line
        self._lines_ms: "list[int]" = []  # when the line was last met

    def _check_place(self) -> None:
        if self._robot.now_ms < self._check_place_ms:
            return
        self._check_place_ms = self._robot.now_ms + _CHECK_PLACE_MS
        if self._robot.front_sonar.slow_changes > 2:
            raise Fault(self._robot.front_sonar.device.name + " is too slow")
        x_mm, y_mm, _ = self._robot.pose.now()
        outside_mm = -self.field.inset_mm(x_mm, y_mm) - _OUTSIDE_MM
        if outside_mm > 0 and outside_mm > self.mapper.estimator.place_spread_mm():
            raise Fault("may be outside the arena. Check line_pct and the arena's size")

    def is_at_line(self) -> bool:
        """A mark is, unless it is well inside and either known for a scrap or at the foot of a post."""
        robot = self._robot
        if not robot.on_line:
            return False
        mark = self.under_floor_sensor(robot.pose.snapshot)
        if self.field.inset_mm(mark.x_mm, mark.y_mm) < robot.settings.line_width_mm + _SCRAP_MM:
            return True
        for scrap in self._scraps:
            if mark.distance_mm(scrap) < _SCRAP_MM:
                return False
        return not self.expects_contact or robot.front_sonar.distance_mm > _AT_A_POST_MM

    def under_floor_sensor(self, snapshot: "Snapshot") -> Spot:
        settings, pose = self._robot.settings, self._robot.pose
        x_mm, y_mm, _ = place_of(pose, snapshot, (settings.floor_ahead_mm, settings.floor_right_mm, 0))
        return Spot(x_mm, y_mm)

    def progress(self) -> "list[int]":
        return self.score.taken

    def result(self) -> "list[str]":
        return ["taken " + str(self.score.taken)] + super().result()

    # Notes between modes.

    def aim_at(self, post: "Post | None", as_centre: bool = False) -> None:
        if self.target and self.target.dropped:  # ghosts can keep coming, so a post that was read gets a turn
            self.score.forgive_setbacks()
        self.target = post
        self.target_is_centre = as_centre
        self.hidden = None

    def choose_target(self) -> "Post | None":
        """The post that is best to visit next. After it, scans are made from the centre again."""
        x_mm, y_mm, _ = self._robot.pose.now()
        if not self.score.next_post(x_mm, y_mm):
            self.score.doubt_a_number()
        self.aim_at(self.score.next_post(x_mm, y_mm))
        if self.target:
            self.lookout = self.field.centre
        return self.target

    def note_mark(self) -> "Snapshot":
        """The floor sensor met one in the last frame. Returns that moment, which no correction can shift."""
        now_ms = self._robot.now_ms
        self._lines_ms = [met_ms for met_ms in self._lines_ms if met_ms > now_ms - _LINES_MS] + [now_ms]
        if len(self._lines_ms) > _MOST_LINES:
            raise Fault("lost: the line is met again and again. Check line_pct, tread, arena size")
        return self._robot.pose.snapshot_at(now_ms - self._robot.dt_ms)

    def note_scrap(self, mark: Spot) -> None:
        self._scraps = self._scraps[1 - _SCRAPS_KEPT :] + [mark]

    def note_hidden(self, post: "Post") -> None:
        self.hidden = post

    def turn_to_hidden(self) -> bool:
        """Makes the hidden post the target, if there is one that is still wanted."""
        if not self.hidden or not self.score.is_wanted(self.hidden):
            return False
        self.aim_at(self.hidden)
        return True

    def look_from(self, place: "Spot") -> None:
        self.lookout = place

    def note_lane(self, readings_mm: "list[float]", sidesteps: int = 0) -> None:
        self.sidesteps += sidesteps
        self.lane_mm = readings_mm

    def note_recovery(self, jammed: bool) -> None:
        self.jams = self.jams + 1 if jammed else 0


class Program(ModeTable):
    """A table whose runs keep a map."""

    notes = Run
