"""Imports the user's file, and calls a function in it."""

import ast
import importlib.util
import inspect
import os
import re
import sys
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

from .._as_dali import install_as_dali
from .._errors import ArgumentError, suggestion
from .._graph import DataNode
from .._pipeline import ARGUMENTS, Pipeline


def load(file: str, name: str) -> Any:
    """Imports the file as a module, and finds the dotted `name` in it."""
    if not os.path.isfile(file):
        raise ArgumentError(f'there is no file "{file}"; give the path of a Python file')
    if not all(part.isidentifier() for part in name.split(".")):
        raise ArgumentError(f'name a function after "{file}:"{candidates(file)}')
    sys.argv[:] = [file]
    install_as_dali()
    try:
        found: Any = _import(Path(os.path.abspath(file)))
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


def _import(path: Path) -> ModuleType:
    """As `python FILE` would find its imports, or if it has relative ones, `python -m`."""
    imports = (node for node in _parsed(path).body if isinstance(node, ast.ImportFrom))
    levels = max((node.level for node in imports), default=0)
    root = path.parents[min(levels, len(path.parents) - 1)]
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    sys.path.insert(0, str(root if levels else path.parent))
    # Last, where their files hide no installed module.
    sys.path += [str(root), os.getcwd()]
    return _import_in_package(path, root) if levels else _import_alone(path)


def _import_in_package(path: Path, root: Path) -> ModuleType:
    parts = path.relative_to(root).with_suffix("").parts
    top = None if any("." in part for part in parts) else importlib.util.find_spec(parts[0])
    if top is None or str(root / parts[0]) not in (top.submodule_search_locations or ()):
        raise ArgumentError(
            f'"{path}" has relative imports, so it must be imported as the module '
            f"'{'/'.join(parts)}', but a name in that has a dot or is another package's; rename "
            "it, or use absolute imports"
        )
    return importlib.import_module(".".join(parts).removesuffix(".__init__"))


def _import_alone(path: Path) -> ModuleType:
    # Under its own name, spawned workers can import it too.
    name = path.stem
    if "." in name or name in {*sys.modules, *sys.stdlib_module_names}:
        name = "_stoker_target"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def candidates(file: str) -> str:
    """The end of a message, with the names that the file defines. It does not run the file."""
    body = _parsed(Path(file)).body
    names = [node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return f"; it defines {', '.join(names)}" if names else ""


def _parsed(path: Path) -> ast.Module:
    """Empty if it is at fault, which importing it reports."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(path.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return ast.Module([], [])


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
