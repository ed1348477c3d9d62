"""Processes that compile their cases side by side, and then time them one at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from importlib import import_module
from multiprocessing import get_context
from time import monotonic
from typing import Any

from shapes import Task

STARTED = monotonic()


def announce(text: str) -> None:
    print(f"[{monotonic() - STARTED:4.0f} s] {text}", flush=True)


def in_worker(function: str, *arguments: object) -> Any:
    # By name, so that only the workers spend time on importing PyTorch.
    return getattr(import_module("worker"), function)(*arguments)


class Worker:
    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._process = ProcessPoolExecutor(1, get_context("spawn"), in_worker, ("start",))
        self._process.submit(in_worker, "load_peers")

    def close(self) -> None:
        # Each takes seconds to end, so they end side by side.
        self._process.shutdown(wait=False, cancel_futures=True)

    def call(self, function: str, *arguments: object) -> Any:
        """Calls a function of worker.py."""
        result = self._process.submit(in_worker, function, *arguments).result()
        if not self._process.submit(in_worker, "release_gpu").result():
            announce(f"a kernel faulted in {function}{arguments}")
            self.close()
            self._start()
        return result


@contextmanager
def started_workers(count: int) -> Iterator[list[Worker]]:
    with ExitStack() as stack:
        yield [stack.enter_context(closing(Worker())) for _ in range(count)]


def await_imports(workers: Sequence[Worker]) -> None:
    """A worker that is still importing would disturb times on the host."""
    for worker in workers:
        worker.call("load_peers")


def compile_all(workers: Sequence[Worker], tasks: Sequence[Task]) -> list[Worker]:
    """For each task, the worker that holds its compiled peers."""
    announce(f"compiling the peers of {len(tasks)} cases in {len(workers)} processes")
    waiting, owners = enumerate(tasks), {}

    def work(worker: Worker) -> None:
        for number, task in waiting:
            worker.call("compile_peers", task)
            owners[number] = worker

    with ThreadPoolExecutor(len(workers)) as threads:
        list(threads.map(work, workers))
    await_imports(workers)
    return [owners[number] for number in range(len(tasks))]


def show(title: str, microseconds: dict[str, float], failures: dict[str, str]) -> None:
    lines = [f"    {time:10.2f} us  {name}" for name, time in microseconds.items()]
    lines += [f"    {'failed':>13}  {name}: {reason}" for name, reason in failures.items()]
    announce("\n".join([title, *lines]))
