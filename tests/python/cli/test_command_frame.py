"""What all subcommands share: targets, errors, exit codes, signals and standard output."""

import fcntl
import json
import os
import pty
import resource
import signal
import struct
import subprocess
import sys
import termios
from pathlib import Path

import pytest
from cli_support import COMMAND, error_of, in_own_process, json_of, text_of, truncate, write_job

import stoker
from stoker._whole_file import whole_file


def test_help_and_version():
    assert all(name in text_of("--help") for name in ("check", "stats", "index", "exit codes"))
    assert "--directory" in text_of("index", "--help")
    assert text_of("--version") == f"stoker {stoker.__version__}\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "COMMAND"),
        ("chek photos", "invalid choice"),
        ("check", "TARGET"),
        ("check nowhere", 'there is no folder "nowhere"'),
        ("check photos/class0/000.jpg", "is not a folder"),
        ("check photos --threads 0", "whole number"),
        ("check photos --batch-size 1001", "at most 1000"),
        ("check photos --arg a=1", "the target is a folder"),
        ("check job.py", "it defines graph, nodes, nothing, leaves"),
        ("check other.py:graph", 'there is no file "other.py"'),
        ("check job.py:grahp", "did you mean 'graph'"),
        ("check job.py:graph", "add --arg root=VALUE"),
        ("check job.py:graph --arg rot=photos", "did you mean 'root'"),
        ("check job.py:graph --arg root=nowhere", "nowhere"),
        ("check job.py:nodes", "put @pipeline_def above it"),
        ("check job.py:nothing", "returned None"),
        ("check job.py:leaves", "called exit(0)"),
    ],
)
def test_mistakes_are_explained(photos, words, message):
    write_job("""
        @pipeline_def
        def graph(root):
            return fn.readers.file(file_root=root)

        def nodes():
            return fn.random.uniform()

        def nothing():
            pass

        def leaves():
            raise SystemExit(0)
    """)
    assert message in error_of(*words.split())


def test_the_users_exception_comes_with_only_the_users_frames():
    target = write_job("""
        @pipeline_def
        def graph():
            return {}["images"]
    """)
    error = json_of("check", target, code=2)["error"]
    assert error["type"] == "KeyError"
    assert error["traceback"].count('File "') == 1
    assert 'job.py", line 7' in error["traceback"]


def test_a_dali_script_runs_and_its_prints_stay_out_of_the_result(photos):
    Path("photos").rename("2024")
    Path("job.py").write_text("""
import os
from nvidia.dali import fn, pipeline_def

@pipeline_def
def files(root):
    return fn.readers.file(file_root=root, name="Reader")

def make(root: str, batch_size, num_threads, device_id):
    print("from Python")
    os.write(1, b"from native code")
    pipe = files(root, batch_size=batch_size, num_threads=num_threads, device_id=device_id)
    pipe.build()
    return pipe
""")
    result = in_own_process("check", "job.py:make", "--arg", "root=2024", "--json")
    assert (result.returncode, json.loads(result.stdout)["samples"]) == (0, 12)
    assert "from Python\nfrom native code" in result.stderr


def write_files(sources):
    for name, source in sources.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(source)


# Unlike `python -m stoker`, it does not begin with the current folder on its path.
INSTALLED_COMMAND = """
import sys
from stoker._cli import main

if __name__ == "__main__":
    sys.exit(main())
"""

COUNTING = """
from stoker import fn, pipeline_def

class Numbers:
    def __len__(self):
        return SIZE

    def __getitem__(self, index):
        return index

@pipeline_def(py_num_workers=1, py_start_method="spawn")
def graph():
    return fn.readers.dataset(Numbers())
"""


@pytest.mark.parametrize(
    ("file", "imports", "others"),
    [
        ("src/my-job.py", "from sizes import SIZE", ["src/sizes.py"]),
        ("src/job.py", "from sizes import SIZE", ["sizes.py"]),
        ("src/app/job.py", "from app import SIZE", ["src/app/__init__.py"]),
        ("src/app/app.py", "from .sizes import SIZE", ["src/app/sizes.py"]),
        ("app/data/job.py", "from .. import SIZE", ["app/__init__.py"]),
        ("app/__init__.py", "from .sizes import SIZE", ["app/sizes.py"]),
    ],
)
def test_a_file_and_its_workers_find_its_imports(file, imports, others):
    write_files({file: imports + COUNTING} | dict.fromkeys(others, "SIZE = 7"))
    write_files({"bin/command": INSTALLED_COMMAND})
    command = [sys.executable, "bin/command", "check", f"{file}:graph"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.stdout == "Checked 7 samples: 0 bad.\n", result.stderr


@pytest.mark.parametrize("folder", ["json", "app-1.0"])
def test_a_package_that_cannot_have_its_name_is_explained(folder):
    write_files({f"{folder}/job.py": "from . import sizes"})
    assert "use absolute imports" in error_of("check", f"{folder}/job.py:graph")


@pytest.mark.parametrize(
    "words", ["preview --out made", "index --directory made", "bench --seconds 0.01 --trace made"]
)
def test_paths_hold_if_the_file_changes_folder(photos, tmp_path, words):
    target = write_job("""
        import os

        os.chdir("photos")

        @pipeline_def(batch_size=2)
        def graph():
            return fn.decoders.image(fn.readers.file(file_root=".")[0])
    """)
    json_of(*words.split(), target)
    assert (tmp_path / "made").exists()


def test_every_command_reports_a_bad_sample_alike(photos):
    truncate(photos[3])
    commands = ["check", "stats", "preview", "bench --seconds 0.01", "index --limit 12"]
    for words in commands:
        (bad,) = json_of(*words.split(), "photos", code=1)["bad_samples"]
        assert list(bad) == ["index", "file", "operator", "reason"]
        assert (bad["index"], bad["file"]) == (3, str(photos[3]))


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_it_with_no_traceback(number, code):
    target = write_job("""
        def numbers(info):
            if info.idx_in_epoch == 100:
                print("running", flush=True)
            return np.ones(1)

        @pipeline_def(batch_size=2)
        def graph():
            return fn.external_source(numbers, batch=False)
    """)
    with subprocess.Popen(
        [*COMMAND, "stats", target, "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert "running\n" in process.stderr
        process.send_signal(number)
        out, errors = process.communicate()
    assert process.returncode == code
    assert "Traceback" not in errors
    assert json.loads(out)["error"]["message"] in ("interrupted", "terminated")


def test_a_closed_pipe_ends_it_quietly(photos):
    reader, writer = os.pipe()
    os.close(reader)
    result = in_own_process("check", "photos", "--no-progress", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, "")


@pytest.mark.parametrize(("target", "code"), [("photos", 0), ("nowhere", 2)])
def test_a_log_on_a_full_disk_leaves_the_exit_code_alone(photos, monkeypatch, target, code):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with open("/dev/full", "w") as log:
        assert in_own_process("check", target, stderr=log).returncode == code


def test_a_result_that_does_not_fit_on_the_disk_is_taken_back(photos):
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        result = in_own_process(
            *("stats", "photos", "--json"),
            stdout=log,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert result.returncode == 2
    assert "cannot write the result" in result.stderr
    assert Path("log").read_text() == "earlier\n"


def test_a_terminal_gets_a_bar(photos):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    result = in_own_process("check", "photos", stderr=terminal)
    drawn = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    assert result.stdout == "Checked 12 samples: 0 bad.\n"
    assert "\rChecking: 100%" in drawn


def test_an_interrupted_file_leaves_the_earlier_one(tmp_path):
    Path("sheet").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), whole_file("sheet") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("sheet", "earlier")]
