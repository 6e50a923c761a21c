from typing import Any

import numpy as np

from . import Inputs, benchmark


def _angles(x: Inputs) -> Any:
    return x.data(lambda: np.float32(x.rng.uniform(-30, 30)))


def _matrices(x: Inputs) -> Any:
    return x.noise((2, 3), "float32")


def _pairs(x: Inputs) -> Any:
    return x.noise((2,), "float32")


@benchmark
def rotate(x: Inputs) -> Any:
    return x.fn.rotate(x.images(), angle=_angles(x), fill_value=128, keep_size=True)


@benchmark
def rotate_small(x: Inputs) -> Any:
    images = x.noise((32, 32, 3), "uint8", "HWC")
    return x.fn.rotate(images, angle=_angles(x), fill_value=128, keep_size=True)


@benchmark
def rotate_repeating_edges(x: Inputs) -> Any:
    return x.fn.rotate(x.images(), angle=_angles(x))


@benchmark
def rotate_nearest(x: Inputs) -> Any:
    masks = x.noise((375, 500, 1), "uint8", "HWC")
    return x.fn.rotate(masks, angle=_angles(x), fill_value=0, interp_type=x.types.INTERP_NN)


@benchmark
def rotate_floats(x: Inputs) -> Any:
    return x.fn.rotate(x.images("float32"), angle=_angles(x), fill_value=0, keep_size=True)


@benchmark
def rotate_volumes(x: Inputs) -> Any:
    return x.fn.rotate(x.volumes(), angle=_angles(x), axis=[1, 2, 3], fill_value=0, keep_size=True)


@benchmark
def warp_affine_shear_x(x: Inputs) -> Any:
    return x.fn.warp_affine(x.images(), matrix=[1, 0.2, -30, 0, 1, 0], fill_value=128)


@benchmark
def warp_affine_shear_y(x: Inputs) -> Any:
    return x.fn.warp_affine(x.images(), matrix=[1, 0, 0, 0.2, 1, -50], fill_value=128)


@benchmark
def warp_affine_translate(x: Inputs) -> Any:
    return x.fn.warp_affine(x.images(), matrix=[1, 0, 20.3, 0, 1, 0], fill_value=128)


@benchmark
def warp_affine_to_floats(x: Inputs) -> Any:
    matrix = [1.5, 0.2, 20, -0.2, 1.5, 40]
    return x.fn.warp_affine(x.images(), matrix=matrix, size=[224, 224], dtype=x.types.FLOAT)


@benchmark
def warp_affine_shrink(x: Inputs) -> Any:
    images = x.noise((1080, 1920, 3), "uint8", "HWC")
    return x.fn.warp_affine(images, matrix=[14, 2, 20, -1, 8, 120], size=[112, 112])


@benchmark
def transforms_translation(x: Inputs) -> Any:
    return x.fn.transforms.translation(offset=_pairs(x))


@benchmark
def transforms_rotation(x: Inputs) -> Any:
    return x.fn.transforms.rotation(angle=_angles(x), center=[112, 112])


@benchmark
def transforms_scale(x: Inputs) -> Any:
    return x.fn.transforms.scale(_matrices(x), scale=_pairs(x))


@benchmark
def transforms_shear(x: Inputs) -> Any:
    return x.fn.transforms.shear(shear=_pairs(x), center=[112, 112])


@benchmark
def transforms_crop(x: Inputs) -> Any:
    return x.fn.transforms.crop(from_start=_pairs(x), from_end=[300, 300])


@benchmark
def transforms_combine(x: Inputs) -> Any:
    return x.fn.transforms.combine(_matrices(x), _matrices(x))


@benchmark
def coord_transform(x: Inputs) -> Any:
    return x.fn.coord_transform(x.noise((1000, 2), "float32"), MT=_matrices(x))


@benchmark
def coord_transform_point_cloud(x: Inputs) -> Any:
    return x.fn.coord_transform(x.noise((100_000, 3), "float32"), MT=x.noise((3, 4), "float32"))


@benchmark
def coord_transform_pixels(x: Inputs) -> Any:
    matrix = [0.3, 0.6, 0.1, 0.2, 0.7, 0.1, 0.2, 0.2, 0.6]
    return x.fn.coord_transform(x.images(), M=matrix, dtype=x.types.UINT8)


@benchmark
def coord_flip(x: Inputs) -> Any:
    return x.fn.coord_flip(x.noise((1000, 2), "float32"))


@benchmark
def random_crop_generator(x: Inputs) -> Any:
    return list(x.fn.random_crop_generator(x.data(lambda: np.array([375, 500, 3]))))


@benchmark
def bbox_rotate(x: Inputs) -> Any:
    boxes = x.data(lambda: np.sort(x.rng.rand(20, 2, 2), 1).reshape(20, 4).astype("float32"))
    labels = x.noise((20,), "int32")
    return list(x.fn.bbox_rotate(boxes, labels, angle=_angles(x), input_shape=[375, 500]))


@benchmark
def tensor_resize(x: Inputs) -> Any:
    return x.fn.experimental.tensor_resize(x.images(), sizes=[224, 224], axes=[0, 1])


@benchmark
def tensor_resize_volumes(x: Inputs) -> Any:
    return x.fn.experimental.tensor_resize(x.volumes(), scales=[1.3, 1.3, 1.3, 1])


@benchmark
def tensor_resize_time(x: Inputs) -> Any:
    return x.fn.experimental.tensor_resize(x.noise((80, 1000), "float32"), scales=1.1, axes=[1])


@benchmark
def tensor_resize_list(x: Inputs) -> Any:
    return x.fn.experimental.tensor_resize(x.audio(), scales=0.9)
