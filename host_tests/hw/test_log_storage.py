"""The real firmware keeps its logs: as files on `spike`, and in memory on `ev3`."""

import contextlib

import pytest

from host_tests.lib.log.recorder_rig import Rig, little_of_everything
from host_tests.scenes import post
from posthunt.runlog.reader import parse_log
from posthunt.sim.hub.lego_files import PowerCut

EARLIER = {f"runlogs/run-{number:04}.phlog": bytes([number]) * 900 for number in range(1, 6)}


def short_run(scene, duration_ms=1000):
    """From standby to `finished`, ended by a button."""
    scene.press()
    scene.wait(duration_ms)
    scene.press()


@pytest.fixture
def spike(stage):
    """A hub in standby that already holds five logs."""
    scene = stage(post(1, 1800, 0), robot="spike")
    scene.simulation.disk.folders.add("runlogs")
    scene.simulation.disk.files.update(EARLIER)
    return scene


@pytest.mark.parametrize("strategy", ["classic", "planner"])
@pytest.mark.parametrize("robot", ["ev3", "ev3-bumper", "spike"])
def test_every_robot_records_a_contest_at_5_hz_with_each_change_of_mode(stage, robot, strategy):
    scene = stage(post(1, 1800, 0), robot=robot, strategy=strategy, level="standard")
    scene.press()
    assert scene.until(lambda: scene.mode == "finished")
    scene.wait(1000)

    log = parse_log(b"".join(scene.runner.recorder.log.pieces()), robot)
    assert (log.program, log.setup.robot, log.warnings()) == (strategy, robot, [])
    assert (
        list(zip(log.modes_before()[1:], (c.reason for c in log.changes[1:]), strict=True))
        == scene.history[1:]
    )
    assert len(log.samples) >= 5 * log.changes[-1].time_s
    assert [press.number for press in log.believed_taken()] == scene.judge.taken == [1]
    assert log.samples[-1].pose == pytest.approx(scene.robot.pose.now(), abs=3)
    assert log.health[-1].battery_v == pytest.approx(scene.world.chassis.battery_v, abs=0.001)
    assert any(sample.front_mm for sample in log.samples) and any(sample.sightings for sample in log.samples)


def test_a_full_300_s_is_saved_whole_in_40_kib(stage):
    """A slow robot among six posts, the first of which never lights, searches until the time is up."""
    places = [(1500, 600), (2400, -700), (3000, 900), (800, -1000), (3400, -300), (700, 1100)]
    posts = [post(number, *place, 50 * number, lit=number > 1) for number, place in enumerate(places, 1)]
    scene = stage(*posts, robot="spike", strategy="classic", level="hard", speeds={"cruise_pct": 40})
    scene.press()
    assert scene.until(lambda: scene.mode == "finished", 301_000)
    scene.wait(4000)

    content = scene.simulation.disk.files["runlogs/run-0001.phlog"]
    log = parse_log(content, "run-0001.phlog")
    assert (log.ending(), log.warnings()) == ("time_up", [])
    assert len(content) <= 40 * 1024 and len(log.samples) >= 5 * 300
    assert len(log.changes) == len(scene.history)


def test_a_loose_cable_and_a_lost_one_are_both_in_the_log(stage):
    scene = stage(post(1, 1800, 0))
    scene.press()
    scene.world.unplug("S1", 500)
    scene.wait(1500)
    scene.world.unplug("S3")
    scene.wait(3500)
    log = parse_log(b"".join(scene.runner.recorder.log.pieces()), "ev3")
    assert [cable.device for cable in log.cables] == ["front sonar on S1"]
    assert (log.ending(), log.fault) == ("fault", "no floor on S3")


def test_spike_writes_only_after_the_motors_stop_and_keeps_the_last_five(spike):
    disk = spike.simulation.disk
    disk.files["runlogs/run-notes.phlog"] = b"not ours"
    powered_at_each_change = []
    disk.begin_change = lambda: powered_at_each_change.append(spike.powered or spike.mode != "finished")
    short_run(spike)
    spike.wait(1000)
    assert powered_at_each_change and not any(powered_at_each_change)
    assert sorted(disk.files) == [*list(EARLIER)[1:], "runlogs/run-0006.phlog", "runlogs/run-notes.phlog"]
    assert not parse_log(disk.files["runlogs/run-0006.phlog"], "spike").damaged


def test_a_hasty_next_run_loses_no_log(stage):
    scene = stage(post(1, 1800, 0), robot="spike")
    for duration_ms in (1000, 2000):
        short_run(scene, duration_ms)
        scene.press()
    logs = [parse_log(content, name) for name, content in scene.simulation.disk.files.items()]
    assert [(round(log.changes[-1].time_s), log.damaged) for log in logs] == [(1, False), (2, False)]


@pytest.mark.parametrize("free_bytes", [0, 1, 600])
def test_a_full_disk_harms_no_earlier_log_and_is_shown(spike, free_bytes):
    disk = spike.simulation.disk
    disk.size_bytes = sum(map(len, EARLIER.values())) + free_bytes
    short_run(spike)
    spike.wait(1000)
    assert disk.files.items() >= EARLIER.items()
    assert spike.display.startswith("button") and "log not saved" in spike.display

    disk.size_bytes += 10_000
    spike.press()
    short_run(spike)
    spike.wait(1000)
    assert not parse_log(disk.files["runlogs/run-0006.phlog"], "spike").damaged
    assert "runlogs/unfinished.phlog" not in disk.files


def test_a_power_cut_at_any_moment_of_saving_leaves_five_whole_logs(spike):
    rig = Rig()
    new = little_of_everything(rig)
    whole = EARLIER | {"runlogs/run-0006.phlog": new}
    disk = spike.simulation.disk
    for changes in range(100):
        disk.files, disk.changes_until_power_cut = dict(EARLIER), changes
        with contextlib.suppress(PowerCut):
            list(spike.robot.hub.write_log(rig.recorder.log.pieces()))
        unfinished = disk.files.pop("runlogs/unfinished.phlog", b"")
        assert len(disk.files) >= 5 and disk.files.items() <= whole.items()
        assert new.startswith(unfinished)
    assert list(disk.files) == list(whole)[1:]  # the last cuts came too late, so every moment was tried
