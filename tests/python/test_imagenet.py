"""The main job, end to end."""

import hashlib

import numpy as np
import pytest
from PIL import Image
from support import build, write_photos

import stoker
from stoker import _native, fn

MEAN, STD = [124.0, 116.0, 104.0], [58.0, 57.0, 57.5]


def training(root, **options):
    def graph():
        jpegs, labels = fn.readers.file(file_root=root, random_shuffle=True)
        images = fn.resize(fn.decoders.image_random_crop(jpegs), size=[32, 32])
        mirror = fn.random.coin_flip()
        return fn.crop_mirror_normalize(images, mean=MEAN, std=STD, mirror=mirror), labels

    return build(graph, **{"batch_size": 5} | options)


def digest(pipe, batches=8):
    arrays = [output.as_array() for _ in range(batches) for output in pipe.run()]
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def test_validation_agrees_with_pillow_and_with_the_steps_run_apart(tmp_path):
    paths = write_photos(tmp_path, 6)

    def graph(keep_steps):
        decoded = fn.decoders.image(fn.readers.file(file_root=tmp_path)[0])
        resized = fn.resize(decoded, size=[64, 60])
        result = fn.crop_mirror_normalize(resized, crop=[40, 40], mean=MEAN, std=STD)
        return (result, resized, decoded) if keep_steps else result

    fused = build(lambda: graph(False), batch_size=6).run()[0]
    apart = build(lambda: graph(True), batch_size=6).run()[0]
    np.testing.assert_array_equal(fused.as_array(), apart.as_array())
    for path, sample in zip(paths, fused, strict=True):
        expected = np.asarray(Image.open(path).resize((60, 64), Image.BILINEAR))[12:52, 10:50]
        pixels = np.asarray(sample).transpose(1, 2, 0) * STD + MEAN
        np.testing.assert_allclose(pixels, expected, atol=1.01)
        assert sample.source_info() == str(path)


def test_output_is_the_same_at_any_thread_count_and_depth_and_when_loaded(tmp_path):
    write_photos(tmp_path, 13)
    expected = digest(training(tmp_path, num_threads=1, prefetch_queue_depth=1))
    assert digest(training(tmp_path, num_threads=7, prefetch_queue_depth=5)) == expected
    assert digest(stoker.Pipeline.deserialize(training(tmp_path).serialize())) == expected
    assert digest(training(tmp_path, seed=2)) != expected


def test_steady_state_allocates_no_tensor_memory(tmp_path):
    write_photos(tmp_path, 10)
    pipe = training(tmp_path, num_threads=1)
    held = [pipe.run() for _ in range(8)]
    del held
    allocations = _native.system_allocation_count()
    for _ in range(100):
        pipe.run()[0].as_array()
    assert _native.system_allocation_count() == allocations


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-300]),
        lambda path: path.write_text("Just some text, long enough to look at."),
        lambda path: path.unlink(),
    ],
    ids=["empty", "truncated", "not an image", "missing"],
)
def test_a_bad_file_costs_one_batch_an_epoch(tmp_path, spoil):
    bad = write_photos(tmp_path, 10)[3]
    pipe = training(tmp_path)
    pipe.build()
    spoil(bad)
    for _ in range(5):
        errors = []
        for _ in range(2):
            try:
                assert pipe.run()[0].as_array().shape == (5, 3, 32, 32)
            except stoker.DataError as error:
                errors.append(str(error))
        assert len(errors) == 1
        assert errors[0].count(str(bad)) == 1
        assert f"({__file__}:" in errors[0]
