"""Ways to run the command."""

import io
import json
import subprocess
import sys
import textwrap
from pathlib import Path

from stoker import _cli

COMMAND = [sys.executable, "-m", "stoker"]


def text_of(*words, code=0):
    out = io.StringIO()
    assert _cli.execute(list(map(str, words)), out) == code, out.getvalue()
    return out.getvalue()


def json_of(*words, code=0):
    return json.loads(text_of(*words, "--json", code=code), parse_constant=_refuse)


def error_of(*words):
    return json_of(*words, code=2)["error"]["message"]


def in_own_process(*words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*COMMAND, *map(str, words)], text=True, check=False, **options)


def write_job(source):
    """Writes job.py, which should define `graph`, and gives the target that names that."""
    imports = "import numpy as np\nimport stoker\nfrom stoker import fn, pipeline_def\n"
    Path("job.py").write_text(imports + textwrap.dedent(source))
    return "job.py:graph"


def truncate(path):
    path.write_bytes(path.read_bytes()[:700])


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")
