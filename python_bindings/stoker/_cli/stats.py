"""`stoker stats`."""

import argparse
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from .._errors import ArgumentError
from .._text import counted
from . import _skipped, _survey
from ._output import Result
from ._output_stats import OutputStats
from ._target import Target

SUMMARY = "give the mean, deviation, sizes and class counts"

_AXES = {"H": "height", "W": "width", "C": "channels", "D": "depth", "F": "frames"}
#: Of more classes than this, the text shows only the largest and the smallest.
_MOST_CLASSES_SHOWN = 20

add_arguments = _survey.add_arguments


def run(target: Target, arguments: argparse.Namespace) -> Result:
    survey = _survey.Survey(target, arguments, "Measuring", lambda *outputs: outputs)
    skipped = _skipped.find(target.folder)
    try:
        names = survey.pipe.class_names()
    except ArgumentError:  # No reader has any.
        names = []
    outputs = [OutputStats() for _ in range(survey.pipe.num_outputs)]
    for batches in survey:
        for output, batch in zip(outputs, batches, strict=True):
            output.add(batch)

    described, lines = [], []
    for number, output in enumerate(outputs if survey.good_count else []):
        classes = None if output.labels is None else _classes(output.labels, names)
        if classes is not None:  # The names are those of the first output that could be labels.
            names = []
        described.append(output.describe() | {"classes": classes})
        title = f"Output {number}" if target.folder is None else ("Images", "Labels")[number]
        lines.append(f"{title}: {output.dtype} {output.layout}".rstrip())
        details = _value_lines(described[-1]) if classes is None else _class_lines(classes)
        lines += [f"  {line}" for line in details]

    summary = f"Measured {counted(survey.good_count, 'sample')}"
    summary += " before --limit." if survey.is_cut_short else "."
    left_out = [
        *([counted(len(survey.bad), "bad sample")] if survey.bad else []),
        *([counted(len(skipped), "other file")] if skipped else []),
    ]
    if left_out:
        summary += f" Left out {' and '.join(left_out)}; see 'stoker check'."
    return Result(
        data={
            "samples": survey.count,
            "complete": not survey.is_cut_short,
            "outputs": described,
            "bad_samples": [finding._asdict() for finding in survey.bad],
            "skipped": skipped and [each._asdict() for each in skipped],
        },
        lines=[*lines, summary],
        found_bad_samples=bool(survey.bad),
    )


def _classes(counts: Counter[int], names: Sequence[str]) -> list[dict[str, Any]]:
    """With those that have a name but no sample."""
    is_named = all(0 <= label < len(names) for label in counts)
    named = {label: name for label, name in enumerate(names) if name and is_named}
    return [
        {"label": label, "name": named.get(label), "count": counts[label]}
        for label in sorted({*counts, *named})
    ]


def _numbers(values: Sequence[float], scale: float = 1) -> str:
    return f"[{', '.join(f'{value / scale:.5g}' for value in values)}]"


def _value_lines(output: dict[str, Any]) -> Iterator[str]:
    for values in output["values"]:
        for name in ("mean", "std"):
            line = f"{name:10}{_numbers(values[name])}"
            is_image = output["dtype"] == "uint8" and "C" in output["layout"]
            yield line + (f", or {_numbers(values[name], 255)} of 1" if is_image else "")
    for axis, extent in enumerate(output["extents"]):
        if extent["min"] < extent["max"]:
            name = _AXES.get(output["layout"][axis : axis + 1], f"axis {axis}")
            yield f"{name:10}{extent['min']} to {extent['max']}, median {extent['median']:.12g}"
    if shapes := output["commonest_shapes"]:
        texts = [f"{each['shape']} for {each['count']:,}" for each in shapes[:3]]
        if (others := output["different_shapes"] - len(texts)) > 0:
            texts.append(f"and {counted(others, 'other')}")
        yield f"{'shapes':10}{', '.join(texts)}"


def _class_lines(classes: list[dict[str, Any]]) -> Iterator[str]:
    counts = [each["count"] for each in classes]
    yield (
        f"{counted(len(classes), 'class')} of {min(counts):,} to {max(counts):,} samples, "
        f"median {statistics.median(counts):,.12g}"
    )
    rows = [
        f"{each['count']:>10,}  {each['label']} {each['name'] or ''}".rstrip()
        for each in sorted(classes, key=lambda each: -each["count"])
    ]
    if (hidden := len(rows) - _MOST_CLASSES_SHOWN) > 0:
        half = _MOST_CLASSES_SHOWN // 2
        rows[half:-half] = [f"{'':12}({hidden:,} more; --json lists all)"]
    yield from rows
