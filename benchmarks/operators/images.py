from typing import Any

from . import Inputs, benchmark

MEAN, STD = [123.7, 116.3, 103.5], [58.4, 57.1, 57.4]


@benchmark
def crop(x: Inputs) -> Any:
    return x.fn.crop(x.images(), crop=[224, 224])


@benchmark
def crop_to_float(x: Inputs) -> Any:
    return x.fn.crop(x.images(), crop=[224, 224], dtype=x.types.FLOAT)


@benchmark
def crop_padded(x: Inputs) -> Any:
    return x.fn.crop(x.images(), crop=[512, 512], out_of_bounds_policy="pad", fill_values=[1, 2, 3])


@benchmark
def crop_volume(x: Inputs) -> Any:
    return x.fn.crop(x.volumes(), crop=[48, 48, 48])


@benchmark
def crop_mirror_normalize(x: Inputs) -> Any:
    return x.fn.crop_mirror_normalize(x.images(), crop=[224, 224], mirror=1, mean=MEAN, std=STD)


@benchmark
def crop_mirror_normalize_hwc(x: Inputs) -> Any:
    return x.fn.crop_mirror_normalize(
        x.images(), mean=MEAN, std=STD, output_layout="HWC", pad_output=True, dtype=x.types.FLOAT16
    )


@benchmark
def crop_mirror_normalize_float(x: Inputs) -> Any:
    return x.fn.crop_mirror_normalize(x.images("float32"), crop=[224, 224], mean=MEAN, std=STD)


@benchmark
def flip(x: Inputs) -> Any:
    return x.fn.flip(x.images())


@benchmark
def flip_vertical(x: Inputs) -> Any:
    return x.fn.flip(x.images(), horizontal=0, vertical=1)


@benchmark
def flip_float(x: Inputs) -> Any:
    return x.fn.flip(x.images("float32"))


@benchmark
def flip_volume(x: Inputs) -> Any:
    return x.fn.flip(x.volumes(), depthwise=1, vertical=1)


@benchmark
def resize(x: Inputs) -> Any:
    return x.fn.resize(x.images(), resize_shorter=256)


@benchmark
def resize_up(x: Inputs) -> Any:
    return x.fn.resize(x.images(), size=[600, 800])


@benchmark
def resize_cubic(x: Inputs) -> Any:
    return x.fn.resize(x.images(), size=[224, 224], interp_type=x.types.INTERP_CUBIC)


@benchmark
def resize_nearest(x: Inputs) -> Any:
    return x.fn.resize(x.images(), size=[224, 224], interp_type=x.types.INTERP_NN)


@benchmark
def resize_mask(x: Inputs) -> Any:
    return x.fn.resize(
        x.noise((375, 500, 1), "uint8", "HWC"), size=[512, 512], interp_type=x.types.INTERP_NN
    )


@benchmark
def resize_without_antialiasing(x: Inputs) -> Any:
    return x.fn.resize(x.images(), size=[224, 224], antialias=False)


@benchmark
def resize_float(x: Inputs) -> Any:
    return x.fn.resize(x.images("float32"), size=[224, 224])


@benchmark
def resize_chw(x: Inputs) -> Any:
    return x.fn.resize(x.noise((3, 375, 500), "uint8", "CHW"), size=[224, 224])


@benchmark
def resize_volume(x: Inputs) -> Any:
    return x.fn.resize(x.volumes(), size=[48, 48, 48])


@benchmark
def resize_crop_mirror(x: Inputs) -> Any:
    return x.fn.resize_crop_mirror(x.images(), resize_shorter=256, crop=[224, 224], mirror=1)


@benchmark
def random_resized_crop(x: Inputs) -> Any:
    return x.fn.random_resized_crop(x.images(), size=[224, 224])
