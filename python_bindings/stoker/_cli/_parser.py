"""The command line's grammar."""

import argparse
import importlib
import math
import os
import pkgutil
from typing import Any, NoReturn

from .. import __version__
from .._errors import ArgumentError
from ._target import DEFAULT_BATCH_SIZE

_EPILOG = """\
TARGET is a folder of images, with or without a subfolder for each class, or
FILE.py:FUNCTION, where the function has @pipeline_def or returns a Pipeline.
A file written for DALI runs unchanged.

exit codes:
  0    success
  1    bad samples were found
  2    a mistake on the command line, or a failure
  130  interrupted (143 if terminated, 141 if the output's reader has gone)
"""


class Answered(Exception):  # noqa: N818
    """The command line asked only for this text."""

    def __init__(self, text: str) -> None:
        self.text = text


class _Parser(argparse.ArgumentParser):
    """Leaves printing and exiting to its caller."""

    def __init__(self, **options: Any) -> None:
        # An abbreviation would stop working when another option is added.
        super().__init__(
            **options,
            epilog=_EPILOG,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def error(self, message: str) -> NoReturn:
        raise ArgumentError(f"{message}; see '{self.prog} --help'")

    def print_help(self, file: Any = None) -> NoReturn:
        raise Answered(self.format_help())


class _Version(argparse.Action):
    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise Answered(f"stoker {__version__}\n")


def build() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="stoker", description="Looks at datasets and the pipelines that read them."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", required=True
    )
    for found in pkgutil.iter_modules([os.path.dirname(__file__)]):
        if not found.name.startswith("_"):
            module = importlib.import_module(f"{__package__}.{found.name}")
            command = commands.add_parser(
                found.name, help=module.SUMMARY, description=module.SUMMARY
            )
            module.add_arguments(command)
            _add_shared_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def positive_integer(text: str) -> int:
    """A `type` for `add_argument`."""
    if not (text.isascii() and text.isdigit() and len(text) <= 9 and int(text) > 0):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 to 999999999, not {text!r}")
    return int(text)


def positive_number(text: str) -> float:
    """A `type` for `add_argument`."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"give a number above 0, not {text!r}")
    return number


def _assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign or not name.isidentifier():
        raise argparse.ArgumentTypeError(f"give NAME=VALUE, such as root=photos, not {text!r}")
    return name, value


def _add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a folder of images, or FILE.py:FUNCTION")
    add = parser.add_argument_group("options of every command").add_argument
    add(
        "--arg",
        metavar="NAME=VALUE",
        type=_assignment,
        action="append",
        default=[],
        help="an argument for the function: a Python literal, or else text; may be repeated",
    )
    add(
        "--batch-size",
        metavar="N",
        type=positive_integer,
        help=f"samples in a batch (default: the pipeline's own, or {DEFAULT_BATCH_SIZE})",
    )
    add(
        "--threads",
        metavar="N",
        type=positive_integer,
        help="worker threads (default: the pipeline's own, or one for each CPU)",
    )
    add("--seed", metavar="N", type=int, help="the seed (default: the pipeline's own, or 0)")
    add("--json", action="store_true", help="print the result, or the error, as one JSON object")
    add("--no-progress", dest="progress", action="store_false", help="draw no progress bar")
