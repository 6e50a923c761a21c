"""Draws for the cases of operators that take any tensor."""

INTEGERS = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]
NUMBERS = [*INTEGERS, "float32", "float64"]
DTYPES = [*NUMBERS, "float16", "bool"]


def layout_of(x, rank):
    """None, or a name for each axis."""
    return x.one_of(None, "FDHWC"[5 - rank :]) or None


def shape_of(x, rank, least=1, most=6):
    return [x.integer(least, most) for _ in range(rank)]


def tensors(x, rank, dtype=None, layout=None, least=1, most=6):
    """Of ragged shapes."""
    dtype = dtype or x.one_of(*DTYPES)
    return x.data(lambda: x.array(shape_of(x, rank, least, most), dtype), layout)


def some_axes(x, rank, least=1):
    """In any order."""
    return x.rng.permutation(rank)[: x.integer(least, rank)].tolist()


def naming(x, axes, layout):
    """The argument that chooses `axes`, by number or by name."""
    if layout and x.flag():
        return {"axis_names": "".join(layout[axis] for axis in axes)}
    return {"axes": axes}
