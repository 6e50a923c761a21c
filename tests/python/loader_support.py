"""Small datasets whose samples say which they are."""

import numpy as np
from support import build, write_photos

import stoker
from stoker import fn

NAMES = ["labels", "noise"]


def numbered(path, size, reading=None, **options):
    """Sample `i` has the label `i` and a random number. All of them are the file `path`."""

    def graph():
        labels = fn.readers.file(files=[path] * size, name="data", **(reading or {}))[1]
        return labels, fn.random.uniform(range=[0, 1])

    return build(graph, **options)


def numbered_loader(path, size, reading=None, framework="numpy", last_batch="partial", **options):
    return stoker.Loader(numbered(path, size, reading, **options), NAMES, framework, last_batch)


def labels(batches):
    return [np.asarray(batch.labels).ravel().tolist() for batch in batches]


def samples(batch):
    """The index and the random number of each valid sample."""
    assert batch.labels.ravel().tolist() == batch.indices.tolist()
    pairs = zip(batch.indices.tolist(), batch.noise.ravel().tolist(), strict=True)
    return [pair for pair, is_valid in zip(pairs, batch.valid, strict=True) if is_valid]


def spoil(paths, indices):
    """Cuts some of the photos short, and puts text in place of the others."""
    for turn, index in enumerate(indices):
        data = paths[index].read_bytes()
        paths[index].write_bytes(b"not a photo" if turn % 2 else data[: len(data) * 2 // 3])


def thumbnails(paths, device="cpu", reading=None, **options):
    def graph():
        jpegs, labels = fn.readers.file(files=paths, name="data", **(reading or {}))
        return fn.resize(fn.decoders.image(jpegs, device=device), size=[4, 4]), labels

    return build(graph, **options)


def partly_spoilt(folder, count, bad, device="cpu"):
    """The photos' paths, and the thumbnails that they gave while all were good."""
    paths = write_photos(folder, count)
    good = thumbnails(paths, device, batch_size=count).run()[0].as_cpu().as_array()
    spoil(paths, bad)
    return paths, good
