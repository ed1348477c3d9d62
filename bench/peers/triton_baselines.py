"""Triton kernels written for this comparison: a two-stage argmax, and the memory floors."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from logits_sets import Form


@triton.jit
def _best_in_rows(scores: tl.tensor, places: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    """Each row's largest score as an integer of the same order, and its first place."""
    if scores.dtype.primitive_bitwidth == 8:
        # fp8 is coarse enough for zeros of both signs to tie.
        scores = scores.to(tl.float16) + 0.0
    if scores.dtype.primitive_bitwidth == 16:
        # The score goes above the inverted place, so that one maximum finds both.
        bits = scores.to(tl.int16, bitcast=True).to(tl.int32) << 16
        best = tl.max((bits ^ (bits >> 31 & 0x7FFF0000)) | (0xFFFF - places), 1)
        key, place = best >> 16, 0xFFFF - (best & 0xFFFF)
    else:
        best = tl.max(scores, 1)
        place = tl.min(tl.where(scores == best[:, None], places, 0xFFFF), 1)
        key = best.to(tl.int32, bitcast=True)
        if scores.dtype.is_floating():
            key ^= key >> 31 & 0x7FFFFFFF
    return key, place


@triton.jit
def _token_of(
    column: tl.tensor, is_active: tl.tensor, token_ids: tl.tensor, first_token: int
) -> tl.tensor:
    token = column + first_token if token_ids is None else tl.load(token_ids + column, is_active)
    return tl.where(is_active, token, -1)


@triton.jit
def _best_of_tile(
    logits: tl.tensor,
    index: tl.tensor,
    flags: tl.tensor,
    token_ids: tl.tensor,
    first_token: int,
    out: tl.tensor,
    rows: int,
    width: tl.constexpr,
    stride: tl.constexpr,
    lowest: tl.constexpr,
    height: tl.constexpr,
    block: tl.constexpr,
) -> None:
    parts: tl.constexpr = (width + block - 1) // block
    part, places = tl.program_id(0) % parts, tl.arange(0, block)[None, :]
    position = tl.program_id(0) // parts * height + tl.arange(0, height)
    inside = position < rows
    is_active = inside if flags is None else tl.load(flags + position, inside, 0) != 0
    row = position.to(tl.int64) if index is None else tl.load(index + position, inside, 0)
    columns = part * block + places
    is_read = is_active[:, None] & (columns < width)
    scores = tl.load(logits + row[:, None] * stride + columns, is_read, lowest)
    key, place = _best_in_rows(scores, places)
    if parts == 1:
        result = _token_of(place, is_active, token_ids, first_token)
    else:
        result = (key.to(tl.int64) << 32) - (part * block + place)
    tl.store(out + position * parts + part, result, inside)


@triton.jit
def _best_of_parts(
    keys: tl.tensor,
    flags: tl.tensor,
    token_ids: tl.tensor,
    first_token: int,
    out: tl.tensor,
    parts: int,
    block: tl.constexpr,
) -> None:
    position, part = tl.program_id(0), tl.arange(0, block)
    is_active = position >= 0 if flags is None else tl.load(flags + position) != 0
    best = tl.max(tl.load(keys + position * parts + part, part < parts, -(2**63)), 0)
    tl.store(out + position, _token_of(-best & 0xFFFFFFFF, is_active, token_ids, first_token))


def two_stage_argmax(logits: Tensor, form: Form, tile: int) -> Tensor:
    """For rows without NaNs. A program takes `tile` elements, and short rows need one stage."""
    rows, width = logits.shape
    block = min(tile, triton.next_power_of_2(width))
    parts, height = triton.cdiv(width, block), min(tile // block, triton.next_power_of_2(rows))
    # Not every fp8 type has an infinity.
    lowest = -torch.inf if logits.is_floating_point() else -(2**31) + 1
    lowest = torch.finfo(logits.dtype).min if logits.element_size() == 1 else lowest
    tokens = form.flags, form.token_ids, form.first_token
    sizes = rows, width, logits.stride(0), lowest, height, block
    keys = logits.new_empty(rows * parts, dtype=torch.int64)
    _best_of_tile[(parts * triton.cdiv(rows, height),)](
        logits, form.row_index, *tokens, keys, *sizes, num_warps=4 if tile <= 4096 else 8
    )
    if parts == 1:
        return keys
    out = keys.new_empty(rows)
    _best_of_parts[(rows,)](keys, *tokens, out, parts, triton.next_power_of_2(parts), num_warps=1)
    return out


@triton.jit
def _stream(
    source: tl.tensor,
    target: tl.tensor,
    size: int,
    reads: tl.constexpr,
    writes: tl.constexpr,
    block: tl.constexpr,
) -> None:
    offsets = tl.program_id(0) * block + tl.arange(0, block)
    inside = offsets < size
    values = tl.load(source + offsets, inside, 0) if reads else tl.zeros([block], tl.float32)
    # A read alone stores values that never occur, so that the loads cannot be dropped.
    tl.store(target + offsets, values, inside if writes else values.to(tl.float32) > 1e30)


def stream(data: Tensor, out: Tensor, reads: bool, writes: bool) -> Tensor:
    """Reads or overwrites a tensor that has no gaps, or copies it to `out`."""
    target = out if reads and writes else data
    block = 4096 // data.element_size()
    _stream[(triton.cdiv(data.numel(), block),)](data, target, data.numel(), reads, writes, block)
    return target
