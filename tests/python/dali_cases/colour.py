from . import case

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
