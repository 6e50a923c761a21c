"""Runs one case with either library."""

import importlib
import zlib

import numpy as np


class Draw:
    """What a case builds its graph from. Both libraries see the same draws for one seed."""

    def __init__(self, library, seed, batch_size, device):
        self.library = library
        self.fn, self.types, self.math = map(self.module, ("fn", "types", "math"))
        # RandomState's stream is the same in every version of NumPy.
        self.rng = np.random.RandomState(seed)
        self.batch_size = batch_size
        self.device = device

    def module(self, name):
        return importlib.import_module(f"{self.library}.{name}")

    def integer(self, low, high):
        """From `low` to `high`, both included."""
        return int(self.rng.randint(low, high + 1))

    def real(self, low, high):
        return float(np.float32(self.rng.uniform(low, high)))

    def flag(self, chance=0.5):
        return bool(self.rng.uniform() < chance)

    def one_of(self, *choices):
        return choices[self.rng.randint(len(choices))]

    def dtype(self, name):
        """The library's dtype for NumPy's name."""
        return getattr(self.types, {"float32": "FLOAT"}.get(name, name.upper()))

    def some(self, **arguments):
        """Each of the arguments, or not."""
        return {name: value for name, value in arguments.items() if self.flag()}

    def array(self, shape, dtype="uint8"):
        """Noise: floats from 0 to 1, and integers that fit the dtype and are below 30,000."""
        if np.dtype(dtype).kind == "f":
            return self.rng.uniform(0, 1, shape).astype(dtype)
        low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        return self.rng.randint(max(low, -30000), min(high, 30000) + 1, shape).astype(dtype)

    def host(self, samples, layout=None):
        """A node on the CPU, from a list of arrays or a function that makes one."""
        if callable(samples):
            samples = [samples() for _ in range(self.batch_size)]
        # Python's numbers become 32-bit, which is what DALI's arguments take.
        batch = [s if isinstance(s, np.ndarray) else _as_32_bits(s) for s in samples]
        return self.fn.external_source(lambda: batch, layout=layout)

    def data(self, samples, layout=None):
        """The same on the device under test."""
        node = self.host(samples, layout)
        return node.gpu() if self.device == "gpu" else node

    def argument(self, make):
        """A constant, or a node with a value for each sample."""
        return self.host(make) if self.flag() else make()

    def frame_argument(self, make, frames):
        """The same, or if `frames` is not None, maybe a node with a value for each frame."""
        if frames is None or self.flag():
            return self.argument(make)
        return self.fn.per_frame(self.host(lambda: [make() for _ in range(frames)]))

    def images(self, layout="HWC", dtype="uint8", extents=(1, 40), **fixed):
        """Noise of ragged shapes. `fixed` gives the extents of named axes; C is 3 by default."""
        fixed = {"C": 3} | fixed

        def make():
            shape = [fixed.get(axis) or self.integer(*extents) for axis in layout]
            return self.array(shape, dtype)

        return self.data(make, layout)


def _as_32_bits(value):
    array = np.array(value)
    return array.astype({"f": "float32", "i": "int32"}.get(array.dtype.kind, array.dtype))


def run_case(library, name, case, number, device="cpu", batch_size=None):
    """The layout and the samples of each output."""
    seed = zlib.crc32(f"{name} {number}".encode())
    batch_size = batch_size or case.batch_size

    def graph():
        outputs = case.graph(Draw(library, seed, batch_size, device))
        return tuple(outputs) if isinstance(outputs, list | tuple) else outputs

    pipe = importlib.import_module(library).pipeline_def(
        graph,
        batch_size=batch_size,
        num_threads=2,
        device_id=0 if device == "gpu" else None,
        seed=seed >> 1,
        prefetch_queue_depth=1,
        **case.options,
    )()
    pipe.build()
    return [(out.layout(), [np.array(sample) for sample in out.as_cpu()]) for out in pipe.run()]
