"""Makes the type stubs of `fn`, `eager` and `ops`, with a file for each nested module."""

import ast
import inspect
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from inspect import Parameter as Kind
from operator import attrgetter
from types import ModuleType

from operator_catalog import Operator, Parameter, operators

from stoker import _arithmetic, _dali_names, _operator_classes, eager, fn, math, ops

_HEADING = "# Written by scripts/generate. Do not edit."
#: What a stub imports, if it uses the name.
_IMPORTS = {
    "collections.abc": "Callable Iterable Mapping Sequence",
    "typing": "Any Literal",
    "stoker._argument_types": (
        "Array Bool Bools DType Float Floats Input Int Ints Path Text Texts"
    ),
    "stoker._namespaces": "Namespace",
    "stoker._operator_classes": "Operator",
    "stoker.pipeline": "DataNode",
    "stoker.tensors": "TensorList",
    "stoker.tfrecord": "Feature",
    "stoker.types": "DALIDataType DALIImageType DALIInterpType",
}
#: They list several outputs, but may give one.
_MAYBE_SINGLE = {"bbox_rotate", "segmentation.random_object_bbox"}


def make_stubs() -> dict[str, str]:
    """The text of each file, by its path in the package."""
    every = operators()
    classes = {_dali_names.class_path(op.path): _class(op) for op in every}
    eager_functions = {
        op.path: _eager_function(op) for op in every if op.path in eager._namespace.members
    }
    eager_functions |= {
        path: _eager_arithmetic(path) for path in eager._namespace.members.keys() - eager_functions
    }
    return {
        **dict(_modules(fn, {op.path: _graph_function(op) for op in every})),
        **dict(_modules(eager, eager_functions)),
        **dict(_modules(ops, classes | {"Compose": _compose()})),
    }


def _graph_function(op: Operator) -> str:
    parameters = _also_taking("DataNode", op.parameters)
    return _function(op.path, parameters, _result(op), op.docstring)


def _result(op: Operator) -> str:
    """`| Any` allows for lists of inputs, and for arguments that add outputs, with no cast."""
    if op.path == "readers.tfrecord":
        return "dict[str, DataNode]"
    if op.is_python:
        return "Any"
    is_single = len(op.outputs) < 2 or op.path in _MAYBE_SINGLE
    return "DataNode | Any" if is_single else "list[DataNode] | Any"


def _eager_function(op: Operator) -> str:
    parameters = [
        replace(p, annotation="Any") if p.annotation == "Input" else p
        for p in _also_taking("TensorList", op.parameters)
        if p.name not in ("name", "seed", "preserve", "bytes_per_sample_hint") or p.doc
    ]
    return _function(op.path, _with_eager_arguments(parameters), "Any", op.docstring)


def _eager_arithmetic(path: str) -> str:
    if path in _arithmetic.OPERATIONS:
        names = ["input"] if _arithmetic.OPERATIONS[path] == 1 else ["left", "right"]
    else:
        names = [*inspect.signature(getattr(math, path.removeprefix("math."))).parameters]
    operands = [Parameter(name, "Any", None, Kind.POSITIONAL_ONLY) for name in names]
    doc = inspect.cleandoc(attrgetter(path)(eager).__doc__ or "")
    device = Parameter("device", "str | None", "None")
    return _function(path, _with_eager_arguments([*operands, device]), "Any", doc)


def _with_eager_arguments(parameters: list[Parameter]) -> list[Parameter]:
    added = [Parameter("layout", "str | None", "None"), Parameter("out", "Any", "None")]
    return [*parameters, *(p for p in added if all(p.name != own.name for own in parameters))]


def _also_taking(kind: str, parameters: list[Parameter]) -> list[Parameter]:
    return [
        replace(p, annotation=f"{p.annotation} | {kind}") if p.is_per_sample else p
        for p in parameters
    ]


def _class(op: Operator) -> str:
    """Any argument may go to the constructor or to the call, but a call lists only the usual."""
    own = Parameter("self", "", None, Kind.POSITIONAL_ONLY)
    inputs = [p for p in op.parameters if p.kind in (Kind.POSITIONAL_ONLY, Kind.VAR_POSITIONAL)]
    keywords = {
        p.name: replace(p, kind=Kind.KEYWORD_ONLY, default=p.default or "...")
        for p in _also_taking("DataNode", op.parameters)
        if p not in inputs
    }
    leading = [
        replace(keywords[name], kind=Kind.POSITIONAL_OR_KEYWORD)
        for name in _operator_classes._POSITIONAL.get(op.path, ())
    ]
    following = [p for name, p in keywords.items() if all(name != q.name for q in leading)]
    varying = [p for p in keywords.values() if p.is_per_sample or p.name == "name"]
    others = Parameter("arguments", "Any", None, Kind.VAR_KEYWORD)
    body = [
        _docstring(op.docstring),
        _function("__init__", [own, *leading, *following], "None"),
        _function("__call__", [own, *inputs, *varying, others], _result(op)),
    ]
    name = _dali_names.class_path(op.path).rpartition(".")[2]
    return f"class {name}(Operator):\n" + textwrap.indent("\n\n".join(body), "    ")


def _compose() -> str:
    body = [
        _docstring(inspect.cleandoc(ops.Compose.__doc__ or "")),
        "def __init__(self, op_list: Iterable[Callable[..., Any]]) -> None: ...",
        "def __call__(self, *inputs: Any, **arguments: Any) -> Any: ...",
    ]
    return "class Compose:\n" + textwrap.indent("\n\n".join(body), "    ")


def _function(path: str, parameters: list[Parameter], result: str, doc: str = "") -> str:
    name = path.rpartition(".")[2]
    parts = list(_parameter_texts(parameters))
    head = f"def {name}({', '.join(parts)}) -> {result}:"
    if len(head) > 92:
        head = "\n".join([f"def {name}(", *(f"    {part}," for part in parts), f") -> {result}:"])
    return f"{head}\n{textwrap.indent(_docstring(doc), '    ')}" if doc else f"{head} ..."


def _parameter_texts(parameters: list[Parameter]) -> Iterator[str]:
    stars: dict[object, str] = {Kind.VAR_POSITIONAL: "*", Kind.VAR_KEYWORD: "**"}
    kinds = [None, *(p.kind for p in parameters), None]
    for p, before, after in zip(parameters, kinds, kinds[2:], strict=False):
        if p.kind == Kind.KEYWORD_ONLY and before not in (p.kind, Kind.VAR_POSITIONAL):
            yield "*"
        text = stars.get(p.kind, "") + p.name + (f": {p.annotation}" if p.annotation else "")
        yield text if p.default is None else f"{text} = {p.default}"
        if p.kind == Kind.POSITIONAL_ONLY != after:
            yield "/"


def _docstring(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'"""{text}\n"""' if "\n" in text or text.endswith('"') else f'"""{text}"""'


def _modules(root: ModuleType, definitions: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The stub of the module, and of each below it that has an operator."""
    # An older name is the same object as the current one.
    paths = {id(attrgetter(path)(root)): path for path in definitions}
    names = {path: paths[id(value)] for path, value in _walk(root) if id(value) in paths}
    groups = {""} | {path[:at] for path in names for at, c in enumerate(path) if c == "."}
    for group in sorted(groups):
        children = _directly_in(group, groups - {""})
        imports = [f"from . import {name} as {name}" for name in children]
        body, older = [], []
        for name, path in _directly_in(group, names).items():
            if names[path] == path:
                body.append(definitions[path])
            else:
                imports += [f"import {root.__name__}"]
                older.append(f"{name} = {root.__name__}.{names[path]}")
        body += ["\n".join(older)] if older else []
        heading = _HEADING
        if not group:
            heading += "\n" + _docstring(inspect.cleandoc(root.__doc__ or ""))
            body.insert(0, "_namespace: Namespace")
        blocks = [heading, _imports_for(body), "\n".join(sorted(set(imports))), *body]
        folder = f"{root.__name__}.{group}".strip(".").removeprefix("stoker.").replace(".", "/")
        file = f"{folder}/__init__.pyi" if children else f"{folder}.pyi"
        yield file, "\n\n".join(filter(None, blocks)) + "\n"


def _walk(module: ModuleType, prefix: str = "") -> Iterator[tuple[str, object]]:
    for name in dir(module):
        value = getattr(module, name)
        if isinstance(value, ModuleType) and not name.startswith("_"):
            yield from _walk(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _directly_in(group: str, paths: Iterable[str]) -> dict[str, str]:
    parts = [(*path.rpartition("."), path) for path in sorted(paths)]
    return {name: path for parent, _, name, path in parts if parent == group}


def _imports_for(body: list[str]) -> str:
    used = {node.id for node in ast.walk(ast.parse("\n".join(body))) if isinstance(node, ast.Name)}
    needed = {
        module: [name for name in names.split() if name in used]
        for module, names in _IMPORTS.items()
    }
    return "\n".join(f"from {m} import {', '.join(names)}" for m, names in needed.items() if names)
