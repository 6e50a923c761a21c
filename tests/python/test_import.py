"""Importing Stoker: what it loads, and beside which other libraries."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import stoker

ROOT = Path(__file__).resolve().parents[2]

IMPORT_OTHERS = """
import torch
import jax
from google.protobuf import descriptor_pb2
"""
USE_ALL = """
@stoker.pipeline_def(batch_size=2)
def numbers():
    return stoker.types.Constant([1, 2, 3], device="cpu") * 2

(batch,) = stoker.Pipeline.deserialize(numbers().serialize()).run()
assert torch.from_dlpack(batch.as_tensor()).sum() == 24
assert jax.numpy.asarray(batch.as_array()).sum() == 24
assert descriptor_pb2.FileDescriptorProto.FromString(b"\\n\\x01a").name == "a"
"""


def output_of(program):
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    "imports",
    ["import stoker" + IMPORT_OTHERS, IMPORT_OTHERS + "import stoker"],
    ids=["first", "last"],
)
def test_pytorch_jax_and_protobuf_work_in_either_order(imports):
    output_of(imports + USE_ALL)


def test_what_few_programs_need_is_not_imported():
    loaded = output_of(
        "import sys\n"
        "from stoker import Loader, fn, pipeline_def\n"
        "pipeline_def(lambda: fn.random.coin_flip())(batch_size=1).run()\n"
        "print(*sys.modules)"
    ).split()
    slow = ["PIL", "concurrent", "jax", "logging", "multiprocessing", "pyarrow", "ray", "socket"]
    assert not {*slow, "torch", "tqdm", "stoker._cli", "stoker.eager", "stoker.ops"} & {*loaded}


def test_every_public_name_is_there_in_a_new_process():
    output_of(
        "import stoker\n"
        "assert {*stoker.__all__} <= {*dir(stoker)}\n"
        "for name in stoker.__all__: getattr(stoker, name)"
    )


@pytest.mark.parametrize(
    ("file", "pattern"),
    [("pyproject.toml", r'\nversion = "(.*)"'), ("CMakeLists.txt", r"Stoker VERSION (\S+)")],
)
def test_the_version_is_the_same_everywhere(file, pattern):
    assert re.findall(pattern, (ROOT / file).read_text()) == [stoker.__version__]
