"""One operation at one shape: how its contenders are checked and then timed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from names import OURS
from shapes import Task
from timing import Timer

Results = Tensor | tuple[Tensor, ...]
#: Takes one input set, which is a named tuple.
Contender = Callable[[Any], Results]
#: Of several configurations, the fastest counts.
Contenders = dict[str, Contender | Sequence[Contender]]


@dataclass(frozen=True)
class Case:
    """
    Attributes:
        make_sets: Makes one input set or, if told to, as many as keep the caches cold.
        expected: Plain PyTorch. A peer may give only the first of its results.
        contenders: They run in order, and some change their input.
        expected_of_peers: Where the peers are let off a part of the work.
        floors: Move the same bytes and compute nothing, so they are not checked.
    """

    make_sets: Callable[[bool], Sequence[Any]]
    expected: Contender
    contenders: Contenders
    expected_of_peers: Contender | None = None
    floors: Mapping[str, Contender] = field(default_factory=dict)

    def chosen(self, peers: Sequence[str] | None) -> Iterator[tuple[str, Sequence[Contender]]]:
        for name, contender in {**self.contenders, **self.floors}.items():
            if name == OURS or peers is None or any(word in name for word in peers):
                yield name, [contender] if callable(contender) else contender


def as_tuple(results: Results) -> tuple[Tensor, ...]:
    return (results,) if isinstance(results, Tensor) else results


class Checker:
    """Runs each contender on the same input, although some work in place."""

    def __init__(self, case: Case, inputs: Any) -> None:
        self._inputs = inputs
        self._originals = [(each, each.clone()) for each in inputs if isinstance(each, Tensor)]
        self._ours = self._peers = [each.clone() for each in self._run(case.expected)]
        if case.expected_of_peers:
            self._peers = [each.clone() for each in self._run(case.expected_of_peers)]

    def _run(self, contender: Contender) -> tuple[Tensor, ...]:
        for tensor, original in self._originals:
            tensor.copy_(original)
        return as_tuple(contender(self._inputs))

    def check(self, name: str, contender: Contender) -> None:
        results = self._run(contender)
        expected = self._ours if name == OURS else self._peers[: len(results)]
        for result, wanted in zip(results, expected, strict=True):
            if not torch.equal(result.to(wanted.dtype), wanted):
                raise ValueError("the result is wrong")


def measure(case: Case, task: Task) -> dict[str, Any]:
    with torch.device(task.device):
        sets = case.make_sets(task.cold and task.timed)
        checker, timer = Checker(case, sets[0]), Timer(sets)
    microseconds, failures = {}, {}
    for name, configurations in case.chosen(task.peers):
        try:
            for each in configurations:
                each(sets[0]) if name in case.floors else checker.check(name, each)
            if task.timed:
                microseconds[name] = min(map(timer.microseconds_per_call, configurations))
        except Exception as error:
            failures[name] = f"{type(error).__name__}: {error}".splitlines()[0][:200]
    return {"microseconds": microseconds, "failures": failures}
