"""Compares Stoker's ImageNet preprocessing on the CPU with that of the peers that are installed.

    .venv/bin/python benchmarks/compare.py [FOLDER] [--python OTHER_ENVIRONMENT/bin/python]...

The peers are DALI and PyTorch's DataLoader with torchvision. The loaders take turns, each run in a
process of its own, and the table gives the medians of the rounds. Run nothing else meanwhile.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from loaders import BATCH_SIZE, MODULES

HERE = Path(__file__).resolve().parent
TASKS = ["training", "validation"]
FIGURES = {"first": "First epoch, images/s", "later": "Later epochs", "memory": "Peak memory, MiB"}

# The figures of each round, for one loader on one task.
Rounds = list[dict[str, float]]


def find_loaders(interpreters: list[str]) -> dict[str, str]:
    """For each loader, the first interpreter that can import it."""
    found = {}
    for loader, module in MODULES.items():
        for python in interpreters:
            command = [python, "-c", f"import {module} as module; print(module.__version__)"]
            result = subprocess.run(command, capture_output=True, text=True)
            if result.returncode == 0:
                print(f"{loader}: {module} {result.stdout.strip()} in {python}", file=sys.stderr)
                found[loader] = python
                break
        else:
            print(f"{loader}: left out, since no interpreter imports {module}", file=sys.stderr)
    if "Stoker" not in found:
        sys.exit("error: Stoker is not installed. Run scripts/demo, then use .venv/bin/python")
    return found


def list_files(folder: Path, limit: int) -> list[str]:
    """Whole batches of JPEG files, taken evenly from all of the folder."""
    if not folder.is_dir():
        sys.exit(f'error: there is no folder "{folder}"')
    files = sorted(
        str(path.absolute())
        for path in folder.rglob("[!.]*")
        if path.suffix.lower() in (".jpg", ".jpeg")
    )
    if len(files) < BATCH_SIZE:
        sys.exit(f'error: a batch needs {BATCH_SIZE} JPEG files, and "{folder}" has {len(files)}')
    count = min(len(files), limit) // BATCH_SIZE * BATCH_SIZE
    return [files[index * len(files) // count] for index in range(count)]


def measure(
    loaders: dict[str, str], task: str, files: list[str], options: argparse.Namespace
) -> dict[str, Rounds]:
    results: dict[str, Rounds] = {loader: [] for loader in loaders}
    for turn in range(1, options.rounds + 1):
        for loader, python in loaders.items():
            print(f"{task}, round {turn} of {options.rounds}: {loader}", file=sys.stderr)
            settings = [loader, task, str(options.threads), str(options.epochs)]
            command = [python, str(HERE / "loaders.py"), *settings]
            run = subprocess.run(command, input=json.dumps(files), capture_output=True, text=True)
            if run.returncode != 0:
                sys.exit(f"error: {loader} failed:\n{run.stderr}")
            results[loader].append(json.loads(run.stdout.splitlines()[-1]))
    return results


def table(results: dict[str, dict[str, Rounds]]) -> str:
    """Markdown, in which a peer's figure is followed by Stoker's as a multiple of it."""
    rows = [["Task", "Loader", *FIGURES.values()], ["---", "---", *["---:"] * len(FIGURES)]]
    for task, loaders in results.items():
        for loader, rounds in loaders.items():
            row = [task, loader]
            for figure in FIGURES:
                value = statistics.median(run[figure] for run in rounds)
                own = statistics.median(run[figure] for run in loaders["Stoker"])
                row.append(f"{value:.0f}" + ("" if loader == "Stoker" else f" ({own / value:.2f})"))
            rows.append(row)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path, help="by default, pictures are generated")
    parser.add_argument(
        "--python", action="append", default=[], help="another interpreter to find peers in"
    )
    parser.add_argument("--threads", type=int, default=2, help="threads, or worker processes")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each loader")
    parser.add_argument("--epochs", type=int, default=6, help="epochs in a run")
    parser.add_argument("--limit", type=int, default=2048, help="the most files to use")
    options = parser.parse_args()
    for name, least in {"threads": 1, "rounds": 1, "epochs": 2, "limit": BATCH_SIZE}.items():
        if getattr(options, name) < least:
            parser.error(f"--{name} must be at least {least}")
    return options


def main() -> None:
    options = parse_options()
    try:
        loaders = find_loaders([sys.executable, *options.python])
    except OSError as error:
        sys.exit(f"error: --python must name an interpreter: {error}")

    with tempfile.TemporaryDirectory() as scratch:
        if options.folder is None:
            generator = str(HERE.parent / "examples" / "pictures.py")
            count = str(min(options.limit, 512))
            if subprocess.run([sys.executable, generator, scratch, "--count", count]).returncode:
                sys.exit("error: generating pictures needs Pillow. Install it, or give a folder")
        files = list_files(options.folder or Path(scratch), options.limit)
        results = {task: measure(loaders, task, files, options) for task in TASKS}

    print(table(results))
    print(
        f"\nFiles: {len(files)}. Batch: {BATCH_SIZE}. Threads: {options.threads}. "
        f"Epochs: {options.epochs}. Rounds: {options.rounds}. "
        "In brackets: Stoker's median divided by the peer's."
    )


if __name__ == "__main__":
    main()
