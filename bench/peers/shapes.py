"""What a case is made from. The fields are those of bench/common/cases.hpp."""

from dataclasses import dataclass, replace
from typing import Any, Literal

JSON_VOCABULARY = 201_088

LOGITS_OPERATIONS = ("argmax", "select_tokens", "masked_fill_", "gather_rows", "verify_draft")
OPERATIONS = (*LOGITS_OPERATIONS, "vertical_popcount", "pack_bits", "route_tokens")


@dataclass(frozen=True)
class LogitsShape:
    operation: str
    dtype: str
    rows: int
    cols: int
    tokens: int
    mask: str | None = None
    #: Only Python has the last. A list of evenly spaced rows, in order, passes for a matrix.
    row_form: Literal["direct", "indexed", "flagged", "table", "reversed table"] = "direct"
    skipped: int = 0
    padding: int = 0
    column_form: Literal["plain", "widened", "shard", "token map"] = "plain"
    first_token: int = 0
    drafts: int = 0

    @property
    def stride(self) -> int:
        return self.skipped + self.cols + self.padding

    def rescaled(self) -> "LogitsShape":
        group = self.drafts + 1
        return replace(self, rows=group * tenth_or_tenfold(self.rows // group))


@dataclass(frozen=True)
class ExpertsShape:
    operation: str
    tokens: int
    experts: int
    top: int = 8
    row_major: bool = False
    rows_per_tile: int = 32
    tile_major: bool = False
    id_bytes: int = 4
    block: int = 1

    @property
    def rows(self) -> int:
        return self.tokens

    def rescaled(self) -> "ExpertsShape":
        return replace(self, tokens=tenth_or_tenfold(self.tokens))


Shape = LogitsShape | ExpertsShape


@dataclass(frozen=True)
class Task:
    """
    Attributes:
        peers: Only those whose names hold one of these words, or by default all.
        cold: Whether logits rotate through more memory than the caches hold.
        floors: Whether to time a plain read, write or copy too.
    """

    shape: Shape
    device: str
    peers: tuple[str, ...] | None = None
    timed: bool = True
    cold: bool = True
    floors: bool = False


def tenth_or_tenfold(count: int) -> int:
    return count // 10 if count >= 10 else count * 10


def shape_of(operation: str, fields: dict[str, Any]) -> Shape:
    """From the "case" that a C++ program prints."""
    if operation not in LOGITS_OPERATIONS:
        return ExpertsShape(operation, **fields)
    shape = LogitsShape(operation, **fields)
    return replace(shape, mask=None) if operation in ("argmax", "gather_rows") else shape
