"""Calls that between them reach every overload, for the tests of PyTorch's machinery."""

from types import SimpleNamespace

import torch

import decodekit as dk
from oracle import error_word, random_logits, random_mask


def step_inputs(device, rows=6):
    inputs = SimpleNamespace(
        logits=random_logits(rows, 5008, dtype=torch.bfloat16),
        mask=random_mask(rows, 5008),
        index=torch.randperm(rows)[:4],
        step=torch.tensor(0),
        drafts=torch.randint(5008, (rows // 2, 1)),
        ids=torch.randint(-1, 40, (300 * rows, 8)),
        tokens=torch.zeros(rows, dtype=torch.int32),
        more_tokens=torch.zeros(rows, dtype=torch.int64),
        partials=torch.zeros(40, rows, dtype=torch.int32),
        error=error_word(),
    )
    return copy_of(inputs, device)


def select(a):
    shard = dk.Vocabulary("ban", a.logits.shape[1] - 9, first_column=100)
    keys = dk.select_keys(a.logits[:, 100:], a.mask, vocabulary=shard)
    return (
        dk.argmax(a.logits),
        dk.argmax(a.logits, out=a.tokens),
        dk.argmax(a.logits, indices=a.index),
        dk.select_tokens(a.logits, a.mask, indices=[2, -1], mask_indices=[1, 0]),
        dk.argmax(a.logits, indices=[2, 0], error=a.error),
        dk.select_tokens(a.logits, a.mask),
        dk.select_tokens(a.logits, a.mask, out=a.more_tokens),
        dk.select_tokens(
            a.logits, a.mask, indices=dk.RowMap(a.index, a.step), mask_indices=a.index
        ),
        dk.select_tokens(a.logits, a.mask, indices=a.index, mask_indices=a.index),
        dk.tokens_from_keys(keys),
        dk.tokens_from_keys(keys, no_token=0),
    )


def fill(a):
    dk.masked_fill_(a.logits[:2, :100], a.mask[:2])
    dk.masked_fill_([a.logits[3], a.logits[2]], [a.mask[0], a.mask[1]], fill=-9.0)
    dk.xgrammar.apply_token_bitmask_inplace(a.logits, a.mask, vocab_size=5000, indices=[5, 4])
    return (
        dk.gather_rows(a.logits, a.index),
        dk.gather_rows(a.logits, dk.RowMap([0, 1], a.step), dtype=torch.float32),
    )


def verify(a):
    logits = a.logits.unflatten(0, (-1, 2))
    return (
        *dk.verify_draft(logits, a.drafts),
        *dk.verify_draft(logits, a.drafts, mask=a.mask, error=a.error),
    )


def route(a):
    bits = dk.pack_bits(a.ids, 40)
    return (
        dk.pack_bits(a.ids, 40, count=a.index[:1]),
        dk.vertical_popcount(bits),
        dk.vertical_popcount(bits, 40, partials=a.partials, rows_per_tile=300),
        *dk.route_tokens(a.ids, 40, block=16),
        *dk.route_tokens(a.ids, 40, error=a.error),
    )


STEPS = [select, fill, verify, route]


def copy_of(a, device=None):
    return SimpleNamespace(
        **{name: tensor.to(device, copy=True) for name, tensor in vars(a).items()}
    )
