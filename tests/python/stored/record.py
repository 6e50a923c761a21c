"""Stores this release's sample of each format, in a new folder beside this file.

.venv/bin/python tests/python/stored/record.py [VERSION]
"""

import itertools
import json
import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))

import stored_caches  # noqa: E402
from stored_datasets import write_datasets  # noqa: E402
from stored_graph import run_once  # noqa: E402
from stored_operators import first_batch  # noqa: E402
from stored_runs import RUNS  # noqa: E402

import stoker  # noqa: E402


def load(name):
    """Each node holds the path of the line that made it, so a graph is loaded by its bare name."""
    module = {"__name__": name}
    exec(compile((HERE / f"{name}.py").read_text(), f"{name}.py", "exec"), module)
    return module


def record_pipelines(folder):
    module = load("stored_graph")
    pipes = {device: module["stored_pipeline"](device) for device in ["cpu", "gpu"]}
    for device, pipe in pipes.items():
        pipe.serialize(filename=folder / f"{device}.pipeline")
    os.chdir(folder / "data")
    draws = [run_once(pipes["cpu"]) for _ in range(4)]
    (folder / "pipeline_draws.json").write_text(json.dumps(draws) + "\n")


def record_operators(folder):
    os.chdir(folder / "data")
    pipe, names = load("stored_operators")["operators_pipeline"]()
    pipe.serialize(filename=folder / "operators.pipeline")
    (folder / "operator_outputs.json").write_text(json.dumps(first_batch(pipe, names)) + "\n")


def record_checkpoints(folder):
    """What follows each checkpoint is taken from the run that goes on, not from a resumed one."""
    lines = []
    for name, run in RUNS.items():
        steps, checkpoint = run(None)
        list(itertools.islice(steps, 6))
        entry = {"run": name, "checkpoint": checkpoint(), "next": list(itertools.islice(steps, 5))}
        lines.append(json.dumps(entry) + "\n")
    (folder / "checkpoints.jsonl").write_text("".join(lines))


def record_caches(folder):
    stoker.jpeg_index.configure(memory_budget=0, directory=folder / "jpeg-index")
    stoker.jpeg_index.build("photos", progress=False)
    stoker.jpeg_index.configure(directory=None)
    with stored_caches.serving(scans=folder / "scans"):
        stored_caches.read_shards()
    with stored_caches.serving(blocks=folder / "remote-cache"):
        stored_caches.read_records()


def main():
    folder = HERE / (sys.argv[1] if len(sys.argv) > 1 else stoker.__version__)
    if folder.exists():
        sys.exit(f"{folder} exists, and a release's samples never change; give a new version")
    write_datasets(folder / "data")
    record_pipelines(folder)
    record_operators(folder)
    record_checkpoints(folder)
    record_caches(folder)


if __name__ == "__main__":
    main()
