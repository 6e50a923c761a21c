"""Python code for the actors, which import this module."""

import os
import random
import signal
import time

import numpy as np

import stoker


class Texts:
    """Ragged samples with seeded noise and an object. Each 11th is bad."""

    def __len__(self):
        return 37

    def __getitem__(self, index):
        if index % 11 == 5:
            raise stoker.DataError("torn")
        tokens = np.random.randint(0, 1000, index % 9)
        return tokens, random.random(), {"index": index}


class Watched:
    """Gives each index and the reader's process id, and logs every read in `folder`."""

    def __init__(self, folder, size, at=None, event=None, every_time=False):
        self.folder, self.size = folder, size
        self.at, self.event, self.every_time = at, event, every_time

    def __len__(self):
        return self.size

    def __getitem__(self, index):
        with open(self.folder / "reads", "a") as log:
            log.write(f"{index}\n")
        if index == self.at and (self.every_time or self.reads().count(index) == 1):
            self.event()
        return index, os.getpid()

    def reads(self):
        path = self.folder / "reads"
        return [int(line) for line in path.read_text().split()] if path.exists() else []


class StuckIn(Watched):
    """Never gives a sample in one process."""

    def __init__(self, process, folder, size):
        super().__init__(folder, size)
        self.process = process

    def __getitem__(self, index):
        if os.getpid() == self.process:
            (self.folder / "stuck").touch()
            Gate(self.folder)()
        return super().__getitem__(index)


class Gate:
    """An event that lasts until it is opened."""

    def __init__(self, folder):
        self.path = folder / "open"

    def __call__(self):
        while not self.path.exists():
            time.sleep(0.02)

    def open(self):
        self.path.touch()


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def raise_key_error():
    raise KeyError("no such field")
