"""Compares `stoker.Loader` with `torch.utils.data.DataLoader` on one map-style dataset.

Both get the same dataset object and number of workers, shuffle it, and give padded PyTorch tensors
with their lengths. They take turns, and each figure is a median.
"""

import argparse
import functools
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from torch.utils.data import DataLoader, Dataset

import stoker
from stoker import fn

SHORTEST, LONGEST = 16, 512
RUN_SECONDS = 2.0
# Long enough for either loader to have its next batch ready, even on a slow machine.
STEP_SECONDS = 0.025


class Tokens(Dataset[npt.NDArray[np.int64]]):
    """Slices of one array of tokens, each after `work` rounds of a Python loop."""

    def __init__(self, size: int, work: int = 0) -> None:
        self.size, self.work = size, work
        self.tokens = np.random.default_rng(0).integers(0, 50_000, 1 << 16)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> npt.NDArray[np.int64]:
        start = index * 7919
        for number in range(self.work):
            start = (start * 31 + number) % 65_521
        start %= len(self.tokens) - LONGEST
        return self.tokens[start : start + SHORTEST + index * 31 % (LONGEST - SHORTEST + 1)]


class UnevenTokens(Tokens):
    """Each sample comes after a wait, as from slow storage: 3 ms on average, with a long tail."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        waits = np.minimum(np.random.default_rng(0).lognormal(0, 2, size), 500)
        self.waits = waits * 0.003 / waits.mean()

    def __getitem__(self, index: int) -> npt.NDArray[np.int64]:
        time.sleep(self.waits[index])
        return super().__getitem__(index)


def collate(samples: list[npt.NDArray[np.int64]]) -> tuple[torch.Tensor, torch.Tensor]:
    """Quicker than `torch.nn.utils.rnn.pad_sequence`."""
    lengths = [len(sample) for sample in samples]
    padded = np.zeros((len(samples), max(lengths)), np.int64)
    for row, sample in zip(padded, samples, strict=True):
        row[: len(sample)] = sample
    return torch.from_numpy(padded), torch.tensor(lengths)


def torch_loader(dataset: Tokens, options: argparse.Namespace) -> Iterable[Any]:
    return DataLoader(
        dataset, options.batch_size, shuffle=True, num_workers=options.workers, collate_fn=collate
    )


def stoker_loader(
    dataset: Tokens, options: argparse.Namespace, seeds: bool = True
) -> stoker.Loader:
    @stoker.pipeline_def(batch_size=options.batch_size, py_num_workers=options.workers, seed=1)
    def graph() -> Any:
        tokens = fn.readers.dataset(dataset, 1, random_shuffle=True, seed_generators=seeds)
        return fn.pad_sequence(tokens)[:2]

    return stoker.Loader(graph(), ["tokens", "lengths"], framework="torch")


LOADERS: dict[str, Callable[[Tokens, argparse.Namespace], Iterable[Any]]] = {
    "DataLoader": torch_loader,
    "Stoker, seeded": stoker_loader,
    "Stoker, unseeded": functools.partial(stoker_loader, seeds=False),
}


def batches_per_second(batches: Iterator[Any]) -> float:
    start, count = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < RUN_SECONDS:
        next(batches)
        count += 1
    return count / seconds


def microseconds_for_a_ready_batch(batches: Iterator[Any]) -> float:
    """It includes dropping the batch before, as a loop does."""
    times, held = [], [next(batches)]
    for _ in range(round(RUN_SECONDS / STEP_SECONDS)):
        time.sleep(STEP_SECONDS)
        start = time.perf_counter()
        held[0] = next(batches)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def compare(
    title: str,
    dataset: Tokens,
    measure: Callable[[Iterator[Any]], float],
    options: argparse.Namespace,
) -> None:
    results: dict[str, list[float]] = {name: [] for name in LOADERS}
    for _ in range(options.runs):
        for name, make in LOADERS.items():
            batches = iter(make(dataset, options))
            for _ in range(4 * options.workers):
                next(batches)
            results[name].append(measure(batches))
            del batches
    print(title)
    for name, figures in results.items():
        median = statistics.median(figures)
        ratio = median / statistics.median(results["DataLoader"])
        spread = f"{min(figures):.1f} to {max(figures):.1f}"
        print(f"  {name:18}{median:10.1f}  ({spread})  {ratio:.3f} of DataLoader's")


def resident_mebibytes() -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmRSS")) / 1024


def time_to_first_batch(make: Callable[[], Iterable[Any]]) -> str:
    before, start = resident_mebibytes(), time.perf_counter()
    batches = iter(make())
    next(batches)
    milliseconds = (time.perf_counter() - start) * 1e3
    return f"{milliseconds:7.0f} ms {resident_mebibytes() - before:+6.1f} MiB"


def resumed(dataset: Tokens, options: argparse.Namespace, state: dict[str, Any]) -> stoker.Loader:
    loader = stoker_loader(dataset, options)
    loader.load_state_dict(state)
    return loader


def compare_start_up(options: argparse.Namespace) -> None:
    print("To the first batch, and the growth of the trainer's memory")
    for size in (10**4, 10**7):
        dataset = Tokens(size)
        with stoker_loader(dataset, options, seeds=False) as loader:
            for _ in zip(range(len(loader) // 20), loader, strict=False):
                pass
            state = loader.state_dict()
        makers: dict[str, Callable[[], Iterable[Any]]] = {
            "Stoker": functools.partial(stoker_loader, dataset, options),
            "Stoker, resumed": functools.partial(resumed, dataset, options, state),
            "DataLoader": functools.partial(torch_loader, dataset, options),
        }
        for name, make in makers.items():
            print(f"  {size:>10,} samples, {name:16}{time_to_first_batch(make)}")


def main() -> None:
    tasks = ["light", "heavy", "uneven", "ready", "start"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=tasks, default=tasks)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--batch-size", type=int, default=64)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    light, heavy = Tokens(4 * 10**6), Tokens(10**5, work=5000)
    if "light" in options.tasks:
        compare("Light work (batches/s)", light, batches_per_second, options)
    if "heavy" in options.tasks:
        compare("Python work dominates (batches/s)", heavy, batches_per_second, options)
    if "uneven" in options.tasks:
        many = argparse.Namespace(**vars(options) | {"workers": 4 * options.workers})
        title = f"Uneven waits, on {many.workers} workers (batches/s)"
        compare(title, UnevenTokens(10**5), batches_per_second, many)
    if "ready" in options.tasks:
        compare("Taking a ready batch (µs)", light, microseconds_for_a_ready_batch, options)
    if "start" in options.tasks:
        compare_start_up(options)


if __name__ == "__main__":
    main()
