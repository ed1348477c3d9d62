import pytest
import torch

import decodekit as dk
from oracle import LAYOUTS, LOGIT_DTYPES, assert_same, batch_shape, error_word, random_logits

pytestmark = pytest.mark.usefixtures("default_device")
DTYPES = [*LOGIT_DTYPES, torch.int32, torch.float8_e4m3fn, torch.float8_e5m2]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(
    "shape", [(33,), (1, 1), (5, 50257), (2, 3, 129), (0, 7), (300, 8)], ids=str
)
def test_equals_torch(dtype, shape):
    logits = random_logits(*shape, dtype=dtype)
    assert_same(dk.argmax(logits), logits.float().argmax(-1))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_takes_any_layout_of_rows(layout):
    logits = random_logits(6, 5001, dtype=torch.bfloat16)
    rows = LAYOUTS[layout](logits)
    assert_same(dk.argmax(rows), logits.argmax(-1).view(batch_shape(rows)))


def test_orders_special_values_as_torch_does():
    inf, nan = torch.inf, torch.nan
    logits = torch.tensor([[-inf, -inf, -inf], [inf, nan, nan], [-0.0, 0.0, -1.0], [0, 1e-45, 0]])
    assert dk.argmax(logits).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64], ids=str)
def test_writes_out_and_values(dtype):
    logits = random_logits(4, 100, dtype=torch.float16)
    out, values = torch.empty(4, dtype=dtype), torch.empty(4, dtype=torch.float16)
    assert dk.argmax(logits, out=out) is out
    assert_same(out, logits.argmax(-1).to(dtype))
    assert dk.argmax(logits, values=values, out=out.zero_()) is out
    assert_same((out, values), (logits.argmax(-1).to(dtype), logits.amax(-1)))


@pytest.mark.parametrize(
    ("indices", "expected"),
    [
        (lambda: [3, -1, 0], [3, 77, 0]),
        (lambda: range(1, 3), [1, 2]),
        (lambda: [], []),
        (lambda: torch.tensor([], dtype=torch.int32), []),
        (lambda: torch.tensor([[4, 4], [-1, 1]], dtype=torch.int32), [[4, 4], [77, 1]]),
        (lambda: dk.RowMap([-1, 2], step=2), [1, 4]),
        (lambda: dk.RowMap(torch.tensor([0, 2]), step=torch.tensor(1)), [1, 3]),
        (lambda: dk.RowMap([1, 99], flags=torch.tensor([True, False])), [1, 77]),
        (lambda: dk.RowMap(step=3, flags=torch.tensor([0, 256]).int()), [77, 4]),
        (lambda: dk.RowMap(count=torch.tensor([2]).int()), [0, 1, 77, 77, 77]),
    ],
)
def test_row_maps(indices, expected):
    assert dk.argmax(torch.eye(5), indices=indices(), no_token=77).tolist() == expected


def test_a_step_alone_takes_its_length_from_out():
    out = torch.empty(2, dtype=torch.int64)
    assert dk.argmax(torch.eye(5), indices=dk.RowMap(step=3), out=out).tolist() == [3, 4]


def test_a_bad_index_goes_to_the_error_word():
    error = error_word()
    assert dk.argmax(torch.eye(5), indices=torch.tensor([5, 2]), error=error).tolist() == [-1, 2]
    assert error.item() == dk.Fault.LOGITS_ROW


def test_an_index_alone_gives_the_result_its_shape():
    assert dk.argmax(torch.eye(5), indices=torch.tensor([[4], [-1]])).tolist() == [[4], [-1]]
