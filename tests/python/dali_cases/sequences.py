from . import case, random_case


@case()
def per_frame(x):
    layout = x.one_of(None, "FW", "HW")
    data = x.data(lambda: x.array([x.integer(1, 5), 4]), layout)
    return x.fn.per_frame(data, replace=layout == "HW" or x.flag())


def _sequences(x, least=1):
    layout, dtype = x.one_of("FW", "FHWC"), x.one_of("uint8", "int16", "float32", "int64")
    name = x.one_of(layout, None)
    return x.data(
        lambda: x.array([x.integer(least, 6)] + [x.integer(1, 5) for _ in layout[1:]], dtype), name
    )


@case(seeds=20)
def element_extract(x):
    frames = [x.integer(0, 3) for _ in range(x.integer(1, 4))]
    return x.fn.element_extract(_sequences(x, 4), element_map=frames)


@case(seeds=30)
def sequence_rearrange(x):
    order = x.argument(lambda: [x.integer(0, 3) for _ in range(x.integer(1, 9))])
    return x.fn.sequence_rearrange(_sequences(x, 4), new_order=order)


@case(seeds=20)
def permute_batch(x):
    indices = [x.integer(0, x.batch_size - 1) for _ in range(x.batch_size)]
    return x.fn.permute_batch(_sequences(x), indices=x.one_of(indices, x.host(indices)))


def _moves(index, position):
    return {"index": index, "step": index - position, "stays": index == position}


@random_case(_moves, seeds=6, batch_size=500)
def batch_permutation(x):
    options = x.some(allow_repetitions=True, no_fixed_points=True)
    return x.fn.batch_permutation(**options), x.host(list(range(x.batch_size)))
