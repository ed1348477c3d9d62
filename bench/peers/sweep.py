"""Repeats the C++ programs' random cases through PyTorch and the peers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from names import OURS, SCATTERED
from programs import run_sweep
from shapes import LogitsShape, Shape, Task, shape_of
from workers import Worker, announce, compile_all, show

#: For each device, the program behind each interface. The first also gives PyTorch's floor.
PROGRAMS = {
    "cuda": {"C++": "bench_cuda", "compute_80": "bench_compute_80"},
    "cpu": {"CPU C++": "bench_cpu"},
}
PYTORCH = {"cuda": "PyTorch", "cpu": "CPU PyTorch"}
PEERS_IN_CPP = ("CUB",)


@dataclass(frozen=True)
class Sweep:
    seed: int
    cases: int
    operations: Sequence[str]
    programs: Path
    peers: tuple[str, ...] | None
    timed: bool

    def in_cpp(self, device: str) -> list[dict[str, Any]]:
        """A record of each case, with the columns that each program printed for it."""
        reports = {}
        for interface, program in PROGRAMS[device].items():
            announce(f"running {program}")
            reports[interface] = run_sweep(
                self.programs / program, self.seed, self.cases, self.operations
            )
        records = []
        for results in zip(*[report["results"] for report in reports.values()], strict=True):
            if any(result["case"] != results[0]["case"] for result in results):
                raise ValueError(f"the programs in {self.programs} draw different cases")
            record = {name: results[0][name] for name in ("operation", "input", "bytes", "case")}
            columns = [result["microseconds"] for result in results]
            record["device"] = device
            record["interfaces"] = dict(zip(reports, columns, strict=True))
            record["peers"] = {
                name: columns[0][name] for name in PEERS_IN_CPP if name in columns[0]
            }
            records.append(record)
        return records

    def records(self, device: str, workers: Sequence[Worker]) -> Iterator[dict[str, Any]]:
        records = self.in_cpp(device)
        shapes = [shape_of(record["operation"], record["case"]) for record in records]
        tasks = [Task(shape, device, self.peers, self.timed) for shape in shapes]
        owners = compile_all(workers, tasks)
        for number, (record, task, worker) in enumerate(zip(records, tasks, owners, strict=True)):
            result = worker.call("run", task)
            title = f"{number + 1}/{len(tasks)} {record['operation']}, {record['input']}"
            show(title, result["microseconds"], result["failures"])
            record["failures"] = result["failures"]
            ours = result["microseconds"].pop(OURS, None)
            record["peers"] |= result["microseconds"]
            if ours is not None:
                add_pytorch(record, task, worker, ours)
            yield record


def add_pytorch(record: dict[str, Any], task: Task, worker: Worker, microseconds: float) -> None:
    """Adds that time, and decodekit's on the case's close relatives."""
    in_cpp = record["interfaces"][next(iter(PROGRAMS[task.device]))]
    floors = {name: in_cpp[name] for name in ("floor", "read") if name in in_cpp}
    record["interfaces"][PYTORCH[task.device]] = floors | {OURS: microseconds}

    def time_on(shape: Shape) -> Any:
        result = worker.call("run", replace(task, shape=shape, peers=()))
        record["failures"] |= result["failures"]
        return result["microseconds"].get(OURS)

    shape, rescaled = task.shape, task.shape.rescaled()
    if time := time_on(rescaled):
        record["by_rows"] = sorted([(shape.rows, microseconds), (rescaled.rows, time)])
    if not isinstance(shape, LogitsShape) or shape.row_form != "table":
        return
    if time := time_on(replace(shape, row_form="reversed table")):
        record["interfaces"][PYTORCH[task.device] + SCATTERED] = floors | {OURS: time}
