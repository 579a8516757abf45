"""On Pybricks the heap is what the slots leave. The log makes do with it, and never costs the run."""

import subprocess
from pathlib import Path

import pytest

from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.runlog.reader import read_log
from posthunt.sim.simulation import Simulation

ROOT = Path(__file__).resolve().parents[3]
CROWDED = """\
import gc
from recorder_rig import Rig, a_mission
from lib.log.move_log import MoveLog
gc.collect()
scraps, other_slots = [None] * 80, None
for place in range(80):
    scraps[place], other_slots = bytearray(400), (other_slots, bytearray(200))
gap = bytearray({gap_bytes})
try:
    while True:
        other_slots = (other_slots, 1, 2, 3, 4, 5)
except MemoryError:
    gap = None
    scraps.clear()
rig = Rig(kind=MoveLog)
programs_own = [bytearray(100) for _ in range(20)]
content = a_mission(rig)
other_slots = None
with open("run.phlog", "wb") as file:
    file.write(content)
print(rig.recorder.holds_s)
"""


@pytest.mark.parametrize(("gap_bytes", "least_s", "most_s"), [(0, 0, 0), (8000, 20, 60), (30000, 150, 225)])
def test_the_log_takes_what_the_heap_can_spare(micropython_129, tmp_path, gap_bytes, least_s, most_s):
    """The heap has one gap, and 32 kB in scraps."""
    script = f"import sys; sys.path[:0] = {[str(ROOT), str(Path(__file__).parent)]}\n" + CROWDED
    command = [micropython_129, "-X", "heapsize=256K", "-c", script.format(gap_bytes=gap_bytes)]
    played = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert played.returncode == 0, played.stdout + played.stderr
    assert least_s <= int(played.stdout) <= most_s
    if gap_bytes:
        log = read_log(tmp_path / "run.phlog")
        assert [move.outcome for move in log.moves] == ["done", "done", "contact"] and not log.damaged


def test_prime_says_so_when_the_firmware_itself_has_no_room(capsys):
    def one_buffer_only(size, made=[]):  # noqa: B006
        made.append(size)
        if len(made) > 1:
            raise MemoryError
        return bytearray(size)

    simulation = Simulation(load_robot("prime"), LEVELS["ideal"], 0, Arena())
    simulation.firmware.builtins["bytearray"] = one_buffer_only
    assert not simulation.run(ROOT / "docs/examples/square.py").clean
    assert "other slots leave too little memory" in capsys.readouterr().out
    assert simulation.world.chassis.pose() == (0, 0, 0)
