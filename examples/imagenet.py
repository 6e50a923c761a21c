"""Trains a tiny classifier with PyTorch, fed by the ImageNet training pipeline.

    python examples/imagenet.py FOLDER
    python examples/imagenet.py FOLDER --device gpu
    python examples/imagenet.py FOLDER --serialize train.pipeline    # for trainer.cc

FOLDER has one subfolder of images for each class. Without PyTorch, the batches are only loaded.
"""

import argparse
import importlib.util
import sys
import time
from typing import Any

import stoker
from stoker import fn, pipeline_def, types

MEAN = [123.675, 116.28, 103.53]
STD = [58.395, 57.12, 57.375]


@pipeline_def(batch_size=64, seed=1)
def training_pipeline(device: str = "cpu", **dataset: Any) -> Any:
    """`dataset` tells `readers.file` what to read: `file_root`, or `files` and `labels`.

    With `device` "gpu" the decoder uploads its bytes, and the operators after it run there too.
    """
    jpegs, labels = fn.readers.file(**dataset, random_shuffle=True, name="Reader")
    images = fn.decoders.image_random_crop(
        jpegs,
        device="mixed" if device == "gpu" else "cpu",
        random_area=[0.08, 1.0],
        random_aspect_ratio=[0.75, 4 / 3],
    )
    images = fn.resize(images, size=[224, 224])
    mirror = fn.random.coin_flip(probability=0.5)
    images = fn.crop_mirror_normalize(
        images, dtype=types.FLOAT, output_layout="CHW", mean=MEAN, std=STD, mirror=mirror
    )
    return images, labels.gpu() if device == "gpu" else labels


def load(pipe: stoker.Pipeline, epochs: int) -> None:
    with stoker.Loader(pipe, ["images", "labels"]) as loader:
        for epoch in range(1, epochs + 1):
            start = time.perf_counter()
            seen = sum(batch.size for batch in loader)
            rate = seen / (time.perf_counter() - start)
            print(f"epoch {epoch}: {seen} images, {rate:.0f} images/s")


def train(pipe: stoker.Pipeline, classes: int, epochs: int) -> None:
    # Imported here, since the pipeline itself needs no PyTorch.
    import torch
    from torch import nn

    from stoker.plugin.pytorch import DALIClassificationIterator, LastBatchPolicy

    loader = DALIClassificationIterator(
        pipe, reader_name="Reader", last_batch_policy=LastBatchPolicy.PARTIAL, auto_reset=True
    )
    if pipe.device_id is not None and not torch.cuda.is_available():
        sys.exit("error: this PyTorch cannot use CUDA; install one that can, or use --device cpu")
    torch.manual_seed(0)
    model = nn.Sequential(nn.AvgPool2d(56), nn.Flatten(), nn.Linear(3 * 4 * 4, classes))
    model.to("cpu" if pipe.device_id is None else f"cuda:{pipe.device_id}")
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)

    for epoch in range(1, epochs + 1):
        start, seen, total_loss = time.perf_counter(), 0, 0.0
        for (batch,) in loader:
            images, labels = batch["data"], batch["label"].squeeze(-1).long()
            loss = nn.CrossEntropyLoss()(model(images), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            seen += len(images)
            total_loss += loss.item() * len(images)
        rate = seen / (time.perf_counter() - start)
        print(f"epoch {epoch}: {seen} images, loss {total_loss / seen:.4f}, {rate:.0f} images/s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder")
    parser.add_argument("--batch-size", type=int, default=64)
    parser.add_argument("--classes", type=int, default=1000)
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--serialize", metavar="FILE", help="save the pipeline, and do not train")
    arguments = parser.parse_args()

    try:
        pipe = training_pipeline(
            arguments.device, file_root=arguments.folder, batch_size=arguments.batch_size
        )
        if arguments.serialize:
            pipe.serialize(filename=arguments.serialize)
        elif importlib.util.find_spec("torch") is None:
            print("PyTorch is not installed, so nothing is trained. To train: pip install torch")
            load(pipe, arguments.epochs)
        else:
            train(pipe, arguments.classes, arguments.epochs)
    except (stoker.Error, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
