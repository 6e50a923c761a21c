"""An actor, called directly, so that its calls come in orders that a cluster gives only by luck."""

import pickle
import threading
import types
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import build

from stoker import _native, fn
from stoker.ray import _actor, _cluster
from stoker.ray._messages import Shipment, own_version, to_parcel


class Guest:
    """A loader's side of the exchange."""

    def __init__(self, actor, key, graph=lambda: fn.readers.file(files=[__file__])[1]):
        self.actor, self.key, self.pipe = actor, key, build(graph)
        self.shipment = Shipment.pack(self.pipe._defined().serialize(), [], 1)

    def greet(self, fetching=lambda: None):
        def fetch():
            fetching()
            return self.shipment

        assert self.actor.greet(self.key, own_version(), [fetch]).error() is None

    def is_open(self):
        return self.actor.make(self.key, []) is not None


@pytest.fixture
def actor(monkeypatch):
    ray = types.SimpleNamespace(get=lambda fetch: fetch(), cloudpickle=pickle)
    monkeypatch.setattr(_cluster, "library", lambda: ray)
    actor = _actor.StokerActor()
    yield actor
    for key in ("first", "second"):
        actor.dismiss(key)
    actor._makers.shutdown()


@pytest.fixture
def clock(monkeypatch):
    clock = types.SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds)
    monkeypatch.setattr(_actor, "time", clock)
    return clock


def test_a_greeting_that_its_farewell_overtook_opens_nothing(actor):
    guest = Guest(actor, "first")
    actor.dismiss("first")
    guest.greet()
    assert not guest.is_open()


def test_a_silent_loaders_pipeline_is_closed_until_it_speaks_again(actor, clock):
    silent, other = Guest(actor, "first"), Guest(actor, "second")
    silent.greet()
    for clock.seconds, is_open in [(599, True), (601, False)]:
        other.greet()
        assert silent.is_open() == is_open
    silent.greet()
    assert silent.is_open()


def test_a_pipeline_that_opens_slowly_is_not_taken_for_silent(actor, clock):
    slow, other = Guest(actor, "first"), Guest(actor, "second")
    has_begun, may_end = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as calls:
        opening = calls.submit(slow.greet, lambda: (has_begun.set(), may_end.wait()))
        try:
            assert has_begun.wait(60)
            clock.seconds = 3600
            calls.submit(other.greet).result(60)
        finally:
            may_end.set()
        opening.result()
    other.greet()
    assert slow.is_open()


def test_a_warning_comes_with_the_batch_that_caused_it(actor):
    def graph():
        box = fn.constant(fdata=[0, 0, 0.01, 0.01], shape=[1, 4])
        return fn.random_bbox_crop(box, thresholds=[0.9], scaling=[0.9, 1], allow_no_crop=False)

    guest = Guest(actor, "first", graph)
    guest.greet()
    requests = _native.delegate(guest.pipe._build(), 1)
    guest.pipe._build().prefetch()
    (reply,) = actor.make("first", [to_parcel(requests.next_request(60).inputs[0])])
    guest.pipe.close()
    assert reply.error() is None
    assert ["found no valid window" in warning for warning in reply.warnings] == [True]
