"""The sonar's filter, the line, the bumper and the buttons, fed chosen signals."""

from types import SimpleNamespace

import pytest

from lib.position.odometry import Snapshot
from lib.senses.buttons import Buttons
from lib.senses.sonar import Sonar
from lib.senses.threshold import Threshold

FRAME_MS = 24
NO_ECHO = 2550


def listen(readings_mm, refresh_ms=50, speed_mm_s=0, rate_deg_s=0):
    """Polls a sensor once a frame, on a robot that moves so. Gives what the sonar made of each reading."""
    clock = SimpleNamespace(ms=0)
    device = SimpleNamespace(read=lambda: readings_mm[clock.ms // refresh_ms])
    moves = bool(speed_mm_s or rate_deg_s)
    pose = SimpleNamespace(
        snapshot=Snapshot(0, 0, 0, 0, 0),
        snapshot_at=lambda when_ms: Snapshot(when_ms * moves, 0, when_ms, 0, 0),
        odometry=SimpleNamespace(
            distance_mm=lambda snapshot: speed_mm_s * snapshot.x / 1000,
            heading_deg=lambda snapshot: rate_deg_s * snapshot.x / 1000,
        ),
    )
    sonar = Sonar(device, pose, SimpleNamespace(sonar_range_mm=NO_ECHO, sonar_delay_ms=50), (40, 0, 0))
    heard = []
    for clock.ms in range(0, refresh_ms * len(readings_mm), FRAME_MS):
        sonar.poll(clock.ms)
        if sonar.count > len(heard):
            heard.append(SimpleNamespace(**vars(sonar)))
    return heard


def test_each_refresh_is_one_reading_even_when_its_value_repeats():
    heard = [each.reading_mm for each in listen([900, *[880] * 20, *[NO_ECHO] * 40, 500, 501])]
    assert (heard.count(880), heard.count(NO_ECHO)) == (pytest.approx(20, abs=1), pytest.approx(40, abs=1))


@pytest.mark.parametrize("refresh_ms", [30, 50, 77, 100, 150])
def test_the_refresh_is_learnt_and_a_reading_is_dated_by_it(refresh_ms):
    heard = listen(list(range(1000, 960, -1)), refresh_ms)
    assert heard[-1].refresh_ms == pytest.approx(refresh_ms, abs=4)
    for each in heard[-10:]:  # the sensor gives each one a refresh after it took it
        assert each.taken_from.x == pytest.approx(
            (1000 - each.reading_mm - 1) * refresh_ms, abs=FRAME_MS * 0.7
        )


@pytest.mark.parametrize(("refresh_ms", "is_too_slow"), [(50, False), (140, False), (200, True)])
def test_a_sonar_that_is_too_slow_for_a_map_is_found_out(refresh_ms, is_too_slow):
    last = listen(list(range(1500, 1000, -40)), refresh_ms, speed_mm_s=200)[-1]
    assert last.slow_changes > 2 if is_too_slow else last.slow_changes == 0


def test_a_sonar_that_proves_quick_is_forgiven_its_slow_changes():
    held_mm = [mm for mm in (560, 690, 550, 640, 580) for _ in range(5)]
    heard = listen([*held_mm, *range(1900, 1800, -10)], speed_mm_s=200)
    assert heard[len(held_mm) - 1].slow_changes and not heard[-1].slow_changes


def test_repeats_among_the_changes_do_not_lengthen_the_refresh():
    repeating = [mm for mm in range(900, 880, -1) for _ in range(3)]
    assert listen([*range(1000, 980, -1), *repeating])[-1].refresh_ms == pytest.approx(50, abs=8)


@pytest.mark.parametrize("motion", [{"speed_mm_s": 200}, {"rate_deg_s": 150}], ids=["driving", "turning"])
def test_an_echo_that_should_have_changed_is_lost(motion):
    heard = listen([920, 910, *[900] * 20], **motion)
    assert (heard[3].is_doubtful, heard[-1].distance_mm) == (True, NO_ECHO)


def test_an_echo_that_had_no_reason_to_change_is_believed():
    assert {(each.reading_mm, each.is_doubtful) for each in listen([900] * 20)} == {(900, False)}


def test_a_sonar_that_has_let_an_echo_go_is_believed_through_a_turn():
    heard = listen([700, NO_ECHO, *[900] * 20], rate_deg_s=150)
    assert (heard[-1].reading_mm, heard[-1].is_doubtful) == (900, False)


@pytest.mark.parametrize(("before_mm", "last_mm"), [([90, 80, 70], 50), ([900, 890, 880], NO_ECHO)])
def test_the_shortest_reading_stands_only_if_the_robot_drove_up_to_it(before_mm, last_mm):
    assert listen([*before_mm, *[50] * 20], speed_mm_s=200)[-1].distance_mm == last_mm


@pytest.mark.parametrize("wild_mm", [0, 50, 2000, NO_ECHO])
def test_one_wild_reading_never_reaches_the_distance(wild_mm):
    heard = listen([800, 801, 802, wild_mm, 803, 804, wild_mm, 805, 806])
    assert all(800 <= each.distance_mm <= 806 for each in heard[1:])


def test_a_real_change_reaches_the_distance_with_its_second_reading():
    distances_mm = [each.distance_mm for each in listen([NO_ECHO, NO_ECHO, 300, 301, 302])]
    assert distances_mm[-3:] == [NO_ECHO, 301, 301]


@pytest.mark.parametrize(("raw_mm", "reading_mm"), [(0, 700), (-1, 700), (50, 50), (9999, NO_ECHO)])
def test_a_stray_zero_is_passed_over_and_a_reading_out_of_range_is_no_echo(raw_mm, reading_mm):
    assert listen([700, raw_mm])[-1].reading_mm == reading_mm


def switched(values, *settings):
    """Whether it is on after each frame. Each read takes the next value, and the last repeats."""
    values = list(values)
    device = SimpleNamespace(read=lambda: values.pop(0) if len(values) > 1 else values[0])
    switch = Threshold(device, *settings)
    seen = ""
    for _ in range(4):
        if switch.poll():
            switch.poll()
        seen += "#" if switch.on else "."
    return seen


@pytest.mark.parametrize(
    ("settings", "values", "expected"),
    [
        ([45], [10, 34, 10, 30], "...."),
        ([45], [10, 80, 10, 80, 10], "...."),
        ([45], [10, 80, 56, 80, 10], ".##."),
        ([45, True], [80, 10, 30, 10, 80], ".##."),
        ([1], [False, True, False, True, True, False], "..#."),
    ],
    ids=["noisy floor", "stray values", "line", "dark line", "bumper"],
)
def test_the_line_and_the_bumper_need_two_ticks_running(settings, values, expected):
    assert switched(values, *settings) == expected


def presses(button_at):
    clock = SimpleNamespace(ms=0)
    buttons = Buttons(SimpleNamespace(button=lambda: button_at(clock.ms)))
    seen = []
    for clock.ms in range(0, 2000, FRAME_MS):
        buttons.poll()
        seen += [pressed] if (pressed := buttons.take_press()) else []
    return seen


def test_a_press_counts_once_however_short_or_long():
    assert presses(lambda ms: "left" if 101 < ms < 141 else "centre" if ms > 500 else None) == [
        "left",
        "centre",
    ]


@pytest.mark.parametrize("began_ms", range(100, 124, 4))
def test_a_contact_that_bounces_is_one_press(began_ms):
    def bouncing(ms):
        ms -= began_ms
        return "centre" if 0 <= ms < 112 and ms not in (4, 12, 100, 104) else None

    assert presses(bouncing) == ["centre"]


def test_a_button_held_at_start_up_is_no_press():
    assert presses(lambda ms: "centre" if ms < 500 else None) == []
