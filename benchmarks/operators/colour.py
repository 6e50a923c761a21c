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


@benchmark
def gaussian_noise(x: Inputs) -> Any:
    return x.fn.noise.gaussian(x.images(), stddev=10)


@benchmark
def gaussian_noise_of_volumes(x: Inputs) -> Any:
    return x.fn.noise.gaussian(x.volumes(), stddev=0.1)


@benchmark
def salt_and_pepper(x: Inputs) -> Any:
    return x.fn.noise.salt_and_pepper(x.images())


@benchmark
def salt_and_pepper_per_channel(x: Inputs) -> Any:
    return x.fn.noise.salt_and_pepper(x.images(), per_channel=True)


@benchmark
def shot_noise(x: Inputs) -> Any:
    return x.fn.noise.shot(x.noise((128, 128, 3), "uint8", "HWC"))


@benchmark
def jpeg_compression_distortion(x: Inputs) -> Any:
    # Noise would be far slower to code than any photograph.
    def smooth() -> Any:
        return x.rng.randint(0, 256, (15, 20, 3), "uint8").repeat(25, 0).repeat(25, 1)

    return x.fn.jpeg_compression_distortion(x.data(smooth, "HWC"))


@benchmark
def beta(x: Inputs) -> Any:
    return x.fn.random.beta(alpha=2, beta=5, shape=[1000])


@benchmark
def beta_below_one(x: Inputs) -> Any:
    return x.fn.random.beta(alpha=0.2, beta=0.2, shape=[1000])
