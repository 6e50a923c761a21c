import numpy as np

from . import case, random_case

SPACES = ("RGB", "BGR", "GRAY", "YCbCr")
RANGES = {
    "brightness": (0, 2),
    "brightness_shift": (-0.5, 0.5),
    "contrast": (0, 2),
    "contrast_center": (0, 200),
    "hue": (-400, 400),
    "saturation": (0, 2),
    "value": (0, 2),
}
ARGUMENTS = {
    "brightness": ["brightness", "brightness_shift"],
    "contrast": ["contrast", "contrast_center"],
    "brightness_contrast": ["brightness", "brightness_shift", "contrast", "contrast_center"],
    "hue": ["hue"],
    "saturation": ["saturation"],
    "hsv": ["hue", "saturation", "value"],
    "color_twist": ["hue", "saturation", "brightness", "contrast"],
}


def _adjusted(x, in_dtype, out_dtype):
    name = x.one_of(*ARGUMENTS)
    layout = x.one_of("HWC", "HWC", "FHWC", "DHWC")
    channels = 3 if {"hue", "saturation"} & set(ARGUMENTS[name]) else x.integer(1, 4)
    images = x.images(layout, in_dtype, F=3, D=2, C=channels)
    frames = 3 if layout == "FHWC" else None
    arguments = {
        argument: x.frame_argument(lambda a=argument: x.real(*RANGES[a]), frames)
        for argument in ARGUMENTS[name]
        if x.flag(0.75)
    }
    if name in ("hue", "saturation", "color_twist"):
        arguments |= x.some(image_type=getattr(x.types, x.one_of(*SPACES)))
    if out_dtype != ("uint8" if name == "hsv" else in_dtype) or x.flag():
        arguments["dtype"] = x.dtype(out_dtype)
    return getattr(x.fn, name)(images, **arguments)


# DALI composes its matrices in float32, so a value near a tie may round the other way.
@case(outliers=0.001, seeds=80)
def to_uint8(x):
    return _adjusted(x, x.one_of("uint8", "uint8", "float32"), "uint8")


@case(1)
def to_integers(x):
    return _adjusted(x, x.one_of("uint8", "int16", "float32"), x.one_of("uint8", "int16"))


@case(1e-3, seeds=60)
def to_float(x):
    return _adjusted(x, x.one_of("uint8", "float32"), "float32")


@case(0.05, relative=1e-3, seeds=10)
def other_dtypes(x):
    return [
        x.fn.color_twist(x.images(dtype="float16"), hue=x.real(0, 99), contrast=x.real(0, 2)),
        x.fn.contrast(x.images(dtype="int32"), contrast=x.real(0, 0.9)),
        x.fn.hsv(x.images(dtype="int32"), value=x.real(0, 2), dtype=x.types.FLOAT),
    ]


def _converted(x):
    source = x.one_of(*SPACES)
    target = x.one_of(*(space for space in SPACES if space != source))
    layout = x.one_of("HWC", "FHWC", "DHWC", "FDHWC")
    return x.fn.color_space_conversion(
        x.images(layout, F=2, D=2, C=1 if source == "GRAY" else 3),
        image_type=getattr(x.types, source),
        output_type=getattr(x.types, target),
    )


@case(1)
def color_space_conversion(x):
    return _converted(x)


# DALI takes grey from factors of 15 bits.
@case(outliers=0.005)
def color_space_conversion_is_nearly_exact(x):
    return _converted(x)


@case()
def equalize(x):
    layout = x.one_of("HW", "HWC", "CHW", "FHW", "FHWC", "FCHW")
    fixed = {"F": 2, "C": x.integer(1, 5)}

    def make():
        noise = x.array([fixed.get(axis) or x.integer(1, 50) for axis in layout])
        return noise // x.one_of(2, 3, 40, 200, 255) + x.integer(0, 100)

    return x.fn.experimental.equalize(x.data(make, layout))


@case()
def jpeg_compression_distortion(x):
    images = x.images(x.one_of("HWC", "FHWC"), extents=x.one_of((1, 6), (1, 80)), F=2)
    quality = x.some(quality=x.argument(lambda: x.integer(-10, 110)))
    return x.fn.jpeg_compression_distortion(images, **quality)


def _each_column(sample):
    return {f"column {index}": sample[..., index] for index in range(sample.shape[-1])}


def _levels(x, dtype):
    """Columns of different levels, the same in every sample."""
    levels = np.tile(np.array([0, 3, 20, 100, 126], dtype), (400, 1))
    return x.data(lambda: levels)


@random_case(_each_column, batch_size=20, seeds=6)
def gaussian_noise(x):
    data = _levels(x, x.one_of("uint8", "int8", "int32", "float32"))
    return x.fn.noise.gaussian(data, **x.some(mean=x.real(-9, 9), stddev=x.real(0, 40)))


@random_case(_each_column, batch_size=20, seeds=8)
def shot_noise(x):
    data = _levels(x, x.one_of("uint8", "int16", "int64", "float32"))
    return x.fn.noise.shot(data, factor=x.one_of(0.25, 2.0, 9.0, 20.0))


def _pixels(sample):
    return {"first": sample[..., 0], "sum": sample.sum(-1, "float64"), "top": sample[0, 0, 0]}


@random_case(_pixels, batch_size=20, seeds=10)
def salt_and_pepper(x):
    grey = np.full((20, 20, 3), 50, x.one_of("uint8", "int16", "float32"))
    arguments = x.some(
        prob=x.real(0, 1),
        salt_vs_pepper=x.real(0, 1),
        salt_val=x.real(60, 200),
        pepper_val=x.real(0, 40),
        per_channel=True,
    )
    return x.fn.noise.salt_and_pepper(x.data(lambda: grey, x.one_of(None, "HWC")), **arguments)


@random_case(lambda sample: {"draws": sample}, batch_size=20, seeds=10, gpu=False)
def beta(x):
    shapes = x.some(alpha=10 ** x.real(-1, 2), beta=10 ** x.real(-1, 2), dtype=x.types.FLOAT64)
    return x.fn.random.beta(shape=[500], **shapes)
