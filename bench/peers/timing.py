"""The time that a call takes on its device. On a GPU, that is without the host's share."""

from collections.abc import Callable, Sequence
from itertools import cycle, pairwise
from statistics import median
from time import thread_time
from typing import Any

import torch

MIN_CALLS = 24
# One small input is timed more often, so that the graph's own launch does not show.
MIN_CALLS_ON_ONE_SET = 120
MOST_REPLAYS = 9
MOST_ROUNDS = 5
ROUND_SECONDS = 0.01
#: A slow contender gets fewer calls, replays or rounds, so that it takes about this long.
PATIENCE_SECONDS = 0.05


class Timer:
    """Goes round the input sets of one case."""

    def __init__(self, sets: Sequence[Any]) -> None:
        self._sets = sets
        # A CPU may not get round, so each contender goes on where the last one stopped.
        self._turns = cycle([*sets[1:], sets[0]])

    def microseconds_per_call(self, function: Callable[[Any], object]) -> float:
        on_gpu = self._sets[0][0].is_cuda
        return 1e6 * (self._in_graph(function) if on_gpu else self._on_thread(function))

    def _on_thread(self, function: Callable[[Any], object]) -> float:
        rounds: list[float] = []
        deadline = thread_time() + PATIENCE_SECONDS
        while len(rounds) < MOST_ROUNDS and thread_time() < deadline:
            start, calls = thread_time(), 0
            while (elapsed := thread_time() - start) < ROUND_SECONDS or not calls:
                # Doubling keeps the clock's own cost out of short calls.
                for _ in range(batch := max(calls, 1)):
                    function(next(self._turns))
                calls += batch
            rounds.append(elapsed / calls)
        return min(rounds)

    def _in_graph(self, function: Callable[[Any], object]) -> float:
        sets = len(self._sets)
        calls = MIN_CALLS_ON_ONE_SET if sets == 1 else MIN_CALLS
        graph, seconds = self._tried_graph(function, calls)
        wanted = min(-(-calls // sets) * sets, int(calls * PATIENCE_SECONDS / seconds))
        if wanted > calls:
            calls = wanted
            graph, seconds = self._tried_graph(function, calls)
        replays = min(max(int(PATIENCE_SECONDS / seconds), 1), MOST_REPLAYS)
        return median(replay_seconds(graph, replays)) / calls

    def _tried_graph(
        self, function: Callable[[Any], object], calls: int
    ) -> tuple[torch.cuda.CUDAGraph, float]:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            for _ in range(calls):
                function(next(self._turns))
        return graph, replay_seconds(graph, 1)[0]


def replay_seconds(graph: torch.cuda.CUDAGraph, replays: int) -> list[float]:
    # The replays are queued back to back, so that only the first waits for the host.
    marks = [torch.Event("cuda", enable_timing=True) for _ in range(replays + 1)]
    marks[0].record()
    for mark in marks[1:]:
        graph.replay()
        mark.record()
    torch.cuda.synchronize()
    return [start.elapsed_time(end) / 1e3 for start, end in pairwise(marks)]
