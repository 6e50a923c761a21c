"""Starts, watches and ends worker processes."""

import contextlib
import multiprocessing
import os
import pickle
import signal
import socket
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .. import _as_dali, _native, _plugins, _tracing
from .._errors import ArgumentError, Error
from .._worker_settings import Settings
from . import child
from .jobs import Job

#: The longest that a wait for workers goes on before their health is checked.
WATCH_SECONDS = 0.2
# How long a closing worker may take to flush its output.
_GRACE_SECONDS = 0.25


@dataclass
class _Worker:
    link: socket.socket
    #: A file for its Python stack, when it crashes or is asked.
    notes: int
    process: Any = None
    activity: tuple[Any, ...] = ()
    still_seconds: float = 0.0


class Processes:
    """Workers that each have a copy of `jobs`, which it does not keep. `pool` deals their tasks."""

    def __init__(self, jobs: Sequence[Job], settings: Settings) -> None:
        if multiprocessing.current_process().daemon:
            raise ArgumentError(
                "a daemonic process, such as a worker, cannot have workers; set py_num_workers=0"
            )
        self._settings = settings
        self._labels = [job.label for job in jobs]
        self._workers: list[_Worker] = []
        # Keeps `hang_up` from using a descriptor that `close` has given to someone else.
        self._links_lock = threading.RLock()
        self._watched_at = time.monotonic()
        self.pool = _native.WorkerPool([], [], [])
        try:
            self._start(jobs)
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise Error(
                    f"cannot start {settings.count} workers: {error}; lower 'py_num_workers', or "
                    "raise the limits on open files and processes"
                ) from error
            raise

    def fault(self) -> str | None:
        """What to tell the user if a worker has died or is stuck. Call it now and then."""
        now = time.monotonic()
        # A longer gap means that this process was suspended, and likely its workers too.
        elapsed, self._watched_at = min(now - self._watched_at, 5 * WATCH_SECONDS), now
        lost, timeout = self.pool.lost_worker(), self._settings.timeout
        for number, activity in enumerate(self.pool.activities()):
            worker = self._workers[number]
            is_still = bool(activity) and activity == worker.activity
            worker.still_seconds = worker.still_seconds + elapsed if is_still else 0.0
            worker.activity = activity
            if number == lost or worker.process.exitcode is not None:
                return self._describe(worker, *self._why_it_ended(worker))
            if timeout is not None and worker.still_seconds > timeout:
                return self._describe(worker, *self._why_it_is_stuck(worker, timeout))
        return None

    def hang_up(self) -> None:
        """Tells the workers to leave. Any thread may call it."""
        self.pool.stop()
        with self._links_lock:
            for worker in self._workers:
                with contextlib.suppress(OSError):
                    worker.link.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        """Ends the workers and frees everything. No other thread may be collecting or watching."""
        self.hang_up()
        deadline = time.monotonic() + _GRACE_SECONDS
        processes = [worker.process for worker in self._workers if worker.process is not None]
        for process in processes:
            if not _has_ended(process, deadline):
                process.kill()
        # One that waits for a dead disk outlasts even SIGKILL.
        deadline = time.monotonic() + 10
        for process in processes:
            _has_ended(process, deadline)
        self.pool.discard()
        with self._links_lock:
            workers, self._workers = self._workers, []
        for worker in workers:
            worker.link.close()
            os.close(worker.notes)
            if worker.process is not None and worker.process.exitcode is not None:
                worker.process.close()

    def _start(self, jobs: Sequence[Job]) -> None:
        method = self._settings.start_method
        as_dali, plugins = _as_dali.is_installed(), _plugins.loaded()
        context: Any = multiprocessing.get_context(method)
        with contextlib.ExitStack() as temporary:

            def make_file(name: str) -> int:
                descriptor = os.memfd_create(name)
                temporary.callback(os.close, descriptor)
                return descriptor

            # As an argument, it would go through a pipe, which hangs if the worker dies early.
            pickled_jobs = make_file("stoker-jobs")
            if method != "fork":
                with open(pickled_jobs, "wb", closefd=False) as file:
                    _pickle(jobs, file, method)

            memory = []
            for number in range(self._settings.count):
                memory.append([make_file("stoker-batch") for _ in range(child.SLOTS)])
                notes = os.dup(make_file("stoker-notes"))
                link, far_end = socket.socketpair()
                self._workers.append(worker := _Worker(link, notes))
                with far_end:
                    inherited = jobs if method == "fork" else None
                    process = context.Process(
                        target=child.main,
                        args=(
                            far_end,
                            os.getpid(),
                            method != "forkserver",
                            inherited,
                            as_dali,
                            plugins,
                        ),
                        name=f"stoker-worker-{number}",
                        daemon=True,
                    )
                    process.start()
                    worker.process = process
                    _disown(process)

            links = [worker.link.fileno() for worker in self._workers]
            self.pool = _native.WorkerPool(links, memory, list(map(_tracing.encode, self._labels)))
            for worker, slots in zip(self._workers, memory, strict=True):
                with contextlib.suppress(ConnectionError):  # `fault` tells why it is gone.
                    socket.send_fds(worker.link, [b"."], [worker.notes, pickled_jobs, *slots])

    def _describe(self, worker: _Worker, event: str, remedy: str) -> str:
        place = ", ".join(dict.fromkeys(self._labels))
        if worker.activity:
            job, index, _ = worker.activity
            place = f"{self._labels[job]}, at index {index}"
        notes = os.pread(worker.notes, 1 << 14, 0).decode(errors="replace").strip()
        ending = f"\n\n{notes}" if notes else ""
        return f"{place}: the worker with process id {worker.process.pid} {event}; {remedy}{ending}"

    def _why_it_ended(self, worker: _Worker) -> tuple[str, str]:
        _has_ended(worker.process, time.monotonic() + 2)
        code = worker.process.exitcode
        debug = "set py_num_workers=0 to run its code in this process"
        if code is None:
            return "closed its connection", debug
        if code >= 0:
            if self._settings.start_method != "fork":
                debug += ', and keep the main program under `if __name__ == "__main__":`'
            return f"exited with code {code}", f"see what it printed, or {debug}"
        try:
            event = f"was killed by {signal.Signals(-code).name}"
        except ValueError:
            event = f"was killed by signal {-code}"
        if -code in (signal.SIGKILL, signal.SIGBUS):
            return event, (
                "that often means that the system or container ran out of memory, so lower "
                "'py_num_workers', 'batch_size' or 'prefetch_queue_depth', or allow more memory"
            )
        return event, f"if nobody sent that, {debug}"

    def _why_it_is_stuck(self, worker: _Worker, timeout: float) -> tuple[str, str]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker.process.pid, child.STACK_SIGNAL)
        time.sleep(WATCH_SECONDS)
        remedy = "raise 'py_timeout' if it is only slow"
        if self._settings.start_method == "fork":
            remedy += ', or use py_start_method="spawn" if it waits for a lock from before the fork'
        return f"seems stuck, as it finished no sample in {timeout:g} seconds", remedy


def _disown(process: Any) -> None:
    """`multiprocessing` would end it at any exit, even a fork's, and wait without limit."""
    getattr(multiprocessing.process, "_children", set()).discard(process)


def _has_ended(process: Any, deadline: float) -> bool:
    """Waits. `join` would instead watch a pipe that the worker's own children may hold open."""
    while process.exitcode is None and time.monotonic() < deadline:
        time.sleep(0.001)
    return process.exitcode is not None


def _pickle(jobs: Sequence[Job], file: Any, method: str) -> None:
    try:
        import cloudpickle as pickler

        remedy = "open files and connections on first use"
    except ImportError:
        pickler = pickle
        remedy = "install cloudpickle for lambdas and closures"
    try:
        pickler.dump(list(jobs), file, pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        labels = ", ".join(job.label for job in jobs)
        raise ArgumentError(
            f'{labels}: py_start_method="{method}" pickles what the workers run, which failed: '
            f'{error}; {remedy}, or use "fork"'
        ) from error
