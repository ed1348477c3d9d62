"""The peers that need another package. It is imported late, so a missing one fails alone."""

from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from case import Contender
from experts_sets import Choices
from logits_sets import DTYPES, Batch
from names import XGRAMMAR_CPU
from shapes import LogitsShape
from torch_peers import by_position, tokens_of

imported = cache(import_module)


def xgrammar_fill(backend: str, batch: Batch) -> Tensor:
    imported("xgrammar").apply_token_bitmask_inplace(
        batch.logits, batch.row_masks, indices=batch.form.active_rows, backend=backend
    )
    return batch.logits


def xgrammar_fills(shape: LogitsShape, on_gpu: bool) -> dict[str, Contender]:
    """XGrammar's kernels that can do this form, with its fastest last."""
    if shape.column_form == "token map" or shape.first_token % 32:
        return {}
    backends = {"XGrammar Triton": "triton"} if on_gpu else {XGRAMMAR_CPU: "cpu"}
    # Its CUDA kernel takes an aligned stride to mean aligned rows, and faults if they are not.
    per_vector = 16 // DTYPES[shape.dtype].itemsize
    if on_gpu and (shape.stride % per_vector or not shape.skipped % per_vector):
        backends["XGrammar CUDA"] = "cuda"
    return {name: partial(xgrammar_fill, backend) for name, backend in backends.items()}


def numpy_argmax(batch: Batch) -> Tensor:
    columns = torch.from_numpy(batch.logits.numpy().argmax(-1))
    return tokens_of(batch.form, by_position(batch.form, columns))


def own_kernels() -> ModuleType:
    return imported("triton_baselines")


def triton_argmax(tile: int, batch: Batch) -> Tensor:
    tokens: Tensor = own_kernels().two_stage_argmax(batch.logits, batch.form, tile)
    return tokens


TRITON_ARGMAXES = [partial(triton_argmax, tile) for tile in (2048, 4096, 8192, 16384)]


def floor(*, reads: bool, writes: bool) -> Contender:
    """Streams the first input."""
    return lambda inputs: own_kernels().stream(inputs[0], inputs.out, reads, writes)


def bitmatrix(words: Tensor) -> Any:
    shape = [words.shape[0], 32 * words.shape[1]]
    return imported("triton_kernels.tensor").Bitmatrix(words.view(torch.uint32), shape)


def triton_popcount(height: int, choices: Choices) -> tuple[Tensor, ...]:
    """It always writes partials, and in one layout."""
    totals, partials = bitmatrix(choices.words).sum(partials_block_size=height)
    results = totals[: choices.experts], partials.T[: choices.experts]
    return results if choices.rows_per_tile else results[:1]


def triton_routing(choices: Choices) -> tuple[Tensor, Tensor, Tensor]:
    """Of triton_kernels 3.5. It is given its bit matrix, and also sorts gates and maps tiles."""
    counts, permutation, inverse, *_ = imported("triton_kernels.routing").sort_tokens(
        choices.gates, choices.ids, choices.experts, bitmatrix(choices.words)
    )
    return permutation, inverse.view_as(choices.ids), counts
