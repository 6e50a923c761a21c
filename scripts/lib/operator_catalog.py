"""Each operator's parameters and descriptions, whether it is written in C++ or in Python."""

from __future__ import annotations

import ast
import inspect
import math
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from stoker import _external_source, _native, _operator_functions, fn
from stoker._enums import NamedValue

#: The type of each argument that operators take without declaring it.
_COMMON = {
    "name": "str | None",
    "device": "str | None",
    "seed": "Int",
    "preserve": "Bool",
    "bytes_per_sample_hint": "object",
}
#: The schema to which a function in Python passes on its other arguments, and those of the schema
#: that it keeps to itself.
_BEHIND = {
    "external_source": ("external_source", ()),
    "python_function": ("_python_function", ()),
    "readers.dataset": ("_readers.dataset", ()),
    "readers.parquet": ("_readers.parquet", ("num_outputs", "labels", "fingerprint")),
}
#: Arguments whose type in Python is not that of the schema.
_CONVERTED = {("readers.tfrecord", "features"): "Mapping[str, Feature]"}
_ALIASES = {"bool": "Bool", "int": "Int", "float": "Float", "str": "Text", "array": "Array"}
_ENUM_ALIASES = {"DALIDataType": "DType"}


@dataclass(frozen=True)
class Parameter:
    name: str
    #: For a stub, with the names of `stoker._argument_types`.
    annotation: str
    #: As source code, or None if it is required.
    default: str | None
    kind: inspect._ParameterKind = inspect.Parameter.KEYWORD_ONLY
    is_per_sample: bool = False
    #: For people. Only what the reference lists has these.
    type_name: str = ""
    doc: str = ""


@dataclass(frozen=True)
class Operator:
    path: str
    #: As `help` shows it.
    docstring: str
    paragraphs: list[str]
    parameters: list[Parameter]
    outputs: list[tuple[str, str]] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    #: Older names of arguments, each with the current one.
    aliases: list[tuple[str, str]] = field(default_factory=list)
    #: Whether a function in Python decides what a call returns.
    is_python: bool = False


def operators() -> list[Operator]:
    return [
        _from_function(path, function) if path in _BEHIND else _from_schema(path, function)
        for path, function in sorted(fn._namespace.members.items())
    ]


def literal(value: Any) -> str:
    if isinstance(value, NamedValue):
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    text = repr(value)
    return text if '"' in text else text.replace("'", '"')


def _from_schema(path: str, function: Callable[..., Any]) -> Operator:
    schema = _native.describe_operator(path)
    shown = inspect.signature(function).parameters.values()
    inputs = [p for p in shown if p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL)]
    docs = [*(doc for _, doc in schema["inputs"]), ""]
    parameters = [
        Parameter(p.name, "Input", None if p.default is p.empty else "None", p.kind, doc=doc)
        for p, doc in zip(inputs, docs, strict=False)
    ]
    return Operator(
        path,
        inspect.cleandoc(function.__doc__ or ""),
        schema["doc"].split("\n\n"),
        _first_of_each_name([*parameters, *_keywords(schema)]),
        schema["outputs"],
        schema["hints"],
        schema["aliases"],
        is_python=hasattr(function, "__wrapped__"),
    )


def _from_function(path: str, function: Callable[..., Any]) -> Operator:
    name, kept = _BEHIND[path]
    schema = _native.describe_operator(name)
    passed = [p for p in _keywords(schema) if p.name not in kept]
    if path == "external_source":
        passed = [
            Parameter(name, _COMMON.get(name, "object"), "None")
            for name in _external_source._PASSED_ON
        ]
    docstring = inspect.cleandoc(function.__doc__ or "")
    paragraphs = docstring.split("\n\n")
    section = next(paragraph for paragraph in paragraphs if paragraph.startswith("Args:"))
    docs = dict(re.findall(r"^    (\w+): (.*(?:\n        .*)*)", section, re.MULTILINE))
    own = [replace(p, doc=_one_line(docs.get(p.name, ""))) for p in _own_parameters(function)]
    return Operator(
        path,
        docstring,
        [_one_line(text) for text in paragraphs if not text.startswith(("Args:", "Accepted and"))],
        _first_of_each_name([*own, *passed]),
        hints=[] if path == "external_source" else schema["hints"],
        is_python=True,
    )


def _own_parameters(function: Callable[..., Any]) -> Iterator[Parameter]:
    """The annotations come from the source, since their `repr` varies with Python's version."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    written = {
        node.arg: ast.unparse(node.annotation)
        for node in ast.walk(tree)
        if isinstance(node, ast.arg) and node.annotation
    }
    for p in inspect.signature(function).parameters.values():
        if p.kind != p.VAR_KEYWORD:
            default = None if p.default is p.empty else literal(p.default)
            type_name = written[p.name].removesuffix(" | None").replace("Any", "any")
            yield Parameter(p.name, written[p.name], default, p.kind, type_name=type_name)


def _keywords(schema: _native.OperatorSchema) -> Iterator[Parameter]:
    declared = {each["name"]: _argument(schema["name"], each) for each in schema["arguments"]}
    yield from (parameter for name, parameter in declared.items() if not name.startswith("_"))
    if schema["is_random"]:
        yield Parameter("seed", "Int", "None", type_name="int", doc=_operator_functions._SEED_DOC)
    for older, current in schema["aliases"]:
        annotation = declared[current].annotation if current in declared else "object"
        yield Parameter(older, annotation, "None")
    yield from (Parameter(name, annotation, "None") for name, annotation in _COMMON.items())
    yield from (Parameter(name, "object", "None") for name in schema["hints"])


def _argument(operator: str, argument: _native.ArgumentSchema) -> Parameter:
    default = _operator_functions._default(argument)
    converted = _CONVERTED.get((operator, argument["name"]))
    return Parameter(
        argument["name"],
        converted or _annotation(argument),
        None if default is inspect.Parameter.empty else literal(default),
        is_per_sample=argument["is_per_sample"],
        type_name=converted or _operator_functions._type_name(argument),
        doc=argument["doc"],
    )


def _annotation(argument: _native.ArgumentSchema) -> str:
    if argument["kind"] != "enum":
        is_plural = argument["is_list"] and argument["kind"] != "array"
        return _ALIASES[argument["kind"]] + ("s" if is_plural else "")
    if members := _operator_functions._members(argument):
        name = type(next(iter(members.values()))).__name__
        name = _ENUM_ALIASES.get(name, name)
    else:
        name = f"Literal[{', '.join(map(literal, argument['choices']))}]"
    return f"{name} | Sequence[{name}] | None" if argument["is_list"] else f"{name} | None"


def _first_of_each_name(parameters: list[Parameter]) -> list[Parameter]:
    kept: dict[str, Parameter] = {}
    for parameter in parameters:
        kept.setdefault(parameter.name, parameter)
    return list(kept.values())


def _one_line(text: str) -> str:
    return " ".join(text.split())
