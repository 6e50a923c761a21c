import importlib
import inspect
import json
import operator
import runpy
from pathlib import Path

import pytest
from older_support import dali_python, output_of

import stoker
from stoker import _absent, _dali_names, _native, fn, ops

HERE = Path(__file__).parent
COVERAGE = runpy.run_path(str(HERE.parents[2] / "scripts" / "lib" / "dali_coverage.py"))
LACKS = "DALI has it, but Stoker does not; "
COMMON_ARGUMENTS = {"bytes_per_sample_hint", "preserve", "seed"}

#: Arguments of DALI's that Stoker refuses.
KNOWN_MISSING_ARGUMENTS = {}


@pytest.fixture(scope="module")
def dali():
    described = json.loads(output_of(HERE / "describe_dali.py", python=dali_python()))
    if described["version"] != _dali_names.VERSION:
        pytest.skip(f"the names are those of DALI {_dali_names.VERSION}")
    return described


def find(root, path):
    return operator.attrgetter(path)(root)


@pytest.mark.parametrize(("module", "spell"), [(fn, str), (ops, _dali_names.class_path)])
def test_every_operator_of_dali_is_there_or_is_explained(module, spell):
    for name in (*_dali_names.OPERATORS, *_dali_names.OLD_NAMES):
        current = _dali_names.OLD_NAMES.get(name, name)
        if current in fn._namespace.members:
            assert find(module, spell(name)) is find(module, spell(current))
            assert current not in _dali_names.OPERATOR_ALTERNATIVES
        else:
            with pytest.raises(AttributeError, match=f"'{spell(name)}': {LACKS}"):
                find(module, spell(name))


@pytest.mark.parametrize("path", _dali_names.OTHER_ALTERNATIVES)
def test_other_missing_names_are_explained(path):
    if path.startswith(("plugin.jax", "plugin.pytorch")):
        importlib.import_module("stoker." + path.rpartition(".")[0])
    elif path.startswith("plugin."):
        importlib.import_module("stoker.plugin")
    with pytest.raises(AttributeError, match=LACKS):
        find(stoker, path.replace("ops.Operator", "ops.Flip"))


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("import stoker.plugin.tf", "use stoker.Loader"),
        ("import stoker.experimental.dynamic", "use stoker.eager"),
        ("from stoker.plugin_manager import load_directory", "call plugin_manager"),
        ("from stoker.plugin.paddle import DALIGenericIterator", "use stoker.Loader"),
        ("from stoker.fn import water", "use fn.warp_affine"),
        ("from stoker.fn.experimental.readers import video", "decode the frames"),
        ("from stoker.ops import VideoReader", "decode the frames"),
        ("from stoker.backend import GetSchema", "use help"),
    ],
)
def test_imports_are_explained(statement, advice):
    with pytest.raises(ImportError, match=LACKS + advice):
        exec(statement)


def test_a_name_that_dali_lacks_too_is_an_ordinary_mistake():
    with pytest.raises(AttributeError, match=r"'readers\.Fiel'; did you mean 'readers\.File'"):
        ops.readers.Fiel  # noqa: B018
    with pytest.raises(AttributeError, match=r"has no attribute 'nothing'$"):
        stoker.nothing  # noqa: B018
    with pytest.raises(ImportError, match="cannot import name 'nothing'"):
        exec("from stoker.fn import nothing")
    assert not hasattr(stoker.Pipeline(), "output_stream")


def test_the_lists_of_names_are_those_of_dali(dali):
    names = [*_dali_names.OPERATORS, *_dali_names.OLD_NAMES]
    assert sorted(names) == sorted(dali["operators"])
    assert sorted(map(_dali_names.class_path, names)) == sorted(dali["classes"])


def test_the_modules_and_methods_of_dali_are_there_or_are_explained(dali):
    internal = {"internal", "python_function_plugin", "reducers"}
    package = Path(stoker.__file__).parent
    for name in set(dali["modules"]) - internal:
        place = package / name.replace(".", "/")
        assert place.is_dir() or place.with_suffix(".py").exists() or _absent.explain(name), name
    for path, names in dali["attributes"].items():
        assert set(names) - set(dir(find(stoker, path))) == set(), path


def accepted_arguments(name):
    accepted = COMMON_ARGUMENTS | inspect.signature(find(fn, name)).parameters.keys()
    for native in {name, f"_{name}"} & set(_native.operator_names()):
        schema = _native.describe_operator(native)
        accepted |= {argument["name"] for argument in schema["arguments"]}
        accepted |= {*schema["hints"], *dict(schema["aliases"])}
    return accepted


def shared_operators(dali):
    for name, described in dali["operators"].items():
        if (current := _dali_names.OLD_NAMES.get(name, name)) in fn._namespace.members:
            yield current, described


def test_operators_accept_the_arguments_of_dali(dali):
    gaps = {}
    for name, described in shared_operators(dali):
        if missing := set(described["arguments"]) - accepted_arguments(name):
            gaps.setdefault(name, set()).update(missing)
    assert gaps == KNOWN_MISSING_ARGUMENTS


def test_operators_are_on_the_gpu_where_those_of_dali_are(dali):
    enough = {"gpu": {"yes", "uploaded"}, "mixed": {"mixed"}}
    gaps = {
        name
        for name, described in shared_operators(dali)
        for device in enough.keys() & set(described["devices"])
        if COVERAGE["gpu_support"](name) not in enough[device]
    }
    assert not gaps
