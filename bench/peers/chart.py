"""Draws a report as one panel per operation."""

from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, NullLocator, StrMethodFormatter

from names import OURS

#: The operation, the start of its variant, and its cache.
PANELS = (
    ("select_tokens", "real masks", "cold"),
    ("argmax", "bf16", "cold"),
    ("masked_fill_", "real masks", "cold"),
    ("gather_rows", "fp32", "cold"),
    ("vertical_popcount", "column-major", "warm"),
    ("route_tokens", "256 experts, top 8", "warm"),
)
#: By the first of these that a contender's name starts with.
COLOURS = {
    OURS: "#0b57d0",
    "torch.compile": "#cc79a7",
    "torch": "#8a8a8a",
    "XGrammar CUDA + torch": "#d55e00",
    "XGrammar CUDA": "#e69f00",
    "XGrammar Triton": "#8c6d31",
    "Triton": "#009e73",
    "plain": "#000000",
}


def draw_panel(axes: Axes, cases: list[dict[str, Any]]) -> None:
    for name in dict.fromkeys(name for case in cases for name in case["microseconds"]):
        timed = [case for case in cases if name in case["microseconds"]]
        is_floor = name.startswith("plain")
        axes.loglog(
            [case["rows"] for case in timed],
            [case["microseconds"][name] for case in timed],
            ":" if is_floor else "o-",
            label=name,
            color=next(colour for start, colour in COLOURS.items() if name.startswith(start)),
            linewidth=2.6 if name == OURS else 1.2,
            markersize=5 if name == OURS else 3,
            zorder=3 if name == OURS else 2,
        )
    rows = [case["rows"] for case in cases]
    axes.set_xticks(rows, [f"{count // 1024}k" if count >= 1024 else str(count) for count in rows])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set(xlabel="rows", ylabel="µs per call", ylim=(0.8, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e6e6")
    axes.legend(frameon=False, fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2)


def draw(report: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(12.5, 8.4), layout="constrained")
    figure.suptitle(f"{report['environment']['device']}: lower is better")
    for number, (operation, variant, cache) in enumerate(PANELS, 1):
        cases = [
            case
            for case in report["cases"]
            if (case["operation"], case["cache"]) == (operation, cache)
            and case["variant"].startswith(variant)
            and case["microseconds"]
        ]
        if cases:
            draw_panel(figure.add_subplot(2, 3, number, title=f"{operation}, {variant}"), cases)
    # Text stays text, and the same report gives the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": OURS}):
        figure.savefig(path, metadata={"Date": None})
