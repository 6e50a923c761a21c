import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import stoker

ROOT = Path(__file__).parents[2]
# The package is imported from <build>/python/stoker.
BUILD = Path(stoker.__file__).parents[2]
EXAMPLE = BUILD / "tests" / "plugins" / "libstoker_example.so"
SCRIPTED = BUILD / "tests" / "plugins" / "libscripted.so"

needs_build = pytest.mark.skipif(
    not (BUILD / "CMakeCache.txt").exists(), reason="an installed package has no test plugins"
)

_PRELUDE = f"""
import os, shutil
import numpy as np
import stoker
from stoker import eager, fn
from stoker.plugin_manager import load_library

EXAMPLE, SCRIPTED = {str(EXAMPLE)!r}, {str(SCRIPTED)!r}

def refusal(call, *arguments, error=stoker.ArgumentError, **keywords):
    try:
        call(*arguments, **keywords)
    except error as raised:
        return str(raised)
    raise AssertionError("it was not refused")
"""


def run_alone(folder, program, **environment):
    """Runs a program in a process of its own, since nothing unloads a plugin."""
    script = folder / "program.py"
    script.write_text(_PRELUDE + textwrap.dedent(program))
    command = [sys.executable, "-W", "error", script]
    result = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout
