"""Checkpoints: the executor's JSON, with the position of Python sources and iterators added."""

import json
import operator
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from ._errors import ArgumentError
from ._feeder import Feeder

SOURCES = "python_sources"
#: The steps that a DALI iterator has taken in its epoch.
ITERATOR_STEP = "iterator_step"


class Restorable(Protocol):
    def checkpoint(self) -> str: ...
    def restore(self, checkpoint: str) -> None: ...


def save(native: Restorable, feeder: Feeder | None, failed_steps: int = 0) -> dict[str, Any]:
    """Resuming asks the sources again for the last `failed_steps` batches."""
    state: dict[str, Any] = json.loads(native.checkpoint())
    if feeder is not None:
        state[SOURCES] = sources = feeder.state()
        if failed_steps > 0:
            sources.update(iteration=sources["iteration"] - failed_steps, has_ended=False)
    return state


def parse(checkpoint: Any) -> dict[str, Any]:
    """Takes what `Pipeline.checkpoint` or `Loader.state_dict` gave, and makes a copy of it."""
    try:
        text = json.dumps(dict(checkpoint)) if isinstance(checkpoint, Mapping) else checkpoint
        state = json.loads(text)
    except (TypeError, ValueError, RecursionError):
        state = None
    if not isinstance(state, dict):
        raise ArgumentError(
            f"this is not a checkpoint of Stoker's: {checkpoint!r:.80}; give what a loader's "
            "state_dict() or a pipeline's checkpoint() returned"
        )
    return state


def read_count(state: Mapping[str, Any], key: str) -> int:
    """A number that only some checkpoints have, or else 0."""
    count = state.get(key, 0)
    if type(count) is not int or not 0 <= count < 2**62:
        raise ArgumentError(f"the checkpoint is damaged: its '{key}' is {count!r:.80}")
    return count


def restore(
    native: Restorable,
    feeder: Feeder | None,
    state: Mapping[str, Any],
    place_sources: Callable[[Mapping[str, Any]], Any] = operator.itemgetter(SOURCES),
) -> None:
    """Restores all of it, or else nothing. `place_sources` is called once `native` has moved."""
    before = native.checkpoint()
    native.restore(json.dumps({k: state[k] for k in state if k not in (SOURCES, ITERATOR_STEP)}))
    try:
        if (SOURCES in state) != (feeder is not None):
            first, second = ("pipeline", "checkpoint") if feeder else ("checkpoint", "pipeline")
            raise ArgumentError(
                f"the {first} has Python sources, but the {second} has none; load a checkpoint "
                "into the pipeline that made it"
            )
        if feeder is not None:
            feeder.restore(place_sources(state))
    except ArgumentError:
        native.restore(before)
        raise
