"""Keeps compiled code from writing to the wrong rows.

To functionalize a custom operator, PyTorch describes a mutated view by its base and its storage
offset. Inductor (seen in 2.11) then reads a symbolic offset as 0, and adds the offset of a base
that is a graph input twice. So ``logits[:, -1]`` could silently become another row. Such a view is
therefore changed through a copy, which Inductor writes back correctly. Eager calls never get here.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch._subclasses.functional_tensor import FunctionalTensorMode


def protect_mutated_views(overload: str) -> None:
    torch.library.register_torch_dispatch(overload, FunctionalTensorMode, _functionalize)


def _is_misplaced(tensor: Tensor) -> bool:
    # Inference mode does not track views, so functionalization keeps a record of its own.
    base = tensor._base
    base = getattr(tensor, "_inference_mode_base", None) if base is None else base
    if base is None:
        return False
    is_symbolic = any(isinstance(each.storage_offset(), torch.SymInt) for each in (tensor, base))
    return is_symbolic or bool(base.storage_offset() != 0)


def _lasting_copy(view: Tensor) -> Tensor:
    # Inductor would drop a plain clone as having no effect. It fuses these two into one copy.
    axes = list(range(view.dim()))
    return view.flip(axes).flip(axes)


def _functionalize(
    mode: Any, overload: Any, types: Sequence[type], args: Sequence[Any], kwargs: dict[str, Any]
) -> object:
    copies: list[tuple[Tensor, Tensor]] = []

    def stand_in(argument: object) -> object:
        if isinstance(argument, list):
            return [stand_in(each) for each in argument]
        if not isinstance(argument, Tensor) or not _is_misplaced(argument):
            return argument
        copies.append((argument, _lasting_copy(argument)))
        return copies[-1][1]

    written = [each.is_write for each in overload._schema.arguments]
    with mode:
        args = [stand_in(arg) if written[i] else arg for i, arg in enumerate(args)]
    result = mode.__torch_dispatch__(overload, types, tuple(args), kwargs)
    with mode:
        for view, copy in copies:
            view.copy_(copy)
    return result
