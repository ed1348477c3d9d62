import pytest
import torch

import decodekit as dk
from oracle import (
    LAYOUTS,
    LOGIT_DTYPES,
    as_matrix,
    assert_same,
    masked,
    random_logits,
    random_mask,
    unpack,
)

pytestmark = pytest.mark.usefixtures("default_device")


@pytest.mark.parametrize("dtype", LOGIT_DTYPES, ids=str)
@pytest.mark.parametrize("fill", [None, -0.1, 0], ids=str)
@pytest.mark.parametrize("shape", [(33,), (5, 50257), (0, 7)], ids=str)
def test_equals_torch(dtype, fill, shape):
    logits, mask = random_logits(*shape, dtype=dtype), random_mask(*shape)
    expected = masked(logits, mask, -torch.inf if fill is None else fill)
    dk.masked_fill_(logits, mask.view(torch.uint32), fill=fill)
    assert_same(logits, expected)


@pytest.mark.parametrize("mask_layout", ["matrix", "list"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_writes_through_any_layout_of_rows(layout, mask_layout):
    logits, mask = random_logits(6, 5001), random_mask(6, 5001)
    rows = LAYOUTS[layout](logits)
    dk.masked_fill_(rows, LAYOUTS[mask_layout](mask))
    assert_same(as_matrix(rows), masked(logits, mask))


def test_leaves_everything_around_a_slice_alone():
    whole, mask = random_logits(3, 4, 126), random_mask(3, 2, 112)
    expected = whole.clone()
    expected[:, 1:3, 1:113] = masked(whole[:, 1:3, 1:113], mask)
    dk.masked_fill_(whole[:, 1:3, 1:113], mask)
    assert_same(whole, expected)


@pytest.mark.parametrize("form", [list, torch.tensor])
@pytest.mark.parametrize("compact", [False, True])
def test_masks_only_the_listed_rows(form, compact):
    logits, mask, rows = random_logits(5, 70), random_mask(5, 70), [3, 1]
    expected = logits.clone()
    expected[rows] = masked(logits[rows], mask[rows])
    if compact:
        dk.masked_fill_(logits, mask[rows], indices=form(rows))
    else:
        dk.masked_fill_(logits, mask, indices=form(rows), mask_indices=form(rows))
    assert_same(logits, expected)


def test_empty_lists_mean_no_rows():
    logits = torch.ones(2, 32)
    dk.masked_fill_(logits, torch.zeros(2, 1, dtype=torch.int32), indices=[], mask_indices=[])
    dk.masked_fill_([], [])
    assert (logits == 1).all()


@pytest.mark.parametrize(("uncovered", "kept"), [("keep", 8), ("ban", 0)])
def test_columns_past_the_mask(uncovered, kept):
    logits = torch.ones(40)
    dk.masked_fill_(logits, torch.zeros(1, dtype=torch.int32), vocabulary=dk.Vocabulary(uncovered))
    assert logits.tolist() == [-torch.inf] * (40 - kept) + [1] * kept


@pytest.mark.parametrize(("rows", "width"), [(3, 50), (130, 32_000)])
def test_token_map(rows, width):
    logits, mask = random_logits(rows, width), random_mask(rows, 3 * width)
    token_map = 2 * torch.arange(width)
    expected = logits.masked_fill(~unpack(mask, 3 * width)[:, ::3], -torch.inf)
    dk.masked_fill_(logits, mask, vocabulary=dk.Vocabulary(token_map=token_map))
    assert_same(logits, expected)


@pytest.mark.parametrize("as_list", [False, True])
def test_autograd_notices_a_change_to_a_saved_tensor(as_list):
    saved = torch.zeros(1, 32, requires_grad=True).exp()
    with torch.no_grad():
        dk.masked_fill_(list(saved) if as_list else saved, torch.zeros(1, 1, dtype=torch.int32))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        saved.sum().backward()


def test_changes_logits_that_need_gradients_only_under_no_grad():
    logits, mask = torch.ones(32, requires_grad=True), torch.zeros(1, dtype=torch.int32)
    for rows in (logits, [logits]):
        with pytest.raises(RuntimeError, match=r"^logits: autograd"):
            dk.masked_fill_(rows, mask)
    with torch.no_grad():
        dk.masked_fill_(logits, mask)
    assert logits.isneginf().all()
