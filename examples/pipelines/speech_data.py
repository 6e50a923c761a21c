"""Writes clips like LibriSpeech's: 16-bit FLAC at 16 kHz, most of them 10 to 16 seconds long.

    .venv/bin/python examples/pipelines/speech_data.py FOLDER [--count N]

It needs the soundfile package.
"""

import argparse
from pathlib import Path

import numpy as np
import soundfile  # type: ignore[import-untyped]
from numpy.typing import NDArray

SAMPLE_RATE = 16_000
SPEAKERS = 8
SYLLABLE = 4096


def syllable(rng: np.random.Generator, pitch: float) -> NDArray[np.float64]:
    """A buzz or a hiss, through three resonances."""
    source = rng.normal(0, 0.02, SYLLABLE)
    if rng.uniform() < 0.75:
        source[:: round(SAMPLE_RATE / (pitch * rng.uniform(0.85, 1.2)))] += 1
    hertz = np.fft.rfftfreq(SYLLABLE, 1 / SAMPLE_RATE)
    formants = rng.uniform([300, 900, 2300], [800, 2200, 3400])
    response = (1 / (1 + 1j * (hertz[:, None] - formants) / 60)) @ [1, 0.5, 0.2]
    sound = np.fft.irfft(np.fft.rfft(source) * response) * np.hanning(SYLLABLE)
    return sound * rng.uniform(0.01, 0.1) / float(sound.std())


def clip(rng: np.random.Generator, pitch: float) -> NDArray[np.float64]:
    """Syllables over the noise of a room, between two silences."""
    seconds = rng.uniform(10, 16) if rng.uniform() < 0.8 else rng.uniform(2, 10)
    syllables = [syllable(rng, pitch) for _ in range(int(seconds * SAMPLE_RATE / SYLLABLE))]
    speech = np.concatenate(syllables)
    speech += rng.normal(0, 0.002, speech.size)
    return np.pad(speech.clip(-1, 1), rng.integers(1000, 8000, 2))


def generate(folder: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    for index in range(count):
        speaker = index % SPEAKERS
        path = folder / f"speaker{speaker}" / f"{index:05}.flac"
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, clip(rng, 95 + 18 * speaker), SAMPLE_RATE, "PCM_16")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=512, help="how many clips")
    options = parser.parse_args()
    generate(options.folder, options.count)


if __name__ == "__main__":
    main()
