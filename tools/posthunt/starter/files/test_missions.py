"""Run these with `pytest` after each change. They play main.py in the simulator."""

from pathlib import Path

from posthunt.testing import campaign, simulate

HERE = Path(__file__).parent
PROGRAM, TABLE, ROBOT = HERE / "main.py", HERE / "table.toml", HERE / "robot.toml"


def test_every_task_is_met() -> None:
    run = simulate(PROGRAM, arena=TABLE, robot=ROBOT)
    assert run.clean, run.cause
    assert run.tasks["tower"]


def test_it_works_in_a_real_hall() -> None:
    """At "gym" the motors are weaker, the tyres slip, and the robot is set down a little askew."""
    runs = campaign(PROGRAM, arena=TABLE, robot=ROBOT, level="gym", runs=3)
    assert runs.clean == runs.runs, runs.failures
