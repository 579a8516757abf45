import textwrap

import pytest

from posthunt.testing import simulate

ROBOT = """\
from pybricks.hubs import PrimeHub; from pybricks.parameters import *; from pybricks.pupdevices import *
from pybricks.robotics import DriveBase; from pybricks.tools import *
hub = PrimeHub(); left, right = Motor(Port.A, Direction.COUNTERCLOCKWISE), Motor(Port.B)
base = DriveBase(left, right, 56, 112)
"""  # so a test's own text begins on line 5


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes a file in the team's folder. main.py begins with the robot, unless the text has imports."""
    monkeypatch.chdir(tmp_path)

    def write(text, name="main.py"):
        text = textwrap.dedent(text).lstrip("\n")
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(
            ROBOT + text if name == "main.py" and "from pybricks" not in text else text
        )
        return name

    return write


@pytest.fixture
def play(save):
    return lambda text, level="ideal", **flags: simulate(save(text), level=level, **flags)
