"""The examples for SSD and for 3D segmentation keep their labels in step with their images."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import write_photos

EXAMPLES = Path(__file__).parents[2] / "examples" / "pipelines"


def run_script(name, *arguments):
    command = [sys.executable, EXAMPLES / f"{name}.py", *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def first_batch(name, *arguments, batch_size):
    pipeline = runpy.run_path(str(EXAMPLES / f"{name}.py"))["pipeline"]
    pipe = pipeline(*arguments, batch_size=batch_size, num_threads=2, seed=1)
    return [np.array(batch.as_tensor()) for batch in pipe.run()]


@pytest.mark.parametrize("has_photographs", [False, True])
def test_ssd_runs_on_its_generated_data(tmp_path, has_photographs):
    write_photos(tmp_path / "photos", 2)
    photographs = ["--photographs", tmp_path / "photos"] if has_photographs else []
    run_script("ssd_data", tmp_path / "data", "--count=3", *photographs)
    output = run_script("ssd", tmp_path / "data")
    assert "images (32, 3, 300, 300), boxes (32, 8732, 4), labels (32, 8732)" in output


def test_ssd_boxes_stay_on_their_objects(tmp_path):
    pixels = np.zeros((200, 320, 3), "uint8")
    pixels[30:140, 40:170] = 255
    (tmp_path / "images").mkdir()
    Image.fromarray(pixels).save(tmp_path / "images" / "a.jpg", quality=95)
    document = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 320, "height": 200}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 9, "bbox": [40, 30, 130, 110]}],
        "categories": [{"id": 4}, {"id": 9}],
    }
    (tmp_path / "annotations.json").write_text(json.dumps(document))

    images, boxes, labels = first_batch("ssd", str(tmp_path), batch_size=24)
    found = set()
    for image, encoded, names in zip(images, boxes, labels, strict=True):
        assert set(names) == {0, 2}
        [(x, y, width, height)] = np.unique(300 * encoded[names > 0], axis=0)
        rows, columns = np.nonzero(image[1] > 0.2)
        drawn = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        expected = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
        assert drawn == pytest.approx(expected, abs=4)
        found.add(tuple(drawn))
    assert len(found) > 12


def test_3d_labels_stay_on_their_voxels(tmp_path):
    run_script("segmentation_3d_data", tmp_path, "--count=3", "--side=40")
    assert "labels (2, 1, 32, 32, 32)" in run_script("segmentation_3d", tmp_path, "--side=32")

    images, labels = first_batch("segmentation_3d", str(tmp_path), 32, batch_size=24)
    assert (images.dtype, labels.dtype) == ("float32", "uint8")
    assert len({patch.tobytes() for patch in labels}) == 24
    for image, patch in zip(images, labels, strict=True):
        # A scan is its labels plus noise, so a shift by one voxel makes the two less alike.
        shifted = [np.roll(patch, step, axis) for step in (-1, 1) for axis in (1, 2, 3)]
        likeness = [np.vdot(image, other) for other in [patch, *shifted]]
        assert np.argmax(likeness) == 0
