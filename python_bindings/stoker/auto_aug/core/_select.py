"""Gives each sample to one of several operations."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from ..._conditionals.branches import choose
from ..._conditionals.entry import call_with_conditionals
from ..._errors import ArgumentError


def select(
    ops: Sequence[Callable[..., Any]], selected_op_idx: Any, *op_args: Any, **op_kwargs: Any
) -> Any:
    """`ops[selected_op_idx](*op_args, **op_kwargs)`, where the index is a node.

    An index beyond either end selects the operation at that end.
    """
    if not ops:
        raise ArgumentError("there are no operations to select from")

    # Halving keeps the conditions that a sample meets to the logarithm of their number.
    def among(first: int, end: int) -> Any:
        if end - first == 1:
            return call_with_conditionals(ops[first], *op_args, **op_kwargs)
        middle = (first + end) // 2
        lower, upper = (
            functools.partial(among, first, middle),
            functools.partial(among, middle, end),
        )
        return choose(selected_op_idx < middle, lower, upper)

    return among(0, len(ops))
