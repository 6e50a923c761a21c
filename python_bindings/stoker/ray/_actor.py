"""The life of an actor."""

import contextlib
import functools
import os
import socket
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .. import _native
from .._errors import ArgumentError, Error
from .._workers.answers import answer_here
from .._workers.jobs import ExternalNode
from . import _cluster
from ._messages import Parcel, Reply, Shipment, from_parcel, own_version, to_parcel

#: A loader greets its actors this often. One that has missed many greetings is taken to be dead.
GREETING_SECONDS = 30.0
_SILENCE_SECONDS = 20 * GREETING_SECONDS
# So that the threads have the next batch to go on with as one ends.
_BATCHES_AT_ONCE = 2


class StokerActor:
    """Makes batches for any number of loaders, each known by a key. It keeps no position."""

    def __init__(self) -> None:
        self._guests: dict[str, _Guest] = {}
        self._makers = ThreadPoolExecutor(_BATCHES_AT_ONCE)
        # The Python code of all pipelines shares the generators that it seeds.
        self._python_turn = threading.Lock()

    def greet(self, key: str, version: str, shipment: Sequence[Any]) -> Reply:
        """Opens the loader's pipeline, unless it is open. Only then is `shipment[0]` fetched."""
        guest = self._guests.setdefault(key, _Guest())
        guest.heard_at = time.monotonic()
        for other_key, other in list(self._guests.items()):
            if other.is_silent():
                self._guests.pop(other_key, None)
                other.close()
        with guest.changing:
            if guest.delegate is not None or guest.has_left:
                return Reply()
            try:
                _check_version(version)
                guest.open(_cluster.library().get(shipment[0]), self._python_turn)
            except Exception as error:
                return Reply().failed(_failure_to_open(error))
            guest.heard_at = time.monotonic()
        return Reply()

    def make(self, key: str, requests: Sequence[Parcel]) -> list[Reply] | None:
        """None if the pipeline is not open here, as after a restart."""
        guest = self._guests.get(key)
        if guest is None or (delegate := guest.delegate) is None:
            return None
        return list(self._makers.map(functools.partial(_make, delegate), requests))

    def dismiss(self, key: str) -> None:
        """The guest is remembered for a while, since this call may overtake its greeting."""
        self._guests.setdefault(key, _Guest()).close()


class _Guest:
    """One loader's pipeline."""

    def __init__(self) -> None:
        self.changing = threading.Lock()
        self.delegate: _native.Delegate | None = None
        self.heard_at = time.monotonic()
        self.has_left = False

    def is_silent(self) -> bool:
        """A loader sends no other greeting while its pipeline opens, however long that takes."""
        return not self.changing.locked() and time.monotonic() - self.heard_at > _SILENCE_SECONDS

    def open(self, shipment: Shipment, python_turn: threading.Lock) -> None:
        definition, nodes = shipment.unpack()
        self.delegate = _native.Delegate(definition)
        if (torch := sys.modules.get("torch")) is not None:
            torch.set_num_threads(1)
        if nodes:
            arguments = self.delegate.requests(), nodes, python_turn
            threading.Thread(target=_run_python, args=arguments, daemon=True).start()

    def close(self) -> None:
        with self.changing:
            delegate, self.delegate, self.has_left = self.delegate, None, True
        if delegate is not None:
            delegate.close()
            _native.flush_jpeg_index()  # The pool may be about to end.


def _make(delegate: _native.Delegate, request: Parcel) -> Reply:
    results: list[_native.TensorList] = []
    reply = Reply()
    try:
        delegate.make(from_parcel(request), results)
    except BaseException as error:  # A dataset may raise anything.
        reply = reply.failed(error)
    return reply._replace(
        results=[to_parcel(result) for result in results],
        warnings=[message for message, _ in _native.take_warnings()],
    )


def _run_python(
    requests: _native.Requests, nodes: Sequence[ExternalNode], turn: threading.Lock
) -> None:
    by_name = {node.name: node for node in nodes}
    batch, buffers = _native.SharedBatch(-1), _native.BufferPool()
    with contextlib.suppress(ArgumentError):  # The pipeline is closed.
        while True:
            if (request := requests.next_request(60)) is not None:
                with turn:
                    answer_here(requests, by_name[request.name], request, batch, buffers)
            del request


def _check_version(trainers: str) -> None:
    if trainers != own_version():
        raise ArgumentError(
            f"it has Stoker {own_version()}, but the trainer has {trainers}; install the same "
            "version on every node"
        )


def _failure_to_open(error: Exception) -> Exception:
    kind = type(error) if type(error).__module__ == "stoker" else Error
    reason = str(error) if isinstance(error, Error) else repr(error)
    failure = kind(
        f"an actor on {socket.gethostname()}, in the folder {os.getcwd()}, cannot open the "
        f"pipeline, for which every node needs the trainer's files and modules: {reason}"
    )
    failure.__cause__ = error
    return failure
