"""A progress bar on standard error."""

import sys
import time

_WIDTH = 24
_TERMINAL_INTERVAL = 0.1
_LOG_INTERVAL = 30.0


class ProgressBar:
    """Redraws one line on a terminal, and writes a line now and then to a log."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._stream = sys.stderr
        # A notebook is no terminal, but redraws like one.
        self._redraws = self._stream.isatty() or "ipykernel" in sys.modules
        self._start = self._drawn = time.monotonic()
        self._done = 0
        self._total: int | None = None

    def update(self, done: int, total: int | None) -> None:
        self._done, self._total = done, total
        interval = _TERMINAL_INTERVAL if self._redraws else _LOG_INTERVAL
        if time.monotonic() - self._drawn >= interval:
            self._draw(is_last=False)

    def close(self) -> None:
        self._draw(is_last=True)

    def _draw(self, is_last: bool) -> None:
        self._drawn = time.monotonic()
        done, total = self._done, self._total
        rate = done / max(self._drawn - self._start, 1e-6)
        text = f"{done}, {rate:.0f}/s"
        if total:
            bar = ("#" * min(_WIDTH * done // total, _WIDTH)).ljust(_WIDTH)
            text = f"[{bar}] {done}/{total}, {rate:.0f}/s"
            if 0 < done < total and not is_last:
                minutes, seconds = divmod(round((total - done) / rate), 60)
                text += f", {minutes}:{seconds:02} left"
        line = f"{self._title} {text}"
        if self._redraws:
            line = f"\r{line:79}"
        print(line, end="\n" if is_last or not self._redraws else "", file=self._stream, flush=True)
