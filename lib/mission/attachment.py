"""An arm, as a team's program sees it. Each frame steers it, so it goes on moving while the robot drives."""

from micropython import const

from lib.mission.arguments import LONGEST_MS, MOST_DEG, check, check_power
from lib.mission.shaft import Shaft

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from typing import Any

    from lib.hints import Steps
    from lib.mission.session import Session

_USUAL_PCT = const(75)
_FASTEST_DEG_S = const(2000)


class Attachment:
    """Angles and speeds are the arm's. Its angle is 0 where it stood when the program first asked for it."""

    def __init__(self, session: "Session", name: str):
        self._session = session
        self._name = name
        robot = session.live()
        hub: "Any" = robot.hub
        self.shaft: Shaft = hub.servos[name] if robot.settings.kinds[name] == "servo" else Shaft(robot, name)
        self._gearing = robot.settings.gearing[name]  # the shaft's degrees for each of the arm's
        self._zero_deg = 0.0  # of the shaft
        self._is_endless = False

    def run_to(
        self, angle_deg: float, wait: bool = True, speed_deg_s: float = 360, power_pct: int = 0
    ) -> str:
        """Turns to that angle and holds it. "done", "stalled", "timed_out", or "moving" if not to wait."""
        self._aim(self._zero_deg, angle_deg, speed_deg_s, power_pct)
        return self._started("run_to", angle_deg, wait)

    def run_by(
        self, angle_deg: float, wait: bool = True, speed_deg_s: float = 360, power_pct: int = 0
    ) -> str:
        """From the angle that it holds or is making for, so that small moves add up."""
        goal_deg = self.shaft.goal_deg
        self._aim(self.shaft.angle_deg if goal_deg is None else goal_deg, angle_deg, speed_deg_s, power_pct)
        return self._started("run_by", angle_deg, wait)

    def run(self, speed_deg_s: float) -> str:
        """Until `stop`, another move or a stall. Backward if the speed is negative."""
        self._spin(speed_deg_s, None)
        return self._started("run", speed_deg_s, False)

    def run_for(self, duration_ms: int, speed_deg_s: float, wait: bool = True) -> str:
        """Turns for that long. Backward if the speed is negative."""
        check("duration_ms", duration_ms, 0, LONGEST_MS)
        self._spin(speed_deg_s, duration_ms)
        return self._started("run_for", duration_ms, wait)

    def run_until_stalled(self, power_pct: float = 40, wait: bool = True) -> str:
        """Backward if negative. "stalled", "stuck" if it is too weak, or "timed_out" if it meets nothing."""
        check("power_pct", power_pct, -100, 100)
        check_power(abs(power_pct) or 1)
        self._session.may_move()
        self.shaft.push(round(power_pct if self._gearing > 0 else -power_pct))
        return self._started("run_until_stalled", power_pct, wait)

    def wait(self) -> str:
        """Until its move has ended. Returns how, or "moving" after `run`, which has no end."""
        return self.shaft.outcome or ("moving" if self._is_endless else self._session.play(self._moving()))

    def angle_deg(self) -> int:
        """Where the arm is now."""
        self._session.tick()
        return round((self.shaft.angle_deg - self._zero_deg) / self._gearing)

    def reset(self, angle_deg: float = 0) -> None:
        """Declares its angle, as after running it against an end stop."""
        check("angle_deg", angle_deg, -MOST_DEG, MOST_DEG)
        self._session.tick()
        self._zero_deg = self.shaft.angle_deg - angle_deg * self._gearing

    def stop(self) -> None:
        """Brakes it, and holds it no longer."""
        self.shaft.stop()

    def _aim(self, from_deg: float, angle_deg: float, speed_deg_s: float, power_pct: int) -> None:
        check("angle_deg", angle_deg, -MOST_DEG, MOST_DEG)
        check("speed_deg_s", speed_deg_s, 10, _FASTEST_DEG_S)
        power_pct = check_power(power_pct) or _USUAL_PCT
        self._session.may_move()
        self.shaft.go_to(from_deg + angle_deg * self._gearing, speed_deg_s * abs(self._gearing), power_pct)

    def _spin(self, speed_deg_s: float, duration_ms: "int | None") -> None:
        check("speed_deg_s", speed_deg_s, -_FASTEST_DEG_S, _FASTEST_DEG_S)
        self._session.may_move()
        self.shaft.spin(speed_deg_s * self._gearing, duration_ms, _USUAL_PCT)

    def _started(self, call: str, argument: float, wait: bool) -> str:
        self._is_endless = call == "run"
        self._session.log.begin(self._name + "." + call, (argument,))
        outcome = self._session.play(self._moving()) if wait else "moving"
        self._session.log.end(outcome)
        return outcome

    def _moving(self) -> "Steps":
        while not self.shaft.outcome:
            yield None
        return self.shaft.outcome
