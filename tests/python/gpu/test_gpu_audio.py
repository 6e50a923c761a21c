"""What the graphs that are compared with DALI leave out of the audio operators on a GPU."""

import numpy as np
import pytest
import signal_support as reference
from numpy.testing import assert_allclose, assert_array_equal
from signal_support import assert_close_to_peak, noise
from support import build

from stoker import ArgumentError, fn, types


def on_both(operator, samples, **arguments):
    """The CPU's samples and the GPU's."""

    def graph():
        data = fn.external_source(lambda: samples)
        return operator(data, **arguments), operator(data.gpu(), **arguments)

    pipe = build(graph, batch_size=len(samples), prefetch_queue_depth=1)
    return [[np.array(sample) for sample in batch.as_cpu()] for batch in pipe.run()]


@pytest.mark.parametrize("nfft", [1, 2, 101, 400, 441, 512, 8192])
def test_spectrogram_of_any_length(nfft):
    clips = [noise(nfft + 1), noise(0), noise(1)]
    _, got = on_both(fn.spectrogram, clips, window_length=nfft, window_step=nfft)
    assert got[1].shape == (nfft // 2 + 1, 0)
    for index in [0, 2]:
        expected = reference.spectrogram(clips[index], reference.hann(nfft), nfft)
        assert_close_to_peak(got[index], expected)


def test_a_large_prime_length_is_refused():
    with pytest.raises(ArgumentError, match=r"prime 4099.*use a power of two"):
        on_both(fn.spectrogram, [noise(9)], nfft=2 * 4099)


def test_unusual_values():
    clips = [np.zeros(70, "float32"), noise(0), np.float32([0, 0, np.nan, 2]), noise(17_000)]
    clips[-1][:16_500] = 0
    for output in [0, 1]:
        found = on_both(lambda x, i=output: fn.nonsilent_region(x, window_length=99)[i], clips)
        assert_array_equal(*found)
    for expected, got in zip(*on_both(fn.to_decibels, clips), strict=True):
        assert_allclose(got, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("scale", "quality"), [(1 / 3, 50), (160 / 441, 0), (1.1, 50), (2, 0), (0.5, 100)]
)
def test_resampling_agrees_within_the_passband(scale, quality):
    top = {0: 0.6, 50: 0.85, 100: 0.95}[quality] * min(scale, 1) * np.pi
    tones = np.sin(np.arange(400)[:, None] * [0.1 * top, top]) * np.blackman(400)[:, None] ** 2
    clips = [tones.astype("float32"), noise((0, 2))]
    cpu, gpu = on_both(fn.audio_resample, clips, scale=scale, quality=quality)
    for expected, got in zip(cpu, gpu, strict=True):
        # libsoxr's gain droops by up to 0.01 dB there.
        assert_allclose(got, expected, atol=1e-3, strict=True)


def test_resampling_does_not_alias():
    tone = np.sin(np.arange(900) * np.pi * 0.505).astype("float32")
    _, [got] = on_both(fn.audio_resample, [tone], scale=0.5)
    assert np.abs(got[100:-100]).max() < 1e-5


@pytest.mark.parametrize("scale", [0.5, 1])
def test_resampling_converts_full_scales(scale):
    clip = (30_000 * np.sin(np.arange(300) / 9) * np.hanning(300)).astype("int16")
    [expected], [got] = on_both(fn.audio_resample, [clip], scale=scale, dtype=types.UINT8)
    assert_allclose(got.astype(int), expected.astype(int), atol=1, strict=True)
