"""A web server on loopback whose every answer a test can spoil."""

import contextlib
import hashlib
import html
import re
import socket
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote


@dataclass
class Request:
    method: str
    target: str
    path: str
    query: dict
    headers: Message
    port: int

    @property
    def range(self):
        """The first and last byte that it asks for, or None."""
        match = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        return match and (int(match[1]), int(match[2]))


@dataclass
class Answer:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    # "length", "chunked", or "close" for an answer that only ends with its connection.
    framing: str = "length"
    # After this many bytes of the body, the connection is closed or left to hang.
    breaks_at: int | None = None
    hangs: bool = False
    # Sent in place of all the above, before closing or hanging.
    raw: bytes | None = None


def part_of(content, first, last, headers):
    last = min(last, len(content) - 1)
    if first > last:
        return Answer(416, headers={"Content-Range": f"bytes */{len(content)}"})
    stated = {"Content-Range": f"bytes {first}-{last}/{len(content)}"}
    return Answer(206, content[first : last + 1], headers | stated)


def nginx_index(path, names):
    links = "".join(
        f'<a href="{quote(name)}">{html.escape(name[:50])}</a>  -\r\n' for name in names
    )
    return (
        f"<html>\r\n<head><title>Index of {path}</title></head>\r\n<body>\r\n"
        f'<h1>Index of {path}</h1><hr><pre><a href="../">../</a>\r\n{links}</pre><hr></body></html>'
    )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path, _, query = re.sub(r"^http://[^/]*", "", self.path).partition("?")
        port = self.client_address[1]
        request = Request(
            self.command, self.path, unquote(path), dict(parse_qsl(query)), self.headers, port
        )
        self.server.requests.append(request)
        answer = self.server.answer(request)
        self.send(self.server.fault(request, answer) or answer)

    def do_HEAD(self):
        self.do_GET()

    def do_CONNECT(self):
        self.do_GET()

    def send(self, answer):
        is_whole = answer.raw is None and answer.breaks_at is None
        self.close_connection = not is_whole or answer.framing == "close"
        self.wfile.write(self.encode(answer) if answer.raw is None else answer.raw)
        if answer.hangs:
            with contextlib.suppress(OSError):
                self.rfile.read(1)
            self.server.hang_ups.release()

    def encode(self, answer):
        framing = {
            "length": {"Content-Length": len(answer.body)},
            "chunked": {"Transfer-Encoding": "chunked"},
            "close": {"Connection": "close"},
        }
        lines = (f"{k}: {v}\r\n" for k, v in (framing[answer.framing] | answer.headers).items())
        head = f"HTTP/1.1 {answer.status} Status\r\n{''.join(lines)}\r\n".encode()
        body = answer.body[: answer.breaks_at]
        if answer.framing == "chunked":
            pieces = [body[start : start + 3000] for start in range(0, len(body), 3000)]
            pieces += [b""] if answer.breaks_at is None else []
            body = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
        return head if self.command == "HEAD" else head + body

    def log_message(self, *arguments):
        pass


class FaultyServer(ThreadingHTTPServer):
    """Serves `files`, by their paths without the first slash, with ranges, ETags and indexes.

    `fault(request, answer)` may change each answer, or return another.
    """

    request_queue_size = 512

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.files = {}
        self.requests = []
        self.fault = lambda request, answer: None
        self.index_page = nginx_index
        # Counts the hanging answers that the client has given up.
        self.hang_ups = threading.Semaphore(0)
        self._connections = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def server_bind(self):
        # The base class would look the address up in the DNS.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def process_request(self, request, client_address):
        self._connections.append(request)
        super().process_request(request, client_address)

    def handle_error(self, request, client_address):
        # The client hangs up whenever it has seen enough.
        with contextlib.suppress(OSError):
            raise

    def server_close(self):
        self.shutdown()
        for connection in self._connections:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
        super().server_close()

    def put(self, files):
        self.files.update(files)

    def answer(self, request):
        name = request.path[1:]
        if request.path.endswith("/"):
            below = (path[len(name) :] for path in self.files if path.startswith(name))
            names = sorted({"".join(path.partition("/")[:2]) for path in below})
            if names:
                page = self.index_page(request.path, [name for name in names if name])
                return Answer(200, page.encode(), {"Content-Type": "text/html"})
        elif name in self.files:
            content = self.files[name]
            headers = {"ETag": f'"{hashlib.sha1(content).hexdigest()}"'}
            if request.range:
                return part_of(content, *request.range, headers)
            return Answer(200, content, headers)
        return Answer(404, b"<html>Not found</html>", {"Content-Type": "text/html"})
