"""The stubs and the operator reference are current, and editors and type checkers can use them."""

import ast
import inspect
import re
import subprocess
import sys
from operator import attrgetter

import generate
import jedi
import pytest

from stoker import eager, fn, ops

SOURCES = generate.PACKAGE.parent

# Each line that a type checker must refuse ends with the code of its error.
PROGRAM = """
from pathlib import Path
import numpy as np
import stoker.fn.transforms as transforms
from stoker import eager, fn, ops, types
from stoker.fn.experimental.decoders import image

jpegs, labels = fn.readers.file(file_root=Path("a"), random_shuffle=True, initial_fill=4)
images = fn.resize(image(jpegs, device="mixed"), size=(2, 2), interp_type=types.INTERP_NN)
images, masks = fn.flip([images.gpu(), images], horizontal=fn.coin_flip(), vertical=1)
fn.cast(np.ones(2), dtype=np.float32) * 2 + transforms.rotation(angle=np.float32(1))
fn.readers.dataset([1, 2], num_shards=2, seed=None)
ops.FileReader(file_root="a")(name="Reader")
ops.Rotate()(images, angle=labels)
eager.math.clamp(eager.resize(np.ones((2, 2, 3)), resize_x=4, layout="HWC"), 0, 1)
fn.resize(images, sise=[2, 2])  # call-arg
fn.resize(images, resize_x="wide")  # arg-type
fn.resize(images, mode="widest")  # arg-type
fn.resize(images, antialias=labels)  # arg-type
fn.rotate(images)  # call-arg
fn.resiz(images)  # attr-defined
fn.readers.file(fileroot="a")  # call-arg
fn.readers.dataset([1], shuffle=True)  # call-arg
fn.flip(labels).cuda()  # union-attr
ops.decoders.Image(output_type="blue")  # arg-type
eager.random  # attr-defined
"""


def test_generated_files_are_current():
    present, wanted = generate.present(), generate.wanted()
    stale = [str(path) for path in {*present, *wanted} if present.get(path) != wanted.get(path)]
    assert not stale, "run scripts/generate"


@pytest.mark.parametrize("module", [fn, eager, ops])
def test_the_stubs_have_the_names_and_parameters_that_the_modules_have(module):
    for path in generate.PACKAGE.glob(f"{module.__name__.partition('.')[2]}/**/*.pyi"):
        dotted = ".".join(path.relative_to(SOURCES).with_suffix("").parts)
        real = sys.modules[dotted.removesuffix(".__init__")]
        declared = set()
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.FunctionDef):
                stubbed = {arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
                parameters = inspect.signature(getattr(real, node.name)).parameters.values()
                assert {p.name for p in parameters if p.kind == p.KEYWORD_ONLY} <= stubbed
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                declared.add(node.name)
            elif isinstance(node, ast.Assign):
                declared.add(node.targets[0].id)
            elif isinstance(node, ast.ImportFrom):
                declared.update(alias.asname for alias in node.names if alias.asname)
        visible = {name: getattr(real, name) for name in dir(real) if not name.startswith("_")}
        assert {name for name, value in visible.items() if callable(value)} <= declared, path
        assert declared <= visible.keys(), path


@pytest.fixture(scope="module")
def mypy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mypy")
    (folder / "program.py").write_text(PROGRAM)
    # The large libraries would take it a minute to read.
    (folder / "mypy.ini").write_text(
        f"[mypy]\nstrict = True\nmypy_path = {SOURCES}\nfollow_imports = silent\n"
        "[mypy-jax.*,PIL.*,pyarrow.*,ray.*,torch.*]\n"
        "follow_imports = skip\nfollow_imports_for_stubs = True\n"
    )
    return lambda *files: subprocess.run(
        [sys.executable, "-m", "mypy", *files], cwd=folder, capture_output=True, text=True
    )


def test_the_modules_behind_the_stubs_are_well_typed(mypy):
    """The linter sees only their stubs."""
    result = mypy(*(generate.PACKAGE / name / "__init__.py" for name in ("fn", "eager", "ops")))
    assert result.returncode == 0, result.stdout + result.stderr


def test_mypy_accepts_good_calls_and_refuses_bad_ones(mypy):
    result = mypy("program.py")
    found = re.findall(r"(?m)^program.py:(\d+): error: .*\[(.*)\]$", result.stdout)
    lines = enumerate(PROGRAM.splitlines(), start=1)
    expected = [(str(at), line.partition("  # ")[2]) for at, line in lines if "  # " in line]
    assert found == expected, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("path", "parameter"),
    [
        ("fn.decoders.image_random_crop", "num_attempts: Int=10"),
        ("eager.reductions.mean", "keep_dims: Bool=False"),
        ("ops.readers.File", "random_shuffle: Bool=False"),
    ],
)
def test_an_editor_completes_operators_without_running_them(path, parameter, tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path.parent / "jedi"))
    project = jedi.Project(tmp_path, sys_path=[str(SOURCES)])

    def typed(text):
        code = f"from stoker import eager, fn, ops\n{text}"
        return jedi.Script(code, project=project, environment=jedi.InterpreterEnvironment())

    completions = {each.name: each for each in typed(path[:-2]).complete()}
    real = attrgetter(path)(sys.modules["stoker"])
    assert completions[real.__name__].docstring(raw=True) == inspect.cleandoc(real.__doc__)
    (signature,) = typed(f"{path}(").get_signatures()
    assert parameter in [each.to_string() for each in signature.params]
