"""One graph for each operator, at a realistic size, which Stoker and DALI both run.

Each module here holds one family. DALI's interpreter imports them too, so they use only NumPy,
Pillow and what `Inputs` gives them.
"""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

import numpy as np

BATCH_SIZE = 16


class Inputs:
    """The library under test, and data for it, which is fed without copying."""

    def __init__(self, library: str) -> None:
        self.library = library
        self.fn, self.types, self.math = map(self.module, ("fn", "types", "math"))
        self.rng = np.random.RandomState(0)

    def module(self, name: str) -> Any:
        return importlib.import_module(f"{self.library}.{name}")

    def data(self, make: Callable[[], Any], layout: str | None = None) -> Any:
        batch = [np.asarray(make(), order="C") for _ in range(BATCH_SIZE)]
        return self.fn.external_source(lambda: batch, layout=layout, no_copy=True)

    def noise(self, shape: tuple[int, ...], dtype: str, layout: str | None = None) -> Any:
        """Values from 0 to 255."""
        return self.data(lambda: self.rng.uniform(0, 255, shape).astype(dtype), layout)

    def images(self, dtype: str = "uint8") -> Any:
        """Of ImageNet's typical size."""
        return self.noise((375, 500, 3), dtype, "HWC")

    def volumes(self, dtype: str = "float32") -> Any:
        return self.noise((64, 64, 64, 1), dtype, "DHWC")

    def audio(self) -> Any:
        """Ten seconds at 16 kHz."""
        return self.data(lambda: self.rng.uniform(-0.5, 0.5, 160_000).astype("float32"))


Graph = Callable[[Inputs], Any]
_GRAPHS: dict[str, Graph] = {}


def benchmark(graph: Graph) -> Graph:
    """Registers a function that returns a node or a list of them."""
    _GRAPHS[f"{graph.__module__.rpartition('.')[2]}.{graph.__name__}"] = graph
    return graph


def all_graphs() -> dict[str, Graph]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return _GRAPHS
