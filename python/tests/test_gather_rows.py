import pytest
import torch
from torch._subclasses import FakeTensorMode

import decodekit as dk
from oracle import LAYOUTS, LOGIT_DTYPES, assert_same, random_logits

pytestmark = pytest.mark.usefixtures("default_device")
FILLABLE = [*LOGIT_DTYPES, torch.float64, torch.int32, torch.int64]


@pytest.mark.parametrize("dtype", [*FILLABLE, torch.bool, torch.int16], ids=str)
def test_equals_indexing(dtype):
    logits, index = random_logits(6, 5001, dtype=dtype), torch.tensor([[5, 0], [0, -1]])
    expected = logits[index]
    expected[1, 1] = 0
    assert_same(dk.gather_rows(logits, index), expected)


@pytest.mark.parametrize("dtype", FILLABLE, ids=str)
def test_steps_and_fills(dtype):
    logits = random_logits(6, 46, dtype=dtype)
    rows = dk.RowMap([0, 3], step=torch.tensor([2]), flags=torch.tensor([False, True]))
    expected = torch.stack([torch.full_like(logits[0], -7), logits[5]])
    assert_same(dk.gather_rows(logits, rows, fill=-7), expected)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_widens_from_any_layout_of_rows(layout, dtype):
    logits = torch.randn(6, 129, dtype=dtype)
    gathered = dk.gather_rows(LAYOUTS[layout](logits), [4, 1, 2], dtype=torch.float32)
    assert_same(gathered, logits[[4, 1, 2]].float())


def test_writes_a_slice_of_padded_rows():
    logits, padded = random_logits(6, 46), torch.ones(2, 48)
    out = padded[:, :46]
    assert dk.gather_rows(logits, dk.RowMap(step=4), out=out) is out
    assert_same(padded, torch.nn.functional.pad(logits[4:], (0, 2), value=1))


def test_autograd_notices_a_change_to_out():
    out = torch.ones(1, 3)
    loss = (torch.ones(1, 3, requires_grad=True) * out).sum()
    dk.gather_rows(torch.zeros(2, 3), torch.tensor([1]), out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_the_result_is_detached():
    assert not dk.gather_rows(torch.ones(2, 3, requires_grad=True), torch.tensor([1])).requires_grad


@pytest.mark.parametrize(
    "starts", [[0, 8], [3, 14, 25], [0, 8, 16, 25], [16, 8, 0], [0, 4, 8], [5, 5]], ids=str
)
def test_a_list_of_rows_may_be_spaced_in_any_way(starts):
    cells = torch.randn(40)
    rows = [cells[start : start + 8] for start in starts]
    assert_same(dk.gather_rows(rows, dk.RowMap()), torch.stack(rows))


@pytest.mark.parametrize("indices", [[2, -1, 0], (2, -1, 0), dk.RowMap([2, -1, 0])], ids=repr)
def test_every_kind_of_host_list(indices):
    assert dk.gather_rows(torch.eye(3), indices).tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]


def test_a_list_of_indices_on_fake_tensors():
    with FakeTensorMode():
        assert dk.gather_rows(torch.empty(3, 5), [2, 0]).shape == (2, 5)
