"""Small datasets, and short ways to read them."""

import io
import itertools
import random
import tarfile
import weakref

import numpy as np
from support import build

import stoker
from stoker import fn

OPEN_PIPELINES = weakref.WeakSet()

ODD_NAMES = [
    "with space.jpg",
    "a+b.jpg",
    "100%.jpg",
    "%41.jpg",
    "größe 猫.jpg",
    "a&amp;b=c.jpg",
    "what?#.jpg",
    'it\'s "so" <b>.jpg',
    "c:d;e,(f)~*@!$.jpg",
]


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def tar_of(contents):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for index, content in enumerate(contents):
            member = tarfile.TarInfo(f"{index:05}.bin")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def bytes_of(batch):
    return [np.array(sample).tobytes() for sample in batch]


def built(graph, **options):
    pipe = build(graph, **options)
    OPEN_PIPELINES.add(pipe)
    pipe.build()
    return pipe


def first_epoch(pipe):
    """Each sample's outputs as bytes. The pipeline's reader must be named "reader"."""
    size, samples = pipe.epoch_size("reader"), []
    while len(samples) < size:
        samples += zip(*map(bytes_of, pipe.run()), strict=True)
    return samples[:size]


def files_pipeline(urls, **options):
    options = {"batch_size": len(urls), "prefetch_queue_depth": 1} | options
    return built(lambda: fn.readers.file(files=urls, name="reader")[0], **options)


def read_files(urls, **options):
    return [content for (content,) in first_epoch(files_pipeline(urls, **options))]


def read_files_twice(urls):
    """A warning from one batch is given when the next is asked for."""
    pipe = files_pipeline(urls)
    pipe.run()
    return bytes_of(pipe.run()[0])


def read_file(url):
    """With one request, where a pipeline would read ahead into later epochs."""
    return np.asarray(stoker.eager.io.file.read(np.frombuffer(url.encode(), "uint8"))).tobytes()


def read_folder(url):
    """Each file's content and label."""
    pipe = built(lambda: fn.readers.file(file_root=url, name="reader"), batch_size=16)
    return [(content, int.from_bytes(label, "little")) for content, label in first_epoch(pipe)]


def tar_pipeline(urls, **arguments):
    return built(
        lambda: fn.readers.webdataset(paths=urls, ext="bin", name="reader", **arguments),
        batch_size=4,
    )


def read_tar(urls, **arguments):
    return [content for (content,) in first_epoch(tar_pipeline(urls, **arguments))]


def at_first(count, fault):
    """Spoils only the first `count` answers."""
    numbers = itertools.count()
    return lambda request, answer: fault(request, answer) if next(numbers) < count else None
