import numpy as np

from . import case, random_case
from ._files import bytes_of, encode, npy, wav
from ._tensors import NUMBERS, shape_of
from .images import coordinates, measure_window, random_window, window


def _picture(x):
    pixels, kind = x.array([x.integer(16, 50), x.integer(16, 50), 3]), x.one_of(0, 0, 0, 1, 2)
    if kind == 0:
        options = {"quality": x.integer(30, 95), "subsampling": x.integer(0, 2)}
        return encode(pixels, "JPEG", x.one_of("RGB", "RGB", "L"), progressive=x.flag(), **options)
    if kind == 1:
        return encode(pixels, "PNG", x.one_of("RGB", "RGBA", "L", "P", "1"))
    kind = x.one_of("BMP", "TIFF", "PPM", "WEBP")
    # DALI makes a grey TIFF white in YCbCr.
    return encode(pixels, kind, "RGB" if kind == "TIFF" else x.one_of("RGB", "L"))


def _options(x):
    device = "mixed" if x.device == "gpu" else "cpu"
    return x.some(output_type=x.one_of(x.types.RGB, x.types.BGR)) | {"device": device}


def _pictures(x):
    return bytes_of(x, lambda: _picture(x))


@case()
def image(x):
    return x.fn.decoders.image(_pictures(x), **_options(x))


@case(1, gpu=False)
def image_in_other_colours(x):
    return x.fn.decoders.image(_pictures(x), output_type=x.one_of(x.types.GRAY, x.types.YCbCr))


@case(seeds=20, gpu=False)
def image_as_stored(x):
    def make():
        kind, mode = x.one_of(("JPEG", "L"), ("PNG", "L"), ("PNG", "RGBA"), ("TIFF", "RGB"))
        return encode(x.array([*shape_of(x, 2, 1, 20), 4]), kind, mode)

    return x.fn.decoders.image(bytes_of(x, make), output_type=x.types.ANY_DATA)


@case()
def image_crop(x):
    return x.fn.decoders.image_crop(_pictures(x), **_options(x), **window(x, False, 16))


@case()
def image_slice(x):
    options = _options(x) | x.one_of({}, {"axes": [0, 1]}, {"axis_names": "HW"})
    start = x.host(lambda: [x.real(0, 0.4), x.real(0, 0.4)])
    shape = x.host(lambda: [x.real(0.1, 0.5), x.real(0.1, 0.5)])
    if x.flag():
        return x.fn.decoders.image_slice(_pictures(x), start, shape, **options)
    options |= x.one_of({"rel_start": start}, {"start": x.argument(lambda: shape_of(x, 2, 0))})
    options |= x.one_of({"rel_shape": shape}, {"shape": [8, 5]}, {"rel_end": [0.9, 0.7]})
    return x.fn.decoders.image_slice(_pictures(x), **options)


@random_case(measure_window, seeds=6, batch_size=600)
def image_random_crop(x):
    data = encode(coordinates(x), "BMP")
    return x.fn.decoders.image_random_crop(bytes_of(x, lambda: data), **random_window(x))


@case(seeds=20, gpu=False)
def peek_image_shape(x):
    return x.fn.peek_image_shape(
        _pictures(x), **x.some(dtype=x.dtype(x.one_of("int32", "float32")))
    )


@case(seeds=20, gpu=False)
def numpy(x):
    rank, dtype = x.integer(0, 3), x.one_of(*NUMBERS)
    files = bytes_of(x, lambda: npy(x.array(shape_of(x, rank), dtype)))
    return x.fn.decoders.numpy(files, **x.some(dtype=x.types.FLOAT))


def _tones(x, channels):
    """Low ones that fade in and out, since the two libraries' resampling filters differ."""
    length = x.integer(400, 900)
    phases = np.outer(np.arange(length), x.rng.uniform(0.02, 0.2, channels))
    return (0.5 * np.sin(phases) * np.hanning(length)[:, None]).astype("float32")


def _recordings(x):
    channels = x.integer(1, 3)
    return bytes_of(
        x, lambda: wav((_tones(x, channels) * 32767).astype("int16"), x.one_of(16000, 22050))
    )


@case(1e-6, seeds=20, gpu=False)
def audio(x):
    return x.fn.decoders.audio(_recordings(x), **x.some(downmix=True))


@case(1, seeds=10, gpu=False)
def audio_as_int16(x):
    return x.fn.decoders.audio(_recordings(x), dtype=x.types.INT16, **x.some(downmix=True))


@case(2e-3, seeds=20, gpu=False)
def audio_at_another_rate(x):
    rate = x.argument(lambda: x.one_of(8000.0, 16000.0, 44100.0))
    options = x.some(downmix=True, quality=x.real(50, 100))
    return x.fn.decoders.audio(_recordings(x), sample_rate=rate, **options)


@case(2e-3, gpu=False)
def audio_resample(x):
    channels, is_int16 = x.integer(0, 2), x.flag(0.3)

    def make():
        tones = _tones(x, channels) if channels else _tones(x, 1)[:, 0].copy()
        return (tones * 32767).astype("int16") if is_int16 else tones

    options = x.one_of(
        {"in_rate": 16000.0, "out_rate": x.argument(lambda: x.real(8000, 30000))},
        {"scale": x.argument(lambda: x.real(0.5, 2))},
        {"out_length": x.host(lambda: np.array(x.integer(400, 900), "int64"))},
    )
    options |= x.some(quality=x.real(50, 100))
    return x.fn.audio_resample(x.host(make), dtype=x.types.FLOAT, **options)
