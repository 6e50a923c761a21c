"""SeaweedFS as an S3 server on loopback, which checks signatures, and a client that fills it."""

import contextlib
import hashlib
import hmac
import http.client
import json
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

ACCESS_KEY, SECRET_KEY = "AKIASTOKERTESTKEY001", "stoker/test+secret/0123456789abcdefghijk"
PRIVATE_BUCKET, PUBLIC_BUCKET = "private", "public"


def signature(secret, method, path, query, headers, region):
    """Signature Version 4, from its specification. `headers` are those signed, in lower case."""
    moment = headers["x-amz-date"]
    scope = [moment[:8], region, "s3", "aws4_request"]
    canonical = [
        method,
        quote(path),
        "&".join(f"{quote(k, safe='')}={quote(v, safe='')}" for k, v in sorted(query.items())),
        "".join(f"{name}:{value}\n" for name, value in sorted(headers.items())),
        ";".join(sorted(headers)),
        headers.get("x-amz-content-sha256", "UNSIGNED-PAYLOAD"),
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    key = f"AWS4{secret}".encode()
    for part in [*scope, "\n".join(["AWS4-HMAC-SHA256", moment, "/".join(scope), digest])]:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [bound.getsockname()[1] for bound in sockets]


class S3Server:
    def __init__(self, program, folder):
        keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
        identities = [
            {"name": "tester", "credentials": keys, "actions": ["Admin", "Read", "List", "Write"]},
            {"name": "anonymous", "actions": [f"Read:{PUBLIC_BUCKET}", f"List:{PUBLIC_BUCKET}"]},
        ]
        (folder / "s3.json").write_text(json.dumps({"identities": identities}))
        parts = ["s3", "master", "volume", "filer"]
        names = [f"{part}.port{kind}" for part in parts for kind in ["", ".grpc"]]
        options = dict(zip(names, free_ports(len(names)), strict=True)) | {
            "dir": ".",
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",  # It then holds no election.
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": "0",
            "filer": "true",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.ip.bind": "127.0.0.1",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        self.host = f"127.0.0.1:{options['s3.port']}"
        self.url = f"http://{self.host}"
        # No option moves these.
        self._sockets = [
            Path(f"/tmp/seaweedfs-{part}-grpc-{options[f'{part}.port.grpc']}.sock")
            for part in parts
        ]
        self._log = folder / "log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [program, "-logtostderr", "server", *(f"-{k}={v}" for k, v in options.items())],
                cwd=folder,
                env={"HOME": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def wait_until_ready(self):
        deadline = time.monotonic() + 90
        # After its first object it stalls for some seconds, and fails writes that overlap then.
        names = [PRIVATE_BUCKET, PUBLIC_BUCKET, f"{PRIVATE_BUCKET}/1", f"{PRIVATE_BUCKET}/2"]
        while names:
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"SeaweedFS did not start:\n{self._log.read_text()[-3000:]}")
            try:
                self.put(names[0], b"x" if "/" in names[0] else b"")
                names.pop(0)
            except OSError:
                time.sleep(0.1)

    def close(self):
        self._process.kill()
        self._process.wait()
        for path in self._sockets:
            path.unlink(missing_ok=True)

    def put(self, name, content, extra_headers=None):
        """Makes the bucket or object `name`."""
        moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        digest = hashlib.sha256(content).hexdigest()
        headers = {"host": self.host, "x-amz-content-sha256": digest, "x-amz-date": moment}
        signed = signature(SECRET_KEY, "PUT", f"/{name}", {}, headers, "us-east-1")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/{moment[:8]}/us-east-1/s3/aws4_request, "
            f"SignedHeaders={';'.join(headers)}, Signature={signed}"
        )
        with contextlib.closing(http.client.HTTPConnection(self.host, timeout=30)) as connection:
            connection.request("PUT", quote(f"/{name}"), content, headers | (extra_headers or {}))
            answer = connection.getresponse()
            if answer.status != 200:
                raise OSError(f"PUT {name}: {answer.status} {answer.read()}")
