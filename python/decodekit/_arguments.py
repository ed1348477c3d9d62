"""Spells Python's options as the arguments of the general overloads, and sizes their results."""

from array import array
from collections.abc import Sequence

import torch
from torch import Tensor

from decodekit._options import Indices, RowMap, Rows, Vocabulary

Arguments = tuple[object, ...]

_KEEPS_UNCOVERED = {None: None, "keep": True, "ban": False}


def tensors_of(name: str, rows: Rows) -> Sequence[Tensor]:
    if isinstance(rows, Tensor):
        return [rows]
    if not isinstance(rows, (list, tuple)) or not rows or not isinstance(rows[0], Tensor):
        raise RuntimeError(f"{name}: must be a tensor, or a list of at least one tensor")
    if rows[0].dim() != 1:
        raise RuntimeError(f"{name}[0]: the shape is {list(rows[0].shape)}, but must be 1-D")
    return rows


def first_tensor(logits: Rows) -> Tensor:
    return logits if isinstance(logits, Tensor) else tensors_of("logits", logits)[0]


def packed(name: str, indices: Sequence[int], logits: Rows) -> Indices:
    """A list as a uint64 CPU tensor, which the operators take for the list that it was.

    The dispatcher would spend ten times as long on each element, and need the general overload.
    """
    # A tracer must see the list itself.
    if torch.compiler.is_compiling() or type(first_tensor(logits)) is not Tensor or not indices:
        return indices
    try:
        return torch.frombuffer(array("q", indices), dtype=torch.uint64)
    except (TypeError, OverflowError) as error:
        raise RuntimeError(f"{name}: must be 64-bit integers: {error}") from None


def are_plain(
    logits: Rows, mask: Rows | None, indices: Indices | None, mask_indices: Indices | None
) -> bool:
    """Whether a default overload can take these: each is one tensor, or an absent index."""
    return (
        isinstance(logits, Tensor)
        and isinstance(mask, Tensor)
        and (indices is None or isinstance(indices, Tensor))
        and (mask_indices is None or isinstance(mask_indices, Tensor))
    )


def map_arguments(indices: Indices | None) -> Arguments:
    if indices is None:
        return (None, None, None, None, None, None)
    if not isinstance(indices, RowMap):
        return (*_tensor_or_plain(indices), None, None, None, None)
    device_step, step = _tensor_or_plain(indices.step)
    return (*_tensor_or_plain(indices.index), step, device_step, indices.flags, indices.count)


def masked_rows_arguments(
    logits: Rows,
    indices: Indices | None,
    mask: Rows | None,
    mask_indices: Indices | None,
    vocabulary: Vocabulary | None,
) -> Arguments:
    if mask is None and mask_indices is not None:
        raise RuntimeError("mask_indices: there is no mask")
    return (
        tensors_of("logits", logits),
        *map_arguments(indices),
        [] if mask is None else tensors_of("mask", mask),
        *map_arguments(mask_indices),
        *_vocabulary_arguments(vocabulary),
    )


def positions_shape(logits: Rows, indices: Indices | None = None) -> Sequence[int]:
    """The shape of a result with one element for each row that the indices pick."""
    if isinstance(indices, RowMap):
        step = indices.step
        indices = indices.flags if indices.index is None else indices.index
        if indices is None and step is not None:
            raise RuntimeError(
                "indices: a step alone does not say how many rows there are; pass out"
            )
    if indices is None:
        return logits.shape[:-1] if isinstance(logits, Tensor) else (len(logits),)
    return indices.shape if isinstance(indices, Tensor) else (len(indices),)


def new_tensor(neighbour: Tensor, shape: Sequence[int], dtype: torch.dtype | None) -> Tensor:
    # PyTorch parses the size a microsecond faster as a keyword.
    return neighbour.new_empty(size=shape, dtype=dtype)


def new_tokens(logits: Rows, indices: Indices | None = None) -> Tensor:
    return new_tensor(first_tensor(logits), positions_shape(logits, indices), torch.int64)


def _tensor_or_plain(value: object) -> tuple[object, object]:
    return (value, None) if isinstance(value, Tensor) else (None, value)


def _vocabulary_arguments(vocabulary: Vocabulary | None) -> Arguments:
    if vocabulary is None:
        return (None, None, 0, None, None)
    if vocabulary.uncovered not in _KEEPS_UNCOVERED:
        raise RuntimeError(f'uncovered: {vocabulary.uncovered!r} is neither "keep" nor "ban"')
    return (
        _KEEPS_UNCOVERED[vocabulary.uncovered],
        vocabulary.size,
        vocabulary.first_column,
        vocabulary.valid_columns,
        vocabulary.token_map,
    )
