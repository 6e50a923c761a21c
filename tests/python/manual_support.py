"""Finds the code samples of README.md and docs/, and runs a page's."""

import json
import re
import subprocess
import sys
import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path

from support import write_photos

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([^`]*)")
_MARK = re.compile(r"\s*<!-- (run by|not run): (.*\S) -->\s*")


@dataclass(frozen=True)
class Sample:
    page: str
    #: That of its opening fence.
    line: int
    language: str
    code: str
    #: From a comment above it: the file that runs it, or why nothing can.
    run_by: str | None = None
    not_run: str | None = None

    def __str__(self):
        return f"{self.page}:{self.line}"


def parse(page, text):
    lines = ["", *text.splitlines()]  # So that they count from 1.
    samples, opening = [], None
    for number, line in enumerate(lines):
        fence = _FENCE.fullmatch(line)
        if fence and opening is None:
            opening, start = fence, number
        elif fence and fence[1].startswith(opening[1]) and not fence[2]:
            above = next((each for each in reversed(lines[:start]) if each.strip()), "")
            marks = {mark[1].replace(" ", "_"): mark[2]} if (mark := _MARK.fullmatch(above)) else {}
            code = textwrap.dedent("\n".join(lines[start + 1 : number])) + "\n"
            samples.append(Sample(page, start, opening[2].strip(), code, **marks))
            opening = None
    assert opening is None, f"{page}:{start}: the fence is not closed"
    return samples


def all_samples():
    return [
        sample
        for path in PAGES
        for sample in parse(str(path.relative_to(ROOT)), path.read_text(encoding="utf-8"))
    ]


class Runner:
    """Runs each page in a fork of one process, which imports the slow libraries only once."""

    def __init__(self, *imports):
        self._process = subprocess.Popen(
            [sys.executable, Path(__file__).parent / "manual" / "page_runner.py", *imports],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, samples, folder):
        """Runs one page's samples in the empty `folder`, and returns what they printed."""
        _furnish(folder)
        job = {"folder": str(folder), "samples": [asdict(sample) for sample in samples]}
        print(json.dumps(job), file=self._process.stdin, flush=True)
        status = int(self._process.stdout.readline())
        output = (folder / ".output").read_text(errors="replace")
        assert status == 0, f"the samples of {samples[0].page} fail:\n{output}"
        return output

    def close(self):
        self._process.communicate()


def _furnish(folder):
    write_photos(folder / "photos", 20)
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "train.py").write_text((Path(__file__).parent / "manual" / "train.py").read_text())
    (folder / ".bin").mkdir()
    for name, words in {"python": "", "stoker": "-m stoker"}.items():
        (folder / ".bin" / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {words} "$@"\n')
        (folder / ".bin" / name).chmod(0o755)
