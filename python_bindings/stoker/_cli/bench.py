"""`stoker bench`: the rate, the time of each operator, and what limits them."""

import argparse
import contextlib
import dataclasses
import os
import textwrap
from collections.abc import Iterator
from typing import Any

from .. import fn
from .._text import counted
from . import _bench_diagnosis, _bench_run, _findings, _parser
from ._bench_profile import Cost, Profile
from ._output import Result
from ._target import SKIP_BAD_SAMPLES, Target, random_crops

SUMMARY = "measure the rate and each operator's time, and name the bottleneck"

_SHOWN_OPERATORS = 12
_WIDTH = 80
_RESOURCE_NAMES = {"gpu": "GPU thread", "python": "Python", "loop": "the loop"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds",
        metavar="S",
        type=_parser.positive_number,
        default=5.0,
        help="how long to measure; slow batches, or the first epoch's end, add to it (default: 5)",
    )
    parser.add_argument("--trace", metavar="FILE", help="also write a timeline for Perfetto")


def run(target: Target, arguments: argparse.Namespace) -> Result:
    # The user's own pipeline keeps its policy, which is part of what is measured.
    options = SKIP_BAD_SAMPLES if target.folder else {}
    with contextlib.closing(target.pipeline(_training, **options)) as pipe:
        trace = arguments.trace and target.path(arguments.trace)
        rates, profile = _bench_run.measure(pipe, arguments.seconds, trace, arguments.progress)
        bad_samples = _findings.met_by(pipe)
    totals = [total._replace(line=_shown(total.line, target)) for total in profile.totals]
    profile = dataclasses.replace(profile, totals=totals)

    bottleneck = _bench_diagnosis.diagnose(profile)
    notes = list(_bench_diagnosis.caveats(profile))
    if bad_samples:
        notes.append(
            f"Met {counted(len(bad_samples), 'bad sample')}; `stoker check` lists them all."
        )
    data = {
        "samples_per_second": rates.steady,
        "first_epoch_samples_per_second": rates.first_epoch,
        "batch_size": profile.batch_size,
        "threads": profile.threads,
        "busy": profile.loads(),
        "operators": [_cost_as_data(cost) for cost in profile.costs()],
        "bottleneck": dataclasses.asdict(bottleneck),
        "notes": notes,
        "bad_samples": [finding._asdict() for finding in bad_samples],
    }
    lines = [
        *_heading(target, rates, profile),
        "",
        *_table(profile.costs()),
        "",
        _busy_line(profile),
        *_wrapped(f"Bottleneck: {bottleneck.summary}"),
        *(line for advice in bottleneck.advice for line in _wrapped(advice, "  - ")),
        *(line for note in notes for line in _wrapped(note, "Note: ")),
    ]
    return Result(data, lines, found_bad_samples=bool(bad_samples))


def _training(folder: str) -> Any:
    images, labels = random_crops(folder, 224)
    mirror = fn.random.coin_flip()
    return fn.crop_mirror_normalize(images, mean=128.0, std=64.0, mirror=mirror), labels


def _shown(line: str, target: Target) -> str:
    """For a folder, the user wrote no line."""
    return "" if target.folder else line.removeprefix(os.path.join(os.getcwd(), ""))


def _cost_as_data(cost: Cost) -> dict[str, Any]:
    return {
        "name": cost.name,
        "line": cost.line or None,
        "runs_on": cost.runs_on,
        "seconds_per_sample": cost.seconds_per_sample,
        "share": cost.share,
    }


def _heading(target: Target, rates: _bench_run.Rates, profile: Profile) -> Iterator[str]:
    if target.folder:
        yield "ImageNet training: a random crop, resized to 224 x 224, mirrored and normalized"
    yield (
        f"{_rate(rates.steady)} samples/s in batches of {profile.batch_size:,}, "
        f"on {counted(profile.threads, 'thread')}"
        + (f" and {counted(profile.workers, 'worker')}" if profile.workers else "")
    )
    if rates.first_epoch is not None:
        yield f"{_rate(rates.first_epoch)} samples/s in the first epoch, before caches were warm"


def _rate(rate: float) -> str:
    return f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}"


def _table(costs: list[Cost]) -> Iterator[str]:
    yield "Share  us/sample  Runs on  Operator"
    for cost in costs[:_SHOWN_OPERATORS]:
        microseconds = 1e6 * cost.seconds_per_sample
        yield f"{cost.share:5.0%}  {microseconds:9,.1f}  {cost.runs_on:7}  {cost.label}"
    if rest := costs[_SHOWN_OPERATORS:]:
        share = sum(cost.share for cost in rest)
        microseconds = 1e6 * sum(cost.seconds_per_sample for cost in rest)
        yield f"{share:5.0%}  {microseconds:9,.1f}  {'':7}  {len(rest)} more"


def _busy_line(profile: Profile) -> str:
    parts = [
        f"{_RESOURCE_NAMES.get(resource, resource)} {load:.0%}"
        for resource, load in profile.loads().items()
        if resource == "threads" or load >= 0.05
    ]
    return f"Busy: {', '.join(parts)}"


def _wrapped(text: str, prefix: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=prefix,
        subsequent_indent=" " * len(prefix),
        break_long_words=False,
        break_on_hyphens=False,
    )
