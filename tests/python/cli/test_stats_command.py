from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from cli_support import json_of, text_of, truncate, write_job
from PIL import Image


def test_a_folder_agrees_with_pillow_and_numpy(photos):
    for path, mode in zip(photos, ("L", "P", "RGB"), strict=False):
        Image.open(path).convert(mode).save(path, "PNG")
    Path("photos/empty").mkdir()
    truncate(photos[-1])
    images = [np.asarray(Image.open(path).convert("RGB")) for path in photos[:-1]]
    pixels = np.concatenate([image.reshape(-1, 3) for image in images]).astype(float)

    result = json_of("stats", "photos", "--batch-size", 5, code=1)
    pictures, labels = result["outputs"]
    (values,) = pictures["values"]
    assert values["count"] == len(pixels)
    np.testing.assert_allclose(values["mean"], pixels.mean(0), rtol=1e-9)
    np.testing.assert_allclose(values["std"], pixels.std(0), rtol=1e-9)
    assert pictures["extents"] == [
        {"min": min(axis), "median": np.median(axis), "max": max(axis)}
        for axis in zip(*(image.shape for image in images), strict=True)
    ]
    assert pictures["different_shapes"] == len({image.shape for image in images})
    counts = Counter(path.parent.name for path in photos[:-1])
    assert labels["classes"] == [
        {"label": label, "name": name, "count": counts[name]}
        for label, name in enumerate(["class0", "class1", "empty"])
    ]
    assert len(result["bad_samples"]) == 1

    text = text_of("stats", "photos", code=1)
    assert f"mean      [{pixels[:, 0].mean():.5g}, " in text
    assert f", or [{pixels[:, 0].std() / 255:.5g}, " in text
    assert "3 classes of 0 to 6 samples" in text
    assert "Measured 11 samples. Left out 1 bad sample" in text


def test_each_output_of_a_function_is_measured():
    target = write_job("""
        def sample(index):
            planes = np.random.default_rng(index).normal(1e6, 2, (2, 3, index))
            return planes, np.arange(index) % 3 == 0, index % 3, np.float32("nan"), {"id": index}

        @pipeline_def(batch_size=4, py_num_workers=0)
        def graph():
            planes, *others = fn.readers.dataset([sample(index) for index in range(7)])
            return fn.reshape(planes, layout="CHW"), *others
    """)
    planes, flags, labels, undefined, objects = json_of("stats", target)["outputs"]
    drawn = [np.random.default_rng(index).normal(1e6, 2, (2, 3, index)) for index in range(7)]
    whole = np.concatenate(drawn, axis=2)
    np.testing.assert_allclose(planes["values"][0]["mean"], whole.mean((1, 2)), rtol=1e-12)
    np.testing.assert_allclose(planes["values"][0]["std"], whole.std((1, 2)), rtol=1e-8)
    assert planes["extents"][2] == {"min": 0, "median": 3, "max": 6}
    assert flags["values"][0]["mean"] == [pytest.approx(9 / 21)]
    assert [each["count"] for each in labels["classes"]] == [3, 2, 2]
    assert undefined["values"][0]["mean"] == [None]
    assert (objects["dtype"], objects["values"]) == ("object", [])
    assert "Output 4: object" in text_of("stats", target)


def test_samples_with_other_channels_are_measured_apart():
    Path("mixed").mkdir()
    Image.new("L", (2, 2), 7).save("mixed/grey.png")
    Image.new("RGB", (3, 1), (1, 2, 3)).save("mixed/colour.png")
    target = write_job("""
        @pipeline_def
        def graph():
            files, _ = fn.readers.file(file_root="mixed")
            return fn.decoders.image(files, output_type=stoker.types.ANY_DATA)
    """)
    assert json_of("stats", target)["outputs"][0]["values"] == [
        {"count": 4, "mean": [7], "std": [0]},
        {"count": 3, "mean": [1, 2, 3], "std": [0, 0, 0]},
    ]


def test_many_classes_are_abridged_only_in_text():
    target = write_job("""
        @pipeline_def(py_num_workers=0)
        def graph():
            return fn.readers.dataset([label for label in range(30) for _ in range(label + 1)])
    """)
    assert "(10 more; --json lists all)" in text_of("stats", target)
    classes = json_of("stats", target)["outputs"][0]["classes"]
    assert [each["count"] for each in classes] == list(range(1, 31))


def test_no_good_sample_gives_no_figures(photos):
    for path in photos:
        truncate(path)
    result = json_of("stats", "photos", code=1)
    assert (result["outputs"], len(result["bad_samples"])) == ([], 12)
