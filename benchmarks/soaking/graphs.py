"""Graphs over the datasets. Each gives a result and each sample's number."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stoker import fn, types
from stoker.auto_aug import rand_augment

from .datasets import Sentences


@dataclass(frozen=True)
class Place:
    """The datasets' folder, and where a server has it."""

    root: str
    url: str


@dataclass(frozen=True)
class Workload:
    graph: Callable[[Place], tuple[Any, ...]]
    #: A third output is then the id of the worker that made the sample.
    has_workers: bool = False
    can_be_serialized: bool = True
    has_conditionals: bool = False


def _classified(encoded: Any) -> Any:
    images = fn.resize(fn.decoders.image_random_crop(encoded), size=[24, 24])
    return fn.crop_mirror_normalize(images, mirror=fn.random.coin_flip(), mean=128.0, std=64.0)


def _thumbnails(encoded: Any) -> Any:
    return fn.resize(fn.decoders.image(encoded), size=[32, 32])


def folder(place: Place) -> tuple[Any, ...]:
    encoded, numbers = fn.readers.file(file_root=f"{place.root}/images", random_shuffle=True)
    return _classified(encoded), numbers


def remote_folder(place: Place) -> tuple[Any, ...]:
    encoded, numbers = fn.readers.file(file_root=f"{place.url}/images/", random_shuffle=True)
    return _classified(encoded), numbers


def zipped(place: Place) -> tuple[Any, ...]:
    encoded, numbers = fn.readers.file(file_root=f"{place.root}/images.zip", random_shuffle=True)
    return rand_augment.rand_augment(_thumbnails(encoded), n=1, m=9), numbers


def _shard(path: str) -> tuple[Any, ...]:
    encoded, numbers = fn.readers.webdataset(paths=path, ext=["jpg", "cls"], random_shuffle=True)
    images = fn.rotate(_thumbnails(encoded), angle=fn.random.uniform(range=[-30, 30]))
    images = fn.gaussian_blur(fn.color_twist(images, hue=20, contrast=1.2), sigma=1.0)
    return fn.pad(fn.jpeg_compression_distortion(fn.noise.gaussian(images))), numbers


def shard(place: Place) -> tuple[Any, ...]:
    return _shard(f"{place.root}/images.tar.gz")


def remote_shard(place: Place) -> tuple[Any, ...]:
    return _shard(f"{place.url}/images.tar.gz")


def detection(place: Place) -> tuple[Any, ...]:
    encoded, boxes, labels, numbers = fn.readers.coco(
        annotations_file=f"{place.root}/annotations.json", ratio=True, ltrb=True, image_ids=True
    )
    corner, size, boxes, labels = fn.random_bbox_crop(
        boxes, labels, bbox_layout="xyXY", scaling=[0.5, 1.0], aspect_ratio=[0.5, 2.0]
    )
    brightness = fn.reductions.mean(fn.decoders.image_slice(encoded, corner, size))
    boxes, _ = fn.box_encoder(fn.bb_flip(boxes, ltrb=True), labels, anchors=[0.1, 0.1, 0.6, 0.7])
    return boxes * brightness, numbers


def speech(place: Place) -> tuple[Any, ...]:
    encoded, numbers = fn.readers.file(file_root=f"{place.root}/sounds", random_shuffle=True)
    audio, _ = fn.decoders.audio(encoded, sample_rate=6000, downmix=True, quality=0)
    spectra = fn.spectrogram(fn.preemphasis_filter(audio), nfft=256, window_length=256)
    mel = fn.to_decibels(fn.mel_filter_bank(spectra, nfilter=16, sample_rate=6000))
    return fn.pad(fn.spec_augment(fn.normalize(mel, axes=[1]), layout="ft")), numbers


def volumes(place: Place) -> tuple[Any, ...]:
    arrays = fn.readers.numpy(file_root=f"{place.root}/arrays", random_shuffle=True)
    numbers = fn.cast(arrays[0, 0, 0], dtype=types.INT32)
    return fn.transpose(arrays[1:7, :6, :6] * 2 + 1, perm=[2, 0, 1]), numbers


def table(place: Place) -> tuple[Any, ...]:
    encoded, numbers = fn.readers.parquet(
        f"{place.root}/images.parquet",
        ["image", "number"],
        random_shuffle=True,
        cache_bytes=50_000,
        spill_dir=place.root,
    )
    return _classified(encoded), numbers


def python_step(place: Place) -> tuple[Any, ...]:
    encoded, numbers = fn.readers.file(file_root=f"{place.root}/images", random_shuffle=True)
    return fn.python_function(_thumbnails(encoded), function=lambda image: image[::2]), numbers


def sentences(_: Place) -> tuple[Any, ...]:
    tokens, numbers, workers = fn.readers.dataset(Sentences(), num_outputs=3, random_shuffle=True)
    return fn.pad_sequence(tokens, max_length=128)[0], numbers, workers


def source_sample(info: types.SampleInfo) -> tuple[Any, int]:
    """For a parallel source: the sample's place in its epoch, and the worker's id."""
    return info.idx_in_epoch, os.getpid()


WORKLOADS = {
    workload.graph.__name__: workload
    for workload in [
        *map(Workload, [folder, remote_folder, shard, remote_shard, detection, speech, volumes]),
        Workload(zipped, has_conditionals=True),
        Workload(table, can_be_serialized=False),
        Workload(python_step, can_be_serialized=False),
        Workload(sentences, has_workers=True, can_be_serialized=False),
    ]
}
