"""The input sets of a case on logits, laid out as the C++ programs lay them out."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from shapes import JSON_VOCABULARY, LogitsShape

#: Several times the largest cache.
COLD_BYTES = {"cuda": 400_000_000, "cpu": 1 << 28}
MOST_SETS = 1024
#: In elements. Each set starts as aligned as an allocation of its own would.
ALIGNMENT = 256
#: A prime, so that the rows differ although the random values repeat.
RANDOM_VALUES = 1_000_003

JSON_MASKS = Path(__file__).parents[2] / "examples/data/json_masks.bin"
DEALS = 8

DTYPES = {
    "fp32": torch.float32,
    "fp16": torch.float16,
    "bf16": torch.bfloat16,
    "int32": torch.int32,
    "e4m3": torch.float8_e4m3fn,
    "e5m2": torch.float8_e5m2,
}


class Form(NamedTuple):
    """What the sets of a case share.

    Attributes:
        row_index: The row of each position.
        inactive: The opposite of `flags`, as a column.
        active_rows: XGrammar's form of the index and the flags.
        token_ids: The token of each column, if there is a token map.
        first_word: With `end_word`, the part of a mask that the columns need.
    """

    row_index: Tensor | None
    flags: Tensor | None
    inactive: Tensor | None
    active_rows: Tensor | None
    token_ids: Tensor | None
    first_token: int
    first_word: int
    end_word: int


class Batch(NamedTuple):
    """
    Attributes:
        rows: The logits as decodekit gets them, which for a table is a list.
        masks: One for each position.
        row_masks: As XGrammar's users keep them: one for each row, and only the words needed.
    """

    logits: Tensor
    rows: Tensor | Sequence[Tensor]
    form: Form
    masks: Tensor
    row_masks: Tensor
    out: Tensor
    drafts: Tensor


def form_of(shape: LogitsShape) -> Form:
    index = flags = inactive = active_rows = token_ids = None
    if shape.row_form in ("indexed", "flagged", "reversed table"):
        index = torch.arange(shape.rows).flip(0)
        active_rows = index.int()
        if shape.row_form == "flagged":
            flags = torch.arange(shape.rows) % 8 != 7
            inactive, active_rows = ~flags[:, None], active_rows[flags]
    end_token = shape.first_token + shape.cols
    if shape.column_form == "token map":
        token_ids = torch.randperm(shape.tokens)[: shape.cols].sort().values
        end_token = shape.tokens
    words = shape.first_token // 32, -(-end_token // 32)
    return Form(index, flags, inactive, active_rows, token_ids, shape.first_token, *words)


def is_too_long_a_list(shape: LogitsShape) -> bool:
    """Nobody lists so many short rows in Python, and a rotation of them is millions of tensors."""
    return shape.row_form == "table" and shape.rows > shape.cols


def cold_sets(set_bytes: int) -> int:
    return min(max(-(-COLD_BYTES[torch.get_default_device().type] // set_bytes), 2), MOST_SETS)


def repeated(values: Tensor, sets: int, rows: int, stride: int) -> Tensor:
    """[sets, rows, stride], filled with the values over and over."""
    size = -(-rows * stride // ALIGNMENT) * ALIGNMENT
    cells = values.repeat(-(-sets * size // len(values)))
    return cells.as_strided((sets, rows, stride), (size, stride, 1))


def random_logits(shape: LogitsShape, sets: int) -> Tensor:
    values = torch.randn(RANDOM_VALUES) * (16384 if shape.dtype == "int32" else 2)
    cells = repeated(values.to(DTYPES[shape.dtype]), sets, shape.rows, shape.stride)
    return cells[..., shape.skipped : shape.skipped + shape.cols]


@cache
def json_masks() -> Tensor:
    words = torch.frombuffer(bytearray(JSON_MASKS.read_bytes()), dtype=torch.int32)
    return words.view(-1, JSON_VOCABULARY // 32)


def dealt_masks(kind: str, words: int) -> Tensor:
    """Real masks are dealt like cards, so that their mix holds, and cut or repeated to fit."""
    deck = json_masks().to(torch.get_default_device())
    if kind in ("empty", "full"):
        return torch.full((1, words), -(kind == "full"), dtype=torch.int32)
    if kind == "half":
        return torch.randint(-(2**31), 2**31, (DEALS * len(deck), words)).int()
    if kind != "real":
        is_nearly_empty = (deck == 0).sum(1) > deck.shape[1] // 2
        deck = deck[is_nearly_empty == (kind == "nearly empty")]
    order = torch.rand(DEALS, len(deck)).argsort().flatten()
    return deck.repeat(1, -(-words // deck.shape[1]))[order, :words]


def mask_sets(kind: str, shape: LogitsShape, form: Form, sets: int) -> tuple[Tensor, Tensor]:
    """The masks by position, and by row."""
    words = -(-shape.tokens // 32)
    dealt = dealt_masks(kind, words)
    masks = dealt[torch.arange(sets * shape.rows).view(sets, -1) % len(dealt)]
    needed = masks[..., form.first_word : form.end_word]
    if form.inactive is not None:
        needed = needed.masked_fill(form.inactive, -1)
    return aligned(masks), aligned(needed if form.row_index is None else needed.flip(1))


def aligned(stacked: Tensor) -> Tensor:
    return repeated(stacked.new_empty(RANDOM_VALUES), *stacked.shape).copy_(stacked)


def logits_sets(shape: LogitsShape, form: Form, cold: bool) -> list[Batch]:
    """A field that the operation has no use for is an empty tensor."""
    dtype = DTYPES[shape.dtype]
    count = cold_sets(shape.rows * shape.cols * dtype.itemsize) if cold else 1
    logits = random_logits(shape, count).unbind()
    rows: Sequence[Tensor | Sequence[Tensor]] = logits
    if shape.row_form.endswith("table") and not is_too_long_a_list(shape):
        rows = [each.unbind()[:: 1 if form.row_index is None else -1] for each in logits]
    masks = row_masks = out = torch.empty(count, 0)
    if shape.operation == "gather_rows":
        out_dtype = torch.float32 if shape.column_form == "widened" else dtype
        out = repeated(torch.ones(RANDOM_VALUES, dtype=out_dtype), count, shape.rows, shape.cols)
    if shape.mask:
        # On a GPU the masks stay cold even where a call touches nothing else.
        mask_bytes = 4 * shape.rows * (form.end_word - form.first_word)
        needed = cold_sets(2 * mask_bytes) if cold and logits[0].is_cuda else 1
        masks, row_masks = mask_sets(shape.mask, shape, form, max(count, needed))
    outs, drafts = out.unbind(), torch.empty(0)
    return [
        Batch(logits[i % count], rows[i % count], form, mask, row_mask, outs[i % count], drafts)
        for i, (mask, row_mask) in enumerate(zip(masks, row_masks, strict=True))
    ]
