"""Trains an image classifier with JAX.

    python examples/train_jax.py [FOLDER]

FOLDER has one subfolder of images for each class. Without it, pictures are generated.
"""

import argparse
from pathlib import Path

import jax
import jax.numpy as jnp
from picture_pipeline import FIELDS, SIZE, count_classes, given_or_generated, picture_pipeline

import stoker

GRID = 4  # The model is linear in the mean colours of GRID x GRID cells.
LEARNING_RATE = 0.1

Parameters = dict[str, jax.Array]


def total_loss(parameters: Parameters, batch: stoker.Batch) -> jax.Array:
    cells = batch.images.reshape(batch.size, 3, GRID, SIZE // GRID, GRID, -1).mean(axis=(3, 5))
    logits = cells.reshape(batch.size, -1) @ parameters["weights"] + parameters["biases"]
    losses = -jax.nn.log_softmax(logits)[jnp.arange(batch.size), batch.labels]
    return jnp.sum(losses, where=batch.valid)


@jax.jit
def step(parameters: Parameters, batch: stoker.Batch) -> tuple[Parameters, jax.Array]:
    """A batch is a pytree, so it passes whole into a compiled function."""
    loss, gradients = jax.value_and_grad(total_loss)(parameters, batch)
    rate = LEARNING_RATE / batch.size
    return {name: value - rate * gradients[name] for name, value in parameters.items()}, loss


def train(folder: Path, epochs: int) -> None:
    classes = count_classes(folder)
    parameters = {"weights": jnp.zeros((3 * GRID * GRID, classes)), "biases": jnp.zeros(classes)}

    # Padding the last batch gives every batch one shape, so `step` is compiled once.
    pipe = picture_pipeline(folder)
    with stoker.Loader(pipe, FIELDS, framework="jax", last_batch="pad") as loader:
        for epoch in range(epochs):
            seen, epoch_loss = 0, 0.0
            for batch in loader:
                parameters, loss = step(parameters, batch)
                seen += int(batch.valid.sum())
                epoch_loss += float(loss)
            print(f"epoch {epoch}: {seen} images, loss {epoch_loss / seen:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--epochs", type=int, default=6)
    arguments = parser.parse_args()
    with given_or_generated(arguments.folder) as folder:
        train(folder, arguments.epochs)


if __name__ == "__main__":
    main()
