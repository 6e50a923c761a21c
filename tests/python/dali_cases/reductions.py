from . import case
from ._tensors import INTEGERS, layout_of, naming, shape_of, some_axes, tensors

DTYPES = [*INTEGERS, "float32", "float32", "uint8"]


def _reduced(x, least=1):
    """Data, and arguments that choose its axes."""
    rank, dtype = x.integer(1, 4), x.one_of(*DTYPES)
    layout = layout_of(x, rank)
    options = naming(x, some_axes(x, rank, least - 1), layout) if x.flag(0.8) else {}
    if "axes" in options and x.flag(0.3):
        options["axes"] = [axis - rank for axis in options["axes"]]
    data = tensors(x, rank, dtype, layout, least, x.one_of(5, 80 // rank**2 + 2))
    return data, options | x.some(keep_dims=True)


@case(seeds=60)
def extremes(x):
    data, options = _reduced(x)
    return x.fn.reductions.min(data, **options), x.fn.reductions.max(data, **options)


@case(0.01, relative=1e-5, seeds=60)
def sums_and_means(x):
    data, options = _reduced(x)
    options |= x.some(dtype=x.dtype("float32"))
    names = ("sum", "mean", "mean_square", "rms")
    return [getattr(x.fn.reductions, name)(data, **options) for name in names]


@case(seeds=20)
def sums_that_wrap(x):
    dtype = x.one_of("uint8", "int8", "uint16", "int16")
    return x.fn.reductions.sum(tensors(x, 2, dtype), axes=x.integer(0, 1), dtype=x.dtype(dtype))


@case(1e-4, relative=1e-4, seeds=60)
def deviations(x):
    # With no more elements than `ddof`, DALI gives 0 rather than NaN.
    data, options = _reduced(x, least=2)
    mean = x.fn.reductions.mean(data, **options)
    names = ("std_dev", "variance")
    options |= x.some(ddof=1)
    return [getattr(x.fn.reductions, name)(data, mean, **options) for name in names]


def _normalize(x, **more):
    rank, dtype = x.integer(1, 4), x.one_of("uint8", "int16", "int32", "float32")
    layout, axes, common = layout_of(x, rank), some_axes(x, rank), shape_of(x, rank)
    options = naming(x, axes, layout) if x.flag(0.8) else {}
    axes, is_batch = axes if options else range(rank), x.flag(0.3)
    # Groups have several elements, as DALI is unstable where there is no variance.
    shapes = [
        [x.integer(5, 8) if axis in axes else common[axis] for axis in range(rank)]
        for _ in range(x.batch_size)
    ]
    kept = [1 if axis in axes else common[axis] for axis in range(rank)]

    def given():
        if is_batch or x.flag():
            return x.real(1, 50)
        return x.host(lambda: x.rng.uniform(1, 50, kept).astype("float32"))

    options |= {name: given() for name in ("mean", "stddev") if x.flag(0.3)}
    options |= x.some(epsilon=x.real(0, 2), ddof=1) | {"batch": is_batch}
    data = x.data([x.array(shape, dtype) for shape in shapes], layout)
    return x.fn.normalize(data, **options, **more)


@case(1e-3, relative=1e-5, seeds=80)
def normalize(x):
    return _normalize(x, **x.some(scale=x.real(0.1, 3), shift=x.real(-5, 5)))


@case(outliers=0.005, seeds=20)
def normalize_to_integers(x):
    return _normalize(x, dtype=x.dtype(x.one_of("uint8", "int8", "int16")), scale=30.0, shift=64.0)
