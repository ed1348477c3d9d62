"""The input of a case on experts. It comes fresh from a router, so there is one warm set."""

from typing import NamedTuple

import torch
from torch import Tensor

from shapes import ExpertsShape

ID_DTYPES = {2: torch.int16, 4: torch.int32, 8: torch.int64}


class Choices(NamedTuple):
    """
    Attributes:
        words: The bit matrix of the ids.
        gates: What Triton's routing sorts along with the ids.
        out: Gets decodekit's bit matrix or partials.
    """

    words: Tensor
    ids: Tensor
    gates: Tensor
    out: Tensor
    experts: int
    rows_per_tile: int
    row_major: bool


def distinct_ids(shape: ExpertsShape) -> Tensor:
    """Each token takes random steps round a shuffled ring of the experts, and stays in one lap."""
    steps = torch.randint(1, shape.experts // shape.top + 1, (shape.top, shape.tokens))
    places = steps.cumsum(0) + torch.randint(shape.experts, (shape.tokens,))
    return torch.randperm(shape.experts)[places.T.contiguous() % shape.experts]


def bit_matrix(ids: Tensor, experts: int, row_major: bool) -> Tensor:
    """For tokens that name no expert twice."""
    tokens, words = len(ids), -(-experts // 32)
    places, bits = (ids >> 5).long(), 1 << (ids & 31).int()
    if row_major:
        return bits.new_zeros(tokens, words).scatter_add_(1, places, bits)
    return bits.new_zeros(words, tokens).scatter_add_(0, places.T, bits.T).T


def experts_sets(shape: ExpertsShape, _cold: bool) -> list[Choices]:
    ids = distinct_ids(shape).to(ID_DTYPES[shape.id_bytes])
    # Triton's routing is handed the layout that it is written for.
    words = bit_matrix(ids, shape.experts, shape.row_major and shape.operation != "route_tokens")
    gates = torch.ones(ids.shape, dtype=torch.bfloat16)
    out = torch.full_like(words, -1)
    if shape.operation == "vertical_popcount" and shape.rows_per_tile:
        tiles = -(-shape.tokens // shape.rows_per_tile)
        strides = (1, shape.experts) if shape.tile_major else (tiles, 1)
        out = words.new_empty_strided((shape.experts, tiles), strides).fill_(-1)
    return [Choices(words, ids, gates, out, shape.experts, shape.rows_per_tile, shape.row_major)]
