"""The tape-measure procedure in the simulator: main.py on a walled table, and someone with a tape measure."""

import random

from posthunt.calibration.geometry import Geometry
from posthunt.calibration.tape import Procedure, Reading, Request
from posthunt.checks.operator import NotShown, Script, choose, operate, pause, press, words_on
from posthunt.errors import JobFailed
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.simulation import Simulation

TAPE_STEP_MM = 5
MARK = {"x_mm": 400, "y_mm": 1143 / 2}
TABLE = Arena.model_validate({"floor": {"length_mm": 2362, "width_mm": 1143, "edge": "wall"}, "start": MARK})
_LONGEST_S = 1800  # of all the runs together. The simulator would stop at the time limit of a match
_SETTLE_MS = 200  # for the wheels to stop


class Rehearsal:
    def __init__(self, robot: RobotSpec, level: Level, seed: int):
        self.simulation = Simulation(robot.changed("contest", time_limit_s=_LONGEST_S), level, seed, TABLE)
        self.world = self.simulation.world
        self.procedure = Procedure(robot)
        self.requests: list[Request] = []  # one for each reading
        self._level = level
        self._hand = random.Random(f"hand {seed}")

    def play(self) -> Procedure:
        """Drives every run that the procedure asks for."""
        try:
            operate(self.simulation, self._script())
        except NotShown as error:
            run = len(self.procedure.readings) + 1
            raise JobFailed(f"The simulated robot did not finish run {run}: {error}.") from error
        return self.procedure

    def true_geometry(self) -> Geometry:
        drive = self.world.truth.drive
        ticks_per_turn = self.procedure.nominal.ticks_per_turn
        return Geometry(drive.tread_mm, drive.left.diameter_mm, drive.right.diameter_mm, ticks_per_turn)

    def true_gyro_scale(self) -> float:
        gyro = self.world.truth.gyro
        return 2 / (gyro.clockwise_scale + gyro.anticlockwise_scale)

    def _script(self) -> Script:
        world = self.world
        yield from choose(world, "tape measure")
        while request := self.procedure.request():
            self.requests.append(request)
            self._set_down()
            yield from choose(world, request.course)
            while self.simulation.probe.finished_ms() is None:
                yield
            yield from pause(world, _SETTLE_MS)
            if "measure now" not in words_on(world):
                raise NotShown(f"the display says {words_on(world)!r}")
            x_mm, y_mm, _ = world.chassis.pose()
            ahead_mm, right_mm = _as_read(x_mm - MARK["x_mm"]), _as_read(y_mm - MARK["y_mm"])
            self.procedure.readings.append(Reading(request.course, ahead_mm, right_mm))
            yield from press(world)

    def _set_down(self) -> None:
        """On the mark, as nearly as the level's hand can."""
        off_mm, off_deg = self._level.start_error_mm, self._level.start_error_deg
        x_mm, y_mm, heading_deg = (self._hand.uniform(-most, most) for most in (off_mm, off_mm, off_deg))
        self.world.chassis.place(MARK["x_mm"] + x_mm, MARK["y_mm"] + y_mm, heading_deg)


def _as_read(length_mm: float) -> int:
    return TAPE_STEP_MM * round(length_mm / TAPE_STEP_MM)
