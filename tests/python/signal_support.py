"""The audio operators, written from their definitions in float64."""

import numpy as np


def noise(shape, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype("float32")


def assert_close_to_peak(got, expected, share=2e-6):
    """Rounding in a transform is in proportion to its largest result."""
    assert (got.dtype, got.shape) == (np.float32, expected.shape)
    assert np.abs(got - expected).max(initial=0) <= share * np.abs(expected).max(initial=0)


def hann(length, shift=0.5):
    return np.sin(np.pi * (np.arange(length) + shift) / length) ** 2


def spectrogram(clip, window, step, nfft=None, padding="reflect"):
    """Powers, as (bins, frames). With no `padding`, frames are not centred."""
    clip = np.asarray(clip, "float64")
    if padding:
        clip = np.pad(clip, (len(window) // 2, (len(window) + 1) // 2), padding)
    frames = np.lib.stride_tricks.sliding_window_view(clip, len(window))[::step]
    return np.abs(np.fft.rfft(frames * window, nfft).T) ** 2


def mel_matrix(filters, bins, rate, low=0, high=None, formula="slaney", normalize=True):
    high = high or rate / 2
    if formula == "htk":
        mels = np.linspace(*(2595 * np.log10(1 + f / 700) for f in (low, high)), filters + 2)
        corners = 700 * (10 ** (mels / 2595) - 1)
    else:
        step = np.log(6.4) / 27
        ends = (3 * f / 200 if f < 1000 else 15 + np.log(f / 1000) / step for f in (low, high))
        mels = np.linspace(*ends, filters + 2)
        corners = np.where(mels < 15, 200 * mels / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.linspace(0, rate / 2, bins)
    rows = np.array([np.interp(hertz, corners[i : i + 3], [0, 1, 0]) for i in range(filters)])
    return rows * (2 / (corners[2:] - corners[:-2])[:, None] if normalize else 1)


def nonsilent_region(clip, cutoff_db=-60, window=2048, reference=None):
    window = min(window, len(clip))
    totals = np.cumsum(np.pad(clip.astype("longdouble") ** 2, (window, 0)))
    powers = (totals[window:] - totals[:-window]) / window
    loud = np.flatnonzero(powers >= (reference or powers.max()) * 10 ** (cutoff_db / 10))
    if loud.size == 0:
        return 0, 0
    begin = max(loud[0] + 1 - window, 0)
    return begin, loud[-1] + 1 - begin


def preemphasis(clip, coefficient=0.97):
    clip = clip.astype("float64")
    return clip - float(np.float32(coefficient)) * np.concatenate([clip[:1], clip[:-1]])
