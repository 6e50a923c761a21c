from . import case

BORDERS = ["reflect_101", "reflect_1001", "wrap", "clamp", "constant"]
SEPARABLE_LAYOUTS = ["W", "WC", "HW", "HWC", "CHW", "DHW", "DHWC", "CDHW", "FHWC", "FCHW", "CFHW"]


def _filter(x, dtype, weights, /, **arguments):
    # DALI filters volumes only on the GPU.
    layout = x.one_of("HW", "HWC", "CHW", "FHWC", "FCHW")
    frames = 2 if "F" in layout else None
    valid = x.flag(0.2)
    channels = x.integer(1, 4)
    data = x.images(layout, dtype, (6 if valid else 1, 30), F=2, C=channels)
    shape = [x.integer(1, 6), x.integer(1, 6)]
    if frames and x.flag():
        inputs = [x.fn.per_frame(x.host(lambda: weights([frames, *shape])))]
    else:
        inputs = [x.host(lambda: weights(shape))]
    border = x.one_of(*BORDERS)
    # DALI fills only the first three channels.
    if border == "constant" and channels < 4 and x.flag():
        inputs.append(x.host(lambda: x.array([], dtype)))
    if x.flag():
        arguments["anchor"] = x.frame_argument(
            lambda: [x.integer(-1, extent - 1) for extent in shape], frames
        )
    mode = "valid" if valid else "same"
    return x.fn.experimental.filter(data, *inputs, border=border, mode=mode, **arguments)


@case(seeds=80)
def filter_integers(x):
    # Sums of eighths are exact, so this also compares how ties round.
    def eighths(shape):
        return (x.rng.randint(-2, 4, shape) / 8).astype("float32")

    return _filter(x, x.one_of("uint8", "int16", "uint16"), eighths)


@case(1e-3, relative=1e-5)
def filter_to_float(x):
    dtype = x.one_of("uint8", "float32")
    return _filter(x, dtype, lambda shape: x.array(shape, "float32"), dtype=x.dtype("float32"))


def _separable_input(x, dtype):
    """The data, and a function that draws an argument with a value for each axis, or for all."""
    layout = x.one_of(*SEPARABLE_LAYOUTS)
    axes = len(layout.strip("FC"))
    data = x.images(layout, dtype, (1, 12 if axes == 3 else 40), F=2, C=x.integer(1, 4))

    def argument(make):
        count = x.one_of(1, axes)
        frames = 2 if "F" in layout else None
        return x.frame_argument(lambda: [make() for _ in range(count)], frames)

    return data, argument


def _blur(x, dtype, /, **arguments):
    data, argument = _separable_input(x, dtype)
    given = x.one_of("sigma", "window_size", "both")
    if given != "window_size":
        arguments["sigma"] = argument(lambda: x.real(0.1, 4))
    if given != "sigma":
        arguments["window_size"] = argument(lambda: 2 * x.integer(0, 8) + 1)
    return x.fn.gaussian_blur(data, **arguments)


@case(1)
def gaussian_blur_integers(x):
    return _blur(x, x.one_of("uint8", "uint8", "int8", "int16", "uint16", "int32"))


@case(1e-6, relative=2e-6, seeds=60)
def gaussian_blur_to_float(x):
    return _blur(x, x.one_of("uint8", "float32", "float64"), dtype=x.dtype("float32"))


@case(seeds=60)
def laplacian_integers(x):
    # With windows this small every sum is exact.
    data, argument = _separable_input(x, x.one_of("uint8", "int8"))
    arguments = x.some(
        window_size=argument(lambda: x.one_of(3, 5)),
        smoothing_size=argument(lambda: x.one_of(1, 3, 5)),
        dtype=x.dtype("float32"),
    )
    if x.flag():
        return x.fn.laplacian(data, normalized_kernel=x.flag(), **arguments)
    return x.fn.laplacian(data, scale=argument(lambda: x.one_of(0.25, -0.5, 1.0)), **arguments)


@case(2e-6)
def laplacian_floats(x):
    data, argument = _separable_input(x, "float32")
    window_size = argument(lambda: 2 * x.integer(1, 15) + 1)
    smoothing = x.some(smoothing_size=argument(lambda: 2 * x.integer(0, 15) + 1))
    return x.fn.laplacian(data, window_size=window_size, normalized_kernel=True, **smoothing)


@case()
def paste(x):
    channels = x.integer(1, 4)
    colour = [x.integer(0, 255) for _ in range(x.one_of(1, channels))]
    arguments = x.some(
        paste_x=x.argument(lambda: x.real(0, 1)),
        paste_y=x.argument(lambda: x.one_of(0.0, 0.1, 0.7, 1.0)),
        min_canvas_size=x.argument(lambda: x.real(0, 50)),
    )
    ratio = x.argument(lambda: x.one_of(1.0, 1.1, 1.3, x.real(1, 3)))
    data = x.images(C=channels)
    return x.fn.paste(data, ratio=ratio, fill_value=colour, n_channels=channels, **arguments)


@case(seeds=80)
def multi_paste(x):
    dtypes = ["uint8", "int16", "int32", "float32"]
    # On the CPU, DALI fails on sequences.
    dtype, regions = x.one_of(*dtypes), x.integer(1, 4)
    arguments = x.some(dtype=x.dtype(x.one_of(*dtypes)))
    fixed = {"C": x.integer(1, 3)}
    if x.flag():
        arguments["output_size"] = x.argument(lambda: [x.integer(44, 50), x.integer(44, 50)])
    else:
        fixed |= {"H": 20, "W": 22}
    by_index = x.flag()
    if by_index:
        arguments["in_ids"] = x.argument(lambda: [x.integer(0, 2) for _ in range(regions)])
    inputs = [x.images("HWC", dtype, (20, 22), **fixed) for _ in range(1 if by_index else regions)]

    def rows(name, pixels, share):
        shape = [regions, 2]
        if x.flag():
            return {name: x.argument(lambda: x.rng.randint(0, pixels + 1, shape).astype("int32"))}
        return {f"{name}_rel": x.argument(lambda: x.array(shape, "float32") * share)}

    if x.flag():
        arguments |= rows("in_anchors", 8, 0.4)
    if x.flag(0.7):
        arguments |= rows("shapes", 10, 0.45) | rows("out_anchors", 10, 0.5)
    return x.fn.multi_paste(*inputs, **arguments)


@case(seeds=80)
def erase(x):
    layout = x.one_of("HW", "HWC", "CHW", "DHWC", "FHWC", "ft")
    names = "".join(x.rng.permutation(list(layout))[: x.integer(1, 2)])
    arguments = x.one_of({"axis_names": names}, {"axes": [layout.index(a) for a in names]}, {})
    count = x.integer(1, 12) * len(names if arguments else layout.replace("C", ""))
    arguments |= x.one_of(
        {"normalized": True}, x.some(normalized_anchor=True, normalized_shape=True)
    )
    for name in ("anchor", "shape"):
        unit = 1 if arguments.get("normalized") or arguments.get(f"normalized_{name}") else 12
        arguments[name] = x.argument(lambda u=unit: [x.real(-0.2, 0.8) * u for _ in range(count)])
    values = x.one_of(1, 3) if "C" in layout else 1
    arguments |= x.some(
        fill_value=x.argument(lambda: [x.real(0, 127) for _ in range(values)]), centered_anchor=True
    )
    dtype = x.one_of("uint8", "int16", "int64", "float16", "float32")
    return x.fn.erase(x.images(layout, dtype, (1, 16)), **arguments)


# Round numbers put whole rows and columns on the edges of the squares.
@case()
def grid_mask_round_numbers(x):
    arguments = x.some(shift_x=x.integer(-9, 9), shift_y=x.integer(-9, 9))
    arguments |= {"tile": x.one_of(3, 10, 25, 30, 50), "ratio": x.integer(0, 10) / 10}
    return x.fn.grid_mask(x.images(extents=(100, 200), C=1), **arguments)


# The two libraries' sines may differ in the last bit, which can move a pixel across an edge.
@case(outliers=1e-4)
def grid_mask(x):
    arguments = x.some(
        tile=x.argument(lambda: x.integer(1, 40)),
        angle=x.argument(lambda: x.real(-4, 4)),
        shift_x=x.argument(lambda: x.real(-30, 30)),
        shift_y=x.argument(lambda: x.real(-30, 30)),
        ratio=x.argument(lambda: x.real(0, 1)),
    )
    dtype = x.one_of("uint8", "int16", "float32")
    return x.fn.grid_mask(x.images("HWC", dtype, (60, 120), C=x.integer(1, 4)), **arguments)
