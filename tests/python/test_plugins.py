import os
import re
import shutil
import subprocess

import pytest
from plugin_support import EXAMPLE, SCRIPTED, needs_build, run_alone

import stoker
from stoker import _native, fn, sysconfig
from stoker.plugin_manager import load_library

pytestmark = needs_build

#: What STOKER_PLUGIN makes, without the headers that are slow to compile.
STUB = """
#include <stoker/operators/plugins/stamp.h>
extern "C" [[gnu::section(STOKER_PLUGIN_SECTION)]] const char stamp[] = STOKER_PLUGIN_STAMP;
"""
CRASH = "[[gnu::constructor]] void crash() { __builtin_trap(); }"


def compile_library(folder, source, *flags, name="libstub.so"):
    command = [
        os.environ.get("CXX", "c++"),
        "-shared",
        "-fPIC",
        "-o",
        folder / name,
        "-x",
        "c++",
        "-",
    ]
    command += [*sysconfig.get_compile_flags(), *sysconfig.get_link_flags(), *flags]
    subprocess.run(command, input=source, text=True, check=True)
    return folder / name


def refusal(path, error=stoker.ArgumentError):
    before = _native.operator_names(), dict(fn._namespace.members)
    with pytest.raises(error) as raised:
        load_library(path)
    assert (_native.operator_names(), fn._namespace.members) == before
    assert str(raised.value).startswith(f'cannot load the plugin "{path}": ')
    return str(raised.value)


@pytest.fixture
def scripted(tmp_path):
    """A copy, which registers afresh."""
    return shutil.copy(SCRIPTED, tmp_path)


def test_an_operator_appears_in_fn_ops_and_eager(tmp_path):
    program = """
        import inspect, pickle
        from PIL import Image, ImageOps

        assert "plugin_manager.load_library" in refusal(lambda: fn.example, error=AttributeError)
        os.symlink(EXAMPLE, "link.so")
        load_library("link.so")
        first = fn.example.solarize
        load_library(EXAMPLE, global_symbols=True)
        from stoker.fn.example import solarize
        assert solarize is first is pickle.loads(pickle.dumps(first))
        assert inspect.signature(solarize).parameters["threshold"].default == 128
        assert "Inverts the bright values" in solarize.__doc__

        image = np.random.default_rng(0).integers(0, 256, (5, 7, 3), dtype="uint8")
        expected = np.array(ImageOps.solarize(Image.fromarray(image), 90))
        assert (eager.example.solarize(image, threshold=90) == expected).all()

        @stoker.pipeline_def(batch_size=2)
        def both():
            data = stoker.types.Constant(image)
            return solarize(data, threshold=90), stoker.ops.example.Solarize(threshold=90)(data)

        for pipe in both(), stoker.Pipeline.deserialize(both().serialize()):
            assert all((output.as_array() == expected).all() for output in pipe.run())
        both().serialize(filename="saved")
        message = refusal(eager.example.solarize, image.astype("float32"))
        assert "example.solarize (" in message and "must be uint8, not float32" in message

        message = refusal(load_library, shutil.copy(EXAMPLE, "copy.so"))
        assert f"of the plugin \\"{os.path.realpath(EXAMPLE)}\\"" in message, message
    """
    run_alone(tmp_path, program)

    # A pipeline's file says nothing of the library, and so cannot load it.
    assert b"libstoker_example" not in (tmp_path / "saved").read_bytes()
    with pytest.raises(
        stoker.ArgumentError, match=r"no operator 'example\.solarize'.*load_library"
    ):
        stoker.Pipeline.deserialize(filename=tmp_path / "saved").build()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_have_the_operator(tmp_path, method):
    program = f"""
        class Dataset:
            def __init__(self):
                self.solarize = eager.example.solarize
            def __len__(self):
                return 2
            def __getitem__(self, index):
                return self.solarize(np.uint8([index, 200]))

        if __name__ == "__main__":
            os.chdir(os.path.dirname(EXAMPLE))
            load_library(os.path.basename(EXAMPLE))
            os.chdir("/")
            pipe = stoker.Pipeline(batch_size=2, py_num_workers=1, py_start_method={method!r})
            with pipe:
                pipe.set_outputs(fn.readers.dataset(Dataset()))
            print(pipe.run()[0].as_array().tolist())
    """
    assert run_alone(tmp_path, program) == "[[0, 55], [1, 55]]\n"


def test_readers_errors_and_rebuilding(tmp_path, scripted):
    program = f"""
        import inspect

        load_library({scripted!r})
        assert inspect.signature(fn.readers.squares).parameters["text"].default == 'a "b" \\\\c'
        assert "through fn" in refusal(lambda: eager.readers.squares, error=AttributeError)
        assert "it is refused" in refusal(eager.water, np.zeros(1), error=stoker.DataError)

        pipe = stoker.pipeline_def(lambda: fn.readers.squares(random_shuffle=True), batch_size=4)()
        with stoker.Loader(pipe, ["squares"]) as loader:
            print(sorted(int(square) for batch in loader for square in batch.squares))

        os.replace(shutil.copy(EXAMPLE, "new.so"), {scripted!r})
        assert "start the process again" in refusal(load_library, {scripted!r})
    """
    output = run_alone(tmp_path, program, PLUGIN_SCRIPT="readers.squares water")
    assert output == f"{[number**2 for number in range(10)]}\n"


def test_an_input_or_output_that_the_call_lacks_is_an_error(tmp_path):
    program = """
        load_library(SCRIPTED)

        def in_a_pipeline(data, **ports):
            stoker.pipeline_def(lambda: fn.miscount(data, **ports), batch_size=2)().run()

        data = np.zeros(3, "uint8")
        for call in (in_a_pipeline, eager.miscount):
            call(data)
            for port in ("input", "output"):
                for index in (1, -1):
                    message = refusal(call, data, error=stoker.Error, **{port: index})
                    assert f"asked for {port} {index}, but the call has 1" in message
    """
    run_alone(tmp_path, program, PLUGIN_SCRIPT="miscount")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("fine resize", "'resize' clashes with 'resize' of Stoker; rename it"),
        ("fine resize.more", "'resize.more' clashes with 'resize'"),
        ("fine readers", "'readers' clashes with 'readers.coco'"),
        ("fine fine.too", "'fine' and 'fine.too' clash"),
        ("fine fine", "'fine' is already registered"),
        ("fine python_function", "stoker.fn.python_function is taken"),
        ("fine image_decoder.more", "stoker.fn.image_decoder.more is taken"),
        ("fine compose", "stoker.ops.Compose is taken"),
        ("fine math.abs", "stoker.eager.math.abs is taken"),
        ("a_b a__b", "stoker.ops.AB is taken"),
        ("fine lambda.x", "uses 'lambda', which is no name in Python"),
        *((name, "cannot name an operator") for name in ["_if2", "a..b", "a.", "Big", "a-b", "1a"]),
        ("", "it registers no operator"),
    ],
)
def test_a_bad_name_adds_no_operator(scripted, monkeypatch, script, message):
    monkeypatch.setenv("PLUGIN_SCRIPT", script)
    assert message in refusal(scripted)


@pytest.mark.parametrize("name", ["seed", "out", "shard_id", "lambda", "a b"])
def test_a_bad_name_of_an_argument_is_refused(scripted, monkeypatch, name):
    monkeypatch.setenv("PLUGIN_SCRIPT", "squares")
    monkeypatch.setenv("PLUGIN_ARGUMENT", name)
    message = refusal(scripted)
    assert f"'{name}'" in message and "rename it" in message


@pytest.mark.parametrize(
    ("thrown", "message"), [("!exception", "no licence file"), ("!number", "not a std::exception")]
)
def test_a_registration_that_throws_adds_no_operator(scripted, monkeypatch, thrown, message):
    monkeypatch.setenv("PLUGIN_SCRIPT", f"first {thrown} second")
    for _ in range(2):
        assert message in refusal(scripted, stoker.Error)


def test_another_release_is_refused_before_its_code_runs(tmp_path, monkeypatch):
    release = re.search(rb"(\d+\.\d+\.\d+) libstdc", SCRIPTED.read_bytes())[1]
    other = release.translate(bytes.maketrans(b"0123456789", b"9" * 10))
    path = tmp_path / "libold.so"
    path.write_bytes(SCRIPTED.read_bytes().replace(release + b" lib", other + b" lib"))
    monkeypatch.setenv("PLUGIN_CRASHES", "1")
    expected = f"built for Stoker {other.decode()}, but this is {release.decode()}; build it again"
    assert expected in refusal(path)


@pytest.mark.parametrize("flag", ["-D_GLIBCXX_USE_CXX11_ABI=0", "-D_GLIBCXX_DEBUG"])
def test_another_abi_is_refused_before_its_code_runs(tmp_path, flag):
    assert f"{flag}, but Stoker with" in refusal(compile_library(tmp_path, STUB + CRASH, flag))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (CRASH, "not a Stoker plugin"),
        (STUB, "hides the symbol stoker_plugin_register"),
        (STUB + "void lost(int); void use() { lost(1); }", "it uses lost(int), which nothing"),
        (STUB + CRASH + '[[gnu::section(".nv_fatbin")]] int code = 1;', "shared CUDA runtime"),
    ],
    ids=["unstamped", "hidden", "undefined", "static_cuda"],
)
def test_a_library_that_was_built_wrongly_is_refused(tmp_path, source, message):
    assert message in refusal(compile_library(tmp_path, source))


def test_a_library_that_a_plugin_needs_is_named(tmp_path):
    compile_library(tmp_path, "void needed() {}", name="libneeded.so")
    source = STUB + "void needed(); void use() { needed(); }"
    message = refusal(compile_library(tmp_path, source, f"-L{tmp_path}", "-lneeded"))
    assert "libneeded.so" in message and "LD_LIBRARY_PATH" in message


def test_a_file_that_is_no_library_is_refused(tmp_path):
    whole = EXAMPLE.read_bytes()
    for contents, message in [
        (b"", "not a shared library"),
        (b"print('hello')", "not a shared library"),
        (whole[:20], "cut short"),
        (whole[: len(whole) // 2], "cut short"),
        (whole[:18] + b"\x08\x00" + whole[20:], "another kind of processor"),
    ]:
        (tmp_path / "lib.so").write_bytes(contents)
        assert message in refusal(tmp_path / "lib.so")

    os.mkfifo(tmp_path / "pipe")
    assert "a pipe" in refusal(tmp_path / "pipe")
    assert "a folder" in refusal(tmp_path)
    assert "no such file" in refusal(tmp_path / "missing\udcff.so")
    assert "no such file" in refusal("libm.so.6")
    with pytest.raises(stoker.ArgumentError, match="NUL"):
        load_library(f"{EXAMPLE}\0")
    with pytest.raises(stoker.ArgumentError, match="'library_path' must be a path, not 3"):
        load_library(3)
