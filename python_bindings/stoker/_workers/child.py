"""The life of a worker process."""

import contextlib
import faulthandler
import gc
import mmap
import os
import pickle
import signal
import socket
import sys
from collections.abc import Sequence

from .. import _as_dali, _native, _plugins
from . import seeding
from .jobs import Job, Report, Task

#: Shared batches per worker: two queued parts, and two that wait for the rest of their batch.
SLOTS = 4
#: Makes a worker write its Python stack to its file of notes.
STACK_SIGNAL = signal.SIGUSR2


def main(
    link: socket.socket,
    owner: int,
    is_parent: bool,
    jobs: Sequence[Job] | None,
    as_dali: bool,
    plugins: list[tuple[str, bool]],
) -> None:
    """Serves tasks until `link` ends. Without `jobs`, they come pickled in a file.

    `as_dali` says that the trainer has called `install_as_dali`, which their imports may rely on.
    `plugins` are those that it has loaded.
    """
    _native.exit_with_process(owner, is_parent, os.dup(link.fileno()))
    link.setblocking(True)
    _, (notes, pickled_jobs, *memory), _, _ = socket.recv_fds(link, 1, SLOTS + 2)
    _leave_the_trainer_behind(notes)
    slots = [_native.SharedBatch(descriptor) for descriptor in memory]

    failure = None
    if jobs is None:
        try:
            if as_dali:
                _as_dali.install_as_dali()
            _plugins.load_all(plugins)
            with mmap.mmap(pickled_jobs, 0, prot=mmap.PROT_READ) as data:
                jobs = pickle.loads(data)
        except Exception as error:
            jobs, failure = [], Report(error=error)
    os.close(pickled_jobs)
    if (torch := sys.modules.get("torch")) is not None:
        torch.set_num_threads(1)
    # Forks would otherwise all draw the same numbers, where samples are not seeded.
    seeding.seeder()(int.from_bytes(os.urandom(8), "little"))

    with contextlib.suppress(ConnectionError):
        while turn := link.recv(1):
            slot = slots[turn[0]]
            job, epoch, indices, seeds = slot.take_task()
            if report := failure or _run(jobs[job], Task(indices, seeds, epoch), slot):
                slot.set_message(report.dumps())
                if report.error is not None or report.has_ended:
                    slot.cut()
            link.send(turn, socket.MSG_NOSIGNAL)


def _run(job: Job, task: Task, slot: _native.SharedBatch) -> Report:
    try:
        return job.run(task, slot)
    except Exception as error:
        return Report(error=error)


def _leave_the_trainer_behind(notes: int) -> None:
    # Collecting inherited objects would copy their pages, and run the trainer's finalizers.
    gc.freeze()
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    signal.set_wakeup_fd(-1)
    # Ctrl-C, and a scheduler's notice to save a checkpoint, reach the whole group of processes.
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL if number in _DEFAULTED else signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.enable(notes, all_threads=False)
    faulthandler.register(STACK_SIGNAL, notes)


# Ignoring the first would break `subprocess`, and the second is how Python ends its children.
_DEFAULTED = (signal.SIGCHLD, signal.SIGTERM)
