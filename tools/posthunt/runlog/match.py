"""What the judge saw of a run: its launches, touches and tasks. Times are in seconds on the judge's clock."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from posthunt.runlog.origins import Pose

Seconds = Annotated[float, Field(ge=-1e6, le=1e6)]


class Launch(NamedTuple):
    """From its end to the next one's beginning, the robot is in someone's hands."""

    name: str
    time_s: Seconds
    end_s: Seconds
    mark: Pose | None = None  # where the table says that it starts. A hub knows neither this
    stood: Pose | None = None  # nor where the hand really put it


def is_in_hand(launches: Sequence[Launch], time_s: float) -> bool:
    return any(last.end_s < time_s < launch.time_s for last, launch in pairwise(launches))


class Touch(NamedTuple):
    """A body that rattles on a thing makes one touch."""

    time_s: Seconds
    end_s: Seconds
    thing: str  # its name in the table, or such as "box[2]", "post 3" and "the wall at x = 0"
    kind: str  # "post", "leg", "wall", "box" or "object"
    part: str  # of the robot: such as "nose", "left side", "rear right corner" and "parts[1]"
    x_mm: float
    y_mm: float


class TaskResult(NamedTuple):
    name: str
    points: int  # that it is worth
    met: bool
    time_s: Seconds  # when it was met, or came nearest, or its object last moved, or the robot touched
    miss: str = ""  # by how much, in words
    off_mm: float = 0  # how far the axle or the object then was from the task's place


class Match(BaseModel, allow_inf_nan=False):
    """As a log holds it, in JSON."""

    opened_s: Seconds = 0  # when the recorder's own clock began
    time_limit_s: Seconds | None = None
    launches: list[Launch] = []
    touches: list[Touch] = []
    tasks: list[TaskResult] = []
