"""Each test has a process of its own, since the call cannot be undone."""

import sys
from pathlib import Path

import numpy as np
import pytest
from older_support import output_of, write

import stoker


def run(tmp_path, program, *options):
    return output_of(*options, write(tmp_path / "main.py", program))


def test_every_way_to_import_gives_the_same_modules(tmp_path):
    program = """
        import importlib.util, pickle, sys
        import stoker

        own = stoker.__version__
        stoker.install_as_dali()
        stoker.install_as_dali()
        assert importlib.util.find_spec("nvidia.dali.plugin.base_iterator") is not None
        assert importlib.util.find_spec("nvidia.dali.nothing") is None

        import nvidia.dali as dali
        import nvidia.dali.fn.readers
        import nvidia.dali.ops.decoders as decoders
        from nvidia.dali import Pipeline, __version__, backend, types
        from nvidia.dali.data_node import DataNode
        from nvidia.dali.pipeline.experimental import pipeline_def
        from nvidia.dali.plugin.base_iterator import LastBatchPolicy

        assert dali is nvidia.dali is stoker and decoders is stoker.ops.decoders
        assert __version__ == f"1.53.0+stoker.{own}"
        names = [name for name in sys.modules if name.startswith("nvidia.dali")]
        assert len(names) > 8
        for name in names:
            module = sys.modules[name]
            assert module is sys.modules[name.replace("nvidia.dali", "stoker")]
            assert module.__spec__ is None or module.__spec__.name.startswith("stoker")
        try:
            import nvidia.dali.plugin.tf
        except ModuleNotFoundError as error:
            print(error)
    """
    assert "plugin.tf: DALI has it, but Stoker does not" in run(tmp_path, program)


@pytest.mark.parametrize("is_namespace", [False, True])
@pytest.mark.parametrize("is_before", [False, True])
def test_other_nvidia_packages_are_left_alone(tmp_path, is_namespace, is_before):
    for name in ("first", "second", "dali"):
        write(tmp_path / "nvidia" / name / "__init__.py", f"name = '{name}'")
    if not is_namespace:
        write(tmp_path / "nvidia" / "__init__.py", "")
    program = f"""
        import stoker
        if {is_before}:
            import nvidia.first
        stoker.install_as_dali()
        import nvidia.dali, nvidia.first, nvidia.second
        print(nvidia.first.name, nvidia.second.name, nvidia.dali is stoker)
    """
    assert run(tmp_path, program).split() == ["first", "second", "True"]


def test_without_any_nvidia_package(tmp_path):
    write(tmp_path / "later" / "nvidia" / "other.py", "name = 'other'")
    folders = [str(Path(module.__file__).parents[1]) for module in (stoker, np)]
    program = f"""
        import importlib.util, sys
        path, sys.path = sys.path, sys.path + {folders}
        import stoker
        sys.path = path
        assert importlib.util.find_spec("nvidia") is None
        stoker.install_as_dali()
        import nvidia.dali.types
        sys.path.append({str(tmp_path / "later")!r})
        import nvidia.other
        print(nvidia.other.name, nvidia.dali.types is stoker.types)
    """
    assert run(tmp_path, program, "-S", "-E").split() == ["other", "True"]


def test_it_refuses_once_dali_is_imported(monkeypatch):
    monkeypatch.setitem(sys.modules, "nvidia.dali", type(sys)("nvidia.dali"))
    finders, version = list(sys.meta_path), stoker.__version__
    with pytest.raises(stoker.ArgumentError, match="imported already"):
        stoker.install_as_dali()
    assert (sys.meta_path, stoker.__version__) == (finders, version)


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_can_import_a_library_that_imports_dali(tmp_path, method):
    library = """
        import numpy as np
        from nvidia.dali import fn, pipeline_def

        def sample(info):
            from nvidia.dali import types
            return np.int32(info.idx_in_epoch * isinstance(info, types.SampleInfo))

        @pipeline_def(batch_size=3, num_threads=1)
        def pipeline():
            return fn.external_source(sample, batch=False, parallel=True)
    """
    write(tmp_path / "library.py", library)
    program = f"""
        if __name__ == "__main__":
            import stoker
            stoker.install_as_dali()
            import library
            print(library.pipeline(py_start_method="{method}").run()[0].as_array())
    """
    assert run(tmp_path, program).strip() == "[0 1 2]"
