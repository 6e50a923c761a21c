import atexit
import json
import shutil
import tempfile
import wave

import numpy as np

from . import case


def _noise(x, shape):
    return x.rng.uniform(-1, 1, shape).astype("float32")


def _length(x):
    """Of a transform: a power of two, one with small factors, or any. DALI refuses 1 and 2."""
    return x.one_of(2 ** x.integer(2, 9), x.one_of(60, 100, 400, 441), x.integer(3, 300))


def _preemphasis(x, source, **options):
    channels = x.one_of([], [1], [2])
    # To reflect a single element, DALI reads past it.
    audio = x.data(
        lambda: x.array([x.integer(2, 3000), *channels], source), "tc"[: 1 + len(channels)]
    )
    options |= x.some(
        preemph_coeff=x.argument(lambda: x.real(-1, 1)), border=x.one_of("zero", "clamp", "reflect")
    )
    return x.fn.preemphasis_filter(audio, **options)


@case(2e-7)
def preemphasis_filter(x):
    return _preemphasis(x, x.one_of("float32", "float64"), **x.some(dtype=x.dtype("float64")))


@case(1e-2)
def preemphasis_filter_of_integers(x):
    return _preemphasis(x, x.one_of("uint8", "int8", "int16", "uint16", "int32", "int64"))


@case()
def preemphasis_filter_to_integers(x):
    return _preemphasis(x, "int16", dtype=x.dtype(x.one_of("int16", "uint8", "int32")))


@case(seeds=100)
def nonsilent_region(x):
    dtype = x.one_of("float32", "float32", "int16", "int8", "int32")
    peak = 1 if dtype == "float32" else 100

    def make():
        size = x.integer(1, 6000)
        swell = np.exp(-(((np.arange(size) / size - x.real(0, 1)) * x.real(1, 8)) ** 2))
        return (peak * swell * _noise(x, size)).astype(dtype)

    window = x.one_of(x.integer(1, 100), x.integer(100, 3000))
    return x.fn.nonsilent_region(
        x.data(make),
        # DALI keeps a running sum in float32, whose drift moves the edges at lower cutoffs.
        cutoff_db=x.real(-25, -1),
        window_length=window,
        reset_interval=window,
        **x.some(reference_power=peak**2 * x.real(0.01, 3)),
    )


@case(2e-5, relative=2e-5)
def spectrogram(x):
    nfft = _length(x)
    window = x.one_of(nfft, x.integer(1, nfft))
    is_centred = x.flag()
    shape = x.one_of([-1], [-1, 1], [1, -1])
    # Unless frames are centred, DALI refuses most clips that are shorter than one.
    least = 1 if is_centred else window
    audio = x.data(lambda: _noise(x, least + x.integer(0, 600)).reshape(shape) / window**0.5)
    return x.fn.spectrogram(
        audio,
        window_length=window + x.one_of(0, 0.75),
        window_step=x.integer(1 + nfft // 16, 2 * nfft) + x.one_of(0, 0.5),
        center_windows=is_centred,
        **({} if nfft == window and x.flag() else {"nfft": nfft}),
        **x.some(
            window_fn=_noise(x, window).tolist(),
            power=x.integer(1, 2),
            reflect_padding=x.flag(),
            layout=x.one_of("ft", "tf"),
        ),
    )


@case(5e-5, relative=2e-5, gpu=False)
def power_spectrum(x):
    rank = x.integer(1, 3)
    axis = x.integer(0, rank - 1)

    def make():
        shape = [x.integer(1, 20) for _ in range(rank)]
        shape[axis] = _length(x) * (x.one_of(1, 8) if rank == 1 else 1)
        return _noise(x, shape) / shape[axis] ** 0.5

    # DALI takes every negative axis for the last.
    axis_argument = x.one_of(axis, -1) if axis == rank - 1 else axis
    options = x.some(nfft=_length(x), power=x.integer(1, 2))
    return x.fn.power_spectrum(x.data(make), axis=axis_argument, **options)


# DALI places the triangles' corners in float32.
@case(1e-4, relative=1e-4)
def mel_filter_bank(x):
    layout = x.one_of("ft", "tf", "f", "cft", "ctf", "ftc")
    bins = x.one_of(129, 201, 257, x.integer(20, 100))
    extents = {"f": (bins, bins), "t": (1, 40), "c": (1, 2)}
    data = x.data(
        lambda: x.array([x.integer(*extents[axis]) for axis in layout], "float32"),
        None if layout in ("f", "ft", "cft") and x.flag() else layout,
    )
    rate = x.one_of(8000, 16000, 22050, 44100)
    return x.fn.mel_filter_bank(
        data,
        sample_rate=rate,
        **x.some(
            nfilter=x.integer(1, 80),
            freq_low=x.real(0, rate / 8),
            freq_high=x.real(rate / 4, rate / 2),
            mel_formula=x.one_of("slaney", "htk"),
            normalize=x.flag(),
        ),
    )


@case(2e-5, relative=1e-6)
def to_decibels(x):
    rank = x.integer(1, 3)

    def make():
        shape = [x.integer(1, 20) for _ in range(rank)]
        return (10 ** (9 * _noise(x, shape)) * (_noise(x, shape) > -0.8)).astype("float32")

    options = x.some(
        multiplier=x.one_of(x.real(8, 20), 1.0, 2.3),
        reference=10 ** x.real(-3, 3),
        cutoff_db=x.real(-120, -10),
    )
    return x.fn.to_decibels(x.data(make, x.one_of(None, "cft"[-rank:])), **options)


@case(1e-4, relative=1e-5)
def mfcc(x):
    rank = x.integer(2, 3)  # DALI refuses one axis.
    axis, bands, kind = x.integer(0, rank - 1), x.integer(2, 64), x.integer(1, 4)
    data = x.data(
        lambda: _noise(x, [bands if a == axis else x.integer(1, 20) for a in range(rank)]),
        x.one_of(None, "cft"[-rank:]),
    )
    options = x.some(
        n_mfcc=x.integer(1, 40), normalize=kind > 1 and x.flag(), lifter=x.real(-5, 25)
    )
    return x.fn.mfcc(data, axis=axis, dct_type=kind, **options)


@case(1e-4, seeds=20, gpu=False, batch_size=6)
def nemo_asr(x):
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    dtype = x.one_of("float32", "int16")
    with open(f"{folder}/manifest.json", "w") as manifest:
        for index in range(5):
            entry = {"audio_filepath": f"{folder}/{index}.wav"}
            channels = x.integer(1, 2) if dtype == "float32" else 1
            with wave.open(entry["audio_filepath"], "w") as file:
                file.setparams((channels, 2, x.one_of(8000, 11025), 0, "NONE", ""))
                file.writeframes(x.array([x.integer(1000, 2000), channels], "int16").tobytes())
            entry |= x.some(text="é " * index, offset=x.real(0, 0.08), duration=x.real(0.01, 0.3))
            print(json.dumps(entry | ({"duration": 0.1} if index == 3 else {})), file=manifest)
    return x.fn.readers.nemo_asr(
        manifest_filepaths=[manifest.name],
        dtype=x.dtype(dtype),
        **x.some(
            downmix=x.flag(),
            read_sample_rate=x.flag(),
            read_text=x.flag(),
            read_idxs=x.flag(),
            min_duration=x.real(0, 0.09),
            max_duration=x.real(0.11, 0.3),
        ),
    )
