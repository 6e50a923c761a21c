import importlib

import numpy as np

from . import case
from ._tensors import DTYPES, INTEGERS, NUMBERS, layout_of, naming, shape_of, some_axes, tensors


def _any(x, least_rank=0):
    rank = x.integer(least_rank, 4)
    return tensors(x, rank, layout=layout_of(x, rank), least=x.one_of(0, 1, 1))


def _to_convert(x, target):
    source = x.one_of(*DTYPES)
    scale = x.one_of(1, 300, 60000) if source.startswith("float") else None
    # DALI rounds ties to float16 away from zero, and makes small fractions false.
    is_whole = target in ("float16", "bool")

    def make():
        values = x.array(shape_of(x, 2), source)
        if is_whole:
            return x.array(values.shape, "uint8").astype(source)
        return values if scale is None else ((values - 0.4) * scale).astype(source)

    return x.data(make, layout_of(x, 2))


@case(seeds=80)
def cast(x):
    target = x.one_of(*DTYPES)
    return x.fn.cast(_to_convert(x, target), dtype=x.dtype(target))


@case(seeds=20)
def cast_like(x):
    target = x.one_of(*DTYPES)
    return x.fn.cast_like(_to_convert(x, target), tensors(x, 1, target))


@case(seeds=10)
def copy(x):
    return x.fn.copy(_any(x))


@case()
def cat(x):
    rank, dtype = x.integer(1, 4), x.one_of(*DTYPES)
    layout, axis = layout_of(x, rank), x.integer(-rank, rank - 1)
    shapes = [shape_of(x, rank) for _ in range(x.batch_size)]

    def part(shape):
        shape[axis] = x.integer(0, 5)
        return x.array(shape, dtype)

    parts = [x.data([part(shape) for shape in shapes], layout) for _ in range(x.integer(1, 4))]
    return x.fn.cat(
        *parts, **{"axis_name": layout[axis]} if layout and x.flag() else {"axis": axis}
    )


@case()
def stack(x):
    rank, dtype = x.integer(0, 4), x.one_of(*DTYPES)
    layout, shapes = layout_of(x, rank), [shape_of(x, rank) for _ in range(x.batch_size)]
    parts = [x.data([x.array(s, dtype) for s in shapes], layout) for _ in range(x.integer(1, 4))]
    options = x.some(axis=x.integer(-rank - 1, rank))
    return x.fn.stack(*parts, **options, **x.some(axis_name="N") if layout or not rank else {})


@case()
def transpose(x):
    rank = x.integer(1, 5)
    options = x.some(transpose_layout=x.flag()) | (x.some(output_layout="abcde"[:rank]))
    data = tensors(x, rank, layout=layout_of(x, rank), most=x.one_of(4, 20 // rank + 2))
    return x.fn.transpose(data, perm=x.rng.permutation(rank).tolist(), **options)


@case(seeds=80)
def pad(x):
    rank, dtype = x.integer(1, 4), x.one_of(*INTEGERS, "float32", "float16")
    layout, axes = layout_of(x, rank), some_axes(x, rank)
    options = naming(x, axes, layout) if x.flag(0.8) else {}
    count = len(axes) if options else rank
    if "axes" in options and x.flag(0.3):
        options["axes"] = x.argument(lambda: [axis - rank * x.flag() for axis in axes])
    aligned = x.one_of(1, count)
    options |= x.some(
        shape=x.argument(lambda: [x.one_of(-1, x.integer(1, 9)) for _ in range(count)]),
        align=x.argument(lambda: shape_of(x, aligned)),
        fill_value=x.argument(lambda: float(x.integer(0, 100))),
    )
    return x.fn.pad(tensors(x, rank, dtype, layout, least=x.one_of(0, 1)), **options)


@case(seeds=60)
def lookup_table(x):
    source, dtype = x.one_of(*INTEGERS, "uint8", "uint8"), x.one_of(*NUMBERS, "uint8", "float16")
    keys = [x.integer(0, x.one_of(20, 300)) for _ in range(x.integer(1, 60))]
    values = [x.integer(0, 400) / 4 for _ in keys]
    data = x.data(
        lambda: x.rng.randint(-20, 320, shape_of(x, 2, most=30)).astype(source), layout_of(x, 2)
    )
    options = x.some(default_value=float(x.integer(0, 100)), dtype=x.dtype(dtype))
    return x.fn.lookup_table(data, keys=keys, values=values, **options)


@case(seeds=60)
def one_hot(x):
    rank, classes, source = x.integer(0, 3), x.integer(1, 9), x.one_of(*NUMBERS)
    layout, most = layout_of(x, rank), x.one_of(1, 5, 5)
    labels = x.data(
        lambda: np.array(x.rng.randint(0, classes, shape_of(x, rank, most=most)), source), layout
    )
    options = x.some(
        axis=x.integer(-1, rank),
        dtype=x.dtype(x.one_of(*NUMBERS)),
        on_value=float(x.integer(1, 9)),
        off_value=float(x.integer(0, 9)),
    )
    options |= x.some(axis_name="O") if layout or not rank else {}
    return x.fn.one_hot(labels, num_classes=classes, **options)


@case(seeds=120)
def slices(x):
    layout = x.one_of("HWC", "CHW", "FHWC", "DHWC", "HW")
    rank, dtype = len(layout), x.one_of("uint8", "int16", "int32", "int64", "float32", "float16")
    axes = some_axes(x, rank)
    options = naming(x, axes, layout) if x.flag(0.8) else {}
    count = len(axes) if options else 2
    if "axes" in options and x.flag(0.3):
        options["axes"] = x.argument(lambda: [axis - rank * x.flag() for axis in axes])
    policy = x.one_of("error", "pad", "trim_to_shape")
    beyond = policy != "error"

    def each(make):
        return lambda: [make() for _ in range(count)]

    starts = {
        "start": each(lambda: x.integer(-2 * beyond, 2)),
        "rel_start": each(lambda: x.real(-0.3 * beyond, 0.3)),
    }
    ends = {
        "end": each(lambda: x.integer(4, 7 + 6 * beyond)),
        "rel_end": each(lambda: x.real(0.5, 1 + 0.4 * beyond)),
        "shape": each(lambda: x.integer(0, 4 + 8 * beyond)),
        "rel_shape": each(lambda: x.real(0, 0.6 + beyond)),
    }
    inputs = [tensors(x, rank, dtype, layout, least=7, most=11)]
    if x.flag(0.7):
        for forms in (starts, ends):
            name = x.one_of(*forms)
            options |= {name: x.argument(forms[name])} if x.flag(0.85) else {}
    elif x.flag():
        inputs += [x.host(starts["start"]), x.host(ends["shape"])]
    else:
        anchor, shape = x.one_of(*starts), x.one_of("shape", "rel_shape")
        inputs += [
            x.host(lambda make=make: np.float32(make())) for make in (starts[anchor], ends[shape])
        ]
        options |= {"normalized_anchor": anchor != "start", "normalized_shape": shape != "shape"}
    if dtype in ("uint8", "int16", "int32"):
        options |= x.some(dtype=x.dtype("float32"))
    options |= x.some(fill_values=float(x.integer(0, 100)))
    return x.fn.slice(*inputs, out_of_bounds_policy=policy, **options)


@case(seeds=100)
def subscript(x):
    rank = x.integer(1, 4)
    layout = layout_of(x, rank)

    def number(low, high):
        return x.host(lambda: x.integer(low, high)) if x.flag(0.2) else x.integer(low, high)

    def entry():
        if x.flag(0.3):
            return number(-5, 4)
        # DALI mishandles ranges that are empty.
        low, high = x.one_of(None, number(0, 1)), x.one_of(None, number(3, 9), number(-2, -1))
        if x.flag(0.3):
            return slice(high, low, -x.integer(1, 3))
        return slice(low, high, x.one_of(None, number(1, 3)))

    key = [entry() for _ in range(x.integer(1, rank))]
    if x.flag(0.3):
        newaxis = importlib.import_module(x.library).newaxis
        key.insert(x.integer(0, len(key)), newaxis("N") if layout and x.flag() else newaxis)
    return tensors(x, rank, layout=layout, least=5, most=8)[tuple(key)]


def _reshaping(x, shapes):
    """Inputs and arguments that fit `shapes`, whose last extents are even, and maybe the rank."""
    rank = len(shapes[0])
    form = x.one_of("shape", "input", "rel_shape", "src_dims", "both")
    if form in ("shape", "input"):
        if form == "shape" and x.flag():
            return [], {"shape": x.one_of([-1], [-1, 2], [2, -1, 1])}, None
        wanted = x.host([[s[0], int(np.prod(s[1:]))] for s in shapes])
        return ([wanted], {}, 2) if form == "input" else ([], {"shape": wanted}, 2)
    order = x.rng.permutation(rank).tolist()
    if form == "rel_shape":
        return [], {"rel_shape": x.argument(lambda: [2.0, *[1.0] * (rank - 2), -1.0])}, rank
    if form == "both":
        return [], {"src_dims": order, "rel_shape": [-1.0, *[1.0] * (rank - 1)]}, rank
    order.insert(x.integer(0, rank), -1)
    # DALI ignores `src_dims` that is a node.
    return [], {"src_dims": order}, rank + 1


@case(seeds=60)
def reshape(x):
    rank, dtype = x.integer(2, 4), x.one_of(*DTYPES)
    shapes = [[*shape_of(x, rank - 1), 8 * x.integer(1, 2)] for _ in range(x.batch_size)]
    inputs, options, out_rank = _reshaping(x, shapes)
    options |= x.some(layout=x.one_of("", "abcde"[:out_rank])) if out_rank else {}
    data = x.data([x.array(shape, dtype) for shape in shapes], layout_of(x, rank))
    return x.fn.reshape(data, *inputs, **options)


@case()
def reinterpret(x):
    rank, source, target = x.integer(1, 3), x.one_of(*NUMBERS), x.one_of(*INTEGERS)
    data = x.data(
        lambda: x.array([*shape_of(x, rank - 1), 16 * x.integer(1, 2)], source), layout_of(x, rank)
    )
    options = x.one_of({}, {"shape": [2, -1]}, {"rel_shape": [*[1.0] * (rank - 1), -1.0]})
    options |= x.some(layout="ab") if "shape" in options else {}
    return x.fn.reinterpret(data, dtype=x.dtype(target), **options)


@case(seeds=30)
def expand_dims(x):
    rank, added = x.integer(0, 3), x.integer(1, 3)
    layout, axes = layout_of(x, rank), x.rng.permutation(rank + added)[:added].tolist()
    options = x.some(new_axis_names="xyz"[:added]) if layout or not rank else {}
    return x.fn.expand_dims(tensors(x, rank, layout=layout), axes=axes, **options)


@case(seeds=30)
def squeeze(x):
    rank, dtype = x.integer(1, 5), x.one_of(*DTYPES)
    layout, axes = layout_of(x, rank), some_axes(x, rank)
    data = x.data(
        lambda: x.array([1 if a in axes else x.integer(1, 4) for a in range(rank)], dtype), layout
    )
    return x.fn.squeeze(data, **naming(x, axes, layout))


@case(seeds=20)
def shapes(x):
    data, options = _any(x), x.some(dtype=x.dtype(x.one_of("int32", "uint64", "float32")))
    return x.fn.shapes(data, **options), data.shape(**options)


@case(seeds=10, gpu=False)
def get_property(x):
    rank = x.integer(1, 4)
    return x.fn.get_property(tensors(x, rank, layout="FHWC"[:rank]), key="layout")


@case(seeds=30)
def zeros_and_ones(x):
    rank, data = x.integer(0, 3), _any(x)
    dtype = x.some(dtype=x.dtype(x.one_of(*DTYPES)))
    shape = x.some(shape=x.argument(lambda: shape_of(x, rank, 0))) if rank else {}
    made = [make(**shape, **dtype) for make in (x.fn.zeros, x.fn.ones)]
    return made + [make(data, **dtype) for make in (x.fn.zeros_like, x.fn.ones_like)]


@case(seeds=30)
def full(x):
    rank, dtype = x.integer(1, 3), x.one_of(*DTYPES)
    shapes, kept = [shape_of(x, rank) for _ in range(x.batch_size)], x.integer(0, rank)
    values = x.data(
        [x.array([x.one_of(1, n) for n in shape[rank - kept :]], dtype) for shape in shapes]
    )
    like = x.data([x.array(shape, dtype) for shape in shapes], layout_of(x, rank))
    return x.fn.full(values, shape=x.host(shapes)), x.fn.full_like(like, values)


@case(seeds=30, gpu=False)
def constant(x):
    rank, dtype = x.integer(0, 3), x.one_of("uint8", "int16", "int32", "float32", "float64", "bool")
    shape = shape_of(x, rank)
    options = {"layout": layout_of(x, rank)} | x.some(dtype=x.dtype(x.one_of("float32", "int32")))
    if x.flag():
        return x.types.Constant(x.one_of(3, 2.0, True), shape=shape, device="cpu", **options)
    return x.types.Constant(x.array(shape, "uint8").astype(dtype), device="cpu", **options)
