"""A wrong argument raises an error that starts with its name, and nothing changes."""

import re
import sys
from types import SimpleNamespace

import pytest
import torch

import decodekit as dk
from oracle import assert_same


def inputs():
    return SimpleNamespace(
        x=torch.ones(6, 64),
        mask=torch.zeros(6, 2, dtype=torch.int32),
        out=torch.full((6,), 7),
        ids=torch.zeros(6, 2, dtype=torch.int64),
    )


def with_row(x, row):
    return [*x[:2], row, *x[3:]]


REFUSALS = [
    ("logits: the dtype", lambda a: dk.masked_fill_(a.x.double(), a.mask)),
    ("logits: the dtype", lambda a: dk.select_tokens(a.x.int(), a.mask, out=a.out)),
    ("logits: the dtype", lambda a: dk.gather_rows(a.x.cdouble(), [0])),
    ("logits: a 0-D", lambda a: dk.argmax(a.x[0, 0])),
    ("logits: 0 columns", lambda a: dk.argmax(a.x[:, :0], out=a.out)),
    ("logits: the strides", lambda a: dk.masked_fill_(a.x[:, ::2], a.mask)),
    ("logits: the strides", lambda a: dk.masked_fill_(a.x[0].expand(6, -1), a.mask)),
    ("logits: must be", lambda a: dk.argmax([])),
    (
        "logits: positions 0 and 1",
        lambda a: dk.masked_fill_(a.x, a.ids.int().random_()[:2], indices=[1, 1]),
    ),
    ("logits[0]: the shape", lambda a: dk.argmax([a.x])),
    ("logits[2]: the dtype", lambda a: dk.masked_fill_(with_row(a.x, a.x[2].half()), a.mask)),
    ("logits[2]: the shape", lambda a: dk.masked_fill_(with_row(a.x, a.x[2, :9]), a.mask)),
    ("logits[2]: the shape", lambda a: dk.masked_fill_(with_row(a.x, a.x[2:3]), a.mask)),
    ("logits[2]: the strides", lambda a: dk.argmax(with_row(a.x, torch.ones(128)[::2]))),
    ("logits index: the dtype", lambda a: dk.argmax(a.x, indices=a.x[0])),
    ("logits index: the strides", lambda a: dk.argmax(a.x, indices=a.ids[:, 0], out=a.out)),
    ("logits step: the shape", lambda a: dk.argmax(a.x, indices=dk.RowMap([0], a.out))),
    ("logits flags: the dtype", lambda a: dk.argmax(a.x, indices=dk.RowMap(flags=a.out))),
    ("indices: must be 64-bit", lambda a: dk.argmax(a.x, indices=[0.5])),
    ("mask_indices: must be 64-bit", lambda a: dk.masked_fill_(a.x, a.mask, mask_indices=[2**63])),
    ("indices: a step alone", lambda a: dk.argmax(a.x, indices=dk.RowMap(step=1))),
    ("mask: the dtype", lambda a: dk.masked_fill_(a.x, a.mask.long())),
    ("mask: 5 rows", lambda a: dk.masked_fill_(a.x, a.mask[:5])),
    ("mask: must be", lambda a: dk.select_tokens(a.x, [], out=a.out)),
    ("mask: the shape", lambda a: dk.masked_fill_(a.x.view(2, 3, -1), a.mask.view(3, 2, -1))),
    ("mask[2]: the dtype", lambda a: dk.masked_fill_(a.x, with_row(a.mask, a.ids[2]))),
    ("mask_indices: there is no", lambda a: dk.select_tokens(a.x, None, mask_indices=[0])),
    ("uncovered: 'drop'", lambda a: dk.masked_fill_(a.x, a.mask, vocabulary=dk.Vocabulary("drop"))),
    ("token_map: the dtype", lambda a: dk.tokens_from_keys(a.out, token_map=a.x[0])),
    ("keys: the dtype", lambda a: dk.tokens_from_keys(a.out.int(), out=a.out)),
    ("out: the shape", lambda a: dk.argmax(a.x, out=a.out[:5])),
    ("out: the dtype", lambda a: dk.select_tokens(a.x, a.mask, out=a.out.float())),
    ("out: the dtype", lambda a: dk.gather_rows(a.x, [0], dtype=torch.float16)),
    ("out: the strides", lambda a: dk.argmax(a.x, out=a.ids[:, 0])),
    ("out overlaps logits", lambda a: dk.gather_rows(a.x, [0], out=a.x[:1])),
    ("out: 2 words", lambda a: dk.pack_bits(a.ids, 65, out=a.mask)),
    ("dtype: ", lambda a: dk.gather_rows(a.ids, [0], dtype=torch.int32, out=a.out[:2])),
    ("values: the dtype", lambda a: dk.argmax(a.x, values=a.x[0, :6].half(), out=a.out)),
    ("error: the shape", lambda a: dk.argmax(a.x, error=a.mask[0], out=a.out)),
    ("fill: 0.5", lambda a: dk.gather_rows(a.ids, [-1], fill=0.5, out=a.out[:2])),
    ("fill: Short", lambda a: dk.gather_rows(a.ids.short(), [-1], fill=1)),
    ("drafts: the shape", lambda a: dk.verify_draft(a.x, a.out, a.out)),
    ("row_offsets: needed", lambda a: dk.verify_draft(a.x, a.ids)),
    ("row_offsets: the shape", lambda a: dk.verify_draft(a.x, a.ids, a.out)),
    ("bits: 2 words", lambda a: dk.vertical_popcount(a.mask, 65)),
    ("bits: the shape", lambda a: dk.vertical_popcount(a.mask[0])),
    ("columns: -1", lambda a: dk.vertical_popcount(a.mask, -1)),
    ("partials: 6 x 2", lambda a: dk.vertical_popcount(a.mask, partials=a.ids.int())),
    ("accumulate: ", lambda a: dk.vertical_popcount(a.mask, accumulate=True)),
    ("ids: the dtype", lambda a: dk.route_tokens(a.x, 8)),
    ("experts: 4096", lambda a: dk.route_tokens(a.ids, 4096)),
    ("experts: 0", lambda a: dk.pack_bits(a.ids, 0, count=a.out[0])),
    ("block: 0", lambda a: dk.route_tokens(a.ids, 8, block=0)),
    ("counts: 8 elements", lambda a: dk.route_tokens(a.ids, 9, out=dk.route_tokens(a.ids, 8))),
]


def assert_refused(error, message, call):
    arguments = inputs()
    with pytest.raises(error, match="^" + re.escape(message)):
        call(arguments)
    assert_same(vars(arguments), vars(inputs()))


@pytest.mark.usefixtures("default_device")
@pytest.mark.parametrize(("message", "call"), REFUSALS, ids=[message for message, _ in REFUSALS])
def test_wrong_argument(message, call):
    assert_refused(RuntimeError, message, call)


@pytest.mark.usefixtures("default_device")
def test_a_list_index_out_of_range():
    def call(a):
        dk.masked_fill_(a.x, a.mask[:2], indices=[0, 6])

    assert_refused(IndexError, "logits: position 1 has index 6", call)


@pytest.mark.usefixtures("default_device")
def test_a_short_mask_is_refused_with_advice():
    with pytest.raises(RuntimeError, match=r'^mask: covers 32 .* Vocabulary\("keep"\)'):
        dk.masked_fill_(inputs().x, inputs().mask[:, :1])


def test_a_cpu_tensor_index_out_of_range():
    assert_refused(IndexError, "logits: position 0", lambda a: dk.argmax(a.x, indices=a.out))


@pytest.mark.cuda
@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("mask", lambda a: dk.masked_fill_(a.x, a.mask.cuda())),
        ("mask", lambda a: dk.masked_fill_(a.x.cuda(), a.mask)),
        ("out", lambda a: dk.argmax(a.x.cuda(), out=a.out)),
        ("logits index", lambda a: dk.gather_rows(a.x.cuda(), a.out)),
        ("logits[2]", lambda a: dk.argmax(with_row(a.x.cuda(), a.x[2]))),
    ],
)
def test_wrong_device(name, call):
    assert_refused(RuntimeError, f"{name}: the device is", call)


def test_a_refused_call_lets_go_of_its_tensors():
    logits, out = torch.ones(2, 3, dtype=torch.float64), torch.zeros(2, dtype=torch.int64)
    before = out._use_count(), sys.getrefcount(out)
    with pytest.raises(RuntimeError, match="dtype"):
        dk.argmax(logits, indices=[0, 1], out=out)
    assert (out._use_count(), sys.getrefcount(out)) == before
