"""What is public stays as it was recorded, and nothing becomes public by accident."""

import ctypes
from pathlib import Path

import interface
import promises
import pytest
import python_interface


@pytest.fixture(scope="module")
def current(tmp_path_factory):
    return interface.current(tmp_path_factory.mktemp("interface"))


def test_no_promise_is_broken(current):
    broken = promises.broken(promises.recorded(), current)
    assert not broken, "\n".join(["users' programs would stop working:", *broken])


def test_additions_are_recorded(current):
    added = promises.added(promises.recorded(), current)
    assert not added, "\n".join(["make these private, or run scripts/record-api:", *added])


def test_public_modules_show_only_what_they_export():
    modules = python_interface.modules()
    strays = [
        f"{name}.{key}"
        for name, module in modules.items()
        for key in {*vars(module), *dir(module)} - {*python_interface.exported(name, module)}
        if not key.startswith("_") and f"{name}.{key}" not in modules
    ]
    assert not strays, "add these to __all__, or give them a leading underscore"


def test_the_library_has_each_function_of_the_c_api():
    maps = Path("/proc/self/maps").read_text().splitlines()
    library = ctypes.CDLL(next(line[line.index("/") :] for line in maps if "/libstoker.so" in line))
    functions = [
        name.removeprefix("C ")
        for name, traits in promises.recorded().items()
        if name.startswith("C stoker_") and traits[0].endswith(")")
    ]
    assert "stoker_pipeline_run" in functions
    assert [name for name in functions if not hasattr(library, name)] == []


def described(signature):
    names = {}
    exec(f"def f({signature}): pass", names)
    found = python_interface._value("f", names["f"])
    return promises.from_text(promises.to_text(dict(found)))


@pytest.mark.parametrize(
    ("signature", "is_compatible"),
    [
        ("z, /, b, c=1, *, d=2", True),
        ("a, /, b=0, c=1, *, d=2", True),
        ("a, /, b, c=1, d=2", True),
        ("a, /, b, c=1, e=3, *more, d=2, **others", True),
        ("a, /, b, c=1", False),
        ("a, /, z, c=1, *, d=2", False),
        ("a, /, b, c=5, *, d=2", False),
        ("a, /, b, c, *, d=2", False),
        ("a, /, b, *, c=1, d=2", False),
        ("a, /, b, e=3, c=1, *, d=2", False),
        ("a, /, b, c=1, *, d=2, e", False),
    ],
)
def test_changes_are_told_apart(signature, is_compatible):
    old, new = described("a, /, b, c=1, *, d=2"), described(signature)
    assert (not promises.broken(old, new)) == is_compatible
