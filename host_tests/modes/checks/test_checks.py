"""The checks of each motion and mode, through the hub's buttons, and `posthunt check`."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from posthunt.checks.operator import NotShown, choose, operate, pause, press, wait_for
from posthunt.checks.play import bound_text, play_trial
from posthunt.checks.trials import trials
from posthunt.cli import main
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation
from posthunt.sim.world.truth import draw_truth

STANDARD = LEVELS["standard"]
EV3 = load_robot("ev3")
EVERY_TRIAL = [
    pytest.param(robot, trial, id=f"{robot.extends}: {trial.check}: {trial.set_up}")
    for robot in (EV3, load_robot("spike"))
    for trial in trials(robot)
]


def first_trial(check):
    return next(trial for trial in trials(EV3) if trial.check == check)


def check(*words):
    return CliRunner().invoke(main, ["check", *words])


@pytest.mark.parametrize(("robot", "trial"), EVERY_TRIAL)
def test_a_sound_robot_passes(robot, trial):
    assert [finding for finding in play_trial(trial, robot, STANDARD, 0) if not finding.passed] == []


@pytest.mark.parametrize("name", ["straight", "turn 180", "circle", "3 sidestep", "4 centre"])
def test_a_badly_calibrated_robot_fails_by_the_tape_though_its_display_is_content(name, monkeypatch):
    def with_other_wheels(robot, *args):
        return draw_truth(robot.changed("drive", left_wheel_mm=87, right_wheel_mm=88), *args)

    monkeypatch.setattr("posthunt.sim.world.world.draw_truth", with_other_wheels)
    display, *measures = play_trial(first_trial(name), EV3, STANDARD, 0)
    assert display.passed and not all(measure.passed for measure in measures)


@pytest.mark.parametrize(
    "name", ["square up", "6 orbit scan", "7 approach", "8 orbit", "9 identify", "10 capture"]
)
def test_a_check_says_so_when_its_post_is_not_there(name):
    display, *_ = play_trial(first_trial(name)._replace(posts=()), EV3, STANDARD, 0)
    assert display.found.startswith("no post") and not display.passed


@pytest.mark.parametrize("name", ["11 line", "12 recover"])
def test_a_guard_that_never_fires_fails_its_check(name):
    display, *_ = play_trial(first_trial(name)._replace(posts=(), start_x_mm=0), EV3, STANDARD, 0)
    assert display.found.startswith("done") and not display.passed


def test_the_line_check_ends_tidily_on_a_post():
    trial = first_trial("11 line")._replace(posts=first_trial("12 recover").posts, start_x_mm=0)
    assert play_trial(trial, EV3, STANDARD, 0)[0].found.startswith("caught")


@pytest.mark.parametrize("menu", ["motions", "modes"])
def test_the_simulator_and_the_docs_have_every_check_of_the_menu(menu):
    simulation = Simulation(EV3, STANDARD, 0, Arena())
    operate(simulation, choose(simulation.world, menu))
    listed = [trial for trial in trials(EV3) if trial.menu == menu]
    on_hub = [line.name for line in simulation.runner.run.menu.lines]
    assert on_hub == [*dict.fromkeys(trial.check for trial in listed), "back"]
    docs = (Path(__file__).resolve().parents[3] / "docs/checks.md").read_text(encoding="utf-8")
    for trial in (each for each in listed if not each.check.startswith("turn")):  # these share one row
        rows = "".join(row for row in docs.splitlines() if row.startswith(f"| `{trial.check}`"))
        assert rows and all(f"{m.what}: {bound_text(m)}" in rows for m in trial.measures), trial.check


@pytest.mark.parametrize("hub", ["ev3", "spike"])
def test_a_check_can_be_stopped_and_repeated_and_back_leads_to_the_contest(hub):
    simulation = Simulation(load_robot(hub), STANDARD, 0, Arena())
    world = simulation.world

    def script():
        yield from choose(world, "motions", "turn 180")
        yield
        yield from press(world)
        yield from wait_for(world, "button")
        yield from press(world)
        yield from wait_for(world, "turn 180")
        yield from press(world)
        yield from wait_for(world, "done")
        yield from press(world)
        yield from choose(world, "back")
        yield from wait_for(world, "motions")
        yield from choose(world, "classic")
        yield from pause(world, 500)

    result = operate(simulation, script())
    assert result.modes.count("motion") == 2 and "search_ahead" in result.modes


def test_a_check_of_the_wheels_needs_no_sensor():
    simulation = Simulation(EV3, STANDARD, 0, Arena())
    world = simulation.world
    for port in ("S1", "S2", "S3", "S4"):
        world.unplug(port)

    def script():
        yield from choose(world, "motions", "turn 90")
        yield from wait_for(world, "done")

    assert operate(simulation, script()).samples[-1].true[2] == pytest.approx(90, abs=4)


def test_the_person_gives_up_on_a_name_that_the_menu_lacks():
    simulation = Simulation(EV3, STANDARD, 0, Arena())
    with pytest.raises(NotShown, match="the menu has no 'dance'"):
        operate(simulation, choose(simulation.world, "dance"))


@pytest.mark.parametrize(
    ("words", "names"),
    [
        (["turn", "-90"], {"turn -90"}),
        (["Square_Up"], {"square up"}),
        (["3"], {"3 sidestep"}),
        (["sidestep"], {"3 sidestep"}),
        (["wiring"], {"wiring"}),
    ],
)
def test_the_command_picks_checks_by_name(words, names):
    ran = check(*words, "--level", "ideal", "--json")
    assert ran.exit_code == 0, ran.output
    assert {result["check"] for result in json.loads(ran.stdout)["results"]} == names


def test_the_command_exits_with_1_on_a_failure_and_marks_it(tmp_path):
    level = tmp_path / "stiff.toml"
    level.write_text('extends = "ideal"\nfriction_duty_pct = 100\n')
    ran = check("straight", "--level", str(level))
    assert ran.exit_code == 1
    assert "FAIL  motions > straight" in ran.stdout and "! forward: 0.0 mm" in ran.stdout


def test_an_unknown_name_is_bad_input_and_lists_the_checks():
    ran = check("dance")
    assert ran.exit_code == 2 and "7 approach" in ran.stderr
