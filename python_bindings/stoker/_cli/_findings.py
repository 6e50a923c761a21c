"""Bad samples, in the one form that every subcommand reports."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from .._pipeline import Pipeline
from ._failures import without_own_lines

_OPERATOR = re.compile(r"([\w.]+(?: \(.*?:\d+\))?): (.*)", re.DOTALL)
_UNREADABLE = re.compile(r'cannot read "(.*?)": (.*)', re.DOTALL)


class Finding(NamedTuple):
    """A bad sample."""

    #: In the dataset, where that is known.
    index: int | None  # type: ignore[assignment]
    #: The file or record, if the sample has one.
    file: str | None
    operator: str | None
    reason: str

    @classmethod
    def parse(cls, index: int | None, message: str) -> "Finding":
        """Splits a `DataError`'s message: the operator, then perhaps the source, then the cause."""
        parts = _OPERATOR.match(message := without_own_lines(message))
        operator, rest = (parts[1], parts[2]) if parts else (None, message)
        if unreadable := _UNREADABLE.match(rest):
            return cls(index, unreadable[1], operator, unreadable[2])
        ends = [found.start() for found in re.finditer(": ", rest)]
        # A file's own name may have a colon and a space.
        end = next((end for end in reversed(ends) if os.path.lexists(rest[:end])), None)
        if end is None and ends and re.match(r"/|\w+://", rest):
            end = ends[0]
        if end is None:
            return cls(index, None, operator, rest)
        return cls(index, rest[:end], operator, rest[end + 2 :])

    def line(self) -> str:
        place = "" if self.index is None else f"index {self.index}: "
        return f"bad {self.file}: {self.reason}" if self.file else f"bad {place}{self.reason}"


def met_by(pipe: Pipeline) -> list[Finding]:
    """The bad samples that it remembers, each once however many epochs had it."""
    met = sorted({(sample.index, sample.reason) for sample in pipe.bad_samples})
    return each_file_once(Finding.parse(index, reason) for index, reason in met)


def each_file_once(findings: Iterable[Finding]) -> list[Finding]:
    """An index is the first reader's, so another reader's file may come with several."""
    firsts: dict[Finding, Finding] = {}
    for finding in findings:
        firsts.setdefault(finding._replace(index=None) if finding.file else finding, finding)
    return list(firsts.values())
