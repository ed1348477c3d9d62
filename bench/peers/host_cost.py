"""The time that the host spends on an eager call, beside that of torch.argmax."""

from collections.abc import Callable
from statistics import median
from timeit import timeit

import torch

import decodekit as dk
from shapes import JSON_VOCABULARY

# Few enough that the device's queue never fills and makes the host wait.
CALLS = 100
ROUNDS = 41


def eager_calls(rows: int, device: torch.device) -> dict[str, Callable[[], object]]:
    # A CPU does the work within the call, so there it gets next to none.
    columns = JSON_VOCABULARY if device.type == "cuda" else 32
    with device:
        logits = torch.randn(rows, columns, dtype=torch.bfloat16)
        mask = torch.full((rows, columns // 32), -1, dtype=torch.int32)
        index, tokens, offsets = torch.arange(rows), torch.arange(rows), torch.arange(rows + 1)
        ids = torch.randint(128, (rows, 4))
    routing, bits, listed = dk.route_tokens(ids, 128), dk.pack_bits(ids, 128), list(range(rows))
    scattered = list(logits)[::-1], list(mask)[::-1]
    return {
        "torch.argmax": lambda: torch.argmax(logits, -1),
        "torch.argmax, out": lambda: torch.argmax(logits, -1, out=tokens),
        "argmax": lambda: dk.argmax(logits),
        "argmax, out": lambda: dk.argmax(logits, out=tokens),
        "select_tokens": lambda: dk.select_tokens(logits, mask),
        "select_tokens, out": lambda: dk.select_tokens(logits, mask, out=tokens),
        "select_tokens, index tensor": lambda: dk.select_tokens(logits, mask, indices=index),
        "select_tokens, index list": lambda: dk.select_tokens(logits, mask, indices=listed),
        "masked_fill_": lambda: dk.masked_fill_(logits, mask),
        "masked_fill_, index tensor": lambda: dk.masked_fill_(logits, mask, indices=index),
        "masked_fill_, lists of rows": lambda: dk.masked_fill_(*scattered),
        "gather_rows": lambda: dk.gather_rows(logits, index),
        "verify_draft": lambda: dk.verify_draft(logits, ids, offsets),
        "vertical_popcount": lambda: dk.vertical_popcount(bits, 128),
        "pack_bits": lambda: dk.pack_bits(ids, 128),
        "route_tokens": lambda: dk.route_tokens(ids, 128),
        "route_tokens, out": lambda: dk.route_tokens(ids, 128, out=routing),
    }


def host_costs(rows: int, device: torch.device) -> dict[str, float]:
    """Microseconds per call. The calls take turns, so that a busy host slows them alike."""
    calls = eager_calls(rows, device)
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(ROUNDS):
        for name, call in calls.items():
            if device.type == "cuda":
                torch.cuda.synchronize()
            seconds[name].append(timeit(call, number=CALLS))
    return {name: 1e6 * median(rounds) / CALLS for name, rounds in seconds.items()}
