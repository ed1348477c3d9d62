"""The cases of docs/performance.md."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from shapes import JSON_VOCABULARY, ExpertsShape, LogitsShape, Shape

ROWS = (1, 8, 64, 256, 1024)
MOST_WARM_ROWS = 64
BIT_MATRICES = ((128, 128), (1024, 128), (8192, 128), (65_536, 256), (1_048_576, 256))
ROUTERS = ((128, 4), (256, 8))
TOKENS = (1, 8, 64, 256, 1024, 4096, 8192)


class Published(NamedTuple):
    shape: Shape
    variant: str
    cache: Literal["cold", "warm"]


def bf16(operation: str, mask: str | None = None, cols: int = JSON_VOCABULARY) -> LogitsShape:
    return LogitsShape(operation, "bf16", 1, cols, cols, mask)


def sized(
    shape: LogitsShape, variant: str, rows: Sequence[int] = ROWS, warm: bool = False
) -> Iterator[Published]:
    for count in rows:
        yield Published(replace(shape, rows=count), variant, "cold")
        if warm and count <= MOST_WARM_ROWS:
            yield Published(replace(shape, rows=count), variant, "warm")


def on_logits() -> Iterator[Published]:
    yield from sized(bf16("argmax"), "bf16", warm=True)
    for kind in ("real", "nearly empty", "nearly full"):
        yield from sized(bf16("select_tokens", kind), f"{kind} masks", warm=kind == "real")
    yield from sized(bf16("masked_fill_", "real"), "real masks", warm=True)
    yield from sized(bf16("masked_fill_", "half"), "random masks")
    for width in (50_257, 50_272):
        yield from sized(bf16("masked_fill_", "half", width), f"random masks, width {width}", [256])
    flagged = LogitsShape("gather_rows", "fp32", 1, 129_280, 129_280, row_form="flagged")
    yield from sized(flagged, "fp32", ROWS[:-1], warm=True)
    yield from sized(replace(bf16("verify_draft"), drafts=3), "3 drafts each", (8, 64, 256))


def on_experts() -> Iterator[Published]:
    for order in ("column-major", "row-major"):
        for rows, columns in BIT_MATRICES:
            shape = ExpertsShape("vertical_popcount", rows, columns, row_major=order == "row-major")
            yield Published(shape, f"{order}, {columns} columns", "warm")
    for experts, top in ROUTERS:
        for operation, sizes in (("pack_bits", (64, 8192)), ("route_tokens", TOKENS)):
            for tokens in sizes:
                shape = ExpertsShape(operation, tokens, experts, top, row_major=True)
                yield Published(shape, f"{experts} experts, top {top}", "warm")


def published_cases() -> list[Published]:
    return [*on_logits(), *on_experts()]
