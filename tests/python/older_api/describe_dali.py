"""Prints DALI's public names and schemas as JSON. It is run by an interpreter that has DALI."""

import json
import pkgutil
from types import ModuleType

import nvidia.dali as dali
from nvidia.dali import backend, fn, ops, tensors


def public(thing):
    return [name for name in dir(thing) if not name.startswith("_")]


def members(module, prefix=""):
    for name in public(module):
        member = getattr(module, name)
        if not isinstance(member, ModuleType):
            yield prefix + name, member
        elif member.__name__.startswith(module.__name__) and name != "hidden":
            yield from members(member, f"{prefix}{name}.")


def is_operator(member):
    return isinstance(member, type) and member.__module__.startswith("nvidia.dali")


def describe(function):
    schema = backend.GetSchema(function._schema_name)
    return {"arguments": schema.GetArgumentNames(), "devices": schema.GetSupportedBackends()}


def modules(package):
    found = pkgutil.iter_modules(package.__path__)
    return [m.name for m in found if not m.name.startswith(("_", "lib"))]


if __name__ == "__main__":
    import nvidia.dali.plugin

    classes = {"Pipeline": dali.Pipeline, "data_node.DataNode": dali.data_node.DataNode}
    classes |= {f"tensors.{n}": getattr(tensors, n) for n in public(tensors) if "Tensor" in n}
    described = {
        "version": dali.__version__,
        "operators": {path: describe(function) for path, function in members(fn)},
        "classes": [path for path, member in members(ops) if is_operator(member)],
        "attributes": {path: public(each) for path, each in classes.items()},
        "modules": modules(dali) + [f"plugin.{name}" for name in modules(nvidia.dali.plugin)],
    }
    print(json.dumps(described))
