"""What this process holds, and the rule by which that is flat."""

import contextlib
import ctypes
import gc
import os
import re
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Reading = dict[str, int]

#: How far each gauge's floor may rise.
_MEMORY = {
    "resident KiB": 8192,
    "heap KiB": 512,
    "Python blocks": 1000,
    "children's KiB": 4096,
    "shared KiB": 1024,
    "mappings": 16,
}
_COUNTS = {"threads": 0, "descriptors": 0, "children": 0, "stray files": 0}
ALLOWANCES = {
    **_MEMORY,
    **_COUNTS,
    # These two pools grow with the load and shrink when idle, within these limits.
    "storage threads": 33,
    "connections": 128,
}
#: One for each third of a run.
FEWEST_READINGS = 3
_PATIENCE_SECONDS = 2
_STORAGE_THREADS = ("stoker-disk", "stoker-network")


@dataclass(frozen=True)
class Verdict:
    gauge: str
    #: The least reading in each third of the run.
    floors: tuple[int, int, int]
    peak: int

    @property
    def is_flat(self) -> bool:
        return self.floors[2] - self.floors[1] <= ALLOWANCES[self.gauge]


def judge(readings: Sequence[Reading], with_memory: bool = True) -> list[Verdict]:
    """Pools and caches come and go, but only a leak lifts the floor. The first third is warm-up."""
    count = len(readings)
    thirds = [readings[count * part // 3 : count * (part + 1) // 3] for part in range(3)]
    verdicts = []
    for gauge in (name for name in ALLOWANCES if with_memory or name not in _MEMORY):
        first, middle, last = (min(reading[gauge] for reading in third) for third in thirds)
        verdicts.append(Verdict(gauge, (first, middle, last), max(r[gauge] for r in readings)))
    return verdicts


def read_at_rest(scratch: Path, previous: Reading | None) -> Reading:
    """Gives what is still closing a moment. `scratch` is a folder in which no file should stay."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    reading = _read(scratch)
    while (
        previous and any(reading[g] > previous[g] for g in _COUNTS) and time.monotonic() < deadline
    ):
        time.sleep(0.1)
        reading = _read(scratch)
    return reading


def _read(scratch: Path) -> Reading:
    gc.collect()
    descriptors = _descriptors()
    connections = sum(descriptor.is_connection for descriptor in descriptors)
    threads = _thread_names()
    storage_threads = sum(name in _STORAGE_THREADS for name in threads)
    children = _children()
    return {
        "resident KiB": _status("self", "RssAnon"),
        "heap KiB": _heap_bytes() // 1024,
        "Python blocks": sys.getallocatedblocks(),
        "children's KiB": sum(_status(child, "RssAnon") for child in children),
        "shared KiB": _status("self", "RssShmem")
        + sum(d.shared_bytes for d in descriptors) // 1024,
        "mappings": Path("/proc/self/maps").read_bytes().count(b"\n"),
        "threads": len(threads) - storage_threads,
        "descriptors": len(descriptors) - connections,
        "children": len(children),
        "stray files": len(os.listdir(scratch)),
        "storage threads": storage_threads,
        "connections": connections,
    }


class _MallocInfo(ctypes.Structure):
    _fields_ = (
        ("before", ctypes.c_size_t * 4),
        ("mapped", ctypes.c_size_t),
        ("between", ctypes.c_size_t * 2),
        ("used", ctypes.c_size_t),
        ("after", ctypes.c_size_t * 2),
    )


_mallinfo = ctypes.CDLL(None).mallinfo2
_mallinfo.restype = _MallocInfo


def _heap_bytes() -> int:
    """What `malloc` has handed out, which unlike resident memory shows no fragmentation."""
    info = _mallinfo()
    return int(info.mapped + info.used)


def _status(process: str, field: str) -> int:
    """0 for a process that has ended."""
    with contextlib.suppress(OSError):
        if found := re.search(rf"^{field}:\s*(\d+)", _proc(process, "status"), re.MULTILINE):
            return int(found[1])
    return 0


def _proc(process: str, name: str) -> str:
    with open(f"/proc/{process}/{name}", errors="replace") as file:
        return file.read()


def _children() -> list[str]:
    """Zombies too."""
    return [p for p in os.listdir("/proc") if p.isdigit() and _status(p, "PPid") == os.getpid()]


def _thread_names() -> list[str]:
    names = []
    for thread in os.listdir("/proc/self/task"):
        with contextlib.suppress(OSError):
            names.append(_proc(f"self/task/{thread}", "comm").strip())
    return names


@dataclass(frozen=True)
class _Descriptor:
    shared_bytes: int
    is_connection: bool


def _descriptors() -> list[_Descriptor]:
    found = []
    for number in map(int, os.listdir("/proc/self/fd")):
        with contextlib.suppress(OSError):
            link = f"/proc/self/fd/{number}"
            target = os.readlink(link)
            shared_bytes = os.fstat(number).st_blocks * 512 if target.startswith("/memfd:") else 0
            is_socket = target.startswith("socket:")
            protocol = os.getxattr(link, "system.sockprotoname") if is_socket else b""
            found.append(_Descriptor(shared_bytes, protocol.startswith(b"TCP")))
    return found
