from typing import Any

import numpy as np

from . import Inputs, benchmark


def _weights(x: Inputs, size: int) -> Any:
    return x.data(lambda: x.rng.uniform(0, 2 / size**2, (size, size)).astype("float32"))


@benchmark
def filter_3x3(x: Inputs) -> Any:
    return x.fn.experimental.filter(x.noise((224, 224, 3), "uint8", "HWC"), _weights(x, 3))


@benchmark
def filter_7x7_float(x: Inputs) -> Any:
    return x.fn.experimental.filter(x.images("float32"), _weights(x, 7))


@benchmark
def filter_21x21(x: Inputs) -> Any:
    return x.fn.experimental.filter(x.images(), _weights(x, 21))


@benchmark
def gaussian_blur(x: Inputs) -> Any:
    return x.fn.gaussian_blur(x.images(), sigma=1.0)


@benchmark
def gaussian_blur_23(x: Inputs) -> Any:
    return x.fn.gaussian_blur(x.images(), sigma=2.0, window_size=23)


@benchmark
def gaussian_blur_volume(x: Inputs) -> Any:
    return x.fn.gaussian_blur(x.volumes(), sigma=1.0)


@benchmark
def gaussian_blur_channel_first_volume(x: Inputs) -> Any:
    return x.fn.gaussian_blur(x.noise((2, 48, 64, 96), "float32", "CDHW"), sigma=1.5)


@benchmark
def laplacian(x: Inputs) -> Any:
    return x.fn.laplacian(x.images(), dtype=x.types.FLOAT)


@benchmark
def laplacian_volume(x: Inputs) -> Any:
    return x.fn.laplacian(x.volumes(), window_size=5)


@benchmark
def paste(x: Inputs) -> Any:
    return x.fn.paste(x.images(), ratio=2.0, fill_value=[124, 117, 104])


def _mosaic(x: Inputs, **arguments: Any) -> Any:
    corners = np.array([[0, 0], [0, 320], [320, 0], [320, 320]], "int32")
    return x.fn.multi_paste(
        x.images(),
        in_ids=x.data(lambda: x.rng.randint(0, 16, 4).astype("int32")),
        shapes=x.data(lambda: np.full((4, 2), 320, "int32")),
        out_anchors=x.data(lambda: corners),
        output_size=[640, 640],
        **arguments,
    )


@benchmark
def multi_paste(x: Inputs) -> Any:
    return _mosaic(x)


@benchmark
def multi_paste_to_float(x: Inputs) -> Any:
    return _mosaic(x, dtype=x.types.FLOAT)


@benchmark
def multi_paste_inputs(x: Inputs) -> Any:
    shapes = x.data(lambda: np.array([[375, 500], [200, 250]], "int32"))
    return x.fn.multi_paste(x.images(), x.images(), shapes=shapes)


@benchmark
def erase(x: Inputs) -> Any:
    boxes = {"anchor": [30, 40, 150, 200], "shape": [160, 200, 100, 220]}
    return x.fn.erase(x.images(), fill_value=[124, 117, 104], **boxes)


@benchmark
def erase_spectrogram(x: Inputs) -> Any:
    spectrograms = x.noise((80, 1000), "float32", "ft")
    return x.fn.erase(spectrograms, anchor=[100, 600], shape=[50, 80], axis_names="t")


@benchmark
def grid_mask(x: Inputs) -> Any:
    return x.fn.grid_mask(x.images(), angle=0.3)


@benchmark
def grid_mask_small_tiles(x: Inputs) -> Any:
    return x.fn.grid_mask(x.images(), tile=6, angle=0.3)


# DALI lacks these two, so there they are `erase` with random boxes of about the same sizes.


@benchmark
def random_erasing(x: Inputs) -> Any:
    images = x.noise((3, 224, 224), "float32", "CHW")
    if x.library == "stoker":
        return x.fn.random_erasing(images, probability=1)
    anchor = x.fn.random.uniform(range=[0, 0.4], shape=[2])
    shape = x.fn.random.uniform(range=[0.2, 0.6], shape=[2])
    return x.fn.erase(images, anchor=anchor, shape=shape, normalized=True)


@benchmark
def spec_augment(x: Inputs) -> Any:
    masked = x.noise((80, 1000), "float32", "ft")
    if x.library == "stoker":
        return x.fn.spec_augment(masked)
    for name, extent, widest in [("f", 80, 27), ("t", 1000, 100)]:
        anchor = x.fn.random.uniform(range=[0, extent - widest], shape=[2])
        shape = x.fn.random.uniform(range=[0, widest], shape=[2])
        masked = x.fn.erase(masked, anchor=anchor, shape=shape, axis_names=name)
    return masked
