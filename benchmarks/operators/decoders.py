"""The files repeat, as in later epochs. STOKER_JPEG_INDEX_MEMORY_BUDGET=0 times a first one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import Inputs, benchmark
from ._files import picture, recording, volume


def _encoded(x: Inputs, make: Callable[[], bytes]) -> Any:
    return x.data(lambda: np.frombuffer(make(), "uint8").copy())


def _pictures(x: Inputs, kind: str = "JPEG") -> Any:
    return _encoded(x, lambda: picture(x, kind))


@benchmark
def jpeg(x: Inputs) -> Any:
    return x.fn.decoders.image(_pictures(x))


@benchmark
def jpeg_to_grey(x: Inputs) -> Any:
    return x.fn.decoders.image(_pictures(x), output_type=x.types.GRAY)


@benchmark
def png(x: Inputs) -> Any:
    return x.fn.decoders.image(_pictures(x, "PNG"))


@benchmark
def bmp(x: Inputs) -> Any:
    return x.fn.decoders.image(_pictures(x, "BMP"))


@benchmark
def tiff(x: Inputs) -> Any:
    return x.fn.decoders.image(_pictures(x, "TIFF"))


@benchmark
def webp(x: Inputs) -> Any:
    return x.fn.decoders.image(_pictures(x, "WEBP"))


@benchmark
def image_crop(x: Inputs) -> Any:
    return x.fn.decoders.image_crop(_pictures(x), crop=[224, 224])


@benchmark
def image_random_crop(x: Inputs) -> Any:
    return x.fn.decoders.image_random_crop(_pictures(x))


@benchmark
def image_slice(x: Inputs) -> Any:
    return x.fn.decoders.image_slice(_pictures(x), start=[20, 30], shape=[224, 224])


@benchmark
def peek_image_shape(x: Inputs) -> Any:
    return x.fn.peek_image_shape(_pictures(x))


@benchmark
def numpy(x: Inputs) -> Any:
    return x.fn.decoders.numpy(_encoded(x, volume))


@benchmark
def audio(x: Inputs) -> Any:
    return x.fn.decoders.audio(_encoded(x, lambda: recording(x)))


@benchmark
def audio_to_int16(x: Inputs) -> Any:
    return x.fn.decoders.audio(_encoded(x, lambda: recording(x)), dtype=x.types.INT16)


@benchmark
def audio_downmixed(x: Inputs) -> Any:
    return x.fn.decoders.audio(_encoded(x, lambda: recording(x, 44100, 2)), downmix=True)


@benchmark
def audio_resampled(x: Inputs) -> Any:
    return x.fn.decoders.audio(_encoded(x, lambda: recording(x, 44100)), sample_rate=16000)


@benchmark
def audio_resample(x: Inputs) -> Any:
    return x.fn.audio_resample(x.audio(), in_rate=16000, out_rate=22050)


@benchmark
def audio_resample_speed(x: Inputs) -> Any:
    return x.fn.audio_resample(x.audio(), scale=x.data(lambda: np.float32(x.rng.uniform(0.9, 1.1))))
