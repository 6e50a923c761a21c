"""Runs programs in a new process, with Stoker or with DALI."""

import importlib.util
import os
import subprocess
import sys
import textwrap

import pytest


def dali_python():
    python = os.environ.get("STOKER_DALI_PYTHON")
    if python is None and not all(map(importlib.util.find_spec, ["nvidia", "nvidia.dali"])):
        pytest.skip("DALI is not installed; set STOKER_DALI_PYTHON to an interpreter that has it")
    return python or sys.executable


def output_of(*arguments, python=sys.executable, **environment):
    result = subprocess.run(
        [python, "-B", *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path
