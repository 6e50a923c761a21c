"""`stoker check`."""

import argparse

from .. import fn
from .._text import counted
from . import _skipped, _survey
from ._output import Result
from ._target import Target

SUMMARY = "read every sample, and list those that are bad"

add_arguments = _survey.add_arguments


def run(target: Target, arguments: argparse.Namespace) -> Result:
    # A reduction needs every pixel, and leaves no image to hold.
    survey = _survey.Survey(
        target, arguments, "Checking", lambda images, _: fn.reductions.max(images)
    )
    skipped = _skipped.find(target.folder)
    for _ in survey:
        pass

    summary = f"Checked {counted(survey.count, 'sample')}"
    summary += " before --limit" if survey.is_cut_short else ""
    summary += f": {len(survey.bad):,} bad."
    summary += f" Skipped {counted(len(skipped), 'file')}." if skipped else ""
    return Result(
        data={
            "samples": survey.count,
            "complete": not survey.is_cut_short,
            "bad_samples": [finding._asdict() for finding in survey.bad],
            "skipped": skipped and [each._asdict() for each in skipped],
        },
        lines=[
            *(f"skipped {each.file}: {each.reason}" for each in skipped or []),
            *(finding.line() for finding in survey.bad),
            summary,
        ],
        found_bad_samples=bool(survey.bad),
    )
