"""Reads whole datasets back."""

import numpy as np
from support import build

import stoker


def open_reader(reader, **arguments):
    """A built pipeline that gives one sample at a time."""

    def graph():
        outputs = reader(name="reader", **arguments)
        if isinstance(outputs, dict):
            return tuple(outputs.values())
        return tuple(outputs) if isinstance(outputs, list) else outputs

    pipe = build(graph, batch_size=1)
    pipe.build()
    return pipe


def epoch_of(pipe, convert=np.ndarray.tobytes):
    """Each sample as a tuple of its outputs, or else the message of its DataError."""
    samples = []
    for _ in range(pipe.epoch_size("reader")):
        try:
            samples.append(tuple(convert(np.array(output[0])) for output in pipe.run()))
        except stoker.DataError as error:
            samples.append(str(error))
    return samples


def split_bad(samples):
    """The good samples, and the messages of the bad."""
    return [s for s in samples if isinstance(s, tuple)], [s for s in samples if isinstance(s, str)]
