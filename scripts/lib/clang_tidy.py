"""Runs clang-tidy on every core, and passes over files that were clean with the same inputs.

Usage, from the checkout: clang_tidy.py CLANG_TIDY BUILD_FOLDER FILE...
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stoker" / "clang-tidy"


@functools.cache
def digest(path: Path) -> str:
    """The same in any checkout, though unity files name their parts by whole paths."""
    return hashlib.sha256(path.read_bytes().replace(os.fsencode(Path.cwd()), b"")).hexdigest()


def describe_inputs(entry: dict[str, str]) -> list[str] | None:
    """A compile command, and every file that it reads. None if the preprocessor fails."""
    command = shlex.split(entry["command"])
    output = command.index("-o")
    del command[output : output + 2]
    listing = subprocess.run([*command, "-M"], cwd=entry["directory"], capture_output=True)
    if listing.returncode != 0:
        return None
    # A rule for Make: the target, then the files, with a backslash before each space in a name.
    names = shlex.split(os.fsdecode(listing.stdout).replace("\\\n", " ").partition(": ")[2])
    return [*command, *(f"{name} {digest(Path(entry['directory'], name))}" for name in names)]


def parts_of(unit: Path) -> list[Path]:
    """The sources that a unity file includes, or else the file itself."""
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(part) for part in re.findall(r'#include "(.*)"', unit.read_text())]


def settings_of(unit: Path) -> list[Path]:
    """The .clang-tidy files above all of a unit's sources, nearest first."""
    common = Path(os.path.commonpath(parts_of(unit)))
    settings = (folder / ".clang-tidy" for folder in (common, *common.parents))
    return [path for path in settings if path.exists()]


def cuda_arguments(entry: dict[str, str]) -> list[str]:
    """What makes Clang parse a file as nvcc would, since it does not know nvcc's own flags."""
    nvcc, *flags = shlex.split(entry["command"])
    toolkit = Path(nvcc).resolve().parent.parent
    arguments = ["--", "-x", "cuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={toolkit}"]
    arguments += ["-std=c++20", "-Wno-unknown-cuda-version", f"-isystem{toolkit}/include/cccl"]
    return arguments + [flag for flag in flags if flag.startswith(("-I", "-D"))]


class Checker:
    def __init__(self, tool: str, build_folder: str) -> None:
        self._command = [tool, "-p", build_folder, "--quiet"]
        # The commands have a flag of GCC's, and libstdc++ 12 uses a function that it deprecates.
        for warning in ("unknown-warning-option", "deprecated-declarations"):
            self._command.append(f"--extra-arg=-Wno-{warning}")
        database = json.loads(Path(build_folder, "compile_commands.json").read_text())
        self._entries = {Path(entry["file"]): entry for entry in database}
        self._version = subprocess.check_output([tool, "--version"], text=True)

    def units_of(self, files: list[Path]) -> list[Path]:
        """What is compiled for these files: each one itself, or a unity file that includes it."""
        units = {part: unit for unit in self._entries for part in parts_of(unit)}
        # Unity files take longest, so they go first.
        found = {units.get(file, file) for file in files}
        return sorted(found, key=lambda unit: (unit.parent.name != "Unity", unit))

    def _marker(self, file: Path) -> Path | None:
        """The file that exists if this source was found clean before, in any checkout."""
        inputs = describe_inputs(self._entries[file])
        if inputs is None:
            return None
        parts = [self._version, *map(digest, settings_of(file)), *inputs]
        key = "\n".join(parts).replace(str(Path.cwd()), "")
        return CACHE / hashlib.sha256(key.encode()).hexdigest()

    def check(self, file: Path) -> str:
        """Returns "cached", "clean" or "failed", and prints the findings."""
        if file not in self._entries:
            print(f"{file}: no target builds this file", flush=True)
            return "failed"
        marker = self._marker(file)
        if marker is not None and marker.exists():
            return "cached"
        extra = cuda_arguments(self._entries[file]) if file.suffix == ".cu" else []
        if file.parent.name == "Unity":
            # Its parts count as headers, and every header that is not the system's is ours.
            extra = ["--header-filter=.*", "--checks=-bugprone-suspicious-include"]
            # It lies in the build folder, away from the settings of its parts.
            extra.append(f"--config-file={settings_of(file)[0]}")
        result = subprocess.run([*self._command, file, *extra], capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
            return "failed"
        if marker is not None:
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()
        return "clean"


def main() -> int:
    tool, build_folder, *names = sys.argv[1:]
    checker = Checker(tool, build_folder)
    files = checker.units_of([Path(name).resolve() for name in names])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(checker.check, files))
    failed = results.count("failed")
    print(f"{len(files)} files, {results.count('cached')} unchanged, {failed} with findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
