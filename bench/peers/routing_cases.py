"""The cases of the operations on experts."""

from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import pad

import decodekit as dk
import torch_peers
from case import Case, Contenders
from experts_sets import Choices, experts_sets
from library_peers import triton_popcount, triton_routing
from names import EAGER, OURS
from shapes import ExpertsShape
from torch_peers import eager_and_compiled

#: Eager PyTorch spends 8 bytes on each bit, and is never the best peer on more.
MOST_EAGER_BITS = 1 << 28


def is_power_of_two(number: int) -> bool:
    return number.bit_count() == 1


def expected_counts(choices: Choices) -> tuple[Tensor, ...]:
    tokens = len(choices.ids)
    tile_of = torch.arange(tokens)[:, None] // (choices.rows_per_tile or tokens)
    tiles = int(tile_of[-1]) + 1
    partials = torch.zeros(choices.experts * tiles, dtype=torch.int32)
    places = (choices.ids.long() * tiles + tile_of).flatten()
    partials = partials.index_add_(0, places, torch.ones_like(places).int()).view(-1, tiles)
    return (partials.sum(1), partials) if choices.rows_per_tile else (partials.sum(1),)


def popcount_case(shape: ExpertsShape, on_gpu: bool) -> Case:
    height = shape.rows_per_tile

    def popcount(choices: Choices) -> tuple[Tensor, ...]:
        if not height:
            return (dk.vertical_popcount(choices.words, shape.experts),)
        totals = dk.vertical_popcount(
            choices.words, shape.experts, partials=choices.out, rows_per_tile=height
        )
        return totals, choices.out

    contenders: Contenders = {OURS: popcount, **eager_and_compiled(torch_peers.vertical_popcount)}
    if shape.tokens * shape.experts > MOST_EAGER_BITS:
        del contenders[EAGER]
    if on_gpu and (not height or is_power_of_two(height)):
        heights = [height] if height else [128, 1024, 4096]
        contenders["Triton popcount"] = [partial(triton_popcount, each) for each in heights]
    return Case(partial(experts_sets, shape), expected_counts, contenders)


def pack_case(shape: ExpertsShape, _on_gpu: bool) -> Case:
    def pack(choices: Choices) -> Tensor:
        return dk.pack_bits(choices.ids, shape.experts, out=choices.out)

    contenders: Contenders = {OURS: pack, **eager_and_compiled(torch_peers.pack_bits)}
    return Case(partial(experts_sets, shape), lambda choices: choices.words, contenders)


def expected_routing(block: int, choices: Choices) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    ids, order = choices.ids.flatten().long(), torch_peers.stable_argsort(choices)
    counts = ids.bincount(minlength=choices.experts)
    offsets = pad((counts + -counts % block).cumsum(0), (1, 0))
    inverse = order.argsort() + (offsets[:-1] - counts.cumsum(0) + counts)[ids]
    permutation = torch.full((dk.permutation_size(len(ids), choices.experts, block),), -1)
    permutation[inverse] = torch.arange(len(ids))
    return permutation, inverse.view_as(choices.ids), counts, offsets


def route_case(shape: ExpertsShape, on_gpu: bool) -> Case:
    """No peer pads the runs, and PyTorch only sorts."""

    def route(choices: Choices) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        routing = dk.route_tokens(choices.ids, shape.experts, block=shape.block)
        return routing.permutation, routing.inverse, routing.counts, routing.offsets

    sorts = eager_and_compiled(torch_peers.stable_argsort, " stable argsort")
    contenders: Contenders = {OURS: route, **sorts}
    if on_gpu and is_power_of_two(shape.top):
        contenders["Triton routing"] = triton_routing
    expected, unpadded = partial(expected_routing, shape.block), partial(expected_routing, 1)
    return Case(partial(experts_sets, shape), expected, contenders, unpadded)


BUILDERS = {"vertical_popcount": popcount_case, "pack_bits": pack_case, "route_tokens": route_case}


def routing_case(shape: ExpertsShape, on_gpu: bool) -> Case:
    return BUILDERS[shape.operation](shape, on_gpu)
