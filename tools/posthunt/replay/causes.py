"""Works out what to mend, from what a hub's log holds. It never reads the simulator's truth.

One broken part makes others look broken: with a frozen sonar the robot circles nothing, and finds it dark.
So causes are tried from the most direct evidence to the least, and the indirect ones only if none was found.
"""

import re
from collections.abc import Iterator

from posthunt.replay import light, senses
from posthunt.replay.troubles import FRUITLESS_S, Trouble
from posthunt.runlog.model import RunLog

_FLAT_SHARE = 6.5 / 8  # of the nominal voltage; the motions are tested down to this
_MOST_LATE_PER_S = {"ticks": 25, "frames": 10}  # a tenth of the ticks; frames that fill a third of the time
_NO_DEVICE = re.compile(r"no ([a-z ]+) on \w+")
_DEVICE_FIRST = re.compile(r"([a-z ]+) on \w+ ")


def find_causes(log: RunLog, ended_well: bool) -> list[Trouble]:
    """Likeliest first."""
    found = [*_cut(log), *_cable_that_ended_it(log), *_battery(log), *_slow_hub(log)]
    found += [cause for cause in senses.frozen(log) if cause.blames not in [each.blames for each in found]]
    if not found and log.is_contest():
        from posthunt.replay import tread  # only now, since NumPy would slow the start of every `sim`

        indirect = [senses.silent_throughout, tread.wrong, senses.silent, light.pressed_in_the_dark]
        indirect += [] if ended_well else [light.dark, _part_in_fault]
        for find in indirect:
            found += find(log)
            if any(cause.blames for cause in found):
                break
    found += [*_dropped_gyro(log), *_loose_cables(log)]  # the robot went on after these
    return sorted(found, key=lambda cause: not cause.blames) or list(_too_little_time(log, ended_well))


def _cut(log: RunLog) -> Iterator[Trouble]:
    if log.ending() is None:
        text = "The log is cut here. Fetch it again; if that fails, the hub may have lost power as it saved."
        yield Trouble(log.duration_s, text, "log")


def _cable_that_ended_it(log: RunLog) -> Iterator[Trouble]:
    if (match := _NO_DEVICE.match(log.fault)) and log.ending():
        text = f"A cable ended the run: {log.fault}. Check both of its ends."
        yield Trouble(log.changes[-1].time_s, text, match[1].replace(" ", "_"))


def _loose_cables(log: RunLog) -> Iterator[Trouble]:
    for time_s, device in log.cables:
        part = device.partition(" on ")[0].replace(" ", "_")
        yield Trouble(time_s, f"A cable came loose for a moment: {device}.", part)


def _dropped_gyro(log: RunLog) -> Iterator[Trouble]:
    for time_s, fault in log.gyro_faults:
        yield Trouble(time_s, f"It dropped its gyro, and steered by its wheels: {fault}.", "gyro")


def _battery(log: RunLog) -> Iterator[Trouble]:
    flat = [health for health in log.health if 1000 * health.battery_v < _FLAT_SHARE * log.setup.nominal_mv]
    if flat:
        lowest_v = min(health.battery_v for health in flat)
        yield Trouble(flat[0].time_s, f"The battery was down to {lowest_v:.2f} V. Charge it.", "battery")


def _slow_hub(log: RunLog) -> Iterator[Trouble]:
    if log.fault.startswith("the hub is too slow") and log.ending():
        yield Trouble(log.changes[-1].time_s, f"The robot stopped because {log.fault}.", "hub")
        return
    unit = log.late_unit()
    for time_s, _, late in log.health:
        if time_s > 1 and late > _MOST_LATE_PER_S[unit] * time_s:
            yield Trouble(time_s, f"The hub fell behind: {late} late {unit} by then.", "hub")
            return


def _part_in_fault(log: RunLog) -> Iterator[Trouble]:
    """The firmware saw every reading, where the log has five a second."""
    match = _DEVICE_FIRST.match(log.fault)
    if match and (part := match[1].replace(" ", "_")) in log.setup.parts:
        yield Trouble(log.changes[-1].time_s, f"The robot itself gave up on a part: {log.fault}.", part)


def _too_little_time(log: RunLog, ended_well: bool) -> Iterator[Trouble]:
    """More time would not have helped a robot that had long been getting nowhere."""
    last_press_s = max((press.time_s for press in log.believed_taken()), default=0)
    if log.ending() == "time_up" and not ended_well and log.duration_s < last_press_s + FRUITLESS_S:
        limit_s = log.setup.time_limit_s
        text = f"Time ran out, at the limit of {limit_s:g} s. The log shows no other cause."
        yield Trouble(log.changes[-1].time_s, text, "time")
