"""Each operation in plain PyTorch: the eager and compiled peers."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from case import Contender, Contenders
from experts_sets import Choices, bit_matrix
from logits_sets import Batch, Form
from names import EAGER


@cache
def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    return torch.compile(function, fullgraph=True, dynamic=False)


def eager_and_compiled(function: Contender, suffix: str = "") -> Contenders:
    return {EAGER + suffix: function, "torch.compile" + suffix: compiled(function)}


def unpack(words: Tensor) -> Tensor:
    shifts = torch.arange(32, dtype=torch.int32, device=words.device)
    return (words[..., None] >> shifts & 1).flatten(-2)


def banned(batch: Batch, words: Tensor) -> Tensor:
    """The words are those from the form's first."""
    ids, first_bit = batch.form.token_ids, batch.form.first_token % 32
    if ids is not None:
        return words[:, ids >> 5] >> (ids & 31).int() & 1 == 0
    return unpack(words)[:, first_bit : first_bit + batch.logits.shape[1]] == 0


def banned_by_position(batch: Batch) -> Tensor:
    return banned(batch, batch.masks[:, batch.form.first_word : batch.form.end_word])


def by_position(form: Form, rows: Tensor) -> Tensor:
    return rows if form.row_index is None else rows.index_select(0, form.row_index)


def tokens_of(form: Form, columns: Tensor) -> Tensor:
    if form.token_ids is not None:
        columns = form.token_ids[columns]
    elif form.first_token:
        columns = columns + form.first_token
    return columns if form.flags is None else torch.where(form.flags, columns, -1)


def argmax(batch: Batch) -> Tensor:
    # torch.argmax takes no fp8.
    logits = batch.logits.half() if batch.logits.element_size() == 1 else batch.logits
    return tokens_of(batch.form, by_position(batch.form, logits.argmax(-1)))


def masked_fill_(batch: Batch) -> Tensor:
    return batch.logits.masked_fill_(banned(batch, batch.row_masks), -torch.inf)


def select_tokens(batch: Batch) -> Tensor:
    """A row with nothing allowed gets its first column."""
    scores = by_position(batch.form, batch.logits).masked_fill(
        banned_by_position(batch), -torch.inf
    )
    return tokens_of(batch.form, scores.argmax(-1))


def gather_rows(batch: Batch) -> Tensor:
    if batch.form.row_index is not None and batch.out.dtype == batch.logits.dtype:
        torch.index_select(batch.logits, 0, batch.form.row_index, out=batch.out)
    else:
        batch.out.copy_(by_position(batch.form, batch.logits))
    if batch.form.inactive is not None:
        batch.out.masked_fill_(batch.form.inactive, 0)
    return batch.out


def accept(targets: Tensor, drafts: Tensor) -> tuple[Tensor, Tensor]:
    targets = targets.view(len(drafts), -1)
    accepted = (targets[:, :-1] == drafts).cumprod(-1).sum(-1)
    places = torch.arange(targets.shape[1], device=targets.device)
    return torch.where(places <= accepted[:, None], targets, -1), accepted


def verify_draft(batch: Batch) -> tuple[Tensor, Tensor]:
    return accept(select_tokens(batch) if batch.masks.numel() else argmax(batch), batch.drafts)


def vertical_popcount(choices: Choices) -> tuple[Tensor, ...]:
    """The totals and, as columns x tiles, any partials."""
    words, height = choices.words, choices.rows_per_tile
    if not height:
        return (unpack(words).sum(0, dtype=torch.int32)[: choices.experts],)
    if len(words) % height:
        words = pad(words, (0, 0, 0, -len(words) % height))
    partials = unpack(words).view(len(words) // height, height, -1).sum(1, dtype=torch.int32)
    return partials.sum(0, dtype=torch.int32)[: choices.experts], partials.T[: choices.experts]


def pack_bits(choices: Choices) -> Tensor:
    return bit_matrix(choices.ids, choices.experts, choices.row_major)


def stable_argsort(choices: Choices) -> Tensor:
    return choices.ids.flatten().argsort(stable=True)
