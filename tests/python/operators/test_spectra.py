"""spectrogram, power_spectrum, mel_filter_bank and mfcc."""

import numpy as np
import pytest
import signal_support as reference
from signal_support import assert_close_to_peak, hann, noise
from support import build

from stoker import ArgumentError, eager, fn


def call(name, data, **arguments):
    return np.array(getattr(eager, name)(data, **arguments))


def in_pipeline(operator, samples, source_layout=None, threads=2, **arguments):
    def graph():
        return operator(fn.external_source(lambda: samples, layout=source_layout), **arguments)

    return build(graph, batch_size=len(samples), num_threads=threads).run()[0]


@pytest.mark.parametrize("nfft", [1, 2, 3, 34, 401, 400, 441, 512, 1102, 2048, 10_007, 16_384])
@pytest.mark.parametrize("frames", [1, 19])
def test_spectrogram_of_any_length(nfft, frames):
    step = nfft // 3 + 1
    clip = noise(frames * step - 1 or 1)
    got = call("spectrogram", clip, window_length=nfft, window_step=step)
    assert_close_to_peak(got, reference.spectrogram(clip, hann(nfft), step), 4e-6)


@pytest.mark.parametrize("layout", ["ft", "tf"])
@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("padding", ["reflect", "constant", None])
def test_spectrogram_arguments(layout, power, padding):
    clips, window = [noise(4001), noise(151), noise(900)], noise(151, seed=1)
    batch = in_pipeline(
        fn.spectrogram,
        clips,
        nfft=256,
        window_length=151,
        window_step=70,
        window_fn=window.tolist(),
        power=power,
        center_windows=padding is not None,
        reflect_padding=padding != "constant",
        layout=layout,
    )
    assert batch.layout() == layout
    for clip, got in zip(clips, batch, strict=True):
        expected = reference.spectrogram(clip, window, 70, 256, padding) ** (power / 2)
        assert_close_to_peak(np.array(got), expected if layout == "ft" else expected.T)


def test_spectrogram_of_short_and_silent_clips():
    assert call("spectrogram", noise(0)).shape == (257, 0)
    for size in [1, 2, 100]:
        clip = noise(size)
        assert_close_to_peak(call("spectrogram", clip), reference.spectrogram(clip, hann(512), 256))
        expected = reference.spectrogram(np.pad(clip, (0, 512 - size)), hann(512), 1, None, None)
        assert_close_to_peak(call("spectrogram", clip, center_windows=False), expected)
    assert call("spectrogram", noise(900), window_step=2**31 - 1).shape == (257, 1)
    for shape in [(900, 1), (1, 900)]:
        assert np.array_equal(call("spectrogram", noise(shape)), call("spectrogram", noise(900)))


def test_window_sizes_are_rounded_down():
    got = call("spectrogram", noise(2000), window_length=0.025 * 22050, window_step=0.01 * 22050)
    assert_close_to_peak(got, reference.spectrogram(noise(2000), hann(551), 220))


def test_a_frame_is_untouched_by_its_neighbours():
    clip = np.zeros(64 * 40, "float32")
    clip[64 * 20] = np.nan
    got = call("spectrogram", clip, window_length=64, window_step=64, center_windows=False)
    assert np.isnan(got[:, 20]).all()
    assert not np.delete(got, 20, axis=1).any()


def test_a_long_clip_gives_the_same_on_any_number_of_threads():
    def features(audio):
        power = fn.spectrogram(audio, window_length=256, window_step=16)
        return fn.mel_filter_bank(power, nfilter=20, sample_rate=16000)

    clip = noise(140_000)
    one, three = (np.array(in_pipeline(features, [clip], threads=n)[0]) for n in (1, 3))
    assert np.array_equal(one, three)
    power = reference.spectrogram(clip, hann(256), 16)
    assert_close_to_peak(one, reference.mel_matrix(20, 129, 16000) @ power)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((300,), 0), ((20_011,), -1), ((37, 50), 1), ((50, 37), 0), ((2, 1500, 2), -2), ((0, 8), 1)],
)
@pytest.mark.parametrize("nfft", [None, 32, 1024])
def test_power_spectrum(shape, axis, nfft):
    data = noise(shape)
    expected = np.abs(np.fft.rfft(data.astype("float64"), nfft, axis))
    for power in [1, 2]:
        got = call("power_spectrum", data, nfft=nfft, axis=axis, power=power)
        assert_close_to_peak(got, expected**power, 4e-6)


def test_power_spectrum_of_nothing_is_zero():
    assert call("power_spectrum", noise((2, 0)), nfft=4).tolist() == [[0, 0, 0]] * 2
    assert call("power_spectrum", noise(0)).tolist() == [0]


@pytest.mark.parametrize("formula", ["slaney", "htk"])
@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize(("filters", "low", "high"), [(80, 0, 0), (1, 300, 900), (400, 1200, 9000)])
def test_mel_filters(formula, normalize, filters, low, high):
    got = call(
        "mel_filter_bank",
        np.eye(201, dtype="float32"),
        nfilter=filters,
        sample_rate=16000,
        freq_low=low,
        freq_high=high,
        mel_formula=formula,
        normalize=normalize,
    )
    expected = reference.mel_matrix(filters, 201, 16000, low, high, formula, normalize)
    assert_close_to_peak(got, expected, 1e-7)


@pytest.mark.parametrize("layout", ["f", "ft", "tf", "cft", "ctf", "tfc"])
def test_mel_filters_find_the_frequency_axis(layout):
    sizes = [{"f": 65, "t": 85, "c": 2}, {"f": 33, "t": 3, "c": 1}, {"f": 65, "t": 0, "c": 2}]
    samples = [noise([size[axis] for axis in layout]) for size in sizes]
    axis = layout.index("f")
    for named in {layout, None} if layout in ("f", "ft", "cft") else [layout]:
        batch = in_pipeline(fn.mel_filter_bank, samples, named, nfilter=10)
        for data, got in zip(samples, batch, strict=True):
            matrix = reference.mel_matrix(10, data.shape[axis], 44100)
            expected = np.moveaxis(np.tensordot(matrix, data, (1, axis)), 0, axis)
            assert_close_to_peak(np.array(got), expected)


def test_mel_filters_on_few_bins_and_extreme_rates():
    for bins in [0, 1, 2]:
        assert np.abs(call("mel_filter_bank", noise((bins, 20)), nfilter=3)).max() < 1e-12
    for rate in [1e-30, 3e38]:
        assert np.isfinite(call("mel_filter_bank", noise((9, 2)), sample_rate=rate)).all()


def cosine_transform(kind, data):
    """From the Fourier transform of its symmetric extension."""
    if kind == 1:
        return np.fft.fft(np.concatenate([data, data[-2:0:-1]]), axis=0).real[: len(data)] / 2
    spread = np.zeros((8 * len(data), *data.shape[1:]))
    spread[int(kind != 3) : 2 * len(data) : 2] = data
    spread[0] /= 2
    return np.fft.fft(spread, axis=0).real[int(kind != 2) :: 2][: len(data)]


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_mfcc(kind):
    data = noise((23, 70))
    expected = cosine_transform(kind, data.astype("float64"))
    assert_close_to_peak(call("mfcc", data, dct_type=kind), expected[:20])
    assert_close_to_peak(call("mfcc", data.T.copy(), dct_type=kind, n_mfcc=99, axis=-1), expected.T)
    lifted = expected[:5] * (1 + 11 * np.sin(np.pi * np.arange(1, 6) / 22))[:, None]
    assert_close_to_peak(call("mfcc", data, dct_type=kind, n_mfcc=5, lifter=22), lifted)


@pytest.mark.parametrize("kind", [2, 3, 4])
def test_normalized_mfcc_is_orthonormal(kind):
    matrix = call("mfcc", np.eye(12, dtype="float32"), dct_type=kind, normalize=True)
    assert_close_to_peak(matrix @ matrix.T, np.eye(12))
    plain = cosine_transform(kind, np.eye(12))
    assert_close_to_peak(matrix[1:, 1:], plain[1:, 1:] * np.sqrt(2 / 12))


@pytest.mark.parametrize(
    ("name", "shape", "arguments", "message"),
    [
        ("spectrogram", (99, 2), {}, "one channel.*downmix=True"),
        ("spectrogram", (), {}, "one channel"),
        ("spectrogram", 99, {"nfft": 256}, "at least 'window_length', which is 512"),
        ("spectrogram", 99, {"nfft": 2**30}, "'nfft' must be from 1 to"),
        ("spectrogram", 99, {"window_length": 0}, "'window_length' must be from 1"),
        ("spectrogram", 99, {"window_length": 0.025}, "'window_length' must be from 1"),
        ("spectrogram", 99, {"window_length": np.nan}, "'window_length'"),
        ("spectrogram", 99, {"window_step": 1e30}, "'window_step' must be finite"),
        ("spectrogram", 99, {"window_step": 0}, "'window_step' must be positive"),
        ("spectrogram", 99, {"window_fn": [1, 1]}, "2 weights"),
        ("spectrogram", 99, {"window_length": 1, "window_fn": [np.nan]}, "finite"),
        ("spectrogram", 99, {"power": 3}, "'power' must be 1"),
        ("spectrogram", 99, {"layout": "HW"}, '"ft" or "tf"'),
        ("power_spectrum", 99, {"axis": 1}, "has 1 axes"),
        ("power_spectrum", 99, {"nfft": -1}, "'nfft' must be from 1 to"),
        ("mel_filter_bank", (), {}, "scalar"),
        ("mel_filter_bank", 99, {"nfilter": 2**30}, "'nfilter' must be from 1"),
        ("mel_filter_bank", 99, {"sample_rate": np.nan}, "'sample_rate'"),
        ("mel_filter_bank", 99, {"freq_low": 30_000}, "30000 and 22050"),
        ("mel_filter_bank", 99, {"freq_high": np.inf}, "freq_high"),
        ("mel_filter_bank", 99, {"mel_formula": "bark"}, "slaney"),
        ("mfcc", 99, {"n_mfcc": 0}, "'n_mfcc' must be positive"),
        ("mfcc", 99, {"dct_type": 5}, "1, 2, 3 or 4"),
        ("mfcc", 99, {"dct_type": 1, "normalize": True}, "2, 3 or 4"),
        ("mfcc", 1, {"dct_type": 1}, "two bands"),
        ("mfcc", 99, {"lifter": np.inf}, "finite"),
        ("mfcc", 9999, {"n_mfcc": 9999}, "limit"),
    ],
)
def test_mistakes(name, shape, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        call(name, noise(shape), **arguments)


def test_a_huge_output_is_refused():
    with pytest.raises(ArgumentError, match="limit"):
        in_pipeline(fn.spectrogram, [noise(9999), noise(9998)], nfft=2**22, window_step=1)


@pytest.mark.parametrize("name", ["spectrogram", "power_spectrum", "mel_filter_bank", "mfcc"])
def test_other_dtypes_are_refused_when_the_pipeline_is_built(name):
    with pytest.raises(ArgumentError, match="expected float32, but got int16"):
        build(lambda: getattr(fn, name)(np.zeros(9, "int16"))).build()


def test_a_layout_needs_an_axis_of_frequencies():
    with pytest.raises(ArgumentError, match='no axis "f"'):
        in_pipeline(fn.mel_filter_bank, [noise((9, 9))], "HW")
