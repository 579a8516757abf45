"""What the hubs' pages and docs/posts.md tell a user to copy."""

import re
import sys
from types import SimpleNamespace

import pytest

from lib.senses.blink import BlinkMeter
from posthunt.build.firmware import firmware_root
from posthunt.hubs.profiles import PROFILES
from posthunt.inputs.robot_file import load_robot

DOCS = firmware_root() / "docs"
RATES_HZ = load_robot("spike").contest.blink_hz


@pytest.mark.parametrize("name", PROFILES)
def test_the_table_of_parts_has_the_built_in_robots_ports(name):
    page = (DOCS / f"{name}.md").read_text(encoding="utf-8")
    ports = [port for _part, port in load_robot(name).ports if port]
    assert sorted(re.findall(r"^\|[^|]+\| ([A-Z][A-Z_\d]*) \|", page, re.MULTILINE)) == sorted(ports)


@pytest.mark.parametrize("number", range(1, len(RATES_HZ) + 1))
def test_the_blink_meter_reads_the_posts_program_as_its_number(monkeypatch, number):
    listing = (DOCS / "posts.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    duties, duty_each_us = [0], []

    def sleep_us(duration_us):
        duty_each_us.extend(duties[-1:] * duration_us)
        if len(duty_each_us) > 500_000:
            raise SystemExit

    machine = SimpleNamespace(Pin=int, PWM=lambda pin, freq: SimpleNamespace(duty_u16=duties.append))
    with monkeypatch.context() as pico, pytest.raises(SystemExit):
        pico.setitem(sys.modules, "machine", machine)
        pico.setitem(sys.modules, "time", SimpleNamespace(sleep_us=sleep_us))
        exec(listing.replace("NUMBER = 1", f"NUMBER = {number}"), {})

    meter = BlinkMeter(RATES_HZ)
    for now_ms in range(0, 500, 4):
        meter.sample(duty_each_us[1000 * now_ms], now_ms)
    assert meter.number() == number
