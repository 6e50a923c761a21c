"""`Pool`, which owns the actors."""

import math
from collections.abc import Mapping
from typing import Any

from .. import _options
from .._errors import ArgumentError, warn
from .._text import never_raises
from . import _cluster

# Two batches each make the deepest queue that a pipeline can have.
_MOST_ACTORS = 512
_MOST_THREADS = 1024
# Calls mostly wait for their turn, and a greeting or a farewell must get past them.
_CALLS_AT_ONCE = 32
_OWN_OPTIONS = {"max_concurrency": _CALLS_AT_ONCE, "max_restarts": -1, "max_task_retries": 0}
# Each would keep the actors beyond the pool, or make them one.
_REFUSED_OPTIONS = ("get_if_exists", "lifetime", "max_pending_calls", "name", *_OWN_OPTIONS)


class Pool:
    """Ray actors that run the CPU work of each `Loader` that is given the pool.

    Any number of loaders may share it. To share it among trainers, pass it to them as an argument
    of a Ray task or actor. The actors end when it is closed, when every copy of it is dropped, or
    when the process that made it ends. One that is lost starts again, on any node that has room.

    Args:
        num_actors: How many actors there are. Loaders use those that have started.
        num_threads: Each actor's threads, and the CPUs that it reserves.
        timeout: The seconds after which an actor that has not answered a call counts as lost, and
            after which a loader that has no actor fails.
        actor_options: What else Ray's `options` takes, such as `resources`, `runtime_env`,
            `scheduling_strategy` or another `num_cpus`.
    """

    __module__ = "stoker.ray"

    def __init__(
        self,
        num_actors: int,
        *,
        num_threads: int = 1,
        timeout: float = 300.0,
        actor_options: Mapping[str, Any] | None = None,
    ) -> None:
        count = _options.integer_within("num_actors", num_actors, 1, _MOST_ACTORS)
        self._threads = _options.integer_within("num_threads", num_threads, 1, _MOST_THREADS)
        if not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
            raise ArgumentError(f"'timeout' must be a positive number of seconds, not {timeout!r}")
        self._timeout = float(timeout)
        self._options = {"num_cpus": self._threads} | _checked_options(actor_options)
        _cluster.require_cluster()
        self._connection = _cluster.connection()
        self._actors = _start_actors(count, self._options)
        self._is_copy = False

    def close(self) -> None:
        """Ends the actors, and so frees their CPUs. Loaders that still use them fail.

        On a copy that was passed to another process, it closes only that copy.
        """
        is_ours = not self._is_copy and self._why_unusable() is None
        actors, self._actors = self._actors, []
        for actor in actors if is_ours else ():
            _cluster.library().kill(actor, no_restart=True)

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @never_raises
    def __repr__(self) -> str:
        if not self._actors:
            return "<stoker.ray.Pool, closed>"
        return f"<stoker.ray.Pool, num_actors={len(self._actors)}, num_threads={self._threads}>"

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _is_copy=True, _connection=_cluster.connection())

    def _why_unusable(self) -> str | None:
        if not self._actors:
            return "the pool is closed; keep it open for as long as its loaders are used"
        if _cluster.connection() != self._connection:
            return (
                "the pool is from before Ray was shut down, or before this process was forked; "
                "make another after ray.init()"
            )
        return None


def _checked_options(options: Any) -> dict[str, Any]:
    if not isinstance(options, Mapping | None):
        raise ArgumentError(f"'actor_options' must be a dict, not {options!r:.80}")
    for name in options or ():
        if name in _REFUSED_OPTIONS:
            raise ArgumentError(
                f"'actor_options' cannot have '{name}', since the pool decides how its actors "
                "start and end; leave it out"
            )
    return dict(options or {})


def _start_actors(count: int, options: Mapping[str, Any]) -> list[Any]:
    from ._actor import StokerActor

    ray = _cluster.library()
    try:
        # Reporting each call to Ray's dashboard takes time from every batch.
        chosen = {"enable_task_events": False, **options, **_OWN_OPTIONS}
        kind = ray.remote(StokerActor).options(**chosen)
        actors = [kind.remote() for _ in range(count)]
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"Ray refuses 'actor_options': {error}") from None
    needed, present = count * (options["num_cpus"] or 0), ray.cluster_resources().get("CPU", 0)
    if needed > present:
        warn(
            f"the pool needs {needed:g} CPUs, but the cluster has {present:g}, so not all of its "
            "actors start until nodes are added; or lower 'num_actors' or 'num_threads'"
        )
    return actors
