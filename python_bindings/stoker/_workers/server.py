"""Serves one pipeline's requests for Python work."""

import contextlib
import functools
import itertools
import os
import queue
import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future

from .. import _native
from .._errors import ArgumentError, Error
from .._worker_settings import Settings
from .answers import Outcome, answer, answer_here, finish
from .jobs import ExternalNode, Job, Report, Task
from .processes import WATCH_SECONDS, Processes
from .turns import Turns

# Code that is stuck must not hold up the interpreter's exit for longer.
_CLOSING_SECONDS = 2.0
# More than `Processes.close` can take.
_ENDING_SECONDS = 15.0


class Server:
    """Owns the workers and up to three threads.

    One thread hands the executor's requests to the workers and one collects their samples. Both
    stay in native code, without the GIL, until something goes wrong. The third runs what stays in
    this process. As with `Feeder`, neither the Python pipeline nor the user's objects are kept.
    """

    def __init__(
        self, nodes: Iterable[ExternalNode], source_jobs: Sequence[Job], settings: Settings
    ) -> None:
        """Starts the workers. Do it before the pipeline has threads that a fork would copy."""
        self.worker_count = settings.count
        self._owner = os.getpid()
        self._nodes: dict[str, weakref.ref[ExternalNode]] = {}
        # For each node that workers serve, its job's number and how many outputs it has.
        self._routes: dict[str, tuple[int, int]] = {}
        remote: list[Job] = []
        local: list[Job] = []
        for node in sorted(nodes, key=lambda node: node.name):
            if node.name in self._nodes:
                raise ArgumentError(f"{node.job.label}: another node has the name '{node.name}'")
            self._nodes[node.name] = weakref.ref(node)
            if node.may_use_workers and settings.count > 0:
                self._routes[node.name] = len(remote), node.job.structure.output_count
                remote.append(node.job)
            else:
                local.append(node.job)
        self._has_local_nodes = bool(local)
        (remote if settings.count > 0 else local).extend(source_jobs)
        self._numbers = weakref.WeakKeyDictionary({job: n for n, job in enumerate(remote)})
        self._labels = [job.label for job in remote]
        #: Set if some work here is seeded. Every wait for a batch must then go through it.
        self.turns = Turns() if any(job.seeds_generators for job in local) else None

        self._pipeline: _native.Pipeline
        self._requests: _native.Requests
        self._threads: dict[str, threading.Thread] = {}
        self._local_requests: queue.SimpleQueue[_native.Request | None] = queue.SimpleQueue()
        self._futures: dict[int, Future[Outcome]] = {}
        self._tickets = itertools.count()
        self._fault: str | None = None
        self._is_closed = False
        self._closing = threading.RLock()
        self._processes = Processes(remote, settings) if remote else None

    def serve(self, pipeline: _native.Pipeline) -> None:
        self._pipeline, self._requests = pipeline, pipeline.requests()
        if self._processes is not None:
            self._start_thread("collector", functools.partial(self._collect, self._processes))
        if self._nodes:
            self._start_thread("dispatcher", self._dispatch)
        if self._has_local_nodes:
            self._start_thread("runner", self._run_local_requests)

    def submit(self, job: Job, task: Task, is_stateful: bool) -> Future[Outcome]:
        """Gives a source's task to the workers: always to the same one if `is_stateful`."""
        assert self._processes is not None
        ticket, number = next(self._tickets), self._numbers[job]
        future: Future[Outcome] = Future()
        self._futures[ticket] = future
        if not self._processes.pool.submit(
            ticket,
            number,
            task.epoch,
            task.indices,
            task.seeds,
            job.structure.output_count,
            number % self.worker_count if is_stateful else None,
        ):
            self._fail_future(ticket, self._why_stopped())
        return future

    def close(self) -> None:
        """Call it after closing the native pipeline."""
        if os.getpid() != self._owner:
            return
        with self._closing:
            if self._is_closed:
                return
            self._is_closed = True
            self._local_requests.put(None)
            if self.turns is not None:
                self.turns.close()
            # The collector frees the workers as it leaves. A finalizer may call this on any thread.
            if self._processes is not None:
                if "collector" in self._threads:
                    self._processes.hang_up()
                else:
                    self._processes.close()
        for name, thread in self._threads.items():
            if thread is not threading.current_thread():
                thread.join(_ENDING_SECONDS if name == "collector" else _CLOSING_SECONDS)

    def _start_thread(self, name: str, loop: Callable[[], None]) -> None:
        def run() -> None:
            _native.name_thread(f"stoker-{name}")
            with contextlib.suppress(ArgumentError):  # The pipeline is closed.
                loop()

        self._threads[name] = threading.Thread(target=run, name=f"stoker-{name}", daemon=True)
        self._threads[name].start()

    def _why_stopped(self) -> Exception:
        return (
            ArgumentError("the pipeline is closed") if self._fault is None else Error(self._fault)
        )

    def _dispatch(self) -> None:
        while not self._is_closed:
            if self._processes is None:
                request = self._requests.next_request(60)
            else:
                request = self._processes.pool.forward(self._pipeline, self._routes)
            if request is None:
                continue
            if request.name in self._routes:
                self._requests.fail(request.ticket, self._why_stopped())
            else:
                self._local_requests.put(request)

    def _run_local_requests(self) -> None:
        batch, buffers = _native.SharedBatch(-1), _native.BufferPool()
        while (request := self._local_requests.get()) is not None:
            work = functools.partial(self._run_local, request, batch, buffers)
            work() if self.turns is None else self.turns.run(work)
            del request, work

    def _run_local(
        self, request: _native.Request, batch: _native.SharedBatch, buffers: _native.BufferPool
    ) -> None:
        if (node := self._nodes[request.name]()) is not None:
            answer_here(self._requests, node, request, batch, buffers)

    def _collect(self, processes: Processes) -> None:
        try:
            while self._fault is None and not self._is_closed:
                for result in processes.pool.collect(WATCH_SECONDS):
                    self._hand_over(result)
                if not self._is_closed:
                    self._fault = processes.fault()
        except Exception as error:
            self._fault = None if self._is_closed else f"collecting from workers failed: {error!r}"
        finally:
            for job, ticket in processes.pool.stop():
                with contextlib.suppress(ArgumentError):
                    if job < len(self._routes):
                        self._requests.fail(ticket, self._why_stopped())
            for ticket in list(self._futures):
                self._fail_future(ticket, self._why_stopped())
            processes.close()

    def _hand_over(self, result: _native.WorkResult) -> None:
        report = Report.merge(result.messages())
        outcome = finish(self._labels[result.job], result.outputs, report)
        if result.job < len(self._routes):
            answer(self._requests, result.ticket, outcome)
        elif (future := self._futures.pop(result.ticket, None)) is not None:
            future.set_result(outcome)

    def _fail_future(self, ticket: int, error: Exception) -> None:
        if (future := self._futures.pop(ticket, None)) is not None:
            future.set_result(([], Report(error=error)))
