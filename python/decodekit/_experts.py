"""Mixture-of-experts routing, and the bit counting behind it."""

from math import prod
from typing import NamedTuple, cast

import torch
from torch import Tensor

from decodekit._arguments import new_tensor
from decodekit._library import overloads

_popcount, _popcount_general = overloads("vertical_popcount")
_pack, _pack_general = overloads("pack_bits")
_route, _route_general = overloads("route_tokens")

WORD_BITS = 32


class Routing(NamedTuple):
    """The int32 result of `route_tokens`. Pair ``token * k + slot`` is one of the top-k ids.

    Attributes:
        counts: The pairs of each expert.
        offsets: Where each expert's run starts, and then where the last one ends.
        permutation: The pairs grouped by expert, in their own order. Unused entries are -1.
        inverse: Where each pair stands in the permutation, or -1 if it was dropped.
    """

    counts: Tensor
    offsets: Tensor
    permutation: Tensor
    inverse: Tensor


def vertical_popcount(
    bits: Tensor,
    columns: int | None = None,
    *,
    partials: Tensor | None = None,
    rows_per_tile: int = 32,
    count: Tensor | None = None,
    accumulate: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """For each column of a bit matrix, the number of rows in which it is set, as int32.

    Args:
        bits: int32 or uint32 [rows, words], row-major or column-major.
        columns: How many to count. By default as many as `out` has, or else all.
        partials: int32 [columns, tiles] in either layout. Gets the counts of each tile of rows.
        rows_per_tile: The height of a tile.
        count: One int32 or int64. The rows from there up count as empty.
        accumulate: Adds to `out` instead of overwriting it.
        out: Gets the result. Like `partials`, it needs no clearing.
    """
    if columns is None:
        columns = WORD_BITS * prod(bits.shape[1:]) if out is None else out.numel()
    if out is None:
        if accumulate:
            raise RuntimeError("accumulate: there is no out to add to")
        if partials is None and count is None:
            totals: Tensor = _popcount(bits, columns)
            return totals
        out = new_totals(bits, columns)
    _popcount_general(bits, columns, count, out, accumulate, partials, rows_per_tile)
    return out


def pack_bits(
    ids: Tensor,
    experts: int,
    *,
    count: Tensor | None = None,
    out: Tensor | None = None,
    error: Tensor | None = None,
) -> Tensor:
    """A bit matrix, int32 [tokens, words], in which each token's experts are set.

    Args:
        ids: int16, int32 or int64 [..., k]. An id of -1 sets no bit.
        experts: The number of columns.
        count: One int32 or int64. The tokens from there up set no bit.
        out: Gets the result, row-major or column-major.
        error: One int32 that gets a `Fault` for a bad id, which otherwise fails the call.
    """
    if out is None:
        if count is None and error is None:
            bits: Tensor = _pack(ids, experts)
            return bits
        out = new_bits(ids, experts)
    _pack_general(ids, experts, count, out, error)
    return out


def route_tokens(
    ids: Tensor,
    experts: int,
    *,
    block: int = 1,
    count: Tensor | None = None,
    out: tuple[Tensor, Tensor, Tensor, Tensor] | None = None,
    error: Tensor | None = None,
) -> Routing:
    """Groups top-k expert ids by expert, as a stable argsort of the flattened ids does.

    Args:
        ids: int16, int32 or int64 [..., k]. An id of -1 is dropped.
        experts: From 1 to 2,048.
        block: Each expert's run is padded to a multiple of this.
        count: One int32 or int64. The tokens from there up are dropped.
        out: Gets the result. The permutation needs at least `permutation_size` entries.
        error: One int32 that gets a `Fault` for a bad id, which otherwise fails the call.
    """
    if out is None:
        if count is None and error is None:
            return Routing(*_route(ids, experts, block))
        out = new_routing(ids, experts, block)
    _route_general(ids, experts, block, count, *out, error)
    return Routing(*out)


def permutation_size(pairs: int, experts: int, block: int = 1) -> int:
    """The entries that a permutation needs for any `pairs` ids, with runs padded to `block`."""
    if _at_least("block", block, 1) == 1:
        return pairs
    runs = cast(int, torch.sym_min(pairs, experts))
    return ((pairs - runs) // block + runs) * block


def new_totals(bits: Tensor, columns: int) -> Tensor:
    return new_tensor(bits, (_at_least("columns", columns, 0),), torch.int32)


def new_bits(ids: Tensor, experts: int) -> Tensor:
    words = (_at_least("experts", experts, 1) + WORD_BITS - 1) // WORD_BITS
    return new_tensor(ids, (prod(ids.shape[:-1]), words), torch.int32)


def new_routing(ids: Tensor, experts: int, block: int) -> Routing:
    entries = permutation_size(ids.numel(), _at_least("experts", experts, 1), block)
    shapes = [(experts,), (experts + 1,), (entries,), ids.shape]
    return Routing(*[new_tensor(ids, shape, torch.int32) for shape in shapes])


def _at_least(name: str, value: int, least: int) -> int:
    if value < least:
        raise RuntimeError(f"{name}: {value}, but must be at least {least}")
    return value
