"""Imports the user's file, and calls a function in it."""

import ast
import importlib.util
import inspect
import os
import re
import sys
from pathlib import Path
from typing import Any

from .._as_dali import install_as_dali
from .._errors import ArgumentError, suggestion
from .._graph import DataNode
from .._pipeline import ARGUMENTS, Pipeline


def load(file: str, name: str) -> Any:
    """Imports the file as a module, beside its neighbours, and finds the dotted `name` in it."""
    if not os.path.isfile(file):
        raise ArgumentError(f'there is no file "{file}"; give the path of a Python file')
    if not all(part.isidentifier() for part in name.split(".")):
        raise ArgumentError(f'name a function after "{file}:"{candidates(file)}')
    path = Path(file).absolute()
    # Under its own name, spawned workers can import it too.
    module_name = path.stem
    if not module_name.isidentifier() or module_name in {*sys.modules, *sys.stdlib_module_names}:
        module_name = "_stoker_target"
    spec = importlib.util.spec_from_file_location(module_name, path)
    assert spec is not None and spec.loader is not None
    found: Any = importlib.util.module_from_spec(spec)
    sys.modules[module_name] = found
    sys.path.insert(0, str(path.parent))
    sys.argv[:] = [file]
    install_as_dali()
    try:
        spec.loader.exec_module(found)
    except SystemExit as exit_:
        raise ArgumentError(
            f'"{file}" called exit({exit_.code!r}) while it was imported; put its main program '
            'under `if __name__ == "__main__":`'
        ) from None
    for part in name.split("."):
        if not hasattr(found, part):
            ending = suggestion(part, dir(found)) or candidates(file)
            raise ArgumentError(f"\"{file}\" has no '{name}'{ending}")
        found = getattr(found, part)
    return found


def candidates(file: str) -> str:
    """The end of a message, with the names that the file defines. It does not run the file."""
    try:
        body = ast.parse(Path(file).read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        return ""
    names = [node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return f"; it defines {', '.join(names)}" if names else ""


def call(
    function: Any,
    label: str,
    texts: dict[str, str],
    options: dict[str, Any],
    offered: dict[str, Any],
) -> Pipeline:
    """Calls it with `texts`, with the `options` that it has, and the `offered` that it needs."""
    if isinstance(function, Pipeline) and not texts:
        return function
    if not callable(function):
        raise ArgumentError(f"{label} is of type {type(function).__name__}; name a function")
    parameters = inspect.signature(function).parameters.values()
    named = {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    needed = [name for name, p in named.items() if p.default is p.empty]
    # What `pipeline_def` makes has its function's signature, but takes a pipeline's arguments too.
    outer = inspect.signature(function, follow_wrapped=False).parameters.values()
    known = [*named, *(ARGUMENTS if any(p.kind == p.VAR_KEYWORD for p in outer) else [])]
    if not any(p.kind == p.VAR_KEYWORD for p in parameters):
        for name in texts.keys() - known:
            ending = suggestion(name, known) or f"; it takes {', '.join(named) or 'none'}"
            raise ArgumentError(f"{label} has no argument '{name}'{ending}")

    keywords = {name: offered[name] for name in needed if name in offered}
    keywords |= {name: _value(text, named.get(name)) for name, text in texts.items()}
    keywords |= {name: value for name, value in options.items() if name in named}
    if missing := [name for name in needed if name not in keywords]:
        flags = " ".join(f"--arg {name}=VALUE" for name in missing)
        raise ArgumentError(f"{label} needs more arguments; add {flags}")
    by_position = [p for p in named.values() if p.kind == p.POSITIONAL_ONLY]
    values = [keywords.pop(p.name, p.default) for p in by_position]
    try:
        made = function(*values, **keywords)
    except SystemExit as exit_:
        raise ArgumentError(f"{label} called exit({exit_.code!r}); return a Pipeline") from None
    if isinstance(made, Pipeline):
        return made
    if isinstance(made[0] if isinstance(made, list | tuple) and made else made, DataNode):
        raise ArgumentError(f"{label} returned nodes; put @pipeline_def above it")
    raise ArgumentError(
        f"{label} returned {'None' if made is None else f'a {type(made).__name__}'}; name a "
        "function that has @pipeline_def or returns the Pipeline itself"
    )


def _value(text: str, parameter: inspect.Parameter | None) -> Any:
    """A folder may be called 2024, so a parameter that is declared as text or a path gets that."""
    annotation = parameter and parameter.annotation
    declared = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    kinds = {re.sub(r".*\.", "", kind) for kind in re.findall(r"[\w.]+", declared)}
    kinds -= {"None", "Optional", "Union"}
    if kinds and kinds <= {"str", "Path"} and text != "None":
        return text if "str" in kinds else Path(text)
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text
