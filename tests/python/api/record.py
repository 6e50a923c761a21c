"""Records the public interface. See scripts/record-api."""

import argparse
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path += [str(ROOT / "tests" / "python"), str(ROOT / "scripts" / "lib")]

import interface  # noqa: E402
import promises  # noqa: E402


def main():
    parser = argparse.ArgumentParser(prog="scripts/record-api")
    parser.add_argument("--break-promises", action="store_true")
    may_break = parser.parse_args().break_promises
    with tempfile.TemporaryDirectory() as folder:
        old, new = promises.recorded(), interface.current(Path(folder))
    broken = promises.broken(old, new)
    for line in [*(f"Added: {name}" for name in promises.added(old, new)), *broken]:
        print(line)
    if broken and not may_break:
        sys.exit("That breaks promises, so nothing was recorded. See --help.")
    promises.RECORD.write_text(promises.to_text(new), encoding="utf-8")


if __name__ == "__main__":
    main()
