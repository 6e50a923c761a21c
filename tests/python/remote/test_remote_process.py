"""TLS and proxies; and the network's thread under fork, exit, Ctrl-C and a limit on descriptors."""

import gc
import shutil
import signal
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from faulty_server import Answer, FaultyServer
from remote_support import files_pipeline, noise, read_file, tar_of

import stoker

HANG = Answer(raw=b"", hangs=True)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    if shutil.which("openssl") is None:
        pytest.skip("there is no openssl to make a certificate with")
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
        "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "certificate.pem"


@pytest.fixture
def tls_server(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_name("key.pem"))
    with FaultyServer(context) as started:
        started.put({"bucket/a.jpg": noise(300_000)})
        yield started


@pytest.mark.parametrize(
    "variable", ["CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "AWS_CA_BUNDLE"]
)
def test_certificates_are_verified(tls_server, certificate, monkeypatch, variable):
    monkeypatch.setenv("AWS_ENDPOINT_URL", tls_server.url)
    url = f"{'s3:/' if variable == 'AWS_CA_BUNDLE' else tls_server.url}/bucket/a.jpg"
    with pytest.raises(stoker.Error, match=r"certificate.*CA_BUNDLE"):
        read_file(url)
    monkeypatch.setenv(variable, str(certificate))
    assert read_file(url) == noise(300_000)


def test_a_proxy_is_used_and_its_password_not_shown(server, dead_url, monkeypatch):
    server.put({"a.jpg": b"a"})
    monkeypatch.delenv("no_proxy")
    monkeypatch.setenv("all_proxy", server.url.replace("//", "//ann:hush@"))
    assert read_file(f"{dead_url}/a.jpg") == b"a"
    assert server.requests[0].target == f"{dead_url}/a.jpg"

    server.fault = lambda *_: Answer(407)
    with pytest.raises(stoker.Error, match=r"proxy.*407") as raised:
        read_file(f"{dead_url.replace('http', 'https')}/a.jpg")
    assert "hush" not in str(raised.value)


def test_requests_are_given_up_with_their_pipeline(server, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_TIMEOUT", "1000")
    asked = threading.Event()

    def hang_after_the_first(request, answer):
        if request.path == "/0":
            return Answer(200, b"first")
        asked.set()
        return HANG

    server.fault = hang_after_the_first
    pipe = files_pipeline([f"{server.url}/{index}" for index in range(10)], batch_size=1)
    pipe.run()
    assert asked.wait(30)
    del pipe
    gc.collect()
    assert server.hang_ups.acquire(timeout=30)


def start(program, *arguments):
    here = Path(__file__).parent
    prelude = (
        f"import os, sys; sys.path[:0] = {[str(here), str(here.parent)]}\n"
        "from remote_support import *\n"
    )
    command = [sys.executable, "-W", "ignore", "-c", prelude + program, *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def assert_succeeds_quietly(child):
    try:
        assert (child.communicate(timeout=100)[0], child.returncode) == ("", 0)
    finally:
        child.kill()


def test_forking_and_exiting_while_requests_are_in_flight(tls_server, certificate, monkeypatch):
    monkeypatch.setenv("CURL_CA_BUNDLE", str(certificate))
    program = """
urls = [f"{sys.argv[1]}?{index}" for index in range(40)]
busy = files_pipeline(urls, batch_size=2)
for _ in range(4):
    busy.run()
    if (child := os.fork()) == 0:
        sys.exit(read_file(urls[0]) != noise(300_000))
    assert os.waitpid(child, 0)[1] == 0
assert bytes_of(busy.run()[0]) == [noise(300_000)] * 2
"""
    assert_succeeds_quietly(start(program, f"{tls_server.url}/bucket/a.jpg"))


@pytest.mark.parametrize("function", ["(lambda url: read_files([url]))", "read_folder", "read_tar"])
def test_ctrl_c_ends_a_wait_for_the_server(server, monkeypatch, function):
    monkeypatch.setenv("STOKER_REMOTE_TIMEOUT", "1000")
    asked = threading.Event()
    server.fault = lambda *_: asked.set() or HANG
    program = f"""
try:
    {function}(sys.argv[1])
except KeyboardInterrupt:
    sys.exit(0)
sys.exit(1)
"""
    child = start(program, f"{server.url}/a")
    assert asked.wait(60)
    child.send_signal(signal.SIGINT)
    assert_succeeds_quietly(child)


def test_more_shards_than_descriptors(server, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_CONNECTIONS", "4096")
    monkeypatch.setenv("STOKER_REMOTE_RETRIES", "0")
    server.put({f"{index}.tar": tar_of([b"%d" % index]) for index in range(300)})
    program = """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
assert read_tar(sys.argv[1] + "/{0..299}.tar") == [b"%d" % index for index in range(300)]
"""
    assert_succeeds_quietly(start(program, server.url))


def test_a_program_exits_after_the_network_thread_has_left_and_come_back(server):
    server.put({"a.jpg": b"a"})
    program = f"""
import os, time, numpy, stoker
def read():
    print(bytes(stoker.eager.io.file.read(numpy.frombuffer(b"{server.url}/a.jpg", "uint8"))))
read()
threads = len(os.listdir("/proc/self/task"))
while len(os.listdir("/proc/self/task")) == threads:  # For its 20 idle seconds.
    time.sleep(0.1)
read()
"""
    output = subprocess.check_output([sys.executable, "-c", program], timeout=45)
    assert output.split() == [b"b'a'"] * 2
