"""Graphs with random arguments and shapes, which Stoker and DALI both run.

Each module here holds the cases of one family of operators. They are imported by DALI's
interpreter too, so they use nothing but NumPy, Pillow and what `Draw` gives them.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field

CASES = {}


@dataclass(frozen=True)
class Case:
    graph: Callable
    #: How many graphs are drawn.
    seeds: int
    #: Values may differ by `tolerance + relative * abs(DALI's)`, and a share `outliers` by more.
    tolerance: float = 0
    relative: float = 0
    outliers: float = 0
    #: For a random operator: turns one sample's outputs into named numbers, or arrays of
    #: independent numbers, whose distributions are compared.
    measure: Callable | None = None
    batch_size: int = 3
    #: Whether it also runs with its data on the GPU.
    gpu: bool = True
    options: dict = field(default_factory=dict)


def _register(**settings):
    def decorate(graph):
        CASES[f"{graph.__module__.rpartition('.')[2]}.{graph.__name__}"] = Case(graph, **settings)
        return graph

    return decorate


def case(tolerance=0, *, seeds=40, **settings):
    """Registers a function from a `Draw` to the outputs of deterministic operators."""
    return _register(tolerance=tolerance, seeds=seeds, **settings)


def random_case(measure, *, seeds=4, batch_size=2000, **settings):
    """Registers one whose outputs are random."""
    return _register(measure=measure, seeds=seeds, batch_size=batch_size, **settings)


def all_cases():
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            importlib.import_module(f"{__name__}.{module.name}")
    return CASES
