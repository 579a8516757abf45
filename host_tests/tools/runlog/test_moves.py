"""A program's log: its moves, their lines, and a path that a `reset` does not break."""

import subprocess
from pathlib import Path

import pytest

from host_tests.lib.log.recorder_rig import Rig, a_mission
from lib.device import Fault
from lib.log.move_log import MoveLog
from posthunt.runlog.origins import Pose, find_origins
from posthunt.runlog.reader import parse_log

ROOT = Path(__file__).resolve().parents[3]


def test_each_move_comes_back_with_its_line_goal_outcome_and_end():
    log = parse_log(a_mission(Rig(kind=MoveLog)), "the rig")
    assert [move[:5] for move in log.moves] == [
        (0, "6", "reset(200, 300, 0)", (None, None, None), "done"),
        (0, "7", "straight(500)", (700, 300, 0), "done"),
        (1.3, "arm.py:3", "turn(90)", (None, None, 90), "contact"),
    ]
    assert log.samples[log.moves[1].last_sample].pose == pytest.approx((700, 300, 0), abs=2)
    assert (log.ending(), log.opened, log.damaged) == ("ended", ["left_motor", "right_motor"], False)
    assert log.path()[0] == (200, 300, 0)  # and no leg from (0, 0) to there


@pytest.mark.parametrize(
    ("error", "ending", "fault"),
    [
        (Fault("no floor on E"), "fault", "no floor on E"),
        (KeyError(3), "fault", "KeyError(3)"),
        (SystemExit(), "stopped", ""),
    ],
)
def test_a_move_that_an_error_ends_has_no_outcome(error, ending, fault):
    rig = Rig(kind=MoveLog)
    rig.recorder.start("program")
    rig.recorder.begin("straight", (100,))
    rig.wait(400)
    rig.recorder.finish(error)
    log = parse_log(b"".join(rig.recorder.log.pieces()), "the rig")
    assert (log.ending(), log.fault, log.moves[0].outcome) == (ending, fault, "")


def test_a_move_whose_error_was_caught_ends_where_the_next_begins():
    rig = Rig(kind=MoveLog)
    rig.recorder.start("program")
    for name in ("straight", "turn"):
        rig.recorder.begin(name, (100,))
        rig.wait(1000)
    rig.recorder.finish(None)
    log = parse_log(b"".join(rig.recorder.log.pieces()), "the rig")
    assert [log.move_end_s(move) for move in log.moves] == pytest.approx([1, 2], abs=0.2)


def test_a_flood_of_moves_costs_no_sample_of_a_match_and_is_counted():
    rig = Rig(kind=MoveLog)
    rig.recorder.start("program")
    for _ in range(1500):
        for name, amount, duration_ms in (("turn", 1, 80), ("wait", 20, 20)):
            rig.recorder.begin(name, (amount,), (1, 2, 3))
            rig.wait(duration_ms)
            rig.recorder.end("done")
    rig.recorder.finish(None)
    log = parse_log(b"".join(rig.recorder.log.pieces()), "the rig")
    assert log.full_at_s is None and len(log.moves) > 300
    assert len(log.moves) + sum(skip.changes for skip in log.skips) == 1500
    assert "moves are left out" in log.warnings()[0]


def test_real_micropython_writes_the_same_log(micropython, tmp_path):
    script = f"import sys; sys.path[:0] = [{str(ROOT)!r}, {str(ROOT / 'host_tests' / 'lib' / 'log')!r}]\n" + (
        "from recorder_rig import Rig, a_mission\n"
        "from lib.log.move_log import MoveLog\n"
        "rig = Rig(kind=MoveLog)\n"
        "with open('run.phlog', 'wb') as file: file.write(a_mission(rig))"
    )
    subprocess.run([micropython, "-c", script], cwd=tmp_path, check=True)
    theirs = parse_log((tmp_path / "run.phlog").read_bytes(), "theirs")
    assert theirs.moves == parse_log(a_mission(Rig(kind=MoveLog)), "ours").moves


@pytest.mark.parametrize(
    ("believed", "true", "path"),
    [
        ([(0, 0, 0), (1000, 500, 90), (1000, 700, 90)], [(0, 0, 0), (0, 0, 0), (200, 0, 0)], None),
        ([(0, 0, 0), (200, 200, 0), (400, 200, 0)], [(200, 200, 0), (200, 200, 0), (400, 200, 0)], None),
        ([(0, 0, 0), (900, 0, 90), (0, 0, 0), (50, 0, 0)], None, [(900, 0, 90), (900, 50, 90)]),
        ([(0, 0, 0), (900, 0, 0), (880, 0, 2), (930, 0, 2)], None, [(880, 0, 2), (930, 0, 2)]),
        ([(0, 0, 0), (250, 0, 0), (0, 0, 0), (250, 0, 0)], None, [(250, 0, 0), (500, 0, 0)]),
    ],
    ids=["starts elsewhere", "starts on a table", "a new origin on the way", "a correction", "a bare reset"],
)
def test_a_declared_pose_draws_no_leg_and_makes_no_error(believed, true, path):
    believed, true = [Pose(*pose) for pose in believed], true and [Pose(*pose) for pose in true]
    origins = find_origins(believed, [1 if true else 2], true)
    drawn = [origin.place(pose) for origin, pose in zip(origins, believed, strict=True)]
    assert (drawn == true) if true else (drawn[2:] == path)
