import lightning
import numpy as np
import pytest
import torch
from loader_support import numbered_loader
from support import build

from stoker import Loader, fn

# Lightning warns of its own deprecations and of the machine, but must not about the batches.
pytestmark = [
    pytest.mark.filterwarnings("ignore"),
    pytest.mark.filterwarnings("error:.*batch_size"),
]


class Recorder(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.trained, self.validated = [], []

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)

    def training_step(self, batch):
        self.trained += batch.labels.ravel().tolist()
        return self.weight.sum()

    def validation_step(self, batch):
        self.validated += batch.indices.tolist()
        self.log("mean", batch.labels.float().mean())


def fit(training, validation):
    trainer = lightning.Trainer(
        accelerator="cpu",
        max_epochs=2,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    trainer.fit(model := Recorder(), training, validation)
    return model, trainer.callback_metrics["mean"].item()


def from_a_source():
    def graph():
        numbers = fn.external_source(list(np.arange(7)), batch=False, cycle="raise")
        return numbers, fn.external_source(lambda i: [np.arange(i), np.arange(9)])

    return Loader(build(graph), ["labels", "_ragged"], "torch")


@pytest.mark.parametrize("has_reader", [True, False])
def test_whole_epochs_and_means_weighted_by_size(path, has_reader):
    def make():
        return numbered_loader(path, 7, framework="torch") if has_reader else from_a_source()

    model, mean = fit(make(), make())
    assert model.trained == [*range(7)] * 2
    assert model.validated == [0, 1, 2, 3] + [*range(7)] * 2  # The first are its sanity check.
    assert mean == pytest.approx(3)
