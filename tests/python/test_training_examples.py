"""The training examples learn, and a run that is killed resumes to the same weights."""

import importlib
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

EXAMPLES = Path(__file__).parents[2] / "examples"
# With batches of 8, an epoch has seven steps, of which the last is short. On two ranks it has four,
# and the last leaves one rank with only padding.
PICTURES = 49

# Trains until the step that is given, then waits to be killed.
DOOMED_RUN = """
import itertools, sys, torch, train_torch
from pathlib import Path
from torch.optim.optimizer import register_optimizer_step_post_hook

folder, checkpoint, threads, last_step = sys.argv[1:]
steps = itertools.count(1)

def wait_at_last_step(*_):
    if next(steps) == int(last_step):
        print("waiting", flush=True)
        sys.stdin.read()

register_optimizer_step_post_hook(wait_at_last_step)
torch.set_num_threads(int(threads))
train_torch.train(Path(folder), 3, Path(checkpoint))
"""


@pytest.fixture(scope="module")
def example():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES)
        yield importlib.import_module


@pytest.fixture(scope="module")
def folder(example, tmp_path_factory):
    path = tmp_path_factory.mktemp("pictures")
    example("pictures").generate(path, PICTURES)
    return path


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_learns(output, epochs):
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", output)]
    assert len(losses) == epochs
    assert losses[-1] < 0.6 * losses[0]


def assert_same_weights(model, expected):
    for name, weights in expected.state_dict().items():
        assert model.state_dict()[name].numpy().tobytes() == weights.numpy().tobytes(), name


def test_a_hidden_folder_is_no_class(example, tmp_path):
    for name in ("cat", "dog", ".ipynb_checkpoints"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.jpg").touch()
    assert example("picture_pipeline").count_classes(tmp_path) == 2


def test_a_killed_run_resumes_to_identical_weights(example, folder, tmp_path, capsys):
    checkpoint = tmp_path / "run.pt"
    arguments = map(str, [folder, checkpoint, torch.get_num_threads(), 13])
    with subprocess.Popen(
        [sys.executable, "-c", DOOMED_RUN, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as doomed:
        is_waiting = "waiting\n" in doomed.stdout
        doomed.kill()
    assert is_waiting
    assert doomed.returncode == -signal.SIGKILL

    train = example("train_torch").train
    resumed = train(folder, 3, checkpoint)
    output = capsys.readouterr().out
    assert "resumed after step 10" in output
    assert f"epoch 1: {PICTURES - 3 * 8} images" in output
    assert_same_weights(resumed, train(folder, 3))


def test_two_ranks_learn_and_one_resumes_them(example, folder, tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    checkpoint = tmp_path / "run.pt"
    output = python(
        *["-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"],
        *["--master-addr=127.0.0.1", f"--master-port={port}"],
        *[EXAMPLES / "train_torch.py", folder, "--epochs=7", f"--checkpoint={checkpoint}"],
        GLOO_SOCKET_IFNAME="lo",
    )
    assert output.count("25 images on rank 0") == 7
    assert_learns(output, 7)

    # Step 25 was the first of epoch 6.
    example("train_torch").train(folder, 7, checkpoint)
    assert f"epoch 6: {PICTURES - 2 * 8} images" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore")  # Lightning's advice depends on its version and the machine.
def test_lightning_learns_and_resumes_to_identical_weights(example, folder, tmp_path, capsys):
    train = example("train_lightning").train
    uninterrupted = train(folder, 6, tmp_path / "whole")
    assert_learns(capsys.readouterr().out, 6)

    # Within epoch 3, after epoch 3, and at the last step of epoch 4.
    for name in ["step=25", "epoch=3", "step=35"]:
        resumed = train(folder, 6, tmp_path / name, tmp_path / "whole" / f"{name}.ckpt")
        assert "epoch 2" not in capsys.readouterr().out
        assert resumed.global_step == 42
        assert_same_weights(resumed, uninterrupted)


def test_the_text_model_learns(example):
    output = python(EXAMPLES / "train_text.py", "--epochs=3")
    assert_learns(output, 3)
    lengths = [len(line.split()) + 2 for line in example("train_text").generate(300)]
    kept, cut = sum(min(length, 24) for length in lengths), sum(length > 24 for length in lengths)
    assert output.count(f" {kept} tokens, {cut} texts cut") == 3


def test_jax_learns_from_generated_pictures():
    output = python(EXAMPLES / "train_jax.py", "--epochs=3", JAX_PLATFORMS="cpu")
    assert output.count("60 images") == 3
    assert_learns(output, 3)
