"""The `stoker` command.

Each module here whose name has no leading underscore is the subcommand of that name. It has:

- `SUMMARY`, one line for `stoker --help`;
- `add_arguments(parser)`, for options beyond those that all subcommands share;
- `run(target, arguments)`, which is given a `_target.Target` and returns an `_output.Result`. It
  prints nothing, raises `ArgumentError` for a user's mistake, and passes `arguments.progress` to
  its `ProgressBar`.

All are imported for any call, so each imports what is slow, such as Pillow, inside `run`.
"""

import argparse
import contextlib
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from .._progress import write_line
from .._text import printable
from . import _failures, _output, _parser
from ._output import ExitCode
from ._target import Target


def main() -> int:
    """Runs as the process's program, and returns its exit code."""
    with _output.take_standard_output() as out:
        _stop_tidily_when_terminated()
        return execute(sys.argv[1:], out)


def execute(words: Sequence[str], out: TextIO) -> int:
    """Runs one command line, and writes its result to `out`."""
    # Found before parsing, so that a mistake on the command line is reported in JSON too.
    arguments = argparse.Namespace(command=None, json="--json" in words)
    with _reported_warnings() as warned:
        try:
            text, code = _run(words, arguments, warned)
        except BaseException as error:
            failure = _failures.describe(error)
            write_line(failure.text())
            code = failure.code
            data = {"error": failure.data()}
            text = _output.as_json(arguments.command, data, warned) if arguments.json else ""
    try:
        _output.write_whole(out, text)
    except BrokenPipeError:
        return ExitCode.PIPE_CLOSED
    except (OSError, KeyboardInterrupt) as error:
        failure = _failures.describe(error, "cannot write the result: ")
        write_line(failure.text())
        return failure.code
    return code


def _run(words: Sequence[str], arguments: argparse.Namespace, warned: list[str]) -> tuple[str, int]:
    try:
        _parser.build().parse_args(words, arguments)
    except _parser.Answered as answer:
        return answer.text, ExitCode.SUCCESS
    result: _output.Result = arguments.run(Target(arguments), arguments)
    code = ExitCode.BAD_SAMPLES if result.found_bad_samples else ExitCode.SUCCESS
    if arguments.json:
        return _output.as_json(arguments.command, result.data, warned), code
    return "".join(f"{printable(line)}\n" for line in result.lines), code


@contextlib.contextmanager
def _reported_warnings() -> Iterator[list[str]]:
    messages: list[str] = []

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        messages.append(_failures.without_own_lines(str(message)))
        write_line(f"stoker: warning: {printable(messages[-1])}")

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield messages


def _stop_tidily_when_terminated() -> None:
    """Lets `kill` and job schedulers unwind the stack, which removes unfinished files."""

    def stop(*_: object) -> None:
        raise _failures.Terminated

    signal.signal(signal.SIGTERM, stop)
    os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
