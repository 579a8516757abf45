"""Where the robot believes it is: the odometry, seen through an offset.

A reset or a correction moves only the offset. The encoders and the timer's sums are never touched.
"""

from micropython import const

from lib.compat import cos, sin
from lib.geometry import RAD_PER_DEG
from lib.position.odometry import PLACE_UNITS_PER_MM, Snapshot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.position.odometry import Odometry

_FRAMES_KEPT = const(20)  # longer than two of any sonar's refreshes


class Pose:
    def __init__(self, odometry: "Odometry"):
        self.odometry = odometry
        self.snapshot = odometry.snapshot()  # of this frame
        self._past = [self.snapshot] * _FRAMES_KEPT
        self._past_ms = [0] * _FRAMES_KEPT
        self._newest = 0
        self._distance_offset_mm = 0.0
        self._known = (0.0, 0.0, 0.0)
        self._known_at: "Snapshot | None" = None  # the snapshot that `_known` is the pose of
        self._set_offset(0, 0, 0)

    def refresh(self) -> None:
        """Takes a new snapshot between two frames."""
        self.snapshot = self.odometry.snapshot()

    def begin_frame(self, snapshot: "Snapshot", now_ms: int) -> None:
        """Everything in one step sees this one pose. It is also kept, for `snapshot_at`."""
        self._newest = newest = (self._newest + 1) % _FRAMES_KEPT
        self.snapshot = self._past[newest] = snapshot
        self._past_ms[newest] = now_ms

    def snapshot_at(self, when_ms: int) -> "Snapshot":
        """The snapshot of a recent moment, between those of the frames on each side of it."""
        at = self._newest
        while self._past_ms[at] > when_ms and at > self._newest - (_FRAMES_KEPT - 1):
            at -= 1  # a negative index wraps round the ring
        before = self._past[at]
        if at == self._newest or self._past_ms[at] >= when_ms:
            return before
        after = self._past[at + 1]
        share = (when_ms - self._past_ms[at] << 4) // (self._past_ms[at + 1] - self._past_ms[at])  # in 16ths
        return Snapshot(
            before.left_ticks + ((after.left_ticks - before.left_ticks) * share + 8 >> 4),
            before.right_ticks + ((after.right_ticks - before.right_ticks) * share + 8 >> 4),
            before.x + ((after.x - before.x) * share >> 4),
            before.y + ((after.y - before.y) * share >> 4),
            before.twist_mdeg + ((after.twist_mdeg - before.twist_mdeg) * share >> 4),
        )

    def now(self) -> "tuple[float, float, float]":
        """x_mm, y_mm and heading_deg, which is not wrapped. Worked out once, however often it is asked."""
        snapshot = self.snapshot
        if snapshot is not self._known_at:
            self._known = self.at(snapshot)
            self._known_at = snapshot
        return self._known

    def at(self, snapshot: "Snapshot") -> "tuple[float, float, float]":
        if snapshot is self._known_at:
            return self._known
        x = snapshot.x
        y = snapshot.y
        return (
            self._x_mm + x * self._cosine_mm - y * self._sine_mm,
            self._y_mm + x * self._sine_mm + y * self._cosine_mm,
            self._turned_deg + self.odometry.heading_deg(snapshot),
        )

    def reset(
        self, x_mm: float = 0, y_mm: float = 0, heading_deg: float = 0, snapshot: "Snapshot | None" = None
    ) -> None:
        """Declares where the robot is, or where it was at `snapshot`."""
        snapshot = snapshot or self.snapshot
        self._set_offset(x_mm, y_mm, heading_deg - self.odometry.heading_deg(snapshot))
        self._x_mm -= snapshot.x * self._cosine_mm - snapshot.y * self._sine_mm
        self._y_mm -= snapshot.x * self._sine_mm + snapshot.y * self._cosine_mm

    def take_back(self, snapshot: "Snapshot", keeps_heading: bool) -> None:
        """All that the wheels have counted since then was slip. A gyro's heading is worth keeping."""
        x_mm, y_mm, heading_deg = self.at(snapshot)
        self.reset(x_mm, y_mm, self.now()[2] if keeps_heading else heading_deg)
        self.reset_distance(self.odometry.distance_mm(snapshot) + self._distance_offset_mm)

    def _set_offset(self, x_mm: float, y_mm: float, turned_deg: float) -> None:
        self._x_mm = x_mm
        self._y_mm = y_mm
        self._turned_deg = turned_deg
        turned_rad = turned_deg % 360 * RAD_PER_DEG
        self._cosine_mm = cos(turned_rad) / PLACE_UNITS_PER_MM  # for each unit of the odometry's x and y
        self._sine_mm = sin(turned_rad) / PLACE_UNITS_PER_MM
        self._known_at = None

    def distance_mm(self) -> float:
        """The mean travel of both wheels; reversing takes from it."""
        return self.odometry.distance_mm(self.snapshot) + self._distance_offset_mm

    def reset_distance(self, distance_mm: float = 0) -> None:
        self._distance_offset_mm += distance_mm - self.distance_mm()
