"""The firmware on real MicroPython, fed the readings of a simulated run."""

from dataclasses import replace
from functools import cache

import pytest

from playback.player import Player
from playback.tape import record
from posthunt.build.firmware import PACKAGES, firmware_root
from posthunt.hubs.profiles import PROFILES
from posthunt.inputs.arena import Arena, Post
from posthunt.inputs.robot_file import STRATEGIES, load_robot

HUNTERS = [name for name, profile in PROFILES.items() if profile.hunts]
# The strategies are the same code on every hub, so each need only meet both kinds of IR sensor.
RUNS = [
    (hub, strategy)
    for hub in HUNTERS
    for strategy in STRATEGIES
    if hub in ("spike", "ev3") or strategy == "planner"
]
TWO_POSTS = [
    Post(number=1, x_mm=1100, y_mm=0, facing_deg=180),
    Post(number=2, x_mm=1900, y_mm=600, facing_deg=-90),
]
# A 64-bit interpreter holds at least this many times what the hub's 32-bit one does, for this firmware.
WIDER_HEAP = 1.4


@cache
def tape_of(hub, strategy):
    """The hunt is the same on every hub, so one run is of a whole arena and the others of a short one."""
    arena = None if (hub, strategy) == ("spike", "planner") else Arena(post=TWO_POSTS)
    return record(load_robot(hub).changed("contest", strategy=strategy), seed=1, arena=arena)


@cache
def program_tape_of(hub):
    return record(load_robot(hub), 1, arena=Arena(), program=firmware_root() / "docs/examples/spin_180.py")


def assert_follows(micropython, tape, folder, **keywords):
    is_old = "1.13" in micropython.parents[1].name
    if is_old:
        tape = tape.until_the_runs_end()  # it prints 585.0 with twelve more digits, and so saves a longer log
    playback = Player(micropython, tape, folder).play(**keywords)
    assert (playback.difference, playback.fault) == ("", "")
    assert playback.modes == tape.modes
    assert playback.played == len(tape.entries) > 500
    if not is_old:
        assert {name: (folder / name).read_bytes() for name in tape.disk.files} == tape.disk.files
    return playback


@pytest.mark.parametrize(("hub", "strategy"), RUNS)
def test_a_whole_run_has_the_same_modes_and_duties_as_on_cpython(micropython, hub, strategy, tmp_path):
    tape = tape_of(hub, strategy)
    assert tape.result.taken and tape.result.modes[-1] == "finished"
    assert_follows(micropython, tape, tmp_path)


@pytest.mark.parametrize("hub", PROFILES)
def test_so_has_a_teams_program(micropython, hub, tmp_path):
    tape = program_tape_of(hub)
    assert tape.result.cause is None and abs(tape.result.samples[-1].true[2]) > 170
    assert_follows(micropython, tape, tmp_path)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_run_fits_spikes_heap_and_one_of_half_the_size_does_not(micropython_129, strategy, tmp_path):
    player = Player(micropython_129, tape_of("spike", strategy), tmp_path)
    heap_bytes = round(WIDER_HEAP * PROFILES["spike"].heap_bytes)
    assert player.fits(heap_bytes) and not player.fits(heap_bytes // 2)


def test_a_firmware_that_drives_otherwise_is_found_out(micropython, tmp_path):
    tape = tape_of("ev3", "planner")
    player = Player(micropython, tape, tmp_path)
    player.install("hw/config.py", tape.sources["hw/config.py"] + "    ramp_mm_s2 = 1000\n")
    assert player.play().difference.count(".dc(") == 2


def test_only_the_run_itself_is_measured(micropython_129, tmp_path):
    tape = tape_of("ev3", "planner")
    playback = assert_follows(micropython_129, tape, tmp_path, measure=True)
    assert playback.timed_ms == pytest.approx(tape.result.changes[-1].time_ms, abs=50)
    assert 0 < playback.timed_calls < len(tape.entries)
    assert playback.peak_bytes > playback.own_bytes > 0


def test_every_module_imports(micropython, tmp_path):
    """Those that main.py never reaches too. Each adapter is imported by its own hub's playback."""
    root = firmware_root()
    tape = replace(tape_of("ev3", "planner"), entries=[])
    paths = {path.relative_to(root).as_posix() for name in PACKAGES for path in (root / name).rglob("*.py")}
    paths = {path for path in paths if not path.startswith("hw/")}
    player = Player(micropython, tape, tmp_path)
    for path in paths - tape.sources.keys():
        player.install(path, (root / path).read_text(encoding="utf-8"))
    names = sorted(path.removesuffix(".py").replace("/", ".") for path in paths)
    script = f"""
from playback.on_micropython.deck import Deck
Deck(open("tape", "rb"))
print(len([__import__(name) for name in {names}]))
"""
    assert "lib.rover" in names
    assert player.run(script) == str(len(names))
