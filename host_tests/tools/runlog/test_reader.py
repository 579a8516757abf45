"""Logs that are old, cut, damaged or no logs at all."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posthunt.errors import BadInput
from posthunt.replay.page import replay_page
from posthunt.replay.verdict import judge
from posthunt.runlog import layout
from posthunt.runlog.export import encoder_csv
from posthunt.runlog.layout import Event
from posthunt.runlog.reader import parse_log, read_log

# Frozen: every later release must open these as they are. For a new version, add new ones.
HUB = Path(__file__).with_name("hub-v1.phlog")
SIMULATED = Path(__file__).with_name("simulated-v1.phlog")
CONTENT = SIMULATED.read_bytes()
WHOLE = parse_log(CONTENT, "whole")
BLOCK_BYTES = 260
FIRST_SAMPLE_BYTES = 2 * BLOCK_BYTES


def test_a_version_1_log_from_a_hub_opens():
    log = read_log(HUB)
    assert (log.program, log.setup.tread_mm, log.truth, log.damaged) == ("planner", 128, None, False)
    assert log.changes[1:3] == [(2.004, "capture", "due_known"), (4.008, "recover", "caught")]
    assert log.samples[15] == (
        2.88,
        (769, 0, 150.6),
        1221,
        783,
        870,
        None,
        10,
        60,
        -30,
        False,
        False,
        [(1, -20), (0, 90)],
    )
    assert log.map_changes[-1].post == (1, 1500, -300, 190, 80, True)
    assert (log.fault, log.cables[0].device) == ("no front sonar on C", "left sonar on D")
    assert log.health[-1][1:] == (7.4, 7) and log.scores[-1].numbers == [1]


def test_a_version_1_log_from_the_simulator_opens():
    log = read_log(SIMULATED)
    assert (len(log.samples), len(log.changes), log.damaged) == (263, 25, False)
    assert (log.truth.broken_rule, log.truth.events[Event.FOUL]) == ("foul", [(12.714, 3)])
    assert (log.truth.posts[0][:4], log.truth.poses[-1]) == ((1, 1878, 492, 55), (1319, -1301, 1158.6))


def assert_opens_up_to(content, good_bytes):
    """It has just the samples of the blocks before the harm, and says that it is not whole."""
    log = parse_log(content, "harmed")
    assert log.damaged and "cut or damaged" in log.warnings()[0]
    assert log.truth is None or good_bytes == len(CONTENT)
    kept = [sample[1:] for sample in log.samples]
    assert kept == [sample[1:] for sample in WHOLE.samples[: len(kept)]]
    assert log.samples == parse_log(CONTENT[: good_bytes // BLOCK_BYTES * BLOCK_BYTES], "cut").samples
    assert len(kept) >= min((good_bytes - 3 * BLOCK_BYTES) // 36, len(WHOLE.samples))
    assert judge(log).headline and encoder_csv(log).count("\n") == len(kept) + 1


@given(st.integers(FIRST_SAMPLE_BYTES, len(CONTENT) - 1))
def test_a_cut_log_opens_as_far_as_it_is_whole(length):
    assert_opens_up_to(CONTENT[:length], length)


@given(st.integers(FIRST_SAMPLE_BYTES, len(CONTENT) - 1), st.integers(1, 255))
def test_a_wrong_byte_ends_the_log_at_its_block(place, flipped_bits):
    content = bytearray(CONTENT)
    content[place] ^= flipped_bits
    assert_opens_up_to(bytes(content), place)


@given(st.integers(2, len(CONTENT) // BLOCK_BYTES - 1))
def test_a_missing_block_is_noticed(block):
    start = block * BLOCK_BYTES
    assert_opens_up_to(CONTENT[:start] + CONTENT[start + BLOCK_BYTES :], start)


def test_a_log_cut_between_two_blocks_is_never_taken_for_whole():
    for length in range(FIRST_SAMPLE_BYTES, len(CONTENT), BLOCK_BYTES):
        assert parse_log(CONTENT[:length], "cut").damaged


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(6, len(CONTENT) - 200), st.integers(0, 255)), min_size=1, max_size=4))
def test_nonsense_under_good_checks_gives_a_page_or_a_message(changes):
    data = bytearray(layout.strip_checks(CONTENT)[0])
    for place, byte in changes:
        data[place] = byte
    try:
        log = parse_log(layout.add_checks(bytes(data)), "run.phlog")
    except BadInput as error:
        assert "run.phlog: cut or damaged" in error.message
    else:
        assert "<h1" in replay_page(log, "run.phlog")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a run log"),
        (b"time_s,left_ticks,right_ticks\n", "not a run log"),
        (b"PHLOG", "before its first sample"),
        (CONTENT[:300], "before its first sample"),
        (b"PHLOG\x04" + CONTENT[6:], "a version 4 log; this posthunt reads versions 1 to 3"),
        (CONTENT + bytes(layout.MOST_BYTES), "larger than 1 MiB"),
    ],
    ids=["empty", "csv", "magic only", "header only", "newer", "huge"],
)
def test_what_cannot_be_opened_is_refused_with_the_cause(content, message):
    with pytest.raises(BadInput, match=f"^run.phlog: .*{message}"):
        parse_log(content, "run.phlog")
