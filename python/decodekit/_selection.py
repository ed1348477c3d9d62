"""Greedy token selection."""

import torch
from torch import Tensor

from decodekit._arguments import (
    are_plain,
    map_arguments,
    masked_rows_arguments,
    new_tensor,
    new_tokens,
    packed,
    tensors_of,
)
from decodekit._library import overloads
from decodekit._options import Indices, Rows, Vocabulary

_argmax, _argmax_general, _argmax_into = overloads("argmax")
_select, _select_general, _select_into = overloads("select_tokens")
_from_keys, _from_keys_general = overloads("tokens_from_keys")


def argmax(
    logits: Rows,
    *,
    indices: Indices | None = None,
    values: Tensor | None = None,
    no_token: int = -1,
    out: Tensor | None = None,
    error: Tensor | None = None,
) -> Tensor:
    """The index of each row's largest value, exactly as ``torch.argmax(logits, -1)`` gives it.

    Args:
        logits: float32, float16, bfloat16, int32, float8_e4m3fn or float8_e5m2 rows.
        indices: Which rows to use. The result takes the shape of the index.
        values: Gets each winner's own bits.
        no_token: The result of an inactive position.
        out: Gets the result, as int32 or int64.
        error: One int32 that gets a `Fault` for a bad index, which otherwise fails the call.
    """
    if isinstance(indices, list):
        indices = packed("indices", indices, logits)
    if values is None and error is None and isinstance(logits, Tensor):
        if indices is None and out is not None:
            _argmax_into(logits, out)
            return out
        if out is None and (indices is None or (isinstance(indices, Tensor) and no_token == -1)):
            tokens: Tensor = _argmax(logits, indices)
            return tokens
    rows = tensors_of("logits", logits)
    out = new_tokens(logits, indices) if out is None else out
    _argmax_general(rows, *map_arguments(indices), out, values, no_token, error)
    return out


def select_tokens(
    logits: Rows,
    mask: Rows | None,
    *,
    indices: Indices | None = None,
    mask_indices: Indices | None = None,
    vocabulary: Vocabulary | None = None,
    no_token: int = -1,
    out: Tensor | None = None,
    error: Tensor | None = None,
) -> Tensor:
    """The argmax over the tokens that each row's mask allows, in one pass that writes no logit.

    Args:
        logits: float32, float16 or bfloat16 rows.
        mask: int32 or uint32 rows, in which bit ``t % 32`` of word ``t // 32`` allows token ``t``.
        indices: Which rows of the logits to use. The result takes the shape of the index.
        mask_indices: Which rows of the mask to use. An inactive position is unconstrained.
        vocabulary: Padding, a shard or a token map.
        no_token: The result of an inactive position, and of a row with nothing allowed.
        out: Gets the result, as int32 or int64.
        error: One int32 that gets a `Fault` for a bad index, which otherwise fails the call.
    """
    if isinstance(indices, list):
        indices = packed("indices", indices, logits)
    if isinstance(mask_indices, list):
        mask_indices = packed("mask_indices", mask_indices, logits)
    has_options = vocabulary is not None or no_token != -1 or error is not None
    if not has_options and are_plain(logits, mask, indices, mask_indices):
        if out is None:
            out = _select(logits, mask, indices, mask_indices)
        else:
            _select_into(logits, mask, indices, mask_indices, out)
        return out
    rows = masked_rows_arguments(logits, indices, mask, mask_indices, vocabulary)
    out = new_tokens(logits, indices) if out is None else out
    _select_general(*rows, out, False, no_token, error)
    return out


def select_keys(
    logits: Rows,
    mask: Rows | None,
    *,
    vocabulary: Vocabulary,
    indices: Indices | None = None,
    mask_indices: Indices | None = None,
    out: Tensor | None = None,
    error: Tensor | None = None,
) -> Tensor:
    """`select_tokens` for the shard that `vocabulary` describes, as one int64 key per row.

    The maximum over all shards, such as a ``ReduceOp.MAX`` all-reduce gives, is the key of the
    winner. `tokens_from_keys` turns it into a token.
    """
    rows = masked_rows_arguments(logits, indices, mask, mask_indices, vocabulary)
    out = new_tokens(logits, indices) if out is None else out
    _select_general(*rows, out, True, -1, error)
    return out


def tokens_from_keys(
    keys: Tensor,
    *,
    token_map: Tensor | None = None,
    no_token: int = -1,
    out: Tensor | None = None,
    error: Tensor | None = None,
) -> Tensor:
    """The tokens that reduced shard keys name. `token_map` is that of the whole vocabulary."""
    if out is None:
        if token_map is None and no_token == -1 and error is None:
            tokens: Tensor = _from_keys(keys)
            return tokens
        out = new_tensor(keys, keys.shape, torch.int64)
    _from_keys_general(keys, token_map, out, no_token, error)
    return out
