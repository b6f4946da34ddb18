"""Pictures of numbers. They are rounded to floats for drawing, which decides nothing."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle, pairwise
from typing import Any, SupportsFloat

from exactpma.numbers.reals import as_float
from exactpma.present.canvas import BLUE, GREEN, GREY, PURPLE, RED, canvas, caption
from exactpma.runtime.atomic import FilePath
from exactpma.spaces.showing import part_text

_MOST_BARS = 60


@dataclass(frozen=True)
class Panel:
    """One set of axes: `series` maps a label to (xs, ys), and `marks` a label to the x of a vertical line."""

    title: str
    x_label: str
    y_label: str
    series: Mapping[str, tuple[Sequence[SupportsFloat], Sequence[SupportsFloat]]]
    marks: Mapping[str, SupportsFloat]


def draw_histogram(counts: Mapping[Any, int], name: str, unit: str, path: FilePath) -> None:
    """A bar for each value, or for the commonest 60 that are no numbers. Counts far apart get a log scale."""
    numeric = all(isinstance(value, int | Fraction) and not isinstance(value, bool) for value in counts)
    commonest = set(sorted(counts, key=counts.__getitem__)[-_MOST_BARS:])
    shown = [value for value in counts if numeric or value in commonest]
    heights = [float(counts[value]) for value in shown]
    with canvas(path, 7, 4 if numeric else 1.5 + 0.22 * len(shown)) as figure:
        axes, log = figure.add_subplot(), max(heights, default=1) > 100 * min(heights, default=1)
        if numeric:
            positions = list(map(as_float, shown))
            gap = min((b - a for a, b in pairwise(positions)), default=1)
            axes.bar(positions, heights, width=0.8 * gap, color=BLUE, edgecolor=BLUE, linewidth=0.6, log=log)
            axes.set(xlabel=caption(name), ylabel=unit)
        else:
            axes.barh(range(len(shown)), heights, color=BLUE, log=log)
            axes.set_yticks(range(len(shown)), [caption(part_text(value), 40) for value in shown])
            axes.invert_yaxis()
            left_out = f", the {len(shown)} commonest of {len(counts):,} values" * (len(shown) < len(counts))
            axes.set(xlabel=unit, title=caption(name) + left_out)
        if log:
            scale = axes.yaxis if numeric else axes.xaxis
            scale.set_major_formatter(lambda value, _: _power_of_ten(round(math.log10(value))))
            scale.set_minor_formatter(lambda value, _: "")


def draw_threshold(
    edge_values: Iterable[SupportsFloat],
    non_edge_values: Iterable[SupportsFloat],
    threshold: SupportsFloat,
    path: FilePath,
    label: str = "CMI (nats)",
) -> None:
    """Each pair's statistic against the threshold, on a log scale with a place at each end for 0 and ∞."""
    groups = [sorted(map(as_float, values)) for values in (non_edge_values, edge_values)]
    cut = as_float(threshold)
    everything = [*groups[0], *groups[1], cut]
    exponents = [math.log10(value) for value in everything if 0 < value < math.inf] or [0.0]
    low, high = math.floor(min(exponents)), math.floor(max(exponents)) + 1
    step = math.ceil((high - low) / 7)
    ticks = {float(power): _power_of_ten(power) for power in range(high, low - 1, -step)}
    zero, infinity = low - step * 0.8, high + step * 0.8
    ticks |= {zero: "0"} if min(everything) <= 0 else {}
    ticks |= {infinity: "∞"} if math.inf in everything else {}

    def position(value: float) -> float:
        return zero if value <= 0 else min(math.log10(value), infinity)

    with canvas(path, 6.4, 2.8) as figure:
        axes = figure.subplots()
        for row, (values, colour) in enumerate(zip(groups, (RED, BLUE), strict=True)):
            heights = [row + 0.6 * ((rank + 0.5) / len(values) - 0.5) for rank in range(len(values))]
            crowded = len(values) > 500
            axes.scatter(
                list(map(position, values)), heights, 4 if crowded else 18, colour, rasterized=crowded
            )
        axes.axvline(position(cut), color=GREY, linestyle="dashed", label=f"threshold {cut:.4g}")
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set_yticks([0, 1], [f"non-edges ({len(groups[0]):,})", f"edges ({len(groups[1]):,})"])
        axes.set(xlabel=caption(label), ylim=(-0.5, 1.5))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1))


def draw_curves(panels: Sequence[Panel], path: FilePath) -> None:
    """Line charts with a log scale for x, up to three in a row."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    with canvas(path, 4.4 * columns, 4 * rows) as figure:
        for index, panel in enumerate(panels, 1):
            _draw_panel(figure.add_subplot(rows, columns, index), panel)


def _draw_panel(axes: Any, panel: Panel) -> None:
    looks = zip(cycle((BLUE, RED, GREEN, PURPLE, GREY)), cycle("os^Dvx"))
    lines = [
        axes.plot(list(map(as_float, xs)), list(map(as_float, ys)), color=colour, marker=marker, ms=4)[0]
        for (xs, ys), (colour, marker) in zip(panel.series.values(), looks, strict=False)
    ]
    for x, style in zip(panel.marks.values(), cycle(("dashed", "dotted", "dashdot"))):
        lines.append(axes.axvline(as_float(x), color=GREY, linestyle=style, linewidth=1))
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    digits = (1, 2, 5) if high > 5 * low else range(1, 10)
    shown = (1,) if high > 300 * low else digits
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    ticks = [tick for power in powers for digit in shown if low <= (tick := digit * 10.0**power) <= high]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])  # the default labels are markup
    axes.tick_params(which="minor", labelbottom=False)
    axes.set(title=caption(panel.title), xlabel=caption(panel.x_label), ylabel=caption(panel.y_label))
    axes.grid(alpha=0.25)
    labels = [caption(label) for label in (*panel.series, *panel.marks)]
    axes.legend(lines, labels, fontsize=8, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.2))


def _power_of_ten(power: int) -> str:
    return "10" + str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
