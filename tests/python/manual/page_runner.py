"""Reads a page's samples from each line of its input, runs them, and prints their exit code.

pages/NAME.py, if there is one, runs first and in the same namespace, to make what the page's
fragments take for granted. If it defines `afterwards`, that is called last.
"""

import importlib
import itertools
import json
import os
import re
import signal
import subprocess
import sys
import traceback
import types
import warnings
from pathlib import Path

import numpy as np

import stoker
from stoker.pipeline import DataNode

HERE = Path(__file__).resolve().parent
# A little less than pytest allows, so that a page which hangs does not take the others with it.
SECONDS = 110


def run_page(samples):
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    names = vars(main)
    names.update(stoker=stoker, fn=stoker.fn, types=stoker.types, np=np)
    names.update(pipeline_def=stoker.pipeline_def)
    stem = Path(samples[0]["page"]).stem.lower().replace("-", "_")
    if (setup := HERE / "pages" / f"{stem}.py").exists():
        execute(setup, names)
    for is_shell, group in itertools.groupby(samples, lambda sample: sample["language"] == "sh"):
        if is_shell:  # In one shell, so that what it exports lasts.
            script = "".join(sample["code"] for sample in group)
            subprocess.run(["bash", "-euxo", "pipefail", "-c", script], check=True)
        else:
            for sample in group:
                run_python(sample, stem, names)
    if "afterwards" in names:
        names["afterwards"]()


def run_python(sample, stem, names):
    if named := re.match(r"# (\w+\.py)\n", sample["code"]):
        Path(named[1]).write_text(sample["code"])
        execute(Path(named[1]), {"__name__": Path(named[1]).stem})
        return
    # Conditionals need a source file. Its lines are numbered as the page's are.
    path = Path(f"{stem}_{sample['line']}.py").absolute()
    path.write_text("\n" * sample["line"] + sample["code"])
    before = dict(names)
    execute(path, names)
    for name, value in names.items():
        nodes = value if isinstance(value, list | tuple) else [value]
        if value is not before.get(name) and nodes and all(isinstance(n, DataNode) for n in nodes):
            run_nodes(nodes)


def execute(path, names):
    exec(compile(path.read_text(), str(path), "exec", dont_inherit=True), names)


def run_nodes(nodes):
    pipe = stoker.Pipeline(batch_size=4, num_threads=2, seed=1)
    pipe.set_outputs(*nodes)
    assert all(len(output) > 0 for output in pipe.run())
    pipe.close()


def enter(folder):
    os.chdir(folder)
    sys.path[:1] = [folder, str(HERE.parent)]
    sys.argv[1:] = []
    os.environ["PATH"] = f"{folder}/.bin{os.pathsep}{os.environ['PATH']}"
    os.environ["XDG_CACHE_HOME"] = f"{folder}/.cache"
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(".output", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
    os.dup2(1, 2)
    signal.alarm(SECONDS)
    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)


def run_in_child(job):
    try:
        enter(job["folder"])
        run_page(job["samples"])
        code = 0
    except BaseException:
        traceback.print_exc()
        code = 1
    sys.stdout.flush()
    os._exit(code)


if __name__ == "__main__":
    this_module = sys.modules[__name__]  # Kept alive when a page takes its name.
    for library in sys.argv[1:]:
        importlib.import_module(library)
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            run_in_child(json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
