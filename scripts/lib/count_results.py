"""Adds up test results, and fails if any test did.

Each argument is one part's folder, with JUnit reports and its runners' exit codes in `status`.
"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if case.find("skipped") is not None or case.get("status") == "notrun":
        return "skipped"
    return "passed"


def count(folder: Path) -> Counter[str]:
    reports = map(ElementTree.parse, folder.glob("*.xml"))
    counts = Counter(outcome(case) for report in reports for case in report.iter("testcase"))
    # A crash leaves no report, and a sanitizer can fail a run whose tests all passed.
    if set((folder / "status").read_text().split()) != {"0"}:
        counts["failed"] = max(counts["failed"], 1)
    return counts


def summary(counts: Counter[str]) -> str:
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"


def main() -> int:
    total: Counter[str] = Counter()
    print()
    for folder in map(Path, sys.argv[1:]):
        counts = count(folder)
        print(f"{folder.name:>8}: {summary(counts)}")
        total += counts
    print(summary(total))
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
