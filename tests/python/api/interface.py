"""Everything that is public, as names with their traits."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

import python_interface
from support import write_photos

from stoker._cli import _output, _parser

ROOT = Path(__file__).resolve().parents[3]
#: Options with which each subcommand is quick, and gives all of its keys.
_COMMAND_OPTIONS = {"bench": "--seconds 0.2", "preview": "--out sheet.png"}
# In a process of their own, since they change its settings.
_RUN_COMMANDS = """
import sys
from stoker import _cli
for number, line in enumerate(sys.argv[1:]):
    with open(f"{number}.json", "w") as out:
        _cli.execute([*line.split(), "--json", "--no-progress"], out)
"""


def current(folder):
    """`folder` is empty, and takes what the command reads and writes."""
    parts = [python_interface.describe(), _flags(), _json_keys(folder), _variables()]
    parts += [_c_api(), _headers(), _cmake_package()]
    return {name: list(traits) for part in parts for name, traits in part}


def _subcommands():
    (found,) = (a for a in _parser.build()._actions if isinstance(a, argparse._SubParsersAction))
    return found.choices


def _flags():
    for code in _output.ExitCode:
        yield f"command exit code {code.value}", [code.name.lower()]
    commands = {f"command {name}": parser for name, parser in _subcommands().items()}
    for name, parser in {"command": _parser.build(), **commands}.items():
        yield name, []
        for action in parser._actions:
            traits = ["switch" if action.nargs == 0 else "value"]
            if not action.required:
                traits.append(f"default {None if action.nargs == 0 else action.default!r}")
            if action.option_strings:
                traits += [f"choice {choice}" for choice in action.choices or []]
            for flag in action.option_strings or [action.metavar]:
                yield f"{name}({flag})", traits


def _json_keys(folder):
    spoilt = write_photos(folder / "spoilt", 4)[0]
    spoilt.write_bytes(b"")
    spoilt.with_suffix(".txt").write_text("Not an image.")
    options = _COMMAND_OPTIONS | {"index": "--directory index"}
    lines = [
        f"{name} {target} {options.get(name, '')}"
        for name in _subcommands()
        for target in ("spoilt", "missing")
    ]
    command = [sys.executable, "-c", _RUN_COMMANDS, *lines]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    for number, line in enumerate(lines):
        result = json.loads((folder / f"{number}.json").read_text())
        name = f"command {line.split()[0]} JSON "
        yield from ((name + path, []) for path in _paths(result, ""))
        yield f"{name}.version", [f"is {result['version']}"]


def _paths(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _paths(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item, f"{path}[]")


def _variables():
    """Those that the manual names and the library reads."""

    def found(pattern, paths):
        return {name for p in paths for name in re.findall(pattern, p.read_text(encoding="utf-8"))}

    layers = ["core", "scratchpad", "kernels", "pipeline", "operators", "python_bindings"]
    sources = [
        p for layer in layers for end in ("cc", "py") for p in (ROOT / layer).rglob(f"*.{end}")
    ]
    read = found(r'"(STOKER_\w+)"', sources)
    for_developers = {"contributing.md", "gpu-testing.md"}
    pages = [page for page in ROOT.glob("docs/*.md") if page.name not in for_developers]
    return [(f"variable {name}", []) for name in read & found(r"STOKER_\w+", pages)]


def _c_api():
    text = re.sub(r"(?s)/\*.*?\*/", "", (ROOT / "c_api" / "c_api.h").read_text())
    for name, value in re.findall(r"#define (STOKER_\w+) +(\S.*)", text):
        # The version rises with each addition.
        yield f"C {name}", ["macro", *([] if name.endswith("_VERSION") else [f"is {value}"])]
    text = " ".join(re.sub(r"(?m)^#.*", "", text).split())
    for name, value in re.findall(r"(STOKER_\w+) = (-?\d+)", text):
        yield f"C {name}", [f"is {value}"]
    for kind, name in re.findall(r"typedef (\w+) (stoker_\w+);", text):
        yield f"C {name}", [f"is {kind}"]
    for name, body in re.findall(r"typedef struct (stoker_\w+) \{(.*?)\}", text):
        members = [member.strip() for member in body.split(";")[:-1]]
        # Only a struct that is told its size can grow.
        size = [] if members[0].endswith("struct_size") else [f"{len(members)} members"]
        yield f"C {name}", [*size, *(f"{at}: {member}" for at, member in enumerate(members))]
    for result, name, listed in re.findall(r"([\w* ]+?) (stoker_\w+)\((.*?)\);", text):
        types = [re.sub(r" \w+$", "", parameter.strip()) for parameter in listed.split(",")]
        yield f"C {name}", [f"{result.strip()} ({', '.join(types)})"]


def _headers():
    text = (ROOT / "cmake" / "public_headers.cmake").read_text()
    lists = dict(re.findall(r"set\(STOKER_(\w+)_HEADERS([^)]*)\)", text))
    for path in lists["ENTRY"].split():
        yield f"header stoker/{Path(path).name}", ["entry"]
    for path in lists["PROMISED"].split():
        yield f"header stoker/{path}", ["declarations"]


def _cmake_package():
    files = [ROOT / "cmake" / name for name in ("StokerConfig.cmake.in", "StokerPlugin.cmake")]
    text = "".join(path.read_text() for path in files)
    yield from (
        (f"CMake {name}", ["target"]) for name in re.findall(r"library\((Stoker::\w+)", text)
    )
    yield from ((f"CMake {name}", ["function"]) for name in re.findall(r"function\((\w+)", text))
