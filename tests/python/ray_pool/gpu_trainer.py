"""gpu_trainer.py FOLDER PHOTO...: compares pipelines that use a GPU, with and without a pool."""

import sys
import time
from pathlib import Path

import ray
from gpu.cuda_support import call_counts
from pool_datasets import Watched
from pool_support import assert_as_local
from support import build, wait_until

import stoker
from stoker import fn, types

FOLDER, PHOTOS = Path(sys.argv[1]), sys.argv[2:11]


def augmenting(**decoding):
    jpegs, labels = fn.readers.file(files=PHOTOS, random_shuffle=True)
    images = fn.decoders.image_crop(jpegs, crop=[8, 8], device="mixed", **decoding)
    if fn.random.coin_flip(dtype=types.BOOL):
        images = fn.brightness(images, brightness=fn.random.uniform(range=[0.5, 1.5]))
    return fn.crop_mirror_normalize(images, mirror=fn.random.coin_flip()), labels


def back_on_the_host():
    """A sample that is bad after the GPU sends its batch to an actor again."""

    def refuse_six(label):
        if label[0] == 6:
            raise stoker.DataError("six")
        return label

    images, labels = augmenting()
    return images, fn.python_function(labels.gpu() + 0, function=refuse_six)


def uploads_since(before):
    return call_counts()["uploads"] - before


def check_device_memory_is_bounded(pool):
    """Ten batches are made ahead, but only four are uploaded."""

    def pipeline(dataset, depth):
        options = {"prefetch_queue_depth": depth, "py_num_workers": 0}
        return build(lambda: fn.readers.dataset(dataset, 2)[0].gpu(), **options)

    before = uploads_since(0)
    pipeline([(0, 0)], depth=1).run()  # Its dataset is read only during `run`.
    for_one = uploads_since(before)
    dataset, before = Watched(FOLDER, 100), uploads_since(0)
    with stoker.Loader(pipeline(dataset, depth=10), ["index"], pool=pool) as loader:
        next(iter(loader))
        wait_until(lambda: len(dataset.reads()) == 2 * (1 + 10))
        wait_until(lambda: uploads_since(before) >= for_one * (1 + 4))
        time.sleep(0.3)
        assert 0 < uploads_since(before) == for_one * (1 + 4)


ray.init(logging_level="error")
pool = stoker.ray.Pool(1)
for graph, on_error in [
    (augmenting, "skip"),
    (lambda: augmenting(decode_on_gpu=True), "substitute"),
    (back_on_the_host, "substitute"),
]:
    options = {"batch_size": 4, "on_error": on_error, "enable_conditionals": True}
    assert_as_local(pool, lambda g=graph, o=options: build(g, **o), ["images", "labels"])
check_device_memory_is_bounded(pool)
