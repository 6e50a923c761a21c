"""Trains the classifier of train_torch.py with Lightning, whose checkpoints include the loader.

    python examples/train_lightning.py [FOLDER] --checkpoints runs
    python examples/train_lightning.py [FOLDER] --checkpoints runs --resume runs/step=10.ckpt

FOLDER has one subfolder of images for each class. Without it, pictures are generated.
"""

import argparse
from pathlib import Path

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from picture_pipeline import FIELDS, count_classes, given_or_generated, picture_pipeline
from train_torch import SAVE_EVERY, batch_loss, make_model

import stoker


class Classifier(lightning.LightningModule):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.model = make_model(count_classes(folder))

    def train_dataloader(self) -> stoker.Loader:
        # Lightning finds the loader's state_dict and load_state_dict, and calls them itself.
        pipe = picture_pipeline(self.folder, self.trainer.global_rank, self.trainer.world_size)
        return stoker.Loader(pipe, FIELDS, framework="torch")

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), lr=0.02)

    def training_step(self, batch: stoker.Batch) -> torch.Tensor:
        loss = batch_loss(self.model, batch)
        self.log("loss", loss, on_step=False, on_epoch=True, batch_size=batch.size)
        return loss

    def on_train_epoch_end(self) -> None:
        self.print(f"epoch {self.current_epoch}: loss {self.trainer.callback_metrics['loss']:.4f}")


def train(folder: Path, epochs: int, checkpoints: Path, resume: Path | None = None) -> Classifier:
    savers: list[lightning.Callback] = [
        ModelCheckpoint(checkpoints, "{step}", every_n_train_steps=SAVE_EVERY, save_top_k=-1),
        ModelCheckpoint(checkpoints, "{epoch}", every_n_epochs=1, save_top_k=-1),
    ]
    trainer = lightning.Trainer(
        accelerator="cpu",
        max_epochs=epochs,
        callbacks=savers,
        logger=False,
        enable_progress_bar=False,
    )
    classifier = Classifier(folder)
    trainer.fit(classifier, ckpt_path=resume)
    return classifier


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--checkpoints", type=Path, required=True, help="a folder to save to")
    parser.add_argument("--resume", type=Path, help="a checkpoint to go on from")
    arguments = parser.parse_args()
    with given_or_generated(arguments.folder) as folder:
        train(folder, arguments.epochs, arguments.checkpoints, arguments.resume)


if __name__ == "__main__":
    main()
