"""One conditional, while its two branches are added to the graph."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from .. import _graph
from .._errors import ArgumentError, calling_line
from .._graph import DataNode
from . import merging
from .places import UNSET, Place, Variable


class Conditional:
    """Call `then`, `otherwise` and `join` in turn, and run a branch after each of the first two."""

    def __init__(self, condition: DataNode, variables: Iterable[Place] = ()) -> None:
        self._origin = calling_line()
        self._branches = _graph.call("_if", [condition], {})
        self._depth = len(_graph.scopes.conditionals)
        self._before: dict[Hashable, tuple[Place, Any]] = {}
        self._after_then: dict[Hashable, tuple[Any, Any]] = {}
        #: The branch that new nodes go into.
        self.branch = self._branches[0]
        for place in variables:
            self.watch(place)
        # What the variables held, and so was not made in a branch.
        self._older = {id(value) for _, value in self._before.values()}

    def watch(self, place: Place) -> None:
        """Call it before the place is first assigned to."""
        if place.key not in self._before:
            self._before[place.key] = place, place.get()

    def then(self) -> bool:
        _graph.scopes.conditionals.append(self)
        return True

    def otherwise(self) -> bool:
        self._after_then = self._current_values()
        for place, value in self._before.values():
            if place.get() is not value:
                place.set(value)
        self.branch = self._branches[1]
        return True

    def join(self) -> None:
        del _graph.scopes.conditionals[self._depth :]
        for key, (value, contents) in self._current_values().items():
            place, before = self._before[key]
            then, then_contents = self._after_then.get(key, (before, before))
            if then is not value:
                place.set(self._merge_place(place, then_contents, contents))

    def merge(self, then: Any, otherwise: Any) -> Any:
        """After `join`: the value of an expression."""
        try:
            return merging.merge(self._branches[0], then, otherwise)
        except ArgumentError as error:
            raise ArgumentError(f"the conditional at {self._origin}: {error}") from None

    def forbid(self, statement: str) -> None:
        raise ArgumentError(
            f"{calling_line()}: this '{statement}' would depend on the node that is tested at "
            f"{self._origin}, but the loop or block that it leaves runs once, for all samples; "
            "assign to a variable in the branch instead"
        )

    def _current_values(self) -> dict[Hashable, tuple[Any, Any]]:
        values = {key: place.get() for key, (place, _) in self._before.items()}
        return {key: (value, merging.snapshot(value)) for key, value in values.items()}

    def _merge_place(self, place: Place, then: Any, otherwise: Any) -> Any:
        is_variable = isinstance(place, Variable)
        if then is UNSET or otherwise is UNSET:
            # Any other owner may be one branch's own, or a cache.
            if not is_variable and id(place.owner) not in self._older:
                return otherwise if then is UNSET else then
            problem = "only one branch gives it one; set it before, or in both"
        else:
            try:
                return merging.merge(self._branches[0], then, otherwise)
            except ArgumentError as error:
                problem = str(error)
        reason = f"{place.label} has no value after the conditional at {self._origin}: {problem}"
        if not is_variable:
            return merging.Unmerged(reason)
        # A variable that an inner conditional has left unset keeps the better reason.
        if (then is not UNSET and otherwise is not UNSET) or place.name not in _graph.scopes.unset:
            _graph.scopes.unset[place.name] = reason
        return UNSET


def choose(condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """`then() if condition else otherwise()`, for each sample if the condition is a node."""
    if not isinstance(condition, DataNode):
        return then() if condition else otherwise()
    conditional = Conditional(condition)
    try:
        conditional.then()
        first = merging.snapshot(then())
        conditional.otherwise()
        second = merging.snapshot(otherwise())
    finally:
        conditional.join()
    return conditional.merge(first, second)
