"""Runs the parts of scripts/gpu-report, in a checkout or in an unpacked copy of one."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "release"
TEST_PROGRAMS = [BUILD / "tests/gpu/gpu_kernel_tests", BUILD / "tests/gpu/gpu_pipeline_tests"]
BENCHMARK = BUILD / "benchmarks/gpu_benchmarks"
TRAINING_RATE = ROOT / "benchmarks/gpu/training_rate.py"
PARTS = ["tests", "kernels", "imagenet"]

# With these the whole report ends within ten minutes, whatever hangs.
TEST_SECONDS = 110
TIMING_SECONDS = 120


def environment() -> dict[str, str]:
    """Puts this build, and the libraries that a pack brings, on the search paths."""

    def extended(name: str, *folders: Path) -> str:
        # Last, so that the stand-in and the machine's own driver come first.
        return os.pathsep.join(filter(None, [os.environ.get(name), *map(str, folders)]))

    return {
        **os.environ,
        "LD_LIBRARY_PATH": extended("LD_LIBRARY_PATH", BUILD, ROOT / "lib"),
        "PYTHONPATH": extended("PYTHONPATH", BUILD / "python"),
    }


def run(command: list[str | Path], seconds: int) -> tuple[bool, str]:
    """Whether the command succeeded, and its output. That of a failure is also shown."""
    print(f"Running {' '.join(Path(part).name for part in command)}", file=sys.stderr, flush=True)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            status = subprocess.call(
                command, cwd=ROOT, env=environment(), stdout=log, stderr=log, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            status = -1
            log.write(f"\nStopped after {seconds} seconds.\n")
        log.seek(0)
        output = log.read()
    if status != 0:
        print(output, file=sys.stderr, flush=True)
    return status == 0, output


def describe_machine() -> str:
    if "libcudart" in os.environ.get("LD_PRELOAD", ""):
        return "The stand-in CUDA runtime, under which nothing is timed."
    gpu = "No GPU found"
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        answer = subprocess.run(query, capture_output=True, text=True).stdout.strip()
        gpu = answer.replace(", ", ", driver ")
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{gpu}; {len(os.sched_getaffinity(0))} cores of {cpu[1] if cpu else 'an unknown CPU'}."


def report_tests() -> bool:
    suites: dict[str, list[str | Path]] = {
        "C++ kernels": [TEST_PROGRAMS[0], "--gtest_brief=1"],
        "C++ pipelines": [TEST_PROGRAMS[1], "--gtest_brief=1"],
        "Python": [
            sys.executable,
            "-m",
            "pytest",
            "-qrs",
            "-pno:cacheprovider",
            "tests/python/gpu",
        ],
    }
    results = {name: run(command, TEST_SECONDS) for name, command in suites.items()}
    print("\n| Tests | Result | Passed | Skipped |\n|---|---|---|---|")
    for name, (has_passed, output) in results.items():
        counts = []
        for word in ("passed", "skipped"):
            found = re.findall(rf"\[ +{word.upper()} +\] (\d+) test|(\d+) {word}", output)
            counts.append("".join(found[-1]) if found else "0")
        print(f"| {name} | {'good' if has_passed else 'FAILED'} | {' | '.join(counts)} |")
    return all(has_passed for has_passed, _ in results.values())


def report_table(command: list[str | Path]) -> bool:
    has_passed, output = run(command, TIMING_SECONDS)
    if has_passed:
        print(f"\n{output}", end="", flush=True)
    return has_passed


def main() -> int:
    parser = argparse.ArgumentParser("scripts/gpu-report")
    parser.add_argument("--images", type=Path, help="a folder of JPEGs; by default, generated ones")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    for program in [*TEST_PROGRAMS, BENCHMARK]:
        if not program.exists():
            parser.exit(1, f"There is no {program}. Run ./scripts/test, with CUDA Toolkit 13.\n")

    print(describe_machine(), flush=True)
    images = [arguments.images.resolve()] if arguments.images else []
    parts: dict[str, Callable[[], bool]] = {
        "tests": report_tests,
        "kernels": lambda: report_table([BENCHMARK]),
        "imagenet": lambda: report_table([sys.executable, TRAINING_RATE, *images]),
    }
    failed = [name for name in arguments.only if not parts[name]()]
    if failed:
        print(f"\nFailed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
