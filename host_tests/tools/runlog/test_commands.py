"""`sim --log` and `report`, as a user types them."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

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
        ("5", "reset(200, 300, 0)", (None, None, None), "done"),
        ("6", "straight(600)", (800, 300, 0), "done"),
        ("7", "turn(90)", (800, 300, 90), "done"),
        ("8", "straight(400)", (800, 700, 90), "done"),
    ]
    scenery = log.truth.scenery
    (box,) = scenery.things
    assert (box.x_mm, box.y_mm, box.length_mm, box.width_mm) == (1500, 500, 200, 150)
    assert scenery.walls[1] == (0, 0, 2362, 0)
    assert max(log.pose_errors_mm()) < 40 and not log.uses("front_sonar")
    assert "at its goal" in posthunt("report run.phlog").stdout


@pytest.mark.parametrize(
    ("ending", "place", "headline"),
    [
        ("robot.reset(1000, 500, 90); robot.straight(400)", "--empty", "mine.py ended after"),
        ("robot.wait(400000)", "--empty", "Not clean: its time ran out, and it was cut off at mine.py:5"),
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
    (tmp_path / "mine.py").write_text(DRIVES)
    simulation = Simulation(load_robot("ev3"), LEVELS["ideal"], 0, Arena())
    world, console, printed = simulation.world, simulation.console, bytearray()
    console.listener = printed.extend
    del simulation.firmware.on_load["lib.log.move_log"]  # so nobody dismisses it at once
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
