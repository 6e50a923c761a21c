"""A progress bar on standard error."""

import contextlib
import functools
import sys
import threading
import time
from typing import Any, TextIO

_TERMINAL_INTERVAL = 0.1
_LOG_INTERVAL = 30.0


class ProgressBar:
    """Redraws one line on a terminal, and writes a line now and then to a log.

    Nothing is drawn before the first `update`, so a failure to start leaves no empty bar.
    """

    def __init__(self, title: str, unit: str = "samples", is_shown: bool = True) -> None:
        self._title = title
        self._unit = unit
        self._is_shown = is_shown and sys.stderr is not None
        self._bar: Any = None
        self._start = time.time()

    def update(self, done: int, total: int | None) -> None:
        if not self._is_shown:
            return
        if self._bar is None:
            self._bar = self._open(total)
            self._bar.start_t = self._bar.last_print_t = self._start
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, total: int | None) -> Any:
        # A notebook is no terminal, but redraws like one.
        redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
        interval = _TERMINAL_INTERVAL if redraws else _LOG_INTERVAL
        return _bar_class()(
            desc=self._title,
            total=total,
            unit=f" {self._unit}",
            file=sys.stderr if redraws else _Log(sys.stderr),
            mininterval=interval,
            maxinterval=interval,
            miniters=1,
            dynamic_ncols=redraws,
        )


def write_line(text: str) -> None:
    """Writes to standard error, above any bar."""
    if sys.stderr is None:
        return
    # A reader that has gone is no reason to give up the work.
    with contextlib.suppress(OSError):
        if "tqdm" in sys.modules and sys.stderr.isatty():
            _bar_class().write(text, file=sys.stderr)
        else:
            print(text, file=sys.stderr, flush=True)


@functools.cache
def _bar_class() -> Any:
    from tqdm import tqdm  # Not at the top, where it would slow down `import stoker`.

    # Without tqdm's thread and its semaphore, which forked workers would inherit.
    bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})
    bar.set_lock(threading.RLock())
    return bar


class _Log:
    """Turns each redrawing into a line of its own."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        if text.strip():
            with contextlib.suppress(OSError):
                print(text.strip(), file=self._stream, flush=True)

    def flush(self) -> None:
        pass
