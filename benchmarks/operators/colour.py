from typing import Any

from . import Inputs, benchmark


@benchmark
def brightness(x: Inputs) -> Any:
    return x.fn.brightness(x.images(), brightness=1.2)


@benchmark
def contrast(x: Inputs) -> Any:
    return x.fn.contrast(x.images(), contrast=1.2)


@benchmark
def brightness_contrast_to_float(x: Inputs) -> Any:
    return x.fn.brightness_contrast(x.images(), brightness=1.2, contrast=0.8, dtype=x.types.FLOAT)


@benchmark
def brightness_contrast_of_floats(x: Inputs) -> Any:
    return x.fn.brightness_contrast(x.images("float32"), brightness=1.2, contrast=0.8)


@benchmark
def brightness_contrast_from_float(x: Inputs) -> Any:
    return x.fn.brightness_contrast(x.images("float32"), contrast=0.8, dtype=x.types.UINT8)


@benchmark
def hue(x: Inputs) -> Any:
    return x.fn.hue(x.images(), hue=20)


@benchmark
def saturation_of_floats(x: Inputs) -> Any:
    return x.fn.saturation(x.images("float32"), saturation=1.3)


@benchmark
def hsv_to_float(x: Inputs) -> Any:
    return x.fn.hsv(x.images(), hue=20, saturation=1.3, dtype=x.types.FLOAT)


@benchmark
def hsv_from_float(x: Inputs) -> Any:
    return x.fn.hsv(x.images("float32"), hue=20, saturation=1.3)


@benchmark
def color_twist(x: Inputs) -> Any:
    return x.fn.color_twist(x.images(), hue=20, saturation=1.3, brightness=0.9, contrast=1.2)


@benchmark
def color_twist_int16(x: Inputs) -> Any:
    return x.fn.color_twist(x.images("int16"), hue=20, saturation=1.3)


def _converted(x: Inputs, source: str, target: str) -> Any:
    return x.fn.color_space_conversion(
        x.noise((375, 500, 1 if source == "GRAY" else 3), "uint8", "HWC"),
        image_type=getattr(x.types, source),
        output_type=getattr(x.types, target),
    )


@benchmark
def rgb_to_gray(x: Inputs) -> Any:
    return _converted(x, "RGB", "GRAY")


@benchmark
def rgb_to_bgr(x: Inputs) -> Any:
    return _converted(x, "RGB", "BGR")


@benchmark
def rgb_to_ycbcr(x: Inputs) -> Any:
    return _converted(x, "RGB", "YCbCr")


@benchmark
def gray_to_rgb(x: Inputs) -> Any:
    return _converted(x, "GRAY", "RGB")


@benchmark
def equalize(x: Inputs) -> Any:
    return x.fn.experimental.equalize(x.images())


@benchmark
def equalize_gray(x: Inputs) -> Any:
    return x.fn.experimental.equalize(x.noise((375, 500), "uint8", "HW"))
