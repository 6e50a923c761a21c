"""Where a pipeline's time went, from the totals of a trace."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

#: The row of what no operator did.
EXECUTOR = "executor"

# Where each of the trace's categories of work runs. A stage's own time is left out, since much of
# it is that of tracing.
_PLACES = {
    "executor": "threads",
    "reader": "threads",
    "operator": "threads",
    "batch_operator": "threads",
    "help": "threads",
    "python": "python",
    "worker": "workers",
    "gpu_operator": "gpu",
}


class Total(NamedTuple):
    """The sums over one thread's spans of one subject."""

    category: str
    name: str
    line: str
    spans: int
    seconds: float
    #: Without the spans inside them.
    own_seconds: float
    #: Of a reader's spans in which the thread slept.
    blocked_seconds: float = 0.0
    #: Of an operator's first outputs.
    elements: int = 0


@dataclass(frozen=True)
class Cost:
    """Of all the calls of one operator on one line."""

    name: str
    line: str
    runs_on: str
    seconds_per_sample: float
    #: Of all the work.
    share: float
    blocked_seconds_per_sample: float
    elements_per_sample: float

    @property
    def label(self) -> str:
        return f"{self.name} ({self.line})" if self.line else self.name


@dataclass(frozen=True)
class Profile:
    """A stretch of a run whose consumer did nothing but take batches."""

    totals: list[Total]
    seconds: float
    #: Of this process, without its workers.
    cpu_seconds: float
    samples: int
    batch_size: int
    depth: int
    threads: int
    cpus: int
    workers: int = 0
    #: The share of JPEG files that had no index yet.
    unindexed: float = 0.0
    #: Whether Python code runs only while the consumer waits.
    takes_turns: bool = False

    def seconds_in(self, *categories: str) -> float:
        return sum(total.own_seconds for total in self.totals if total.category in categories)

    def thread_seconds(self) -> float:
        return self.seconds_in("stage", *(c for c, place in _PLACES.items() if place == "threads"))

    def blocked_seconds(self) -> float:
        return sum(total.blocked_seconds for total in self.totals)

    def loads(self) -> dict[str, float]:
        """For each thing that could limit the rate, the share of the time that it was busy."""
        python, awaiting_workers = self.seconds_in("python"), self.seconds_in("worker_wait")
        seconds = {
            "threads": self.thread_seconds() / self.threads,
            "python": python,
            # An iterable is awaited all the time, but keeps only one worker busy.
            "workers": max(self.seconds_in("worker") / max(self.workers, 1), awaiting_workers),
            "storage": self.seconds_in("storage_wait") / self.depth,
            "gpu": self.seconds_in("gpu_stage", "gpu_operator", "gpu_wait"),
            # Sources run on the loop's thread, or keep it from the GIL.
            "loop": self.seconds - self.seconds_in("consumer_wait") - python - awaiting_workers,
        }
        return {name: min(max(busy / self.seconds, 0.0), 1.0) for name, busy in seconds.items()}

    def costs(self) -> list[Cost]:
        """The dearest first."""
        own = {total.name for total in self.totals if total.category == "executor"}
        groups: dict[tuple[str, str, str], list[Total]] = defaultdict(list)
        for total in self.totals:
            if total.category in _PLACES:
                name = EXECUTOR if total.name in own else total.name
                groups[name, total.line, _PLACES[total.category]].append(total)
        whole, samples = self.seconds_in(*_PLACES) or 1.0, max(self.samples, 1)
        costs = []
        for key, totals in groups.items():
            seconds = sum(total.own_seconds for total in totals)
            blocked = sum(total.blocked_seconds for total in totals)
            elements = sum(total.elements for total in totals)
            costs.append(
                Cost(
                    *key, seconds / samples, seconds / whole, blocked / samples, elements / samples
                )
            )
        return sorted(costs, key=lambda cost: -cost.share)
