from typing import Any

import numpy as np

from . import BATCH_SIZE, Inputs, benchmark


@benchmark
def per_frame(x: Inputs) -> Any:
    return x.fn.per_frame(x.noise((16,), "float32"))


def _video(x: Inputs) -> Any:
    return x.noise((8, 224, 224, 3), "uint8", "FHWC")


@benchmark
def element_extract(x: Inputs) -> Any:
    return x.fn.element_extract(_video(x), element_map=[0, 7])


@benchmark
def sequence_rearrange(x: Inputs) -> Any:
    return x.fn.sequence_rearrange(_video(x), new_order=[5, 0, 3, 3, 7, 1])


@benchmark
def batch_permutation(x: Inputs) -> Any:
    return x.fn.batch_permutation(no_fixed_points=True)


@benchmark
def permute_batch(x: Inputs) -> Any:
    return x.fn.permute_batch(x.images(), indices=x.fn.batch_permutation())


def _crops_and_labels(x: Inputs) -> tuple[Any, Any]:
    return x.noise((224, 224, 3), "uint8", "HWC"), x.noise((1,), "int32")


@benchmark
def mixup(x: Inputs) -> Any:
    """DALI has no such operator, so there it is put together from others."""
    images, labels = _crops_and_labels(x)
    if x.library == "stoker":
        return x.fn.mixup(images, labels, num_classes=1000, per_sample=True)
    order, weight = x.fn.batch_permutation(), x.fn.random.beta()
    mixed, targets = (
        weight * data + (1 - weight) * x.fn.permute_batch(data, indices=order)
        for data in (images, x.fn.one_hot(labels, num_classes=1000))
    )
    return x.fn.cast(mixed, dtype=x.types.UINT8), targets


@benchmark
def cutmix(x: Inputs) -> Any:
    """DALI pastes a rectangle of the mean area, and leaves out the labels."""
    images, labels = _crops_and_labels(x)
    if x.library == "stoker":
        return x.fn.cutmix(images, labels, num_classes=1000, per_sample=True)
    pairs = iter([[number, (number - 1) % BATCH_SIZE] for number in range(BATCH_SIZE)])
    anchors = x.data(lambda: np.array([[0, 0], [50, 50]], "int32"))
    return x.fn.multi_paste(
        images,
        in_ids=x.data(lambda: np.array(next(pairs), "int32")),
        in_anchors=anchors,
        out_anchors=anchors,
        shapes=x.data(lambda: np.array([[224, 224], [126, 126]], "int32")),
        output_size=[224, 224],
    )
