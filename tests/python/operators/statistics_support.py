"""Random ragged batches, and a way to run many operators on them in one pipeline."""

import itertools

import numpy as np
from support import build

from stoker import fn

DTYPES = (
    *("bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"),
    *("float16", "float32", "float64"),
)


def run_all(graph, *batches, layout=None, **options):
    """The samples of each node in the list that `graph` makes of one source for each batch."""

    def outputs():
        first = fn.external_source(lambda: batches[0], layout=layout)
        others = [fn.external_source(itertools.repeat(batch)) for batch in batches[1:]]
        return tuple(graph(first, *others))

    results = build(outputs, batch_size=len(batches[0]), **options).run()
    return [[np.array(sample) for sample in result] for result in results]


def run(operator, sample, *, layout=None, **arguments):
    """One operator's result for one sample."""
    return run_all(lambda x: [operator(x, **arguments)], [np.asarray(sample)], layout=layout)[0][0]


def axis_sets(rank):
    return [
        axes for count in range(rank + 1) for axes in itertools.combinations(range(rank), count)
    ]


def spelled(rng, axes, rank):
    """`axes` as arguments, in any order: by name in the layout "ABC...", or by either number."""
    axes = rng.permutation(axes).astype(int).tolist()
    if rank > 0 and rng.random() < 0.3:
        return {"axis_names": "".join("ABCDEFGH"[axis] for axis in axes)}
    return {"axes": [axis - rank * int(rng.integers(2)) for axis in axes]}


def random_sample(rng, rank, dtype):
    shape = rng.integers(1, 4, rank)
    if rank > 0:
        shape[rng.integers(rank)] = rng.choice([2, 5, 33, 70] if rank > 3 else [3, 40, 300])
    values = rng.uniform(0 if dtype[0] == "u" else -100, 100, shape)
    return np.asarray(values > 0 if dtype == "bool" else values).astype(dtype)
