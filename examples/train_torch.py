"""Trains an image classifier with PyTorch, on one process or several, and resumes if stopped.

    python examples/train_torch.py [FOLDER] --checkpoint run.pt
    torchrun --nproc-per-node 2 examples/train_torch.py [FOLDER] --checkpoint run.pt

FOLDER has one subfolder of images for each class. Without it, pictures are generated.
"""

import argparse
from pathlib import Path
from typing import Any

import torch
from picture_pipeline import FIELDS, count_classes, given_or_generated, picture_pipeline
from saving import replacing
from torch import distributed, nn

import stoker

SAVE_EVERY = 5  # Steps.


def make_model(classes: int) -> nn.Module:
    torch.manual_seed(0)
    return nn.Sequential(
        nn.Conv2d(3, 32, kernel_size=4, stride=4),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(32, classes),
    )


def batch_loss(model: nn.Module, batch: stoker.Batch) -> torch.Tensor:
    """A rank that runs out of samples still takes the step, on padding that must not count."""
    losses = nn.functional.cross_entropy(model(batch.images), batch.labels, reduction="none")
    return torch.mean(losses * batch.valid.to(losses.device))


def train(folder: Path, epochs: int, checkpoint: Path | None = None) -> nn.Module:
    is_parallel = distributed.is_initialized()
    rank, world_size = (
        (distributed.get_rank(), distributed.get_world_size()) if is_parallel else (0, 1)
    )
    model = make_model(count_classes(folder))
    replica = nn.parallel.DistributedDataParallel(model) if is_parallel else model
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)

    pipe = picture_pipeline(folder, rank, world_size)
    with stoker.Loader(pipe, FIELDS, framework="torch") as loader:
        # The loader's state is the same on every rank, so one file serves any number of them.
        parts: dict[str, Any] = {"model": model, "optimizer": optimizer, "loader": loader}
        step = 0
        if checkpoint and checkpoint.exists():
            state = torch.load(checkpoint, weights_only=True)
            for name, part in parts.items():
                part.load_state_dict(state[name])
            step = state["step"]
            print(f"resumed after step {step}")

        for epoch in range(loader.epoch, epochs):
            seen, total_loss = 0, 0.0
            for batch in loader:
                loss = batch_loss(replica, batch)
                optimizer.zero_grad()
                torch.autograd.backward(loss)
                optimizer.step()
                step += 1
                seen += int(batch.valid.sum())
                total_loss += loss.item() * batch.size
                if checkpoint and rank == 0 and step % SAVE_EVERY == 0:
                    state = {name: part.state_dict() for name, part in parts.items()}
                    with replacing(checkpoint) as file:
                        torch.save(state | {"step": step}, file)
            if rank == 0:
                print(f"epoch {epoch}: {seen} images on rank 0, loss {total_loss / seen:.4f}")
    return model


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--checkpoint", type=Path, help="saved to, and resumed from if it exists")
    arguments = parser.parse_args()

    if distributed.is_torchelastic_launched():
        distributed.init_process_group("gloo")
    with given_or_generated(arguments.folder) as folder:
        train(folder, arguments.epochs, arguments.checkpoint)
    if distributed.is_initialized():
        distributed.destroy_process_group()


if __name__ == "__main__":
    main()
