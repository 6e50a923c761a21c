from typing import Any

import numpy as np

from . import Inputs, benchmark


@benchmark
def cast_to_float(x: Inputs) -> Any:
    return x.fn.cast(x.images(), dtype=x.types.FLOAT)


@benchmark
def cast_to_uint8(x: Inputs) -> Any:
    return x.fn.cast(x.images("float32"), dtype=x.types.UINT8)


@benchmark
def cast_to_int64(x: Inputs) -> Any:
    return x.fn.cast(x.noise((512, 512), "uint8"), dtype=x.types.INT64)


@benchmark
def cast_like(x: Inputs) -> Any:
    return x.fn.cast_like(x.images("float32"), x.noise((), "float16"))


@benchmark
def cat(x: Inputs) -> Any:
    return x.fn.cat(x.images(), x.images())


@benchmark
def cat_channels(x: Inputs) -> Any:
    return x.fn.cat(x.images(), x.noise((375, 500, 1), "uint8", "HWC"), axis_name="C")


@benchmark
def stack(x: Inputs) -> Any:
    return x.fn.stack(x.images(), x.images())


@benchmark
def stack_channels(x: Inputs) -> Any:
    return x.fn.stack(*[x.noise((375, 500), "uint8") for _ in range(3)], axis=2)


@benchmark
def copy(x: Inputs) -> Any:
    return x.fn.copy(x.images())


@benchmark
def constant(x: Inputs) -> Any:
    return x.types.Constant(np.arange(1000, dtype="float32"), device="cpu")


@benchmark
def full(x: Inputs) -> Any:
    return x.fn.full(x.noise((3,), "float32"), shape=[224, 224, 3])


@benchmark
def full_like(x: Inputs) -> Any:
    return x.fn.full_like(x.images(), x.noise((), "uint8"))


@benchmark
def zeros(x: Inputs) -> Any:
    return x.fn.zeros(shape=[224, 224, 3])


@benchmark
def zeros_like(x: Inputs) -> Any:
    return x.fn.zeros_like(x.images())


@benchmark
def ones(x: Inputs) -> Any:
    return x.fn.ones(shape=[224, 224, 3], dtype=x.types.FLOAT)


@benchmark
def ones_like(x: Inputs) -> Any:
    return x.fn.ones_like(x.images())


@benchmark
def lookup_table(x: Inputs) -> Any:
    keys, values = list(range(256)), [float(255 - key) for key in range(256)]
    return x.fn.lookup_table(
        x.noise((224, 224, 3), "uint8"), keys=keys, values=values, dtype=x.types.UINT8
    )


@benchmark
def lookup_table_to_float(x: Inputs) -> Any:
    return x.fn.lookup_table(x.images(), keys=[0, 7, 255], values=[0.5, 1.5, 2.5])


@benchmark
def lookup_table_of_int32(x: Inputs) -> Any:
    return x.fn.lookup_table(
        x.noise((512, 512), "int32"), keys=[7, 255], values=[1.0, 2.0], dtype=x.types.INT32
    )


@benchmark
def one_hot(x: Inputs) -> Any:
    return x.fn.one_hot(x.noise((1,), "int32"), num_classes=1000)


@benchmark
def one_hot_mask(x: Inputs) -> Any:
    return x.fn.one_hot(
        x.data(lambda: x.rng.randint(0, 4, (256, 256), "uint8")), num_classes=4, axis=0
    )


@benchmark
def pad(x: Inputs) -> Any:
    return x.fn.pad(x.data(lambda: np.ones((80, x.rng.randint(500, 1000)), "float32")), align=16)


@benchmark
def pad_images(x: Inputs) -> Any:
    return x.fn.pad(x.images(), axis_names="HW", align=32)


@benchmark
def reshape(x: Inputs) -> Any:
    return x.fn.reshape(x.images(), shape=[-1, 3])


@benchmark
def reinterpret(x: Inputs) -> Any:
    return x.fn.reinterpret(x.images("float32"), dtype=x.types.UINT8)


@benchmark
def expand_dims(x: Inputs) -> Any:
    return x.fn.expand_dims(x.images(), axes=0, new_axis_names="F")


@benchmark
def squeeze(x: Inputs) -> Any:
    return x.fn.squeeze(x.volumes(), axis_names="C")


@benchmark
def shapes(x: Inputs) -> Any:
    return x.images().shape()


@benchmark
def slice_image(x: Inputs) -> Any:
    return x.fn.slice(x.images(), start=[20, 30], shape=[224, 224])


@benchmark
def slice_volume(x: Inputs) -> Any:
    return x.fn.slice(
        x.volumes(),
        start=[-8, 8, 8],
        shape=[48, 48, 48],
        axis_names="DHW",
        out_of_bounds_policy="pad",
    )


@benchmark
def subscript(x: Inputs) -> Any:
    return x.images()[20:244, 30:254]


@benchmark
def subscript_channel(x: Inputs) -> Any:
    return x.images()[:, :, 1]


@benchmark
def subscript_reversed(x: Inputs) -> Any:
    return x.images()[:, :, ::-1]


@benchmark
def subscript_strided(x: Inputs) -> Any:
    return x.images()[::2, ::2]


@benchmark
def transpose(x: Inputs) -> Any:
    return x.fn.transpose(x.images(), perm=[2, 0, 1])


@benchmark
def transpose_matrix(x: Inputs) -> Any:
    return x.fn.transpose(x.noise((80, 1000), "float32"), perm=[1, 0])


@benchmark
def get_property(x: Inputs) -> Any:
    return x.fn.get_property(x.images(), key="layout")
