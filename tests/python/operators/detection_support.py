"""Runs detection and segmentation operators on arrays."""

import numpy as np
from support import build

from stoker import fn


def draws(operator, *arrays, count=1, **arguments):
    """For each output, `count` samples of it, all from the same inputs."""

    def graph():
        inputs = [fn.external_source([[np.asarray(a)] * count], cycle=True) for a in arrays]
        outputs = operator(*inputs, **arguments)
        return tuple(outputs) if isinstance(outputs, list | tuple) else outputs

    outputs = build(graph, batch_size=count, prefetch_queue_depth=1).run()
    return [[np.array(sample) for sample in output] for output in outputs]


def once(operator, *arrays, **arguments):
    return [samples[0] for samples in draws(operator, *arrays, **arguments)]


def shares(samples):
    """How often each value comes."""
    values, counts = np.unique(np.reshape(samples, (len(samples), -1)), axis=0, return_counts=True)
    return dict(zip(map(tuple, values.tolist()), counts / len(samples), strict=True))


def random_boxes(rng, count, dimensions=2):
    sizes = rng.uniform(0.1, 0.8, (count, dimensions))
    starts = rng.uniform(0, 1 - sizes)
    return np.hstack([starts, starts + sizes]).astype("float32")


def intersections(a, b):
    """The volume that each box of `a` shares with each of `b`."""
    (a_starts, a_ends), (b_starts, b_ends) = np.split(a[:, None], 2, -1), np.split(b, 2, -1)
    return (np.minimum(a_ends, b_ends) - np.maximum(a_starts, b_starts)).clip(0).prod(-1)


def volumes(boxes):
    starts, ends = np.hsplit(boxes, 2)
    return (ends - starts).prod(1)


def overlaps(a, b):
    """Intersections over unions."""
    shared = intersections(a, b)
    return shared / (volumes(a)[:, None] + volumes(b) - shared)
