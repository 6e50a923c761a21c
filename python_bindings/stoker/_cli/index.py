"""`stoker index`."""

import argparse
import contextlib
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from .. import fn, jpeg_index
from .._errors import ArgumentError, Error, StokerWarning
from .._text import counted
from ._findings import Finding
from ._output import Result
from ._survey import Survey
from ._survey import add_arguments as add_survey_arguments
from ._target import Target

SUMMARY = "build the JPEG index, so that even a first epoch decodes only its crops"

_VARIABLE = "STOKER_JPEG_INDEX_DIRECTORY"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--directory",
        metavar="DIR",
        help=f"where to keep the index (default: what the target's file sets, ${_VARIABLE}, or "
        "~/.cache/stoker/jpeg-index)",
    )
    add_survey_arguments(parser)


def run(target: Target, arguments: argparse.Namespace) -> Result:
    if arguments.directory == "":
        raise ArgumentError("--directory is empty; give a path")
    given = arguments.directory and target.path(os.path.expanduser(arguments.directory))
    # `build` makes no pixels, but cannot reach what only a reader can.
    survey = None
    if target.folder is None or not os.path.isdir(target.folder) or arguments.limit:
        survey = Survey(target, arguments, "Indexing", lambda images, _: fn.reductions.max(images))
    # Only now, since the target's file may have set a directory of its own.
    jpeg_index.configure(memory_budget=0)
    with _failing_if_unwritable():
        directory = _choose_directory(given)
        jpeg_index.configure(directory=directory)
        before = jpeg_index.status()
        count, bad = _index_folder(target, arguments) if survey is None else _run_through(survey)
        jpeg_index.flush()
        after = jpeg_index.status()

    added = max(after.directory_files - before.directory_files, 0)
    return Result(
        data={
            "samples": count,
            "complete": survey is None or not survey.is_cut_short,
            "added": added,
            "directory": directory,
            "directory_files": after.directory_files,
            "directory_bytes": after.directory_bytes,
            "bad_samples": [finding._asdict() for finding in bad],
        },
        lines=[
            *(finding.line() for finding in bad),
            f"Read {counted(count, 'sample')}: {added:,} added to the index, {len(bad):,} bad.",
            f"It has {counted(after.directory_files, 'file')} in "
            f"{after.directory_bytes / 1e6:,.1f} MB. To use it, set {_VARIABLE} to {directory}",
        ],
        found_bad_samples=bool(bad),
    )


def _choose_directory(given: str | None) -> Path:
    caches = os.environ.get("XDG_CACHE_HOME", "")
    usual = Path(caches if os.path.isabs(caches) else "~/.cache", "stoker", "jpeg-index")
    return Path(os.path.expanduser(given or jpeg_index.status().directory or usual)).absolute()


def _index_folder(target: Target, arguments: argparse.Namespace) -> tuple[int, list[Finding]]:
    assert target.folder is not None
    folder = os.path.abspath(target.folder)
    try:
        report = jpeg_index.build(
            folder, num_threads=arguments.threads, progress=arguments.progress
        )
    except ArgumentError as error:
        # Its remedy for a folder without JPEG files is one for Python.
        message = re.sub(
            "; for files with other.*", ", and other formats need no index", str(error)
        )
        raise ArgumentError(message) from None
    if report.not_kept:
        raise Error(f"the indexes of {counted(report.not_kept, 'file')} could not be written")
    bad = [Finding.parse(None, each.reason) for each in report.bad_files]
    return report.indexed + report.already_indexed + report.not_jpeg + len(bad), bad


def _run_through(survey: Survey) -> tuple[int, list[Finding]]:
    """Decoders index each file as they meet it."""
    for _ in survey:
        pass
    return survey.count, survey.bad


@contextlib.contextmanager
def _failing_if_unwritable() -> Iterator[None]:
    """Training only warns of trouble with the directory. Here it means that the work is lost."""
    with warnings.catch_warnings():
        trouble = '(?s)the JPEG index directory ".*" (cannot be|is locked|has no thread)'
        warnings.filterwarnings("error", trouble, StokerWarning)
        try:
            yield
        except StokerWarning as warning:
            cause = str(warning).rpartition(". ")[0]  # What follows says that training goes on.
            raise Error(f"{cause}; make room in it, or give another --directory") from None
