import json
from pathlib import Path

import numpy as np
import pytest
from older_support import dali_python, output_of
from PIL import Image
from support import write_photos

PROGRAMS = Path(__file__).parent / "older_programs.py"


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos"), 5)


@pytest.fixture(scope="module")
def results(photos):
    return json.loads(output_of(PROGRAMS, photos[0].parents[1], "--stoker"))


def test_they_run_with_stoker(results, photos):
    validation = results["subclass_with_old_names"]
    assert validation["exact"] == [[5, 2, False, [None, None]], ["", "int64", [3, 1], [0, 0, 0]]]
    assert validation["images"][:3] == ["CHW", "float32", [3, 3, 8, 8]]

    *_, shape, values = results["composed_operators"]["images"]
    image = np.asarray(Image.open(photos[0]))
    top, left = (image.shape[0] - 4) // 2, (image.shape[1] - 3) // 2
    expected = image[top : top + 5, left : left + 4].transpose(2, 0, 1)
    np.testing.assert_allclose(np.reshape(values, shape)[0] * 64, expected, atol=1)

    steps = [entry[0] for entry in results["scheduled_and_copied_out"]["exact"] if entry[0] != "s"]
    assert steps == [[[0], [1]], [[2], [3]], [[4], [5]]]

    epochs = results["iterator_of_ones_own"]["exact"][4::5]
    whole, first = [[[0, 0, 0, 1, 1]]], [[[0, 0]], [[0, 1]]]
    assert epochs == [[*first, [[1, 1]]], whole, first, whole, [*first, [[1]]], whole]


def test_dali_gives_the_same(results, photos):
    expected = json.loads(output_of(PROGRAMS, photos[0].parents[1], python=dali_python()))
    for name, result in results.items():
        assert result["exact"] == expected[name]["exact"], name
        if "images" in result:
            assert result["images"][:3] == expected[name]["images"][:3], name
            # Both programs divide by 64, so this is one step of a byte.
            difference = np.subtract(result["images"][3], expected[name]["images"][3])
            assert np.abs(difference).max() <= 1.01 / 64, name
