"""`sim --log`, `report` and `logs`, as a user types them."""

import json
import shlex
import struct
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from pybricksdev.ble.pybricks import Command, Event

from host_tests.scenes import post
from host_tests.tools.hubs.test_flash_ev3 import Brick
from posthunt.build.line_marks import marked
from posthunt.cli import main
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.replay.verdict import judge
from posthunt.runlog.reader import parse_log, read_log
from posthunt.sim.simulation import Simulation

HUB_LOG = Path(__file__).with_name("hub-v1.phlog").read_bytes()
ONE_POST = "[[post]]\nnumber = 1\nx_mm = 1800\ny_mm = 0\nfacing_deg = 180\n"
DRIVES = """\
from hw.config import Hub, Settings
from lib.rover import Rover

with Rover(Hub, Settings) as robot:
    robot.straight(600)
    robot.turn(90)
    robot.straight(400)
"""


@pytest.fixture
def posthunt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("arena.toml").write_text(ONE_POST)
    return lambda arguments: CliRunner().invoke(main, shlex.split(arguments), catch_exceptions=False)


@pytest.mark.parametrize("robot", ["ev3", "spike"])
def test_a_simulated_log_tells_the_run_that_sim_printed(posthunt, robot):
    command = f"sim arena.toml --robot {robot} --json"
    recorded = posthunt(f"{command} --log run.phlog --report run.html")
    assert recorded.stdout == posthunt(command).stdout
    printed = json.loads(recorded.stdout)

    log = read_log(Path("run.phlog"))
    assert [change.mode for change in log.changes] == printed["modes"][1:]
    assert log.taken() == [(printed["time_s"], 1)] and not log.warnings()
    assert log.truth.posts[0][:4] == (1, 1800, 0, 180) and 0 < max(log.pose_errors_mm()) < 150
    headline = f"Clean run: took 1 of 1 post in {printed['time_s']:.1f} s."
    assert headline in Path("run.html").read_text(encoding="utf-8")
    assert posthunt("report run.phlog --out again.html").stdout.startswith(headline)


def test_a_post_that_never_lights_is_kept_dark_in_the_truth(posthunt):
    Path("arena.toml").write_text(ONE_POST.replace("facing_deg = 180", "facing_deg = 90\nlit = false"))
    Path("robot.toml").write_text('extends = "ev3"\n[contest]\ntime_limit_s = 10\n')
    assert posthunt("sim arena.toml --robot robot.toml --json --log run.phlog").exit_code == 1
    log = read_log(Path("run.phlog"))
    assert (log.truth.posts[0].number, log.truth.unlit) == (1, [1])


def test_track_follows_an_exported_log_to_where_the_robot_was(posthunt):
    Path("mine.py").write_text(DRIVES)
    assert posthunt("sim --empty --level ideal --program mine.py --json --log run.phlog").exit_code == 0
    result = posthunt("report run.phlog --csv run.csv")
    assert result.exit_code == 0 and result.stdout.startswith("mine.py ended after")

    tracked = posthunt("track run.csv --json")
    end = json.loads(tracked.stdout)
    assert not tracked.stderr
    true = [float(cell) for cell in Path("run.csv").read_text().splitlines()[-1].split(",")[3:]]
    assert true == pytest.approx([600, 400, 90], abs=10)
    assert (end["x_mm"], end["y_mm"]) == pytest.approx(true[:2], abs=5)
    assert end["heading_deg"] == pytest.approx(true[2], abs=1)


def test_a_hubs_log_exports_no_belief_as_truth(posthunt):
    Path("run.phlog").write_bytes(HUB_LOG)
    posthunt("report run.phlog --csv run.csv")
    assert Path("run.csv").read_text().startswith("time_s,left_ticks,right_ticks\n")
    end = json.loads(posthunt("track run.csv --robot spike --json").stdout)
    assert [end["x_mm"], end["y_mm"], end["heading_deg"]] == pytest.approx(
        list(read_log(Path("run.phlog")).samples[-1].pose), abs=10
    )


def test_a_program_that_crashes_leaves_its_error_in_the_log(posthunt):
    Path("mine.py").write_text(DRIVES.replace("robot.turn(90)", "1 / 0"))
    assert posthunt("sim --empty --program mine.py --json --log run.phlog").exit_code == 1
    assert "mine.py:6: ZeroDivisionError" in posthunt("report run.phlog").stdout


TABLE = """\
floor = {length_mm = 2362, width_mm = 1143}
start = {x_mm = 200, y_mm = 300}
goal = {x_mm = 800, y_mm = 700, within_mm = 40}
box = [{x_mm = 1500, y_mm = 500, length_mm = 200, width_mm = 150}]
"""


def test_a_missions_log_has_its_table_and_each_move_with_its_line(posthunt):
    Path("table.toml").write_text(TABLE)
    Path("mine.py").write_text(DRIVES.replace("robot:\n", "robot:\n    robot.reset(200, 300)\n"))
    assert posthunt("sim table.toml --robot prime --program mine.py --json --log run.phlog").exit_code == 0
    log = read_log(Path("run.phlog"))
    assert [move[1:5] for move in log.moves] == [
        ("6", "straight(600)", (800, 300, 0), "done"),
        ("7", "turn(90)", (800, 300, 90), "done"),
        ("8", "straight(400)", (800, 700, 90), "done"),
    ]
    scenery = log.truth.scenery
    assert (scenery.boxes, scenery.walls[1]) == ([(1500, 500, 200, 150)], (0, 0, 2362, 0))
    assert max(log.pose_errors_mm()) < 40 and not log.uses("front_sonar")
    assert "at its goal" in posthunt("report run.phlog").stdout


@pytest.mark.parametrize(
    ("ending", "place", "headline"),
    [
        ("robot.reset(1000, 500, 90); robot.straight(400)", "--empty", "mine.py ended after"),
        ("robot.wait(400000)", "--empty", "Not clean: cut off at mine.py:5"),
        ("raise SystemExit(1)", "--empty", "Not clean: gave up at mine.py:5"),
        ("robot.straight(50)", "table.toml", "Not clean: missed the goal by"),
        ("robot.straight(900)", "two.toml", "Not clean: it ended with posts left. Took 1 of 2 posts."),
    ],
)
def test_sim_and_the_page_give_a_program_one_verdict(posthunt, ending, place, headline):
    Path("table.toml").write_text(TABLE)
    Path("two.toml").write_text(
        ONE_POST.replace("1800", "800") + ONE_POST.replace("number = 1", "number = 2")
    )
    Path("robot.toml").write_text('extends = "ev3"\n[contest]\ntime_limit_s = 10\n')
    Path("mine.py").write_text(DRIVES.partition("robot.straight")[0] + ending)
    played = posthunt(f"sim {place} --robot robot.toml --program mine.py --json --log run.phlog")
    log = read_log(Path("run.phlog"))
    verdict = judge(log)
    assert verdict.headline.startswith(headline) and verdict.good == (played.exit_code == 0)
    assert bool(verdict.troubles) != verdict.good and max(log.pose_errors_mm()) < 50


def test_a_program_saves_its_log_on_a_hub_with_files(tmp_path):
    (tmp_path / "mine.py").write_text(DRIVES)
    simulation = Simulation(load_robot("spike"), LEVELS["standard"], 0, Arena())
    assert simulation.run(tmp_path / "mine.py").clean
    log = parse_log(bytes(simulation.disk.files["runlogs/run-0001.phlog"]), "the hub")
    assert [move.line for move in log.moves] == ["5", "6", "7"] and judge(log).good and not log.warnings()


def test_a_flashed_program_waits_to_send_its_log_from_a_hub_with_no_files(tmp_path):
    (tmp_path / "mine.py").write_text(DRIVES + marked("", keeps_log=True))
    simulation = Simulation(load_robot("ev3"), LEVELS["ideal"], 0, Arena())
    world, console, printed = simulation.world, simulation.console, bytearray()
    console.listener = printed.extend
    world.at(15_000, lambda: console.typed.extend(b"L"))  # long after the last move
    world.at(16_000, world.press)
    assert simulation.run(tmp_path / "mine.py").ended == "finished"
    sent = b"".join(bytes.fromhex(line.split()[1]) for line in printed.decode().splitlines()[1:-1])
    assert len(parse_log(sent, "the hub").moves) == 3


def test_a_program_that_never_makes_a_robot_has_no_log(posthunt):
    Path("mine.py").write_text("pass\n")
    result = posthunt("sim --empty --program mine.py --json --log run.phlog")
    assert result.exit_code == 1 and "no log to save" in result.stderr and not Path("run.phlog").exists()


def test_report_says_that_a_log_is_cut_and_still_writes_the_page(posthunt):
    Path("run.phlog").write_bytes(HUB_LOG[:1100])
    result = posthunt("report run.phlog")
    assert result.exit_code == 0 and "run.phlog: The log is cut or damaged" in result.stderr
    assert "cut or damaged" in Path("run.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report arena.toml", "not a run log"),
        ("report absent.phlog", "absent.phlog: No such file"),
        ("report run.phlog --out run.phlog", "already uses that file"),
        ("report run.phlog --csv ./run.phlog", "already uses that file"),
        ("report run.phlog --out absent/run.html", "absent"),
        ("sim arena.toml --log arena.toml", "already uses that file"),
        ("sim --log same --report same", "already uses that file"),
        ("logs --port COM5", "add --robot spike"),
    ],
)
def test_bad_input_is_named_and_harms_no_file(posthunt, arguments, message):
    Path("run.phlog").write_bytes(HUB_LOG)
    result = posthunt(arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {
        "run.phlog": HUB_LOG,
        "arena.toml": Path("arena.toml").read_bytes(),
    }
    assert Path("arena.toml").read_text() == ONE_POST


# SPIKE: real mpremote, and the real firmware on real MicroPython.


def test_logs_fetches_the_run_that_a_flashed_hub_has_just_played(posthunt, spike_hub, monkeypatch):
    quick = SimpleNamespace(monotonic=time.monotonic, sleep=lambda seconds: time.sleep(seconds / 10))
    monkeypatch.setattr("mpremote.transport_serial.time", quick)  # a socket needs none of its rests
    monkeypatch.setattr("posthunt.commands.flash.LISTEN_AFTER_RESTART_S", 0)
    port = f"--robot spike --port {spike_hub.port}"
    assert posthunt(f"flash {port}").exit_code == 0
    spike_hub.wait_for(lambda: any("classic" in shown for shown in spike_hub.events("display")))
    spike_hub.press("centre")
    spike_hub.wait_for(lambda: spike_hub.events("turned A"))
    spike_hub.press("centre")
    saved = spike_hub.disk / "runlogs" / "run-0001.phlog"
    spike_hub.wait_for(saved.exists)

    result = posthunt(f"logs {port}")
    assert result.exit_code == 0 and "run-0001.phlog: A button stopped it" in result.stdout
    assert Path("logs/run-0001.phlog").read_bytes() == saved.read_bytes()
    log = read_log(Path("logs/run-0001.phlog"))
    assert not log.damaged and log.samples[-1].left_ticks != 0


def test_logs_replaces_no_file_and_takes_damaged_logs_too(posthunt, spike_hub):
    command = f"logs --robot spike --port {spike_hub.port}"
    result = posthunt(command)
    assert result.exit_code == 1 and "holds no log" in result.stderr

    on_hub = {"run-0001.phlog": HUB_LOG, "run-0002.phlog": b"junk", "unfinished.phlog": HUB_LOG[:1100]}
    (spike_hub.disk / "runlogs").mkdir()
    for name, content in on_hub.items():
        (spike_hub.disk / "runlogs" / name).write_bytes(content)
    Path("logs").mkdir()
    Path("logs/run-0001.phlog").write_bytes(b"another hub's")
    Path("logs/run-0002.phlog").write_bytes(b"junk")

    first, second, third, advice = posthunt(command).stdout.splitlines()
    assert "run-0001-2.phlog: A fault stopped it" in first
    assert "(fetched before): not a run log" in second
    assert "cut or damaged" in third and "posthunt report" in advice
    assert Path("logs/run-0001.phlog").read_bytes() == b"another hub's"
    assert {path.name: path.read_bytes() for path in (spike_hub.disk / "runlogs").iterdir()} == on_hub


# EV3: real pybricksdev, whose USB messages reach the simulated firmware's stdin and stdout.


class TalkingBrick(Brick):
    def __init__(self):
        super().__init__()
        self.printed = b""  # what the program answers with

    def _write(self, message):
        if message[:2] != bytes([2, Command.WRITE_STDIN]):
            super()._write(message)
            return
        assert message[2:] == b"L"
        self._replies.put(struct.pack("<BI", 1, 0))
        for start in range(0, len(self.printed), 62):
            self._replies.put(bytes([2, Event.WRITE_STDOUT]) + self.printed[start : start + 62])


@pytest.fixture
def brick(monkeypatch):
    brick = TalkingBrick()
    monkeypatch.setattr("usb.core.find", lambda **_: [brick])
    return brick


def answer(scene):
    """What the firmware prints when it is sent an L."""
    printed = bytearray()
    scene.simulation.console.listener = printed.extend
    scene.simulation.console.typed += b"L"
    scene.wait(1000)
    return bytes(printed)


@pytest.fixture
def played(stage):
    """An EV3 that has played for 3 s, and shows its result."""
    scene = stage(post(1, 1800, 0))
    scene.press()
    scene.wait(3000)
    scene.press()
    return scene


def test_an_ev3_sends_its_last_run_when_asked_even_from_standby(posthunt, brick, played):
    brick.printed = answer(played)
    result = posthunt("logs")
    assert result.exit_code == 0 and "run.phlog: A button stopped it" in result.stdout
    assert Path("logs/run.phlog").read_bytes() == b"".join(played.runner.recorder.log.pieces())
    assert brick.running

    played.press()
    assert played.mode == "standby"
    brick.printed = answer(played)
    assert "(fetched before)" in posthunt("logs").stdout


def test_a_line_lost_on_the_way_ends_the_log_there(posthunt, brick, played):
    lines = answer(played).splitlines(keepends=True)
    brick.printed = b"".join(lines[:7] + lines[8:])
    assert "cut or damaged" in posthunt("logs").stdout


def test_an_ev3_with_nothing_to_send_says_why(posthunt, brick, stage, monkeypatch):
    brick.printed = answer(stage(post(1, 1800, 0)))
    assert "holds no log" in posthunt("logs").stderr

    monkeypatch.setattr("posthunt.hubs.pybricks_link.ANSWER_S", 0.5)
    brick.printed = b""
    assert "sends no log" in posthunt("logs").stderr

    brick.running = False
    result = posthunt("logs")
    assert result.exit_code == 1 and "No program is running" in result.stderr
    assert not Path("logs").exists()
