import numpy as np

from . import case, random_case

CONDITIONALS = {"enable_conditionals": True}
WARPS = "shear_x shear_y translate_x translate_y translate_x_no_shape translate_y_no_shape rotate"
EXACT = "posterize solarize solarize_add invert equalize identity"


def _augment(x, names):
    chosen = getattr(x.module("auto_aug.augmentations"), x.one_of(*names.split()))
    bins = x.integer(2, 31)
    magnitude = x.module("auto_aug.core").signed_bin(
        x.argument(lambda: x.integer(0, bins - 1)), x.host(lambda: x.integer(0, 1))
    )
    return chosen(
        x.images(x.one_of("HWC", "FHWC"), extents=(2, 24), F=2),
        magnitude_bin=magnitude,
        num_magnitude_bins=bins,
        shape=(x.integer(5, 20), x.integer(5, 20)),
        **x.some(fill_value=x.one_of(None, 7)),
    )


@case(1)
def warps(x):
    return _augment(x, WARPS)


@case(1)
def enhancements(x):
    return _augment(x, "brightness contrast color sharpness auto_contrast")


@case()
def tables(x):
    return _augment(x, EXACT)


@case(options=CONDITIONALS)
def conditionals(x):
    images, number = x.images(), x.host(lambda: x.integer(0, 4))
    first, second = x.integer(0, 4), x.integer(0, 4)
    if number > first and not number > second + 1:
        images = x.fn.pad(x.fn.flip(images), fill_value=3)
        number = number * 2
    elif number < second or number > 3:
        images = x.fn.transpose(images, perm=[1, 0, 2], transpose_layout=False)
    return images, number


def _looks(image):
    # Rounding to whole levels makes the ties of both libraries fall together.
    parts = {"top": image[:4], "left": image[:, :4], "red": image[..., 0], "all": image}
    return {name: np.round(part.mean() / 4 + 0.123) for name, part in parts.items()}


def _same_image(x):
    y, column, channel = np.ogrid[:16, :16, :3]
    image = (40 + 6 * y + (2 + channel) * column + x.array((16, 16, 3)) // 8).astype("uint8")
    return x.data(lambda: image, "HWC")


@random_case(_looks, options=CONDITIONALS)
def rand_augment(x):
    return x.module("auto_aug.rand_augment").rand_augment(
        _same_image(x), x.integer(1, 3), x.integer(0, 30), shape=(16, 16), monotonic_mag=x.flag()
    )


@random_case(_looks, options=CONDITIONALS, seeds=2)
def trivial_augment(x):
    module = x.module("auto_aug.trivial_augment")
    return module.trivial_augment_wide(_same_image(x), max_translate_abs=(4, 9))


@random_case(_looks, options=CONDITIONALS, seeds=8)
def auto_augment(x):
    name = x.one_of("image_net", "reduced_image_net", "reduced_cifar10", "svhn")
    shape = None if name == "reduced_image_net" else (16, 16)  # It has no translation.
    return x.module("auto_aug.auto_augment").auto_augment(_same_image(x), name, shape=shape)
