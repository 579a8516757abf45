"""A program's log: its moves, their lines, and a path that a `reset` does not break."""

import ast
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from host_tests.lib.log.recorder_rig import Rig, a_mission
from lib import moves
from lib.device import Fault
from posthunt.build.line_marks import marked
from posthunt.runlog.origins import Pose, find_origins
from posthunt.runlog.reader import parse_log

ROOT = Path(__file__).resolve().parents[3]


def test_each_move_comes_back_with_its_line_goal_outcome_and_end():
    log = parse_log(a_mission(Rig(kind=moves.MoveLog)), "the rig")
    assert [move[:5] for move in log.moves] == [
        (0, "7", "straight(500)", (700, 300, 0), "done"),
        (1.3, "arm.py:3", "turn(90)", (None, None, 90), "contact"),
    ]
    assert log.samples[log.moves[0].last_sample].pose == pytest.approx((700, 300, 0), abs=2)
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
    rig = Rig(kind=moves.MoveLog)
    rig.recorder.start("program")
    rig.recorder.begin("straight", (100,))
    rig.wait(400)
    rig.recorder.finish(error)
    log = parse_log(b"".join(rig.recorder.log.pieces()), "the rig")
    assert (log.ending(), log.fault, log.moves[0].outcome) == (ending, fault, "")


def test_a_move_whose_error_was_caught_ends_where_the_next_begins():
    rig = Rig(kind=moves.MoveLog)
    rig.recorder.start("program")
    for name in ("straight", "turn"):
        rig.recorder.begin(name, (100,))
        rig.wait(1000)
    rig.recorder.finish(None)
    log = parse_log(b"".join(rig.recorder.log.pieces()), "the rig")
    assert [log.move_end_s(move) for move in log.moves] == pytest.approx([1, 2], abs=0.2)


def test_a_flood_of_moves_costs_no_sample_of_a_match_and_is_counted():
    rig = Rig(kind=moves.MoveLog)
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


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("robot.turn(1)\nfor _ in 'ab':\n    robot.wait_for_button()", [1, 3, 3]),
        ('\ufeff"""é"""\r\nx = "走"; robot.turn(1); robot.turn((2),)\r\n', [2, 2]),
        ("import math\nrobot.turn(\n    (1),  # a comment, (\n)\nrobot.turn(\n    1  # one, two\n)", [2, 5]),
        ("def inner():\n    robot.turn(1)\n\nx = 0\nrobot.turn(inner(), speed=(1, 2))", [2, 5]),
        ("x = 0\nrobot.turn(**{})\nrobot.turn(n for n in ())\nrobot.turn(*[1])", ["", "", 4]),
        ("try:\n    robot.turn(1)\nfinally:\n    pass", [""]),
    ],
    ids=["loop", "as saved", "over lines", "nested", "stars", "no place for the import"],
)
def test_a_marked_program_makes_the_same_calls_and_each_knows_its_line(source, lines):
    def play(text):
        calls = []

        def move(*args, **keywords):
            calls.append((moves._line, len(args), keywords))
            moves._line = ""

        exec(text, {"robot": SimpleNamespace(turn=move, wait_for_button=move)})
        return calls

    calls = play(marked(source.encode()))
    assert [call[0] for call in calls] == lines
    assert [call[1:] for call in calls] == [call[1:] for call in play(source.encode())]
    assert ast.parse(marked(source)).body[-1].end_lineno == ast.parse(source.encode()).body[-1].end_lineno


def test_a_helper_of_functions_alone_names_its_file():
    names = {}
    exec(marked("def go(robot):\n    return robot.turn(1)  # no line end", "arm.py"), names)
    assert names["go"](SimpleNamespace(turn=lambda _: moves._line)) == "arm.py:2"
    moves.at("")


def test_source_that_cannot_be_read_is_left_for_the_compiler():
    assert [marked(source) for source in (b"robot.turn(", b"\xff")] == [b"robot.turn(", b"\xff"]


def test_real_micropython_runs_a_marked_program_and_writes_the_same_log(micropython, tmp_path):
    script = f"import sys; sys.path[:0] = [{str(ROOT)!r}, {str(ROOT / 'host_tests' / 'lib')!r}]\n" + marked(
        "from recorder_rig import Rig, a_mission\n"
        "from lib.log.move_log import MoveLog\n"
        "rig = Rig(kind=MoveLog)\n"
        "rig.wait(duration_ms=0)\n"
        "with open('run.phlog', 'wb') as file: file.write(a_mission(rig))"
    )
    subprocess.run([micropython, "-c", script], cwd=tmp_path, check=True)
    theirs = parse_log((tmp_path / "run.phlog").read_bytes(), "theirs")
    assert theirs.moves == parse_log(a_mission(Rig(kind=moves.MoveLog)), "ours").moves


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
