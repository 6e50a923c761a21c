"""Serves a folder on loopback, with ranges and index pages, and delays every answer.

Usage: slow_server.py FOLDER MILLISECONDS. It prints its port, and runs until its input is closed.
It shares the CPUs with what is measured, so it is one thread that copies no file.
"""

import os
import re
import select
import socket
import sys
import time
from collections import deque
from dataclasses import dataclass
from urllib.parse import quote

RANGE = re.compile(rb"\r\nRange: bytes=(\d+)-(\d+)")
ENDING = b'ETag: "1"\r\nContent-Length: %d\r\n\r\n'
WHOLE = b"HTTP/1.1 200 OK\r\n" + ENDING
PART = b"HTTP/1.1 206 Partial Content\r\nContent-Range: bytes %d-%d/%d\r\n" + ENDING
MORE = int(socket.MSG_MORE)
NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"


@dataclass(slots=True)
class Answer:
    connection: socket.socket
    head: bytes
    file: int = -1
    offset: int = 0
    left: int = 0

    def send_some(self) -> bool:
        """Whether it is over."""
        try:
            while self.head:
                sent = self.connection.send(self.head, MORE if self.left else 0)
                self.head = self.head[sent:]
            while self.left:
                sent = os.sendfile(self.connection.fileno(), self.file, self.offset, self.left)
                self.offset, self.left = self.offset + sent, self.left - sent
        except BlockingIOError:
            return False
        except OSError:
            pass  # The client has given up.
        if self.file >= 0:
            os.close(self.file)
        return True


class Site:
    """What there is to serve, looked up beforehand."""

    def __init__(self, root: str) -> None:
        self._pages: dict[bytes, bytes] = {}
        self._files: dict[bytes, tuple[bytes, int]] = {}
        for folder, folders, files in os.walk(root):
            url = f"{quote(folder[len(root) :])}/"
            links = [*(f"{quote(name)}/" for name in folders), *map(quote, files)]
            items = "".join(f'<a href="{link}">{link}</a>\n' for link in links)
            page = f"<title>Index of {url}</title>\n{items}".encode()
            self._pages[url.encode()] = WHOLE % len(page) + page
            for name in files:
                path = os.fsencode(f"{folder}/{name}")
                self._files[(url + quote(name)).encode()] = path, os.path.getsize(path)

    def answer(self, connection: socket.socket, request: bytes) -> Answer:
        method, url, rest = request.split(b" ", 2)
        if url not in self._files:
            return Answer(connection, self._pages.get(url, NOT_FOUND))
        path, size = self._files[url]
        if method == b"HEAD":
            return Answer(connection, WHOLE % size)
        file = os.open(path, os.O_RDONLY)
        if part := RANGE.search(rest):
            first, last = int(part[1]), int(part[2])
            count = last + 1 - first
            return Answer(connection, PART % (first, last, size, count), file, first, count)
        return Answer(connection, WHOLE % size, file, 0, size)


def serve(site: Site, delay: float) -> None:
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(listener.getsockname()[1], flush=True)
    poll = select.epoll()
    poll.register(listener, select.EPOLLIN)
    poll.register(sys.stdin, select.EPOLLIN)
    connections: dict[int, socket.socket] = {}
    delayed: deque[tuple[float, Answer]] = deque()
    unfinished: dict[int, Answer] = {}
    parent, listening = sys.stdin.fileno(), listener.fileno()
    while True:
        for number, _ in poll.poll(max(delayed[0][0] - time.monotonic(), 0) if delayed else -1):
            if number == parent:
                return
            if number == listening:
                connection, _ = listener.accept()
                connection.setblocking(False)
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                connections[connection.fileno()] = connection
                poll.register(connection, select.EPOLLIN)
            elif number in unfinished:
                if unfinished[number].send_some():
                    del unfinished[number]
                    poll.modify(number, select.EPOLLIN)
            elif request := receive(connections[number]):
                answer = site.answer(connections[number], request)
                delayed.append((time.monotonic() + delay, answer))
            else:
                connections.pop(number).close()
        while delayed and delayed[0][0] <= time.monotonic():
            answer = delayed.popleft()[1]
            if not answer.send_some():
                unfinished[answer.connection.fileno()] = answer
                poll.modify(answer.connection, select.EPOLLOUT)


def receive(connection: socket.socket) -> bytes:
    """On loopback a request comes in one piece. It is empty if the client has left."""
    try:
        return connection.recv(8192)
    except OSError:
        return b""


if __name__ == "__main__":
    serve(Site(sys.argv[1]), float(sys.argv[2]) / 1000)
