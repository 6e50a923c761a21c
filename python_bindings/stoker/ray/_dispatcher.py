"""Deals one loader's batches out to a pool's actors, and again when an actor is lost."""

import atexit
import contextlib
import functools
import itertools
import math
import os
import queue
import threading
import time
import uuid
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from .. import _native
from .._errors import ArgumentError, Error
from . import _cluster
from ._actor import GREETING_SECONDS
from ._messages import Parcel, Reply, Shipment, from_parcel, own_version, to_parcel
from ._pool import Pool

#: So that an actor has one to work on while the other's result is on its way.
CALLS_PER_ACTOR = 2
_TICK_SECONDS = 0.1
# How long an actor is left alone after a failure. A node's actors do not all die in one instant.
_REST_SECONDS = 0.5
_CLOSING_SECONDS = 2.0
# A batch fails once so many actors were lost while they had it.
_MOST_LOSSES = 3
# Ray gives one error for a call to an actor that dies and restarts, and for one that is gone.
_DEATHS_TO_BE_GONE = 3


@dataclass(eq=False)
class _Batch:
    ticket: int
    request: Parcel
    #: Any loss makes it a suspect, which has an actor to itself, so that no other is blamed again.
    losses: int = 0


@dataclass(eq=False)
class _Member:
    """What is known of one actor."""

    actor: Any
    #: Whether it has answered a greeting since any actor was last lost.
    is_ready: bool = False
    #: When to greet it next. None while a greeting is under way.
    greet_at: float | None = 0.0
    deaths_in_a_row: int = 0
    #: The batches of each call that is under way, and when it was made.
    calls: dict[Future[Any], tuple[list[_Batch], float]] = field(default_factory=dict)

    def batches(self) -> list[_Batch]:
        return [batch for batches, _ in self.calls.values() for batch in batches]

    def has_room(self) -> bool:
        has_suspect = any(batches[0].losses for batches, _ in self.calls.values())
        return self.is_ready and len(self.calls) < CALLS_PER_ACTOR and not has_suspect


class Dispatcher:
    """Serves the executor's requests until the pipeline is closed.

    A request is answered once, by the one call that stands for it at the time, and the executor
    delivers in order. So no batch is lost or repeated. All state belongs to one thread, to which
    the executor's requests and Ray's results come as events.
    """

    def __init__(
        self, pool: Pool, shipment: Shipment, requests: _native.Requests, batches_per_call: int
    ) -> None:
        self._batches_per_call = batches_per_call
        self._ray = _cluster.library()
        self._pool: Pool | None = pool
        self._timeout = pool._timeout
        self._key = uuid.uuid4().hex
        self._shipment = [self._ray.put(shipment)]
        self._requests = requests
        self._members = [_Member(actor) for actor in pool._actors]
        self._waiting: list[_Batch] = []
        self._warned: set[str] = set()
        #: Once it is set, every batch fails with it.
        self._fault: BaseException | None = None
        self._last_trouble = ""
        #: Seconds, without those in which this process was suspended.
        self._now = 0.0
        self._had_actor_at = 0.0
        self._is_closed = False
        self._owner = os.getpid()
        self._events: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="stoker-ray", daemon=True)
        self._thread.start()
        threading.Thread(target=self._listen, name="stoker-ray-listen", daemon=True).start()
        _running().add(self)

    def close(self) -> None:
        """Tells the actors to close the pipeline, and lets go of the pool."""
        if os.getpid() == self._owner:
            self._events.put(self._stop)
            self._thread.join(_CLOSING_SECONDS)

    def _listen(self) -> None:
        with contextlib.suppress(ArgumentError):  # The pipeline is closed.
            while True:
                if (request := self._requests.next_request(60)) is not None:
                    batch = _Batch(request.ticket, to_parcel(request.inputs[0]))
                    self._events.put(functools.partial(self._waiting.append, batch))
        self._events.put(self._stop)

    def _run(self) -> None:
        looked_at = time.monotonic()
        while not self._is_closed:
            try:
                event = self._events.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                event = None
            earlier, looked_at = looked_at, time.monotonic()
            self._now += min(looked_at - earlier, 10 * _TICK_SECONDS)
            try:
                self._handle(event)
            except Exception as error:
                self._give_up(Error(f"the exchange with Ray failed: {error!r}"))
            del event  # It may hold a result.
            while self._fault is not None and self._waiting:
                self._requests.fail(self._waiting.pop().ticket, _copy_of(self._fault))

    def _handle(self, event: Callable[[], None] | None) -> None:
        if self._pool is not None and (reason := self._pool._why_unusable()) is not None:
            self._pool = None
            self._give_up(ArgumentError(reason))
        if event is not None:
            event()
        if self._fault is None and self._events.empty():
            self._watch()
            self._deal()

    def _when_done(self, reference: Any, handle: Callable[[Future[Any]], None]) -> Future[Any]:
        call: Future[Any] = reference.future()
        events = self._events
        call.add_done_callback(lambda done: events.put(functools.partial(handle, done)))
        return call

    def _watch(self) -> None:
        for member in self._members:
            if any(self._now - sent > self._timeout for _, sent in member.calls.values()):
                self._ray.kill(member.actor, no_restart=False)
                self._lose(member, f"it returned no batch in {self._timeout:g} seconds")
            if member.greet_at is not None and member.greet_at <= self._now:
                member.greet_at = None
                greeting = member.actor.greet.remote(self._key, own_version(), self._shipment)
                self._when_done(greeting, functools.partial(self._take_greeting, member))

        if not self._waiting or any(member.is_ready or member.calls for member in self._members):
            self._had_actor_at = self._now
        if all(member.deaths_in_a_row >= _DEATHS_TO_BE_GONE for member in self._members):
            self._give_up(
                Error(
                    "all of the pool's actors are gone: it was closed, the process that made it "
                    f"ended, or they cannot start or open the pipeline{self._last_trouble}"
                )
            )
        elif self._now - self._had_actor_at > self._timeout:
            self._give_up(self._describe_starving())

    def _deal(self) -> None:
        self._waiting[:] = [each for each in self._waiting if self._requests.is_wanted(each.ticket)]
        self._waiting.sort(key=lambda batch: batch.ticket)
        while self._waiting and (able := [each for each in self._members if each.has_room()]):
            member = min(able, key=lambda member: len(member.calls))
            batches = self._choose_batches(idle_actors=sum(not each.calls for each in able))
            if not batches:
                return
            reference = member.actor.make.remote(self._key, [batch.request for batch in batches])
            call = self._when_done(reference, functools.partial(self._take_batches, member))
            member.calls[call] = batches, self._now
            del self._waiting[: len(batches)]
            # Equally busy actors take turns.
            self._members.remove(member)
            self._members.append(member)

    def _choose_batches(self, idle_actors: int) -> list[_Batch]:
        """The first that wait, for one call. Only an idle actor gets less than a call can hold."""
        if self._waiting[0].losses:
            return self._waiting[:1] if idle_actors else []
        first = self._waiting[: self._batches_per_call]
        batches = list(itertools.takewhile(lambda batch: not batch.losses, first))
        if idle_actors:
            return batches[: math.ceil(len(self._waiting) / idle_actors)]
        return batches if len(batches) == self._batches_per_call else []

    def _take_greeting(self, member: _Member, call: Future[Reply]) -> None:
        if (trouble := call.exception()) is not None:
            is_death = isinstance(trouble, self._ray.exceptions.ActorDiedError)
            member.deaths_in_a_row = member.deaths_in_a_row + 1 if is_death else 0
            member.is_ready, member.greet_at = False, self._now + _REST_SECONDS
            self._last_trouble = f". The last trouble: {trouble}"
        elif (error := call.result().error()) is not None:
            self._give_up(error)
        else:
            member.deaths_in_a_row = 0
            member.is_ready, member.greet_at = True, self._now + GREETING_SECONDS

    def _take_batches(self, member: _Member, call: Future[list[Reply] | None]) -> None:
        if call not in member.calls:  # Its batches have been given to another.
            return
        if (trouble := call.exception()) is not None:
            self._lose(member, str(trouble))
            return
        batches, _ = member.calls[call]
        if (replies := call.result()) is None:
            self._waiting.extend(batches)
            self._doubt(member, 0.0)
        else:
            for batch, reply in zip(batches, replies, strict=True):
                self._answer(batch, reply)
        del member.calls[call]

    def _answer(self, batch: _Batch, reply: Reply) -> None:
        for message in set(reply.warnings) - self._warned:
            self._warned.add(message)
            _native.warn_later(os.fsencode(f"on an actor: {message}"))
        results = [from_parcel(result) for result in reply.results]
        if (error := reply.error()) is not None:
            self._requests.fail(batch.ticket, error, results)
        else:
            self._requests.answer(batch.ticket, results, [])

    def _lose(self, member: _Member, cause: str) -> None:
        self._last_trouble = f". The last trouble: {cause}"
        lost, member.calls = member.batches(), {}
        for batch in lost:
            batch.losses += 1
            if batch.losses < _MOST_LOSSES:
                self._waiting.append(batch)
            else:
                self._requests.fail(batch.ticket, self._describe_killer())
        # Others may have been on its node, and a batch must not be blamed for each of them.
        for other in self._members:
            self._doubt(other, _REST_SECONDS)

    def _doubt(self, member: _Member, rest: float) -> None:
        member.is_ready = False
        if member.greet_at is not None:
            member.greet_at = self._now + rest

    def _describe_killer(self) -> Error:
        return Error(
            f"{_MOST_LOSSES} actors in turn were lost while they made this batch, so it seems to "
            "crash them, exhaust their memory or never end; run the pipeline without the pool to "
            f"find the sample, lower 'batch_size', or raise 'timeout'{self._last_trouble}"
        )

    def _describe_starving(self) -> Error:
        assert self._pool is not None
        free = self._ray.available_resources().get("CPU", 0)
        return Error(
            f"none of the pool's actors has been ready for {self._timeout:g} seconds. Each needs "
            f"{self._pool._options}, and the cluster has {free:g} free CPUs; add nodes, free or "
            "ask for fewer resources, or raise 'timeout' if the dataset opens slowly"
            f"{self._last_trouble}"
        )

    def _give_up(self, fault: BaseException) -> None:
        self._fault = self._fault or fault
        for member in self._members:
            self._waiting.extend(member.batches())
            member.calls.clear()

    def _stop(self) -> None:
        members = self._members if self._pool is not None else []
        self._give_up(ArgumentError("the pipeline is closed"))
        self._is_closed, self._pool, self._members, self._shipment = True, None, [], []
        for member in members:
            member.actor.dismiss.remote(self._key)
            member.actor = None  # A call that never ends would keep the actor alive.


def _copy_of(error: BaseException) -> BaseException:
    """Raising the original would tie the trainer's frames, and so its pipeline, to this thread."""
    copy = type(error)(*error.args)
    copy.__cause__ = error.__cause__
    return copy


@functools.cache
def _running() -> "weakref.WeakSet[Dispatcher]":
    """They must stop before Ray does at exit. Its handler is older, and so runs later."""
    dispatchers: weakref.WeakSet[Dispatcher] = weakref.WeakSet()

    @atexit.register
    def close_all() -> None:
        for dispatcher in list(dispatchers):
            dispatcher.close()

    return dispatchers
