from . import random_case


def _values(draws):
    return {"value": draws, "size": draws.size}


def _draws(graph):
    return random_case(_values, seeds=8, batch_size=400)(graph)


def _shape(x):
    """The inputs and arguments that say how many values a sample draws."""
    form = x.one_of("one", "shape", "like")
    if form == "like":
        return [x.host(lambda: x.array([x.integer(1, 4), 5]))], {}
    return [], {"shape": x.argument(lambda: [x.integer(1, 4), 5])} if form == "shape" else {}


@_draws
def uniform(x):
    inputs, options = _shape(x)
    options |= x.some(range=x.argument(lambda: [x.real(-5, 0), x.real(1, 9)]))
    # DALI gives the two ends of a range of integers half the weight.
    return x.fn.random.uniform(*inputs, **options, **x.some(dtype=x.types.FLOAT64))


@_draws
def uniform_values(x):
    inputs, options = _shape(x)
    values = x.argument(lambda: [float(x.integer(0, 9)) for _ in range(x.integer(1, 6))])
    options |= x.some(dtype=x.dtype(x.one_of("uint8", "int32", "float64")))
    return x.fn.random.uniform(*inputs, values=values, **options)


@_draws
def normal(x):
    inputs, options = _shape(x)
    options |= x.some(
        mean=x.argument(lambda: x.real(-5, 5)),
        stddev=x.argument(lambda: x.real(0.5, 9)),
        dtype=x.dtype(x.one_of("uint8", "int16", "float64")),
    )
    return x.fn.random.normal(*inputs, **options)


@_draws
def coin_flip(x):
    inputs, options = _shape(x)
    options |= x.some(
        probability=x.argument(lambda: x.real(0, 0.6)), dtype=x.dtype(x.one_of("bool", "uint8"))
    )
    return x.fn.random.coin_flip(*inputs, **options)


@_draws
def choice(x):
    inputs, options = _shape(x)
    count, dtype = x.integer(1, 7), x.one_of("uint8", "int32", "float32")
    table = x.array([count, *x.one_of([], [1], [1, 1])], dtype)
    choices = x.host(lambda: table) if x.flag(0.7) else x.argument(lambda: count)
    options |= x.some(p=x.argument(lambda: x.rng.dirichlet(range(1, count + 1)).tolist()))
    return x.fn.random.choice(choices, *inputs, **options)
