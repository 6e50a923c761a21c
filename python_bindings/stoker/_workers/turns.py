"""Keeps seeded code in the trainer's process from running at the same time as the trainer."""

import threading
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")


class Turns:
    """The global generators are shared by all threads, so saving and restoring them is not enough.

    So `run` does its work only while the trainer waits for a batch in `give`.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting = 0
        self._is_running = False
        self._is_closed = False

    def give(self, wait: Callable[[], _Result]) -> _Result:
        """Lets the work go on during `wait`, and then until it comes to a pause."""
        is_interrupted = False
        with self._changed:
            self._waiting += 1
            self._changed.notify_all()
        try:
            return wait()
        except KeyboardInterrupt:  # It must get through even if the work is stuck.
            is_interrupted = True
            raise
        finally:
            with self._changed:
                self._waiting -= 1
                self._changed.wait_for(
                    lambda: is_interrupted or self._is_closed or not self._is_running
                )

    def run(self, work: Callable[[], None]) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting > 0 or self._is_closed)
            if self._is_closed:
                return
            self._is_running = True
        try:
            work()
        finally:
            with self._changed:
                self._is_running = False
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
