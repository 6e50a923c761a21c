"""Whisper's input, an 80 by 3000 log-mel spectrogram, from audio files of any rate.

.venv/bin/python examples/whisper_features.py FILE... [--save features.npy]
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from saving import replacing

import stoker
from stoker import fn

SAMPLE_RATE = 16_000
WINDOW = 400
STEP = 160
FRAMES = 3000


def log_mel(audio: Any, bands: int = 80) -> Any:
    """Of the first 30 seconds of a clip at 16 kHz, on its device. Large-v3 takes 128 bands."""
    audio = fn.slice(audio, start=[0], shape=[FRAMES * STEP], axes=[0], out_of_bounds_policy="pad")
    # Whisper's Hann window starts at zero, which the default one does not.
    hann = np.hanning(WINDOW + 1)[:-1].tolist()
    power = fn.spectrogram(audio, window_length=WINDOW, window_step=STEP, window_fn=hann)
    mel = fn.mel_filter_bank(power, sample_rate=SAMPLE_RATE, nfilter=bands)[:, :FRAMES]
    log = fn.to_decibels(mel, multiplier=1, reference=1, cutoff_db=-10)
    return (stoker.math.max(log, fn.reductions.max(log) - 8) + 4) / 4


@stoker.pipeline_def(batch_size=16)
def pipeline(files: list[str]) -> Any:
    encoded, _ = fn.readers.file(files=files)
    audio, _ = fn.decoders.audio(encoded, sample_rate=SAMPLE_RATE, downmix=True)
    return log_mel(audio)


def features_of(files: list[str]) -> NDArray[np.float32]:
    """Of shape (files, 80, 3000)."""
    with stoker.Loader(pipeline(files, batch_size=min(len(files), 16)), ["features"]) as loader:
        return np.concatenate([batch["features"] for batch in loader])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+")
    parser.add_argument("--save", type=Path, help="a .npy file for the features")
    options = parser.parse_args()
    features = features_of(options.files)
    print(f"{features.shape}, from {features.min():.3f} to {features.max():.3f}")
    if options.save:
        with replacing(options.save) as file:
            np.save(file, features)


if __name__ == "__main__":
    main()
