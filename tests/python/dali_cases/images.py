import numpy as np

from . import case, random_case

CROPPED = ["HWC", "HWC", "CHW", "FHWC", "FCHW", "DHWC", "CDHW", "FDHWC", "FCDHW", "CFHW"]


def window(x, has_depth, most):
    """The arguments of a crop whose sides are at most `most`."""
    sides, options = "dhw" if has_depth else "hw", {}
    if x.flag():
        options["crop"] = x.argument(lambda: [float(x.integer(1, most)) for _ in sides])
    elif x.flag(0.9):
        options = {f"crop_{s}": x.argument(lambda: float(x.integer(1, most))) for s in sides}
    for axis in "xyz"[: len(sides)]:
        position = x.argument(lambda: x.one_of(0.0, 1.0, x.real(0, 1), x.real(0, 1)))
        options |= x.some(**{f"crop_pos_{axis}": position})
    return options | x.some(rounding=x.one_of("round", "truncate"))


def _padded_window(x, layout):
    policy = x.one_of("error", "pad", "trim_to_shape")
    options = window(x, "D" in layout and x.flag(0.8), 6 if policy == "error" else 14)
    return options | {"out_of_bounds_policy": policy} | x.some(fill_values=float(x.integer(0, 99)))


@case(seeds=80)
def crop(x):
    layout = x.one_of(*(layout for layout in CROPPED if len(layout) < 5))
    dtype = x.one_of("uint8", "int16", "int32", "float32", "float16")
    images = x.images(layout, dtype, (6, 11), C=x.integer(1, 4))
    return x.fn.crop(images, **_padded_window(x, layout), **x.some(dtype=x.dtype("float32")))


def _crop_mirror_normalize(x, dtypes):
    # DALI pads five channels or more with garbage.
    layout, channels = x.one_of(*CROPPED[:-1]), x.integer(1, 4)
    source = x.one_of("uint8", "uint8", "int16", "float32")
    count = x.one_of(1, channels)
    options = _padded_window(x, layout) | x.some(
        mirror=x.argument(lambda: x.integer(0, 1)),
        mean=x.argument(lambda: [x.real(0, 128) for _ in range(count)]),
        std=x.argument(lambda: [x.real(1, 64) for _ in range(count)]),
        scale=x.real(0.5, 2),
        shift=x.real(-9, 9),
        pad_output=True,
    )
    return x.fn.crop_mirror_normalize(
        x.images(layout, source, (6, 11), C=channels),
        output_layout=x.one_of("", "".join(x.rng.permutation(list(layout)))),
        dtype=x.dtype(x.one_of(*dtypes)),
        **options,
    )


@case(1e-4, relative=1e-6, seeds=80)
def crop_mirror_normalize(x):
    return _crop_mirror_normalize(x, ["float32"])


@case(outliers=0.002, relative=1e-3)
def crop_mirror_normalize_to_narrow_dtypes(x):
    return _crop_mirror_normalize(x, ["float16", "int8", "uint8"])


@case()
def flip(x):
    layout = x.one_of(*CROPPED[:-1])
    images = x.images(layout, x.one_of("uint8", "int16", "float32", "int64"), (1, 9))
    flags = {
        n: x.argument(lambda: x.integer(0, 1)) for n in ("horizontal", "vertical", "depthwise")
    }
    return x.fn.flip(images, **x.some(**flags))


def _sizes(x, rank):
    def length():
        return x.one_of(float(x.integer(2, 24)), x.real(2, 24))

    form = x.one_of("size", "size", "axes", "resize_shorter", "resize_longer")
    if form == "size":
        signs = [x.one_of(1, 1, 1, 1, -1, 0) for _ in range(rank)]
        options = {
            "size": x.one_of(length(), *[x.argument(lambda: [length() * s for s in signs])] * 2)
        }
    elif form == "axes":
        names = x.rng.permutation(["resize_x", "resize_y", "resize_z"][:rank])
        options = {str(name): x.argument(length) for name in names[: x.integer(1, rank)]}
    else:
        options = {form: x.argument(length)}
    if form in ("size", "axes"):
        options |= x.some(mode=x.one_of("default", "stretch", "not_larger", "not_smaller"))
    if x.flag(0.3):
        options["max_size"] = [float(x.integer(8, 24)) for _ in range(x.one_of(1, rank))]
    if x.flag(0.3):
        unit = x.one_of(1, 8)
        corners = [
            x.argument(lambda: [x.real(0, 0.3) * unit for _ in range(rank)]),
            x.argument(lambda: [x.real(0.7, 1) * unit for _ in range(rank)]),
        ][:: x.one_of(1, 1, -1)]
        options |= {"roi_start": corners[0], "roi_end": corners[1], "roi_relative": unit == 1}
    return options | x.some(subpixel_scale=x.flag())


def _filters(x):
    def one():
        name = x.one_of("LINEAR", "TRIANGULAR", "CUBIC", "LANCZOS3", "GAUSSIAN")
        return getattr(x.types, f"INTERP_{name}")

    each = x.fn.random.choice([one()]) if x.flag(0.2) else one()
    options = x.some(interp_type=each, antialias=x.flag())
    return options | (x.some(min_filter=one(), mag_filter=one()) if x.flag(0.3) else {})


def _to_resize(x, dtype, layouts=CROPPED):
    layout = x.one_of(*layouts)
    extents = (8, 12) if "D" in layout else (8, 40)
    return x.images(layout, dtype, extents, C=x.integer(1, 4), F=2), 3 if "D" in layout else 2


@case(1, seeds=100)
def resize(x):
    images, rank = _to_resize(x, "uint8")
    return x.fn.resize(images, **_sizes(x, rank), **_filters(x), **x.some(save_attrs=True))


@case(1e-4, seeds=60)
def resize_floats(x):
    images, rank = _to_resize(x, "float32")
    return x.fn.resize(images, **_sizes(x, rank), **_filters(x))


@case(1, seeds=20)
def resize_to_float(x):
    images, rank = _to_resize(x, x.one_of("uint8", "int16", "uint16"))
    return x.fn.resize(images, **_sizes(x, rank), **_filters(x), **x.some(dtype=x.types.FLOAT))


@case()
def resize_nearest(x):
    images, rank = _to_resize(x, x.one_of("uint8", "int16", "float32"))
    # DALI misplaces the pixels of a window that reaches past an edge.
    options = _sizes(x, rank) | {"subpixel_scale": False}
    return x.fn.resize(images, interp_type=x.types.INTERP_NN, **options)


@case(1, seeds=60)
def resize_crop_mirror(x):
    # DALI flips the wrong axis when C or F comes first.
    images, rank = _to_resize(x, "uint8", ["HWC", "HWC", "DHWC"])
    options = _sizes(x, rank) | window(x, rank == 3, 6) | _filters(x)
    mirror = x.some(mirror=x.argument(lambda: x.integer(0, 2**rank - 1)))
    return x.fn.resize_crop_mirror(images, **options, **mirror)


def random_window(x):
    return x.some(
        random_area=sorted([x.real(0.05, 1), x.real(0.05, 1)]),
        random_aspect_ratio=[x.real(0.4, 1), x.real(1, 2.5)],
        num_attempts=x.one_of(1, 3, 100),
    )


def coordinates(x):
    """An image whose first two channels are each pixel's row and column."""
    rows, columns = np.indices((x.integer(40, 70), x.integer(40, 70)), "uint8")
    return np.stack([rows, columns, rows], axis=-1)


def measure_window(image):
    top, left = image[0, 0, :2].astype(int)
    height, width = image[-1, -1, :2] + 1 - (top, left)
    return {"top": top, "left": left, "area": height * width, "ratio": width / height}


@random_case(measure_window, seeds=8, batch_size=1000)
def random_resized_crop(x):
    images = x.data([coordinates(x)] * x.batch_size, "HWC")
    return x.fn.random_resized_crop(
        images, size=[40, 40], interp_type=x.types.INTERP_NN, **random_window(x)
    )
