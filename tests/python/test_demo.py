import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
RED, BLUE = (200, 30, 40), (20, 60, 220)


@pytest.fixture
def demo(tmp_path):
    def run(*arguments, status=0):
        command = [sys.executable, ROOT / "examples" / "demo.py", "--images=64", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        output = result.stdout + result.stderr
        assert result.returncode == status, output
        assert "Traceback" not in output
        assert ("images per second" in output) == (status == 0)
        return output

    return run


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "my photos"
    path.mkdir()
    return path


def save(path, colour):
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (60, 40), colour).save(path)


def tile_colours(folder):
    """The colours at the centres of the contact sheet's 8 x 8 tiles."""
    with Image.open(folder / "contact_sheet.png") as sheet:
        pixels = np.asarray(sheet)
    height, width = len(pixels) // 8, len(pixels[0]) // 8
    centres = pixels[height // 2 :: height, width // 2 :: width]
    return set(map(tuple, centres.reshape(64, 3).tolist()))


def test_generates_pictures_without_a_folder(demo, tmp_path):
    assert "generated" in demo()
    assert len(tile_colours(tmp_path)) > 8


def test_flat_folder_with_fewer_images_than_a_batch(demo, folder, tmp_path):
    save(folder / "a.png", RED)
    save(folder / "b.png", BLUE)
    assert "images repeat" in demo(folder.name)
    assert tile_colours(tmp_path) == {RED, BLUE}


def test_names_bad_files_and_goes_on_without_them(demo, folder, tmp_path):
    save(folder / "cats" / "a.png", RED)
    save(folder / "dogs" / "b.png", BLUE)
    (folder / "cats" / "empty.jpg").touch()
    (folder / "dogs" / "text.jpg").write_text("not an image")
    output = demo(folder)
    assert "Leaving out 2 of the 4" in output
    assert "empty.jpg" in output and "text.jpg" in output
    assert tile_colours(tmp_path) == {RED, BLUE}


def test_only_bad_files(demo, folder):
    (folder / "text.jpg").write_text("not an image")
    assert "none of the files" in demo(folder, status=1)


def test_empty_folder(demo, folder):
    output = demo(folder, status=1)
    assert "no files" in output and folder.name in output


def test_missing_folder(demo):
    assert "absent" in demo("absent", status=1)


def test_script_refuses_a_missing_folder_before_it_builds(tmp_path):
    command = [ROOT / "scripts" / "demo", "absent"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert 'no folder "absent"' in result.stderr
