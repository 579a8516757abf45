"""How long a Pybricks program of 150 s takes to simulate, and how soon `sim` starts. All in CPU time.

python tools/benchmarks/pybricks_speed.py
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from posthunt.testing import simulate

ROBOT = """
from pybricks.hubs import PrimeHub
from pybricks.parameters import Direction, Port
from pybricks.pupdevices import ColorSensor, Motor
from pybricks.robotics import DriveBase
from pybricks.tools import StopWatch, multitask, run_task, wait

hub, watch = PrimeHub(), StopWatch()
base = DriveBase(Motor(Port.A, Direction.COUNTERCLOCKWISE), Motor(Port.B), 56, 112)
arm, fork, sensor = Motor(Port.C), Motor(Port.D), ColorSensor(Port.E)
base.use_gyro(True)
"""
PROGRAMS = {
    "moves": """
while watch.time() < 150000:
    base.straight(400)
    arm.run_angle(500, 90)
    fork.run_angle(500, 90, wait=False)
    base.turn(90)
""",
    "tasks": """
async def main():
    while watch.time() < 150000:
        await multitask(base.straight(400), arm.run_angle(500, 90), fork.run_angle(500, 90))
        await base.turn(90)
run_task(main())
""",
    "a loop every 10 ms": """
while watch.time() < 150000:
    base.drive(150, 30 + sensor.reflection() / 10)
    wait(10)
""",
    "a loop with no wait": """
while watch.time() < 150000:
    base.drive(150, 30 + sensor.reflection() / 10)
""",
}
_TRIES = 3


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "main.py"
        program.write_text(ROBOT)
        command = [sys.executable, "-m", "posthunt", "sim", "--json", "--program", str(program)]
        for _ in range(_TRIES):
            subprocess.run(command, check=True, capture_output=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(f"sim, from start to end, with no move: {(used.ru_utime + used.ru_stime) / _TRIES:.2f} s")
        simulate(program)  # so that the imports are not counted again
        for name, text in PROGRAMS.items():
            program.write_text(ROBOT + text)
            began_s = time.process_time()
            run = simulate(program, seed=500_000)
            print(f"{name}: {run.duration_s:.0f} s simulated in {time.process_time() - began_s:.2f} s")


if __name__ == "__main__":
    main()
