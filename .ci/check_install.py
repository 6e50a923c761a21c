"""Checks that the installed package holds its source and libraries, and nothing else.

Usage, with the interpreter that it is installed for: check_install.py CHECKOUT
"""

import importlib.metadata
import subprocess
import sys
import sysconfig
from pathlib import Path

import stoker


def main() -> None:
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", "stoker"]
    sources = subprocess.check_output(listing, cwd=Path(sys.argv[1], "python_bindings"), text=True)
    module = f"stoker/_native{sysconfig.get_config_var('EXT_SUFFIX')}"
    expected = {*sources.splitlines(), "stoker/libstoker.so", module}
    installed = {
        str(file)
        for file in importlib.metadata.files("stoker") or []
        if file.suffix != ".pyc" and not file.parts[0].endswith(".dist-info")
    }
    if installed != expected:
        sys.exit(f"missing: {sorted(expected - installed)}; stray: {sorted(installed - expected)}")
    if not Path(stoker.__file__).is_relative_to(sys.prefix):
        sys.exit(f"stoker was imported from {stoker.__file__}, not from {sys.prefix}")
    if stoker.__version__ != importlib.metadata.version("stoker"):
        sys.exit("stoker.__version__ differs from the version in pyproject.toml")


if __name__ == "__main__":
    main()
