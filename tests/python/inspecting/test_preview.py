"""`stoker preview` as a command: its targets, files, exit codes and mistakes."""

import errno
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from inspecting_support import ODD_NAMES, command, given, noise, preview
from PIL import Image

from stoker import fn
from stoker._drawing import lettering

EXAMPLES = Path(__file__).parents[3] / "examples" / "pipelines"
COLOURS = {"red": (200, 30, 40), "blue": (20, 60, 220)}


@pytest.fixture
def photos(tmp_path):
    for name, colour in COLOURS.items():
        (tmp_path / "photos" / name).mkdir(parents=True)
        Image.new("RGB", (60, 40), colour).save(tmp_path / "photos" / name / "a.png")
    return tmp_path / "photos"


@pytest.fixture
def written(monkeypatch):
    """The words that are put on a sheet, in order."""
    words, fit = [], lettering.fit
    monkeypatch.setattr(
        lettering, "fit", lambda text, *more: words.append(text) or fit(text, *more)
    )
    return words


def test_a_folder_s_samples_stand_in_rows_above_their_classes(photos, tmp_path, written):
    out = tmp_path / "sheet.png"
    code, data = command(photos, "--out", out, "--count=6", "--columns=3", "--size=100")
    assert code == 0
    classes = [Path(source).parent.name for source in data["sources"]]
    assert sorted(classes) == ["blue"] * 3 + ["red"] * 3
    assert written == [word for name in classes for word in (name, "a.png")]
    pixels = np.asarray(Image.open(out))
    rows, columns = (np.array(pixels.shape[:2]) // (2, 3)).tolist()
    centres = pixels[rows // 2 :: rows, columns // 2 :: columns].reshape(-1, 3).tolist()
    assert centres == [list(COLOURS[name]) for name in classes]


def test_the_seed_decides_the_sheet(photos, tmp_path):
    Image.fromarray(noise(40, 60, 3)).save(photos / "red" / "b.png")

    def sheet(*flags):
        command(photos, "--out", tmp_path / "sheet.jpg", "--count=6", "--size=32", *flags)
        assert (tmp_path / "sheet.jpg").read_bytes().startswith(b"\xff\xd8")
        return (tmp_path / "sheet.jpg").read_bytes()

    assert sheet() == sheet("--batch-size=4", "--threads=1") != sheet("--seed=5")


def test_bad_files_are_named_once_and_the_rest_are_drawn(photos, tmp_path):
    (photos / "red" / "text.jpg").write_text("no image")
    code, data = command(photos, "--out", tmp_path / "sheet.png", "--count=6", "--size=16")
    assert (code, len(data["sources"])) == (1, 6)
    (bad,) = data["bad_samples"]
    assert (bad["index"], bad["file"]) == (2, str(photos / "red" / "text.jpg"))
    assert (tmp_path / "sheet.png").exists()


def test_a_folder_of_bad_files_gives_no_sheet(tmp_path):
    (tmp_path / "text.jpg").write_text("no image")
    code, data = command(tmp_path, "--out", tmp_path / "sheet.png")
    assert code == 2
    assert "all bad" in data["error"]["message"]
    assert "text.jpg" in data["error"]["message"]
    assert not (tmp_path / "sheet.png").exists()


def test_a_source_may_end_early(tmp_path):
    def graph(batches):
        return lambda: fn.external_source(iter([[noise(8, 8, 3)] * 2] * batches))

    assert "no sample" in preview(tmp_path, graph(0), status=2)
    assert preview(tmp_path, graph(2), "--count=9").data["sources"] == [None] * 4


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out=absent/sheet.png"], 'no folder "absent"'),
        (["--out=."], "no file"),
        (["--out=sheet.pdf"], ".png or .jpg"),
        (["--count=0"], "--count"),
        (["--count=1025"], "at most 1024"),
        (["--size=8"], "16 to 2048"),
        (["--size=2048", "--count=100"], "fewer samples"),
        (["--as=2=image"], "has 2 outputs"),
        (["--as=image"], "an output's number"),
        (["--as=0=picture"], "not one of image"),
        (["--as=1=xyxy"], "four numbers in each row"),
        (["--as=0=hidden"], "output 0 is uint8[8, 8, 3]"),
        (["--layout=0=HW"], "a letter for each axis"),
        (["--layout=0=HHW"], "a letter for each axis"),
        (["--mean=1,2"], "has 3 channels"),
        (["--std=nan"], "--std"),
    ],
)
def test_mistakes_are_explained(tmp_path, flags, message):
    assert message in preview(tmp_path, given(noise(8, 8, 3), 3), *flags, status=2)


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(errno.ENOSPC, "No space"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failed_write_leaves_the_old_sheet(photos, tmp_path, monkeypatch, failure, status):
    def fail(_):
        raise failure

    (tmp_path / "sheet.png").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    assert command(photos, "--out", tmp_path / "sheet.png", "--count=1")[0] == status
    assert (tmp_path / "sheet.png").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["photos", "sheet.png"]


def test_any_name_is_written_on_one_line_that_fits(tmp_path):
    for name in [*ODD_NAMES, "w" * 200]:
        folder = tmp_path / "photos" / name.replace("/", "")
        folder.mkdir(parents=True)
        Image.new("RGB", (8, 8)).save(folder / f"{folder.name}.png")
        text, font = lettering.fit(name, 13, 150)
        assert text.isprintable() and 0 < font.getlength(text) <= 150
    code, data = command(tmp_path / "photos", "--out", tmp_path / "sheet.png", "--count=6")
    assert (code, len(set(data["sources"]))) == (0, 6)


def test_captions_tell_what_the_other_outputs_hold(tmp_path, written):
    text = np.frombuffer("naïve\0\0".encode(), "uint8")
    mixed = np.array([0, 0.25, 0.75], "float32")
    preview(tmp_path, given(noise(8, 8, 3), mixed, text, np.float32(1.5), np.arange(9), noise(99)))
    assert written == [
        "0.75 2 + 0.25 1",
        "output 2: naïve",
        "output 3: 1.5",
        "output 4: [0, 1, 2, 3, 4, 5, ...] (9)",
        "output 5: 99 bytes",
    ]


def test_class_names_are_those_of_the_label_s_own_reader(photos, tmp_path, written):
    for name in "ab":
        np.save(tmp_path / f"{name}.npy", np.int32(1))

    def graph():
        number = fn.readers.numpy(file_root=str(tmp_path))
        files, label = fn.readers.file(file_root=str(photos))
        return fn.decoders.image(files), number, label, label + 1, fn.one_hot(label, num_classes=2)

    preview(tmp_path, graph)
    assert written == ["blue", "1", "blue", "output 1: 1", "a.png"]


@pytest.mark.parametrize(
    ("name", "sizes", "flags", "kinds"),
    [
        ("randaugment", None, [], ["image", "label"]),
        ("ssd", (2, []), [], ["image", "cxcywh", "label"]),
        ("segmentation_3d", (2, 20), ["side"], ["image", "mask"]),
        ("speech", (1,), [], ["spectrogram", "values", "label"]),
    ],
)
def test_the_examples_are_understood(photos, tmp_path, monkeypatch, name, sizes, flags, kinds):
    folder = photos
    if sizes is not None:
        folder = tmp_path / "data"
        monkeypatch.setattr(sys, "path", [*sys.path])
        runpy.run_path(str(EXAMPLES / f"{name}_data.py"))["generate"](folder, *sizes)
    make = runpy.run_path(str(EXAMPLES / f"{name}.py"))["pipeline"]
    arguments = dict.fromkeys(flags, 16)
    shown = preview(tmp_path, None, make=lambda: make(str(folder), batch_size=2, **arguments))
    assert shown.kinds == kinds


def test_the_command_itself_draws_a_file_s_function(photos, tmp_path):
    target = f"{EXAMPLES / 'randaugment.py'}:pipeline"
    words = ["preview", target, f"--arg=folder={photos}", "--count=2", "--json"]
    done = subprocess.run(
        [sys.executable, "-B", "-m", "stoker", *words],
        cwd=tmp_path,
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["outputs"][0]["notes"] == ["normalization undone"]
    assert b"Reading" in done.stderr
    assert np.asarray(Image.open(tmp_path / "preview.png")).shape[1] > 2 * 224
