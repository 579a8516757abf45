"""Where the robot believes it is: the odometry, seen through an offset.

A reset or a correction moves only the offset. The encoders and the timer's sums are never touched.
"""

from micropython import const

from lib.compat import cos, sin
from lib.geometry import RAD_PER_DEG

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Snapshot
    from lib.odometry import Odometry

_FRAMES_KEPT = const(20)  # longer than two of any sonar's refreshes


class Pose:
    def __init__(self, odometry: "Odometry"):
        self.odometry = odometry
        self.snapshot = odometry.snapshot()  # of this frame
        self._past = [self.snapshot] * _FRAMES_KEPT
        self._past_ms = [0] * _FRAMES_KEPT
        self._newest = 0
        self._offset = (0.0, 0.0, 0.0, 1.0, 0.0)  # x, y, heading, and the heading's cosine and sine
        self._distance_offset_mm = 0.0

    def refresh(self) -> None:
        """Takes a new snapshot, so that everything in one step sees the same pose."""
        self.snapshot = self.odometry.snapshot()

    def remember(self, now_ms: int) -> None:
        """Once a frame, for `snapshot_at`."""
        self._newest = newest = (self._newest + 1) % _FRAMES_KEPT
        self._past[newest] = self.snapshot
        self._past_ms[newest] = now_ms

    def snapshot_at(self, when_ms: int) -> "Snapshot":
        """The snapshot of a recent moment, between those of the frames on each side of it."""
        past_ms = self._past_ms
        at = self._newest
        oldest = at + 1 - _FRAMES_KEPT  # a negative index wraps round the ring
        while at > oldest and past_ms[at] > when_ms:
            at -= 1
        if at == self._newest or past_ms[at] >= when_ms:
            return self._past[at]
        share = 16 * (when_ms - past_ms[at]) // (past_ms[at + 1] - past_ms[at])  # in sixteenths
        left, right, x, y, twist_mdeg = self._past[at]
        after = self._past[at + 1]
        return (
            left + ((after[0] - left) * share + 8 >> 4),
            right + ((after[1] - right) * share + 8 >> 4),
            x + ((after[2] - x) * share >> 4),
            y + ((after[3] - y) * share >> 4),
            twist_mdeg + ((after[4] - twist_mdeg) * share >> 4),
        )

    def now(self) -> "tuple[float, float, float]":
        """x_mm, y_mm and heading_deg, which is not wrapped."""
        return self.at(self.snapshot)

    def at(self, snapshot: "Snapshot") -> "tuple[float, float, float]":
        x, y, heading_deg = self.odometry.place(snapshot)
        x_mm, y_mm, turned_deg, cosine, sine = self._offset
        return x_mm + x * cosine - y * sine, y_mm + x * sine + y * cosine, heading_deg + turned_deg

    def reset(
        self, x_mm: float = 0, y_mm: float = 0, heading_deg: float = 0, snapshot: "Snapshot | None" = None
    ) -> None:
        """Declares where the robot is, or where it was at `snapshot`."""
        x, y, turned_deg = self.odometry.place(snapshot or self.snapshot)
        turned_deg = heading_deg - turned_deg
        turned_rad = turned_deg % 360 * RAD_PER_DEG
        cosine = cos(turned_rad)
        sine = sin(turned_rad)
        self._offset = (x_mm - x * cosine + y * sine, y_mm - x * sine - y * cosine, turned_deg, cosine, sine)

    def distance_mm(self) -> float:
        """The mean travel of both wheels; reversing takes from it."""
        return self.odometry.distance_mm(self.snapshot) + self._distance_offset_mm

    def reset_distance(self, distance_mm: float = 0) -> None:
        self._distance_offset_mm += distance_mm - self.distance_mm()
