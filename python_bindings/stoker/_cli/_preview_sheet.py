"""The work of `stoker preview`, apart from its options, since it needs Pillow."""

import argparse
import contextlib
import functools
import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import fn
from .._drawing import axes, cells, lineage, sheet
from .._drawing.outputs import Output
from .._drawing.roles import Role, assign
from .._errors import ArgumentError
from .._pipeline import Pipeline
from .._progress import ProgressBar
from .._text import counted
from .._whole_file import write_whole_file
from . import _findings
from ._output import Result
from ._target import SKIP_BAD_SAMPLES, Target, random_crops

#: After as many bad samples or empty batches, it draws what it has.
_PATIENCE = 1000
_BAD_SAMPLES_SHOWN = 5
_LONGEST_JPEG_SIDE = 65500


def make(target: Target, arguments: argparse.Namespace, file_format: str) -> Result:
    options = dict(SKIP_BAD_SAMPLES)
    if target.folder is not None:
        options |= {"batch_size": arguments.count, "prefetch_queue_depth": 1}
    augment = functools.partial(_augmented, side=arguments.size)
    with contextlib.closing(target.pipeline(augment, **options)) as pipe:
        outputs = lineage.outputs_of(pipe)
        _check_numbers(arguments, len(outputs))
        with ProgressBar("Reading", is_shown=arguments.progress) as bar:
            _collect(pipe, outputs, arguments.count, bar)
        bad = _findings.met_by(pipe)
        seed = pipe.seed
    if not (count := len(outputs[0].samples)):
        raise ArgumentError(f"{target.name} gave no sample, so there is nothing to draw")
    if target.folder is not None and not outputs[1].facts.class_names:
        outputs[1].facts.kind = "hidden"  # Without class folders, every label is 0.

    roles = _roles(outputs, arguments)
    with ProgressBar("Drawing", is_shown=arguments.progress and count > 100) as bar:
        progress = functools.partial(bar.update, total=count)
        picture = sheet.draw(roles, arguments.size, columns=arguments.columns, progress=progress)
    if file_format == "JPEG" and max(picture.size) > _LONGEST_JPEG_SIDE:
        raise ArgumentError(f"a JPEG file cannot be {max(picture.size):,} pixels long; write a PNG")
    encoded = io.BytesIO()
    picture.save(encoded, file_format, quality=92, subsampling=0, compress_level=3)
    write_whole_file(target.path(arguments.out), encoded.getvalue())

    data = {
        "out": arguments.out,
        "seed": seed,
        "sources": [cells.source(roles, index) or None for index in range(count)],
        "outputs": [{"kind": role.kind, "notes": role.notes} for role in roles],
        "bad_samples": [finding._asdict() for finding in bad],
    }
    lines = [f"output {role.output.name} is {role.describe()}" for role in roles]
    lines += [finding.line() for finding in bad[:_BAD_SAMPLES_SHOWN]]
    if (others := len(bad) - _BAD_SAMPLES_SHOWN) > 0:
        lines.append(f"and {counted(others, 'other bad sample')}; 'stoker check' lists all")
    lines.append(f"Drew {counted(count, 'sample')} in {arguments.out}, with the seed {seed}.")
    return Result(data, lines, found_bad_samples=bool(bad))


def _augmented(folder: str, side: int) -> Any:
    """The usual transform for training a classifier."""
    images, labels = random_crops(folder, side)
    return fn.flip(images, horizontal=fn.random.coin_flip()), labels


def _check_numbers(arguments: argparse.Namespace, count: int) -> None:
    for flag, pairs in (("--as", arguments.kinds), ("--layout", arguments.layouts)):
        for number, _ in pairs:
            if number >= count:
                raise ArgumentError(
                    f"{flag} names output {number}, but the pipeline has "
                    f"{counted(count, 'output')}, which count from 0"
                )


def _collect(pipe: Pipeline, outputs: Sequence[Output], count: int, bar: ProgressBar) -> None:
    empty_batches = 0
    bar.update(0, count)
    while (missing := count - len(outputs[0].samples)) > 0:
        if max(pipe.bad_sample_count, empty_batches) >= _PATIENCE:
            return
        try:
            batches = pipe.run()
        except StopIteration:
            return
        empty_batches += len(batches[0]) == 0
        for output, batch in zip(outputs, batches, strict=True):
            output.take(batch, missing)
        bar.update(len(outputs[0].samples), count)


def _roles(outputs: Sequence[Output], arguments: argparse.Namespace) -> list[Role]:
    for number, kind in arguments.kinds:
        facts = outputs[number].facts
        facts.kind, facts.is_demanded = "image" if kind == "bgr" else kind, True
        facts.is_bgr = kind == "bgr"
    for number, layout in arguments.layouts:
        _set_layout(outputs[number], layout)
    roles = assign(outputs)
    if arguments.mean or arguments.std:
        _set_normalization(roles, arguments.mean or [0.0], arguments.std or [1.0])
        roles = assign(outputs)
    if not any(role.is_picture for role in roles):
        found = "; ".join(f"output {output.name} is {output.describe()}" for output in outputs)
        raise ArgumentError(
            f"no output is an image or a sound ({found}); return a decoded one, or say what an "
            "output is with --as"
        )
    return roles


def _set_layout(output: Output, layout: str) -> None:
    rank = -1 if output.holds_objects else output.samples[0].ndim
    if not (axes.are_spatial(layout, rank) or (rank == 2 and layout in ("ft", "tf"))):
        raise ArgumentError(
            f'--layout gives "{layout}" to output {output.name}, which is {output.describe()}; '
            "give a letter for each axis: H, W, perhaps C, and perhaps D or F, or else f and t"
        )
    output.layout = layout


def _set_normalization(roles: Sequence[Role], mean: list[float], std: list[float]) -> None:
    """Sets it for the images that can have been normalized: the floats, if there are any."""
    images = [role for role in roles if role.kind == "image"]
    if not images:
        raise ArgumentError("--mean and --std are for images, but no output is one")
    for role in [role for role in images if role.samples[0].dtype.kind == "f"] or images:
        channels = role.samples[0].shape[3]
        for flag, numbers in (("--mean", mean), ("--std", std)):
            if len(numbers) not in (1, channels, min(channels, 3)):
                raise ArgumentError(
                    f"{flag} has {counted(len(numbers), 'number')}, but output {role.output.name} "
                    f"has {counted(channels, 'channel')}; give one number, or one for each"
                )
        role.output.facts.normalization = (np.array(mean), np.array(std))
