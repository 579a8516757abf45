"""The hall check in the simulator: someone sets the robot against a post, and chooses it from the menu."""

from statistics import mean

from posthunt.checks.hall.findings import PROGRAM
from posthunt.checks.operator import NotShown, Script, choose, operate, pause
from posthunt.errors import JobFailed
from posthunt.inputs.arena import Arena, Post, Start
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.runlog.model import RunLog
from posthunt.runlog.reader import parse_log
from posthunt.sim.recording import Recording
from posthunt.sim.simulation import Simulation

_POST_FROM_LINE_MM = 2900
_POST_INSIDE_MM = 300
_GAP_MM = 5
_SETTLE_MS = 2000  # for the judge to see that it stands


def laid_out(robot: RobotSpec) -> Arena:
    """The post and the robot, as docs/hall.md asks."""
    least_x, most_x, least_y, most_y = robot.contest.bounds_mm()
    x_mm, y_mm = min(least_x + _POST_FROM_LINE_MM, most_x - _POST_INSIDE_MM), (least_y + most_y) / 2
    back_mm = robot.contest.post_diameter_mm / 2 + robot.body.nose_mm + _GAP_MM
    post = Post(number=1, x_mm=x_mm, y_mm=y_mm, facing_deg=0)
    return Arena(post=[post], start=Start(x_mm=x_mm - back_mm, y_mm=y_mm))


class Rehearsal:
    def __init__(self, robot: RobotSpec, level: Level, seed: int, arena: Arena | None = None):
        robot = robot.changed("contest", time_limit_s=300)  # the simulator's own cut-off follows this
        self.simulation = Simulation(robot, level, seed, arena or laid_out(robot))
        self.world = self.simulation.world
        # The hand misses to the side and in heading by the level's errors. Ahead, the post guides it.
        self.world.chassis.place(self.simulation.arena.start.x_mm, *self.world.chassis.pose()[1:])

    def play(self) -> RunLog:
        """Leaves the simulation's `result`, and the log's `content`."""
        recording = Recording(self.simulation, PROGRAM)
        try:
            self.result = operate(self.simulation, self._script())
        except NotShown as error:
            raise JobFailed(f"The simulated robot did not finish the check: {error}.") from error
        self.content = recording.log(self.result) or b""
        return parse_log(self.content, "the rehearsal's log")

    def _script(self) -> Script:
        yield from choose(self.world, "hall")
        self.world.judge.started_ms = None  # the time in the menu is no part of the check
        yield from choose(self.world, PROGRAM)
        while self.simulation.probe.finished_ms() is None:
            yield
        yield from pause(self.world, _SETTLE_MS)

    def truth(self) -> dict[str, float]:
        """What a perfect check would have found, under the findings' keys."""
        truth = self.world.truth
        drive = truth.drive
        charge = 1000 * drive.battery_v / self.world.robot.drive.nominal_mv
        sagged = 1 - 100 * drive.sag_share / (100 - drive.friction_duty_pct)
        figures = {
            "wheel_speed_deg_s": mean([drive.left.speed_deg_s, drive.right.speed_deg_s]) * sagged / charge,
            "motor_lag_ms": drive.lag_ms,
            "friction_duty_pct": drive.friction_duty_pct,
            "grip_duty_pct": drive.grip_duty_pct,
            "floor_pct": truth.floor_pct,
            "line_pct": truth.line_pct,
        }
        for part, sonar in truth.sonars.items():
            figures[f"{part}_beam_deg"] = sonar.half_angle_deg
            figures[f"{part}_range_mm"] = sonar.reach_mm
            figures[f"{part}_refresh_ms"] = sonar.refresh_ms
        return figures
