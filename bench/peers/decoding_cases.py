"""The cases of the operations on logits."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

import decodekit as dk
import torch_peers
from case import Case, Contender, Contenders, Results
from library_peers import TRITON_ARGMAXES, numpy_argmax, xgrammar_fills
from logits_sets import Batch, Form, form_of, is_too_long_a_list, logits_sets
from names import NUMPY, OURS
from shapes import LogitsShape
from torch_peers import accept, eager_and_compiled


def our_options(shape: LogitsShape, form: Form) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if shape.row_form in ("indexed", "flagged"):
        is_plain = form.flags is None
        options["indices"] = (
            form.row_index if is_plain else dk.RowMap(form.row_index, flags=form.flags)
        )
    if form.token_ids is not None:
        options["vocabulary"] = dk.Vocabulary(token_map=form.token_ids - torch.arange(shape.cols))
    elif shape.column_form == "shard":
        options["vocabulary"] = dk.Vocabulary(first_column=shape.first_token)
    return options


def expected_tokens(batch: Batch) -> Tensor:
    if not batch.masks.numel():
        return torch_peers.argmax(batch)
    is_dead_end = torch_peers.banned_by_position(batch).all(-1)
    return torch_peers.select_tokens(batch).masked_fill(is_dead_end, -1)


def then(fill: Contender, argmax: Contender) -> Contender:
    def both(batch: Batch) -> Results:
        fill(batch)
        return argmax(batch)

    return both


def library_selections(shape: LogitsShape, on_gpu: bool) -> dict[str, list[Contender]]:
    argmaxes: dict[str, list[Contender]] = {}
    if on_gpu:
        argmaxes["Triton argmax"] = [*TRITON_ARGMAXES]
    elif shape.dtype in ("fp32", "fp16", "int32"):
        argmaxes[NUMPY] = [numpy_argmax]
    if not shape.mask:
        return argmaxes
    fills = xgrammar_fills(shape, on_gpu)
    peers = {f"{name} + torch.argmax": [then(fills[name], torch_peers.argmax)] for name in fills}
    # The best argmax follows the best fill that can do this form.
    best = [*{"torch.compile": torch_peers.compiled(torch_peers.masked_fill_), **fills}.items()][-1]
    for name, configurations in argmaxes.items():
        peers[f"{best[0]} + {name}"] = [then(best[1], each) for each in configurations]
    return peers


def argmax_case(shape: LogitsShape, form: Form, on_gpu: bool) -> Case:
    options = our_options(shape, form)
    contenders: Contenders = {
        OURS: lambda batch: dk.argmax(batch.rows, **options),
        **eager_and_compiled(torch_peers.argmax),
        **library_selections(shape, on_gpu),
    }
    return Case(partial(logits_sets, shape, form), torch_peers.argmax, contenders)


def select_case(shape: LogitsShape, form: Form, on_gpu: bool) -> Case:
    options, plain = our_options(shape, form), torch_peers.select_tokens
    contenders: Contenders = {
        OURS: lambda batch: dk.select_tokens(batch.rows, batch.masks, **options),
        **eager_and_compiled(plain),
        **library_selections(shape, on_gpu),
    }
    return Case(partial(logits_sets, shape, form), expected_tokens, contenders, plain)


def fill_case(shape: LogitsShape, form: Form, on_gpu: bool) -> Case:
    options, plain = our_options(shape, form), torch_peers.masked_fill_

    def fill(batch: Batch) -> Tensor:
        dk.masked_fill_(batch.rows, batch.masks, **options)
        return batch.logits

    contenders: Contenders = {
        OURS: fill,
        **eager_and_compiled(plain),
        **xgrammar_fills(shape, on_gpu),
    }
    return Case(partial(logits_sets, shape, form), plain, contenders)


def gather_case(shape: LogitsShape, form: Form, _on_gpu: bool) -> Case:
    indices, plain = our_options(shape, form).get("indices", dk.RowMap()), torch_peers.gather_rows
    contenders: Contenders = {
        OURS: lambda batch: dk.gather_rows(batch.rows, indices, out=batch.out),
        **eager_and_compiled(plain),
    }
    return Case(partial(logits_sets, shape, form), plain, contenders)


def drafted_sets(shape: LogitsShape, form: Form, cold: bool) -> list[Batch]:
    """Cold sets have only right drafts, since a CPU skips the rows behind a wrong one."""
    options, mistakes = our_options(shape, form), (torch.arange(shape.rows) % 4 == 2) * (not cold)

    def drafted(batch: Batch) -> Batch:
        tokens = dk.select_tokens(batch.rows, batch.masks if shape.mask else None, **options)
        guesses = (tokens.clamp(min=0) + mistakes).view(-1, shape.drafts + 1)
        return batch._replace(drafts=guesses[:, :-1].contiguous())

    return [drafted(batch) for batch in logits_sets(shape, form, cold)]


def verifying(select: Callable[[Batch], Any], finish: Callable[..., Results]) -> Contender:
    return lambda batch: finish(select(batch), batch.drafts)


def verify_case(shape: LogitsShape, form: Form, on_gpu: bool) -> Case:
    options, plain = our_options(shape, form), torch_peers.verify_draft
    row_offsets = torch.arange(0, shape.rows + 1, shape.drafts + 1)

    def verify(batch: Batch) -> Results:
        mask = batch.masks if shape.mask else None
        return dk.verify_draft(batch.rows, batch.drafts, row_offsets, mask=mask, **options)

    contenders: Contenders = {OURS: verify, **eager_and_compiled(plain)}
    # Compiled, the last step is one launch.
    finish = torch_peers.compiled(accept) if on_gpu else accept
    for name, configurations in library_selections(shape, on_gpu).items():
        contenders[name] = [verifying(each, finish) for each in configurations]
    expected = verifying(expected_tokens, accept)
    return Case(partial(drafted_sets, shape, form), expected, contenders, plain)


BUILDERS = {
    "argmax": argmax_case,
    "select_tokens": select_case,
    "masked_fill_": fill_case,
    "gather_rows": gather_case,
    "verify_draft": verify_case,
}


def decoding_case(shape: LogitsShape, on_gpu: bool) -> Case:
    case = BUILDERS[shape.operation](shape, form_of(shape), on_gpu)
    if is_too_long_a_list(shape):
        del case.contenders[OURS]
    return case
