"""What a branch can assign to, such that the assignment can be undone."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

#: The value of a place that has none.
UNSET: Any = object()


@dataclass(frozen=True)
class Attribute:
    owner: Any
    name: Any

    @property
    def key(self) -> Hashable:
        return type(self).__name__, id(self.owner), self.name

    @property
    def label(self) -> str:
        return f"the attribute '{self.name}'"

    def get(self) -> Any:
        return getattr(self.owner, self.name, UNSET)

    def set(self, value: Any) -> None:
        if value is not UNSET:
            setattr(self.owner, self.name, value)
        elif self.get() is not UNSET:
            delattr(self.owner, self.name)


class Item(Attribute):
    """Of a list or a mapping."""

    @property
    def label(self) -> str:
        return f"the item {self.name!r}"

    def get(self) -> Any:
        if isinstance(self.owner, list):
            return self.owner[self.name] if self.name < len(self.owner) else UNSET
        return self.owner.get(self.name, UNSET)

    def set(self, value: Any) -> None:
        if isinstance(self.owner, list):
            self.owner[self.name : self.name + 1] = [] if value is UNSET else [value]
        elif value is UNSET:
            self.owner.pop(self.name, None)
        else:
            self.owner[self.name] = value


class Variable(Attribute):
    """Its owner is a closure's cell."""

    @property
    def label(self) -> str:
        return f"'{self.name}'"

    def get(self) -> Any:
        with suppress(ValueError):
            return self.owner.cell_contents
        return UNSET

    def set(self, value: Any) -> None:
        if value is UNSET:
            del self.owner.cell_contents
        else:
            self.owner.cell_contents = value


Place = Attribute


def named_by(function: Callable[[], Any]) -> Iterator[Place]:
    """The variables that a lambda reads."""
    code = function.__code__
    yield from map(Variable, function.__closure__ or (), code.co_freevars)
    yield from (Item(function.__globals__, name) for name in code.co_names)
