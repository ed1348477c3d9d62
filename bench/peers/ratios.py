"""How a sweep's times compare with the peers, the floors and the limits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from names import EAGER, NUMPY, OURS, SCATTERED, XGRAMMAR_CPU

LARGE_BYTES = 32_000_000
MOST_OVER_PEER = 1.03
MOST_OVER_FLOOR = 1.25
#: "About ten", for ten times the rows.
MOST_GROWTH = 11

#: The CPU's targets are for large inputs and real masks. Popcount's is for totals alone.
MOST_OVER_READ = {"argmax": 1.3, "select_tokens": 0.8, "masked_fill_": 2, "vertical_popcount": 1.5}
#: By operation and peer: the dtypes, and the limit.
MOST_OVER_CPU_PEER = {
    ("argmax", EAGER): (("fp32", "bf16"), 0.5),
    ("argmax", NUMPY): (("fp32", "fp16", "int32"), 1),
    ("masked_fill_", XGRAMMAR_CPU): (("fp32", "bf16"), 0.5),
}


@dataclass(frozen=True)
class Timing:
    """One case through one interface."""

    record: dict[str, Any]
    interface: str

    @property
    def columns(self) -> dict[str, float]:
        columns: dict[str, float] = self.record["interfaces"][self.interface]
        return columns

    @property
    def peers(self) -> dict[str, float]:
        return {} if self.interface.endswith(SCATTERED) else dict(self.record["peers"])

    @property
    def best_peer(self) -> str | None:
        return min(self.peers, key=self.peers.__getitem__, default=None)

    @property
    def is_large(self) -> bool:
        return bool(self.record["bytes"] > LARGE_BYTES)

    @property
    def over_peer(self) -> float | None:
        return self.columns[OURS] / self.peers[self.best_peer] if self.best_peer else None

    @property
    def over_floor(self) -> float:
        return self.columns[OURS] / self.columns["floor"]

    @property
    def growth(self) -> float | None:
        """The factor by which the time grows, in proportion, for ten times the rows."""
        if "by_rows" not in self.record or not self.interface.endswith("PyTorch"):
            return None
        (few, short), (many, long) = self.record["by_rows"]
        return float(10 * (long / short) / (many / few))

    def against_limits(self) -> Iterator[tuple[str, float, float]]:
        """What the time is compared with, the ratio, and its limit."""
        if self.record["device"] == "cpu":
            yield from self._against_cpu_targets()
        elif self.best_peer and self.over_peer:
            yield self.best_peer, self.over_peer, MOST_OVER_PEER
        if self.is_large:
            yield "floor", self.over_floor, MOST_OVER_FLOOR
        if self.growth:
            yield "a tenth of the rows", self.growth, MOST_GROWTH

    def _against_cpu_targets(self) -> Iterator[tuple[str, float, float]]:
        operation, case, ours = self.record["operation"], self.record["case"], self.columns[OURS]
        has_other_masks = operation != "argmax" and case.get("mask", "real") != "real"
        if not self.is_large or has_other_masks or case.get("rows_per_tile"):
            return
        if operation in MOST_OVER_READ:
            # Where the floor is a plain read, there is no other column.
            read = self.columns.get("read", self.columns["floor"])
            yield "plain read", ours / read, MOST_OVER_READ[operation]
        for peer, time in self.peers.items():
            dtypes, limit = MOST_OVER_CPU_PEER.get((operation, peer), ((), 0))
            if case.get("dtype") in dtypes:
                yield peer, ours / time, limit


def timings_of(records: Iterable[dict[str, Any]]) -> list[Timing]:
    return [Timing(record, interface) for record in records for interface in record["interfaces"]]
