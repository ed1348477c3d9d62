"""A sweep's results, summed up as JSON values and as Markdown."""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean
from typing import Any

from names import OURS
from ratios import Timing, timings_of

Row = dict[str, Any]

#: The Markdown's headings.
SECTIONS = {
    "operations": "Each operation's time over the best peer's and over the floor",
    "misses": "Cases beyond a limit",
    "failures": "Contenders that failed",
    "by_peer": "Cases by time over the best peer's",
    "by_floor": "Cases by time over the floor",
}


def operation_row(timings: Sequence[Timing]) -> Row:
    over_peer = [each.over_peer for each in timings if each.over_peer]
    over_floor = [each.over_floor for each in timings]
    return {
        "operation": timings[0].record["operation"],
        "interface": timings[0].interface,
        "cases": len(timings),
        "peer, mean": geometric_mean(over_peer) if over_peer else None,
        "peer, worst": max(over_peer, default=None),
        "floor, mean": geometric_mean(over_floor),
        "floor, worst": max(over_floor),
        "floor, worst over 32 MB": max((t.over_floor for t in timings if t.is_large), default=None),
        "10x rows, worst": max((each.growth for each in timings if each.growth), default=None),
    }


def case_row(timing: Timing) -> Row:
    return {
        "operation": timing.record["operation"],
        "input": timing.record["input"],
        "interface": timing.interface,
        "MB": timing.record["bytes"] / 1e6,
        "µs": timing.columns[OURS],
    }


def ranked_row(timing: Timing) -> Row:
    ratios = {"over peer": timing.over_peer, "over floor": timing.over_floor}
    return case_row(timing) | ratios | {"best peer": timing.best_peer}


def summarise(records: Sequence[dict[str, Any]]) -> dict[str, list[Row]]:
    timings = timings_of(records)
    groups: dict[tuple[str, str], list[Timing]] = {}
    for timing in timings:
        groups.setdefault((timing.record["operation"], timing.interface), []).append(timing)
    misses = [
        case_row(timing) | {"against": against, "ratio": ratio, "limit": limit}
        for timing in timings
        for against, ratio, limit in timing.against_limits()
        if ratio > limit
    ]
    failures = [
        {name: record[name] for name in ("operation", "input", "device")}
        | {"contender": contender, "reason": reason}
        for record in records
        for contender, reason in record["failures"].items()
    ]
    ranked = [ranked_row(timing) for timing in timings]
    return {
        "operations": [operation_row(group) for group in groups.values()],
        "misses": sorted(misses, key=lambda row: row["limit"] / row["ratio"]),
        "failures": failures,
        "by_peer": sorted((r for r in ranked if r["over peer"]), key=lambda r: -r["over peer"]),
        "by_floor": sorted(ranked, key=lambda row: -row["over floor"]),
    }


def table(rows: Sequence[Row]) -> str:
    def cell(value: object) -> str:
        text = f"{value:.2f}" if isinstance(value, float) else "" if value is None else str(value)
        return text.replace("|", "\\|")

    lines = [[*rows[0]], ["---"] * len(rows[0]), *[row.values() for row in rows]]
    return "\n".join("| " + " | ".join(map(cell, line)) + " |" for line in lines)


def markdown(summary: dict[str, list[Row]], sections: Iterable[str] = SECTIONS) -> str:
    """Means are geometric."""
    return "\n".join(
        f"## {SECTIONS[name]}\n\n{table(summary[name]) if summary[name] else 'None.'}\n"
        for name in sections
    )
