"""What runs in a worker process."""

from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from typing import Any

import torch
import torch._inductor.compile_fx

from case import Case, measure
from decoding_cases import decoding_case
from host_cost import host_costs
from library_peers import floor, imported
from routing_cases import routing_case
from shapes import LogitsShape, Task

FLOORS = {
    "argmax": {"plain read": floor(reads=True, writes=False)},
    "masked_fill_": {"plain write": floor(reads=False, writes=True)},
    "gather_rows": {"plain copy": floor(reads=True, writes=True)},
    "vertical_popcount": {"plain copy": floor(reads=True, writes=True)},
}


def start() -> None:
    torch.set_num_threads(1)
    torch._inductor.config.compile_threads = 1
    # torch.compile gets to specialise on every shape.
    torch.compiler.config.recompile_limit = 100_000
    torch.compiler.config.accumulated_recompile_limit = 100_000


def load_peers() -> None:
    with suppress(ImportError):
        imported("xgrammar")


def has_gpu() -> bool:
    return torch.cuda.is_available()


def made_current(name: str) -> torch.device:
    device = torch.device(name)
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)
    return device


def environment(device: str) -> dict[str, str | None]:
    def version(package: str) -> str | None:
        try:
            return metadata.version(package)
        except metadata.PackageNotFoundError:
            return None

    name = "CPU" if device == "cpu" else torch.cuda.get_device_name(device)
    packages = ("decodekit", "torch", "triton", "xgrammar", "numpy")
    return {"device": name, "cuda": torch.version.cuda} | {each: version(each) for each in packages}


def time_host(rows: int, device: str) -> dict[str, float]:
    return host_costs(rows, made_current(device))


def case_of(task: Task) -> Case:
    torch.manual_seed(0)
    shape, on_gpu = task.shape, task.device != "cpu"
    with made_current(task.device):
        if isinstance(shape, LogitsShape):
            case = decoding_case(shape, on_gpu)
        else:
            case = routing_case(shape, on_gpu)
    return replace(case, floors=FLOORS.get(shape.operation, {})) if task.floors and on_gpu else case


def compile_peers(task: Task) -> None:
    """Calls each contender once. `run` reports whatever fails, unless it was a lack of memory."""
    with suppress(torch.OutOfMemoryError):
        case = case_of(task)
        with torch.device(task.device):
            (inputs,) = case.make_sets(False)
        for _, configurations in case.chosen(task.peers):
            with suppress(Exception):
                for contender in configurations:
                    contender(inputs)


def run(task: Task) -> dict[str, Any]:
    return measure(case_of(task), task)


def release_gpu() -> bool:
    """Leaves the memory to the other workers. False if a kernel has faulted, which is final."""
    if not torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
        return True
    try:
        torch.cuda.synchronize()
    except torch.AcceleratorError:
        return False
    torch.cuda.empty_cache()
    return True
