"""Fails unless every kernel of a library was launched under the stand-in CUDA runtime."""

import argparse
import subprocess
import sys
from pathlib import Path


def read_notes(folder: Path, library: Path) -> tuple[set[str], set[str]]:
    """Returns the kernels that `library` registered, and those launched from any binary."""
    wanted = str(library.resolve())
    registered, launched = set(), set()
    for notes in folder.glob("*.kernels"):
        for line in notes.read_text().splitlines():
            event, kernel, *file = line.split(" ", 2)
            if event == "launched":
                launched.add(kernel)
            elif file == [wanted]:
                registered.add(kernel)
    return registered, launched


def demangle(names: set[str]) -> list[str]:
    result = subprocess.run(
        ["c++filt"], input="\n".join(names), capture_output=True, text=True, check=True
    )
    return sorted(result.stdout.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what STOKER_EMULATOR_COVERAGE named")
    parser.add_argument("library", type=Path, help="the shared library whose kernels count")
    arguments = parser.parse_args()
    folder, library = arguments.folder, arguments.library

    registered, launched = read_notes(folder, library)
    if not registered:
        sys.exit(
            f"{library} registered no kernels. Run tests that load it under the stand-in, with "
            f"STOKER_EMULATOR_COVERAGE={folder.resolve()}."
        )
    if missed := registered - launched:
        heading = f"{len(missed)} of {len(registered)} kernels in {library} were never launched:"
        sys.exit("\n  ".join([heading, *demangle(missed)]))
    print(f"All {len(registered)} kernels in {library} were launched.")


if __name__ == "__main__":
    main()
