"""The public modules, and the names, signatures and operators in them."""

import dataclasses
import dis
import enum
import functools
import importlib
import inspect
import os
import pkgutil
import re
import sys
from inspect import Parameter

import operator_catalog

import stoker
from stoker import _native
from stoker._options import HINTS

GENERATED = ("stoker.fn", "stoker.eager", "stoker.ops")
_PLAIN = (bool, int, float, str, bytes, type(None), type(...))
_PACKAGE = os.path.dirname(stoker.__file__) + os.sep
#: Only Stoker makes these, so that it may give them more members.
_RESULTS = {"BadFile", "BadSample", "BuildReport", "DataNode", "LoaderStats", "Status"}
#: Nothing makes these.
_BASES = {"Tensor", "TensorList"}
#: Programs do not call these, or may not rely on what they give.
_UNPROMISED = re.compile(
    r"__(init|post_init|new|del|getattr|setattr|dir|repr|str|reduce|[gs]etstate).*"
)


def modules():
    """Each module that has no underscore before any part of its name."""
    found, pending = {}, ["stoker"]
    while pending:
        name = pending.pop()
        module = found[name] = importlib.import_module(name)
        files = [each.name for each in pkgutil.iter_modules(getattr(module, "__path__", []))]
        made = [key for key in vars(module) if f"{name}.{key}" in sys.modules]
        pending += [f"{name}.{key}" for key in {*files, *made} if not key.startswith("_")]
    return found


def exported(name, module):
    if name.startswith(GENERATED):
        return [key for key in dir(module) if not key.startswith("_")]
    return getattr(module, "__all__", [])


def describe():
    public = modules()
    yield "stoker.__version__", []
    # These have no place in a signature.
    yield from ((f"stoker.pipeline.Pipeline({hint})", ["default None"]) for hint in HINTS)
    yield "stoker.pipeline_def(enable_conditionals)", ["default False"]
    values = {
        f"{name}.{key}": getattr(module, key)
        for name, module in public.items()
        for key in exported(name, module)
        if f"{name}.{key}" not in public
    }
    # Not those that exist only to explain an operator that is missing.
    yield from ((m, ["module"]) for m in public if any(v.startswith(f"{m}.") for v in values))
    operators = {f"stoker.fn.{op.path}": op for op in operator_catalog.operators()}
    first_names = {id(values[path]): path for path in operators}
    for path in sorted(values, key=lambda path: (not _is_home(path, values[path]), path)):
        value = values[path]
        if path in operators:
            yield from _operator(path, operators[path])
        elif path.startswith("stoker.eager."):
            yield from _eager(path, value, operators.get(path.replace(".eager.", ".fn.", 1)))
        elif path.startswith("stoker.ops.") and path != "stoker.ops.Compose":
            yield path, []  # Its arguments are those of its function in `fn`.
        elif inspect.isclass(value) or id(value) in first_names:
            first = first_names.setdefault(id(value), path)
            yield from _value(path, value) if first == path else [(path, [f"is {first}"])]
        else:
            yield from _value(path, value)


def _is_home(path, value):
    return path.rpartition(".")[0] == getattr(value, "__module__", None)


def _operator(path, op):
    outputs = [f"output {at}: {name}" for at, (name, _) in enumerate(op.outputs)]
    yield path, ["operator", *_devices(op.path), *outputs]
    for at, p in enumerate(op.parameters):
        name, traits = _parameter(at, p.name, p.kind, p.default)
        if alias := re.fullmatch(r"(Bool|Int|Float|Text|Array)(s?)", p.annotation):
            traits += [alias[1].lower(), *["list"] * bool(alias[2])]
        traits += [f"choice {each}" for each in dict.fromkeys(re.findall(r'"(\w+)"', p.annotation))]
        yield f"{path}({name})", traits + ["per sample"] * p.is_per_sample


def _devices(name):
    """Beside the CPU."""
    if name not in _native.operator_names():
        return []
    schema = _native.describe_operator(name)
    return ["on a GPU"] * schema["runs_on_gpu"] + ["mixed"] * schema["allows_mixed"]


def _eager(path, function, op):
    """Leaves out the arguments that it shares with its function in `fn`."""
    yield path, []
    shared = {f"{path}({p.name})" for p in op.parameters} if op else set()
    for name, traits in _parameters(path, function):
        if not op or (name not in shared and re.search(r"\([a-z]", name)):
            yield name, traits


def _value(path, value):
    if inspect.isclass(value):
        yield from _class(path, value)
    elif inspect.isroutine(value):
        yield path, ["callable"]
        yield from _parameters(path, value)
    elif isinstance(value, _PLAIN):
        yield path, [f"is {_literal(value)}"]
    else:
        yield path, ["callable"] * callable(value)


def _class(path, cls):
    bases = [
        base.__name__
        for base in cls.__mro__[1:-1]
        if not any(part.startswith("_") for part in [*base.__module__.split("."), base.__name__])
        and base.__name__ not in ("ReprEnum", "pybind11_object")
    ]
    yield path, ["class", *(f"a kind of {name}" for name in bases)]
    if issubclass(cls, enum.Enum):
        for name, member in cls.__members__.items():
            yield f"{path}.{name}", [f"is {member.value!r}"]
        return
    fields = [f.name for f in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    yield from ((f"{path}.{name}", ["attribute"]) for name in fields if not name.startswith("_"))
    yield from ((f"{path}.{name}", ["attribute"]) for name in _instance_attributes(cls))
    is_own = any({"__init__", "_fields"} & vars(base).keys() for base in _own_bases(cls))
    if is_own and cls.__name__ not in _RESULTS | _BASES:
        yield from _parameters(path, cls)
    members = {name: value for base in _own_bases(cls)[::-1] for name, value in vars(base).items()}
    for name, member in members.items():
        if name not in fields and _is_promised(name, member):
            yield from _member(f"{path}.{name}", member)


def _instance_attributes(cls):
    constructors = filter(inspect.isfunction, (vars(b).get("__init__") for b in _own_bases(cls)))
    steps = [step for each in constructors for step in dis.get_instructions(each)]
    return {s.argval for s in steps if s.opname == "STORE_ATTR" and not s.argval.startswith("_")}


def _own_bases(cls):
    return [base for base in cls.__mro__ if base.__module__.partition(".")[0] == "stoker"]


def _is_promised(name, member):
    if not name.startswith("_"):
        return not isinstance(member, stoker._absent.Attribute)
    # Not those that a dataclass generates, which vary with Python's version.
    code = getattr(getattr(member, "fget", member), "__code__", None)
    is_written = code is not None and code.co_filename.startswith(_PACKAGE)
    return is_written and name.endswith("__") and not _UNPROMISED.fullmatch(name)


def _member(path, member):
    if isinstance(member, staticmethod | classmethod):
        yield path, ["callable", "on the class"]
        yield from _parameters(path, member.__func__, skipped=isinstance(member, classmethod))
    elif inspect.isfunction(member):
        yield path, ["callable"]
        if not path.endswith("__"):
            yield from _parameters(path, member, skipped=1)
    elif isinstance(member, property | functools.cached_property):
        yield path, ["attribute", *["settable"] * bool(getattr(member, "fset", None))]
    else:
        yield path, ["attribute"]


def _parameters(path, function, skipped=0):
    for at, p in enumerate([*inspect.signature(function).parameters.values()][skipped:]):
        if not p.name.startswith("_") or p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            default = None if p.default is p.empty else _literal(p.default)
            name, traits = _parameter(at, p.name, p.kind, default)
            yield f"{path}({name})", traits


def _parameter(position, name, kind, default):
    if kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
        return "*" if kind == Parameter.VAR_POSITIONAL else "**", ["any number"]
    traits = [] if default is None else [f"default {default}"]
    if kind == Parameter.POSITIONAL_ONLY:  # Its name may change.
        return position, traits
    return name, [*[f"position {position}"] * (kind != Parameter.KEYWORD_ONLY), *traits]


def _literal(value):
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, (*_PLAIN, tuple, list)):
        return operator_catalog.literal(value)
    return getattr(value, "__name__", f"<{type(value).__name__}>")
