import numpy as np

from . import case, random_case

# DALI's positions are float32 and drift along a row, so noise from 0 to 1 differs by this much.
DRIFT = 2e-4


def _reals(x, count, low, high):
    return [x.real(low, high) for _ in range(count)]


def _pixels(x, dtype):
    """The data, its number of warped axes, and its number of frames or None."""
    layout = x.one_of("HWC", "HWC", "FHWC", "DHWC", "FDHWC")
    frames = x.integer(1, 4) if "F" in layout else None
    extents = (1, 12) if "D" in layout else (1, 40)
    data = x.images(layout, dtype, extents, F=frames, C=x.one_of(1, 2, 3, 3, 4, 5))
    return data, 3 if "D" in layout else 2, frames


def _warp_arguments(x, rank):
    size = x.argument(lambda: _reals(x, rank, 1, 20))
    return x.some(size=size, fill_value=x.real(0, 255))


def _warp_affine(x, dtype, /, **arguments):
    data, rank, frames = _pixels(x, dtype)
    arguments |= _warp_arguments(x, rank) | {"inverse_map": x.flag()}
    if dtype == "float32" and "fill_value" in arguments:
        arguments["fill_value"] /= 255

    def matrix():
        change = x.rng.uniform(-0.3, 0.3, (rank, rank + 1)) * ([1] * rank + [20])
        return (np.eye(rank, rank + 1) + change * (x.rng.uniform(size=(rank, 1)) < 0.8)).astype("f")

    if x.flag(0.25):
        return x.fn.warp_affine(data, matrix=matrix().ravel().tolist(), **arguments)
    if frames and x.flag():
        node = x.fn.per_frame(x.host(lambda: np.stack([matrix() for _ in range(frames)])))
    else:
        node = x.host(matrix)
    if x.flag():
        return x.fn.warp_affine(data, node, **arguments)
    return x.fn.warp_affine(data, matrix=node, **arguments)


def _rotate(x, dtype, angle, **arguments):
    data, rank, frames = _pixels(x, dtype)
    arguments = _warp_arguments(x, rank) | x.some(keep_size=x.flag()) | arguments
    if dtype == "float32" and "fill_value" in arguments:
        arguments["fill_value"] /= 255
    if rank == 3:
        axes = (lambda: _reals(x, 3, -1, 1), lambda: x.rng.permutation([0.0, 0, 2]).tolist())
        arguments["axis"] = x.frame_argument(x.one_of(*axes), frames)
    return x.fn.rotate(data, angle=x.frame_argument(angle, frames), **arguments)


@case(1)
def warp_affine_bytes(x):
    return _warp_affine(x, "uint8")


@case(DRIFT)
def warp_affine_floats(x):
    return _warp_affine(x, "float32")


@case(60000 * DRIFT, seeds=20)
def warp_affine_wide_integers(x):
    return _warp_affine(x, x.one_of("int16", "int32"), **x.some(dtype=x.types.FLOAT))


# The drift also decides which pixel is nearest to a point that is almost between two.
@case(outliers=1e-3)
def warp_affine_nearest(x):
    dtype = x.one_of("uint8", "int16", "int32", "float32")
    converted = x.dtype(x.one_of("uint8", "int16") if dtype == "float32" else "float32")
    return _warp_affine(x, dtype, interp_type=x.types.INTERP_NN, **x.some(dtype=converted))


@case(1)
def rotate_bytes(x):
    return _rotate(x, "uint8", lambda: x.real(-400, 400))


@case(DRIFT, seeds=80)
def rotate_floats(x):
    return _rotate(x, "float32", lambda: x.one_of(x.real(-30, 30), 45.0 * x.integer(-9, 9)))


@case(outliers=1e-3)
def rotate_nearest(x):
    # On another canvas the middle pixel may lie exactly between two, where either is right.
    canvas = {"keep_size": True, "size": None}
    return _rotate(x, "uint8", lambda: x.real(-400, 400), interp_type=x.types.INTERP_NN, **canvas)


def _matrices(x, rank, frames):
    if frames and x.flag():
        return x.host(lambda: x.array([frames, rank, rank + 1], "float32"), "F**")
    return x.host(lambda: x.array([rank, rank + 1], "float32"))


def _transform(x, name, rank, **makers):
    """Calls a transform, maybe on another. `makers` give the values of its arguments."""
    frames = x.one_of(None, x.integer(2, 4))
    inputs = [_matrices(x, rank, frames)] if x.flag() else []
    arguments = {name: x.frame_argument(make, frames) for name, make in makers.items()}
    return lambda **fixed: getattr(x.fn.transforms, name)(
        *inputs, reverse_order=x.flag(), **arguments, **fixed
    )


def _maybe_center(x, rank):
    return x.some(center=lambda: _reals(x, rank, -5, 5))


@case(1e-5, gpu=False)
def translation(x):
    rank = x.integer(1, 6)
    return _transform(x, "translation", rank, offset=lambda: _reals(x, rank, -9, 9))()


@case(1e-5, gpu=False)
def rotation(x):
    rank = x.integer(2, 3)
    axis = {"axis": lambda: _reals(x, 3, -1, 1)} if rank == 3 else {}
    angle = {"angle": lambda: x.real(-400, 400)}
    return _transform(x, "rotation", rank, **angle, **axis, **_maybe_center(x, rank))()


@case(1e-5, gpu=False)
def scale(x):
    rank = x.integer(1, 6)
    count = x.one_of(1, rank)
    factors = {"scale": lambda: _reals(x, count, -3, 3)}
    return _transform(x, "scale", rank, **factors, **_maybe_center(x, rank))(ndim=rank)


@case(2e-5, gpu=False)
def shear(x):
    rank = x.integer(2, 3)
    name, limit = x.one_of(("shear", 2), ("angles", 60))
    shape = (2,) if rank == 2 else (3, 2)
    values = {name: lambda: x.rng.uniform(-limit, limit, shape).astype("float32")}
    return _transform(x, "shear", rank, **values, **_maybe_center(x, rank))()


@case(2e-5, gpu=False)
def crop(x):
    rank = x.integer(1, 4)
    corners = {"from_start": lambda: _reals(x, rank, 3, 5)} | x.some(
        from_end=lambda: _reals(x, rank, *x.one_of((6, 9), (-3, 2))),
        to_start=lambda: _reals(x, rank, -5, 5),
        to_end=lambda: _reals(x, 1, -5, 5),
    )
    return _transform(x, "crop", rank, **corners)(absolute=x.flag())


@case(1e-5, relative=1e-6, gpu=False)
def combine(x):
    rank, frames = x.integer(1, 4), x.one_of(None, 3)
    inputs = [_matrices(x, rank, frames) for _ in range(x.integer(2, 4))]
    return x.fn.transforms.combine(*inputs, reverse_order=x.flag())


def _coord_transform(x, dtype, /, **arguments):
    columns, rows = x.integer(1, 6), x.integer(1, 6)
    layout = x.one_of("NX", "HWC", "FNX")
    frames = x.integer(2, 3) if layout == "FNX" or x.flag(0.2) else None
    data = x.images(layout, dtype, (1, 20), F=frames, X=columns, C=columns)

    def matrix(width):
        return x.frame_argument(lambda: x.rng.uniform(-1, 1, (rows, width)).astype("f"), frames)

    form = x.one_of("MT", "M", "list", "scalar")
    if form == "MT":
        return x.fn.coord_transform(data, MT=matrix(columns + 1), **arguments)
    if form == "scalar":
        rows = columns
        arguments |= x.some(M=x.frame_argument(lambda: x.real(-2, 2), frames))
    else:
        arguments["M"] = matrix(columns) if form == "M" else _reals(x, rows * columns, -1, 1)
    offsets = x.frame_argument(lambda: _reals(x, rows, -9, 9), frames)
    return x.fn.coord_transform(data, **arguments, **x.some(T=x.one_of(offsets, 1.5)))


@case(2e-6, seeds=60)
def coord_transform_floats(x):
    return _coord_transform(x, "float32")


@case(0.02, outliers=1e-3)
def coord_transform_integers(x):
    dtype = x.one_of("uint8", "int16", "uint16", "int32")
    return _coord_transform(x, dtype, **x.some(dtype=x.dtype(dtype)))


@case()
def coord_flip(x):
    axes = "xyz"[: x.integer(1, 3)]
    points = x.data(lambda: x.array([x.integer(0, 40), len(axes)], "float32"), x.one_of(None, "NX"))
    arguments = x.some(layout="".join(x.rng.permutation(list(axes))))
    for axis in axes:
        flip, center = x.argument(lambda: x.integer(0, 1)), x.argument(lambda: x.real(-2, 2))
        arguments |= x.some(**{f"flip_{axis}": flip, f"center_{axis}": center})
    return x.fn.coord_flip(points, **arguments)


def _window(anchor, shape):
    return {"top": anchor[0], "left": anchor[1], "height": shape[0], "width": shape[1]}


@random_case(_window, gpu=False)
def random_crop_generator(x):
    shape = np.array([x.integer(50, 300), x.integer(50, 300), 3][: x.integer(2, 3)])
    arguments = x.some(random_area=[0.3, 0.7], random_aspect_ratio=[0.5, 1.5], num_attempts=3)
    return x.fn.random_crop_generator(x.host(lambda: shape), **arguments)


def _tensor_resize(x, dtype):
    rank = x.integer(1, 4)
    first = x.integer(0, rank - 1)
    count = x.integer(1, min(3, rank - first))
    data = x.images("ABDE"[:rank], dtype, (3, 12))
    arguments = x.some(
        size_rounding=x.one_of("truncate", "ceil"),
        subpixel_scale=x.flag(),
        antialias=x.flag(),
        interp_type=x.one_of(x.types.INTERP_CUBIC, x.types.INTERP_LANCZOS3),
        dtype=x.types.FLOAT,
    )
    # With some axes left out, DALI misplaces `alignment`, and lets `mode` change those axes too.
    if count == rank:
        arguments |= x.some(alignment=x.argument(lambda: _reals(x, count, 0, 1)))
    elif x.flag():
        arguments["axes"] = x.rng.permutation(range(first, first + count)).tolist()
    else:
        arguments["axis_names"] = "ABDE"[first : first + count]
    if x.flag():
        arguments["scales"] = x.argument(lambda: _reals(x, count, *x.one_of((0.4, 2), (-2, -0.4))))
    else:
        arguments["sizes"] = x.argument(lambda: _reals(x, count, 2, 20))
        if count == rank:
            arguments |= x.some(mode=x.one_of("stretch", "not_larger", "not_smaller"), max_size=15)
    if x.flag(0.3):
        corners = x.rng.permutation([_reals(x, count, 0, 0.3), _reals(x, count, 0.7, 1)]).tolist()
        arguments |= {"roi_start": corners[0], "roi_end": corners[1], "roi_relative": True}
    return x.fn.experimental.tensor_resize(data, **arguments)


# DALI resizes only the first sample of a batch.
@case(1e-4, seeds=120, batch_size=1)
def tensor_resize_floats(x):
    return _tensor_resize(x, "float32")


@case(1, batch_size=1)
def tensor_resize_bytes(x):
    return _tensor_resize(x, "uint8")


@case(1e-4, seeds=80, gpu=False)
def bbox_rotate(x):
    counts = [x.integer(0, 6) for _ in range(x.batch_size)]
    layout, normalized = x.one_of("xyXY", "xyWH"), x.flag()

    def boxes(count):
        corners, sides = x.rng.uniform(0, 0.7, (count, 2)), x.rng.uniform(0.05, 0.3, (count, 2))
        second = sides if layout == "xyWH" else corners + sides
        return (np.hstack([corners, second]) * (1 if normalized else 40)).astype("float32")

    inputs = [x.host([boxes(count) for count in counts])]
    if x.flag():
        tail = x.one_of([], [1])
        inputs.append(x.host([x.array([count, *tail], "int32") for count in counts]))
    shape_layout = x.one_of("HW", "HWC", "CWH")

    def shape():
        return [x.integer(30, 60) for _ in shape_layout]

    # DALI truncates a constant size here and rounds it in `rotate`, so that one is whole.
    size = x.host(lambda: _reals(x, 2, 20, 80)) if x.flag() else [x.integer(20, 80) for _ in "HW"]
    mode = x.one_of("expand", "fixed", "halfway")
    # At 45 degrees, DALI's rounding errors decide whether the other modes swap a box's sides.
    step = 45.0 if mode == "expand" else 90.0
    return x.fn.bbox_rotate(
        *inputs,
        angle=x.argument(lambda: x.one_of(x.real(-400, 400), step * x.integer(-4, 4))),
        input_shape=x.host(lambda: np.int64(shape())) if x.flag() else shape(),
        shape_layout=shape_layout,
        bbox_layout=layout,
        bbox_normalized=normalized,
        **x.one_of({}, {"keep_size": True}, {"size": size}),
        mode=mode,
        **x.some(remove_threshold=x.one_of(0.0, x.real(0, 0.9))),
    )
