"""What the recorder is given comes back out of the reader, and fits."""

import math
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host_tests.lib.log.recorder_rig import Rig, little_of_everything, mapped_post
from posthunt.runlog.reader import parse_log

ROOT = Path(__file__).resolve().parents[3]
LIMIT_BYTES = 40 * 1024


def read(content):
    return parse_log(content, "the rig")


def longest_gap_s(log):
    return max(after.time_s - before.time_s for before, after in pairwise(log.samples[:-1]))


def test_every_kind_of_event_comes_back():
    log = read(little_of_everything(Rig()))
    assert (log.program, log.setup.robot, log.setup.order) == ("planner", "spike", [1, 2, 3, 4])
    assert log.changes == [
        (0, "survey", "pressed"),
        (2.004, "capture", "due_known"),
        (4.008, "recover", "caught"),
        (6.012, "finished", "fault"),
    ]
    assert log.fault == "no front sonar on C"
    assert log.gyro_faults == [(pytest.approx(4.1, abs=0.1), "gyro frozen")]
    assert [cable.device for cable in log.cables] == ["left sonar on D"]
    assert log.health[0][1:] == (7.9, 0) and log.health[-1][1:] == (7.4, 7)
    assert log.believed_taken() == [(pytest.approx(4.1, abs=0.1), 1)]
    assert {change.id: change.post for change in log.map_changes} == {
        1: (1, 1500, -300, 190, 80, True),
        2: None,
    }
    assert not log.warnings()


@given(
    place=st.tuples(st.integers(-30_000, 30_000), st.integers(-30_000, 30_000), st.floats(-3000, 3000)),
    wheels=st.tuples(st.integers(-8, 8), st.integers(-8, 8)),
    sonars=st.tuples(st.integers(30, 2000), st.integers(30, 2000)),
    duties=st.tuples(st.integers(-100, 100), st.integers(-100, 100)),
    floor=st.integers(0, 100),
    contact=st.tuples(st.booleans(), st.booleans()),
    seen=st.lists(st.tuples(st.integers(0, 6), st.integers(-90, 150), st.just(0)), max_size=4),
)
def test_a_sample_comes_back_to_its_resolution(place, wheels, sonars, duties, floor, contact, seen):
    rig = Rig()
    robot = rig.robot
    robot.pose.odometry.update(1234, -77)  # what the wheels did before the start does not count
    rig.tick()
    robot.pose.reset(*place)
    rig.start()
    rig.wheels = wheels
    robot.front_sonar.raw_mm, robot.left_sonar.raw_mm = sonars
    robot.drive.left.duty_pct, robot.drive.right.duty_pct = duties
    robot.floors[0].value = floor
    robot.touch.on, robot.drive.contact_ms = contact
    robot.ir.eyes[0].sightings = seen
    rig.wait(396)

    sample = read(rig.finish()).samples[-1]
    x_mm, y_mm, heading_deg = robot.pose.now()
    assert sample.pose[:2] == pytest.approx((x_mm, y_mm), abs=0.5)
    assert sample.pose.heading_deg == pytest.approx(heading_deg, abs=0.051)
    assert (sample.left_ticks, sample.right_ticks) == (100 * wheels[0], 100 * wheels[1])
    assert [sample.front_mm, sample.left_mm] == [None if mm == 2000 else mm // 10 * 10 for mm in sonars]
    assert (sample.left_duty_pct, sample.right_duty_pct) == duties
    assert (sample.floor_pct, sample.touched, sample.stalled) == (floor, *contact)
    assert sample.sightings == [(number, bearing_deg // 2 * 2) for number, bearing_deg, _ in seen[:2]]


def test_a_busy_300_s_keeps_every_change_of_mode_in_40_kib():
    """Two changes a second, a map that never settles, and a spin that takes every counter past 16 bits."""
    rig = Rig()
    buffer = rig.recorder.log._buffer
    rig.start()
    rig.wheels = (4, -4)
    rig.field.posts += [mapped_post(index, 0.0, 0.0, 50.0) for index in range(8)]
    for turn in range(600):
        for post in rig.field.posts:
            post.x_mm = 100.0 * (turn % 30)
        rig.wait(496)
        rig.change(f"mode_{turn % 14}", f"reason_{turn % 25}")
    content = rig.finish("time_up")

    log = read(content)
    assert len(content) <= LIMIT_BYTES and rig.recorder.log._buffer is buffer
    assert not log.warnings()
    assert [change.time_s for change in log.changes[:-1]] == [turn / 2 for turn in range(601)]
    assert len(log.samples) >= 5 * 300 and longest_gap_s(log) < 0.21
    assert (log.samples[-1].left_ticks, log.samples[-1].right_ticks) == (300_004, -300_004)
    assert log.samples[-1].pose.heading_deg == pytest.approx(rig.robot.pose.now()[2], abs=0.06)
    assert [change.post.x_mm for change in log.map_changes[-8:]] == [2900] * 8


def test_a_storm_of_events_costs_no_sample_and_is_counted():
    """A change of mode on every tick has far more to say than fits."""
    rig = Rig()
    rig.start()
    for turn in range(75_000):
        rig.field.posts[:] = [mapped_post(turn, 1.0, 2.0, 3.0)]
        rig.field.taken[:] = range(1, turn % 7)
        rig.robot.loose_cable = "left sonar on D"
        rig.change(f"a mode with a name too long for the log {turn % 300}", "again")
    content = rig.finish("fault", "é" * 500)

    log = read(content)
    assert len(content) <= LIMIT_BYTES
    assert not log.damaged and log.full_at_s is None
    assert len(log.samples) >= 5 * 300 and longest_gap_s(log) < 0.25
    assert len(log.changes) + sum(skip.changes for skip in log.skips) == 75_002
    assert "changes are left out" in log.warnings()[0]
    assert (log.ending(), log.fault) == ("fault", "é" * 100)


def test_after_a_storm_the_log_is_in_the_right_mode_and_keeps_a_change_a_second():
    rig = Rig()
    rig.start()
    for turn in range(2500):
        rig.change(("choose", "capture")[turn % 2], "again")
    rig.change("explore", "none_known")
    rig.wait(20_000)
    for turn in range(200):
        rig.change(("choose", "capture")[turn % 2], "again")
        rig.wait(996)
    log = read(rig.finish())
    assert log.changes[-202] == (10.004, "explore", "none_known")
    assert [change.time_s for change in log.changes[-201:-1]] == pytest.approx(
        [30.008 + s for s in range(200)]
    )


def test_a_run_longer_than_the_buffer_keeps_its_first_300_s_and_its_ending():
    rig = Rig(time_limit_s=1800)
    rig.start()
    rig.wait(500_000)
    rig.field.taken.append(3)
    log = read(rig.finish("button"))
    assert 300 < log.full_at_s < 360 and "full at" in log.warnings()[0]
    assert log.changes[-1] == (500.004, "finished", "button")
    assert log.scores[-1].numbers == [3] and not log.damaged


def test_time_stays_right_across_a_long_pause():
    rig = Rig()
    rig.start()
    rig.wait(1000)
    rig.robot.now_ms += 100_000  # longer than a record's 16 bits of time can tell
    rig.wait(1000)
    log = read(rig.finish())
    assert log.changes[-1].time_s == 102.004 and longest_gap_s(log) == pytest.approx(100, abs=0.2)


def test_an_estimate_gone_to_nan_does_not_cost_the_log():
    rig = Rig()
    rig.start()
    rig.field.posts.append(mapped_post(1, math.nan, math.inf, -1e30))
    rig.robot.pose.reset(math.nan, math.inf, 0)
    rig.wait(400)
    assert read(rig.finish()).ending() == "all_taken"


def test_a_cable_that_came_loose_at_the_very_end_is_kept():
    rig = Rig()
    rig.start()
    rig.wait(1000)
    rig.robot.loose_cable = "floor on E"
    assert [cable.device for cable in read(rig.finish("button")).cables] == ["floor on E"]


def test_a_run_that_ends_at_once_still_opens():
    rig = Rig()
    rig.start()
    log = read(rig.finish("fault", "survey: NameError"))
    assert [change.mode for change in log.changes] == ["survey", "finished"]
    assert (log.program, log.fault, log.damaged) == ("planner", "survey: NameError", False)


def test_the_next_run_starts_afresh_but_a_failed_start_erases_nothing():
    rig = Rig()
    first = little_of_everything(rig)
    rig.change("standby", "pressed")
    rig.start("finished")
    assert b"".join(rig.recorder.log.pieces()) == first

    rig.change("standby", "pressed")
    rig.start("search_ahead", "classic")
    log = read(rig.finish("button"))
    assert log.changes == [(0, "search_ahead", "pressed"), (0.004, "finished", "button")]
    assert (log.program, log.fault, log.map_changes) == ("classic", "", [])


def test_real_micropython_writes_the_same_log(micropython, tmp_path):
    script = (
        f"import sys; sys.path[:0] = [{str(ROOT)!r}, {str(Path(__file__).parent)!r}]\n"
        "from recorder_rig import Rig, little_of_everything\n"
        "with open('run.phlog', 'wb') as file: file.write(little_of_everything(Rig()))"
    )
    subprocess.run([micropython, "-c", script], cwd=tmp_path, check=True)
    theirs, ours = read((tmp_path / "run.phlog").read_bytes()), read(little_of_everything(Rig()))
    for name, value in ours.setup:  # 1.13 prints a float's last digit wrong
        assert getattr(theirs.setup, name) == pytest.approx(value)
    theirs.setup = ours.setup
    assert theirs == ours
