"""The operators that write logits."""

import torch
from torch import Tensor

from decodekit._arguments import (
    are_plain,
    first_tensor,
    map_arguments,
    masked_rows_arguments,
    new_tensor,
    packed,
    positions_shape,
    tensors_of,
)
from decodekit._library import overloads
from decodekit._options import Indices, Rows, Vocabulary

_fill, _fill_general = overloads("masked_fill_")
_gather, _gather_general = overloads("gather_rows")


def masked_fill_(
    logits: Rows,
    mask: Rows,
    *,
    indices: Indices | None = None,
    mask_indices: Indices | None = None,
    vocabulary: Vocabulary | None = None,
    fill: float | None = None,
    error: Tensor | None = None,
) -> None:
    """Overwrites each logit whose token the mask bans. Allowed logits keep their bits.

    Args:
        logits: float32, float16 or bfloat16 rows.
        mask: int32 or uint32 rows, in which bit ``t % 32`` of word ``t // 32`` allows token ``t``.
        indices: Which rows of the logits to mask. No row may get two different masks.
        mask_indices: Which rows of the mask to use. Without them, position ``i`` uses row ``i``.
        vocabulary: Padding, a shard or a token map.
        fill: The value of a banned logit, -inf by default.
        error: One int32 that gets a `Fault` for a bad index, which otherwise fails the call.
    """
    if not isinstance(logits, Tensor) and len(logits) == len(mask) == 0 and indices is None:
        return
    for tensor in tensors_of("logits", logits):
        if tensor.requires_grad and torch.is_grad_enabled():
            raise RuntimeError("logits: autograd would not see the change; use torch.no_grad()")
    if isinstance(indices, list):
        indices = packed("indices", indices, logits)
    if isinstance(mask_indices, list):
        mask_indices = packed("mask_indices", mask_indices, logits)
    has_options = vocabulary is not None or fill is not None or error is not None
    if not has_options and are_plain(logits, mask, indices, mask_indices):
        _fill(logits, mask, indices, mask_indices)
    else:
        rows = masked_rows_arguments(logits, indices, mask, mask_indices, vocabulary)
        _fill_general(*rows, fill, error)


def gather_rows(
    logits: Rows,
    indices: Indices,
    *,
    fill: float | None = None,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    error: Tensor | None = None,
) -> Tensor:
    """Copies the rows that the indices pick, bit for bit.

    Args:
        logits: Rows of any dtype of up to 8 bytes.
        indices: Which rows to copy. The result takes the shape of the index, and then the row's.
        fill: The value of an inactive position's row, 0 by default.
        dtype: The result's, which is the logits' own, or float32 to widen float16 and bfloat16.
        out: Gets the result. Its rows must be evenly spaced.
        error: One int32 that gets a `Fault` for a bad index, which otherwise fails the call.
    """
    if isinstance(indices, list):
        indices = packed("indices", indices, logits)
    if out is None:
        has_options = fill is not None or dtype is not None or error is not None
        if not has_options and isinstance(logits, Tensor) and isinstance(indices, Tensor):
            gathered: Tensor = _gather(logits, indices)
            return gathered
        out = new_gathered(logits, indices, dtype)
    elif dtype is not None and dtype != out.dtype:
        raise RuntimeError(f"dtype: {dtype}, but that of out is {out.dtype}")
    rows = tensors_of("logits", logits)
    _gather_general(rows, *map_arguments(indices), out, 0.0 if fill is None else fill, error)
    return out


def new_gathered(logits: Rows, indices: Indices, dtype: torch.dtype | None = None) -> Tensor:
    first = first_tensor(logits)
    return new_tensor(first, (*positions_shape(logits, indices), *first.shape[-1:]), dtype)
