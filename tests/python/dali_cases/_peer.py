"""DALI in a process of its own, since it may be in another environment, and may crash."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np

from . import all_cases
from ._draw import run_case


class DaliError(Exception):
    """DALI raised an error, or crashed."""


class Peer:
    def __init__(self, python):
        self._python = python
        self._process = None

    def run(self, name, number):
        if self._process is None:
            self._process = subprocess.Popen(
                [self._python, "-B", "-m", __name__],
                cwd=Path(__file__).parent.parent,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        self._process.stdin.write(f"{name} {number}\n".encode())
        self._process.stdin.flush()
        try:
            reply = pickle.load(self._process.stdout)
        except EOFError:
            self.close()
            raise DaliError("it crashed") from None
        if isinstance(reply, str):
            raise DaliError(reply)
        return [(layout, [_from_plain(*s) for s in samples]) for layout, samples in reply]

    def close(self):
        if self._process is not None:
            self._process.communicate()
            self._process = None


# Pickled arrays do not load in every other version of NumPy.
def _to_plain(array):
    return array.tobytes(), array.dtype.str, array.shape


def _from_plain(data, dtype, shape):
    return np.frombuffer(data, dtype).reshape(shape)


def _serve():
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What DALI prints is no reply.
    cases = all_cases()
    for line in sys.stdin:
        name, number = line.split()
        try:
            outputs = run_case("nvidia.dali", name, cases[name], int(number))
            reply = [(layout, list(map(_to_plain, samples))) for layout, samples in outputs]
        except Exception as error:
            reply = " ".join(str(error).split())[-600:]
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
