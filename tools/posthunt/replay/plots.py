"""The page's plots against time, drawn by Bokeh. They share one cursor, which replay.js moves."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from bokeh.embed import json_item
from bokeh.layouts import column
from bokeh.models import BoxZoomTool, ColumnDataSource, CustomJS, PrintfTickFormatter, Range1d
from bokeh.models.annotations.geometry import Span
from bokeh.models.annotations.legends import Legend
from bokeh.plotting import figure

from posthunt.runlog.model import RunLog

_BLUE, _ORANGE, _GREY, _RULE = "#1f6fd0", "#d9730d", "#39424e", "#b4bcc6"
_FONT = "sans-serif"
_HEIGHT_PX = 150
_SHORTEST_S = 0.05  # over less, one encoder count more or fewer is a spike in the speed


def wheel_speeds_mm_s(log: RunLog) -> list[tuple[float, float]]:
    """Left and right, over the time since the sample before."""
    setup = log.setup
    left_mm = math.pi * setup.left_wheel_mm / setup.ticks_per_turn
    right_mm = math.pi * setup.right_wheel_mm / setup.ticks_per_turn
    speeds = [(0.0, 0.0)] * len(log.samples)
    for index, (before, after) in enumerate(pairwise(log.unbroken_samples()), 1):
        speeds[index] = speeds[index - 1]
        if (elapsed_s := after.time_s - before.time_s) >= _SHORTEST_S:
            speeds[index] = (
                (after.left_ticks - before.left_ticks) * left_mm / elapsed_s,
                (after.right_ticks - before.right_ticks) * right_mm / elapsed_s,
            )
    return speeds


def plots_item(log: RunLog) -> Any:
    """What `Bokeh.embed.embed_item` takes. No text from the log goes in."""
    samples = log.unbroken_samples()
    speeds = wheel_speeds_mm_s(log)
    plots: dict[str, dict[str, list[Any]]] = {
        "Speed, mm/s": {
            "forward": [(left + right) / 2 for left, right in speeds],
            "turning": [(left - right) / 2 for left, right in speeds],
        },
        "Sonar, mm": {"front": [s.front_mm for s in samples], "left": [s.left_mm for s in samples]},
        "Duty, %": {"left": [s.left_duty_pct for s in samples], "right": [s.right_duty_pct for s in samples]},
    }
    plots["Sonar, mm"] = {side: mm for side, mm in plots["Sonar, mm"].items() if log.uses(f"{side}_sonar")}
    if log.is_program() and log.uses("floor"):
        plots["Floor, %"] = {"reflection": [s.floor_pct for s in samples]}
    if log.truth:
        turned = [pose[2] - true[2] for pose, true in zip(log.path(), log.truth.poses, strict=True)]
        plots["Pose error"] = {
            "place, mm": log.pose_errors_mm(),
            "heading, 0.1°": [10 * abs((t + 180) % 360 - 180) for t in turned],
        }

    source = ColumnDataSource({"time_s": np.array([s.time_s for s in samples], np.float32)})
    end_s = max(log.duration_s, 1)
    time_range = Range1d(start=0, end=end_s, bounds=(0, end_s), name="time range")
    cursor = Span(location=0, dimension="height", line_color="#c62828", line_width=2, name="cursor")
    cursor.level = "overlay"
    figures = []
    for title, lines in plots.items():
        if not lines:
            continue
        plot = _figure(title, time_range)
        if title.startswith("Sonar"):  # fixed, since there may be no echo to scale it by
            plot.y_range = Range1d(start=0, end=log.setup.sonar_range_mm)
        items = []
        for (label, values), colour in zip(lines.items(), (_BLUE, _ORANGE), strict=False):
            name = f"{title}: {label}"
            source.data[name] = np.array(values[: len(samples)], np.float32)  # None becomes NaN
            if title.startswith("Sonar"):  # a line would join echoes of different posts
                drawn = plot.scatter("time_s", name, source=source, color=colour, size=3)
            else:
                drawn = plot.line("time_s", name, source=source, color=colour, line_width=1.5)
            items.append((label, [drawn]))
        plot.add_layout(_legend(items), "above")
        plot.add_layout(cursor)
        figures.append(plot)
    return json_item(column(*figures, sizing_mode="stretch_width"))


def _figure(title: str, time_range: Range1d) -> Any:
    plot: Any = figure(height=_HEIGHT_PX, sizing_mode="stretch_width", toolbar_location=None, name=title)
    plot.x_range = time_range
    plot.tools = [BoxZoomTool(dimensions="width")]
    plot.min_border_left = 62
    plot.yaxis.axis_label = title
    plot.min_border_right = 12
    plot.yaxis.ticker.desired_num_ticks = 4
    plot.axis.axis_line_color = plot.axis.major_tick_line_color = _RULE
    plot.axis.major_label_text_color = plot.axis.axis_label_text_color = _GREY
    plot.axis.axis_label_text_font_style = "normal"
    plot.axis.major_label_text_font = plot.axis.axis_label_text_font = _FONT
    plot.xaxis.formatter = PrintfTickFormatter(format="%g s")
    plot.axis.minor_tick_line_color = None
    plot.js_on_event("tap", CustomJS(code="zoom.tap(cb_obj.x)"))
    plot.js_on_event("doubletap", CustomJS(code="zoom.doubleTap()"))
    return plot


def _legend(items: list[Any]) -> Legend:
    return Legend(
        items=items,
        click_policy="hide",
        orientation="horizontal",
        location="right",
        spacing=8,
        label_text_font=_FONT,
        label_text_font_size="12px",
        glyph_width=14,
        margin=0,
        padding=0,  # type: ignore[arg-type]
        border_line_color=None,
    )
