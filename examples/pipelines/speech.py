"""Speech recognition, as for Jasper and RNN-T: from FLAC files to log-mel spectrograms.

    .venv/bin/python examples/pipelines/speech_data.py FOLDER
    .venv/bin/python examples/pipelines/speech.py FOLDER

It runs under DALI with only its imports changed.
"""

import argparse
import math
import time
from typing import Any

from stoker import fn, pipeline_def, types

SAMPLE_RATE = 16_000


@pipeline_def(batch_size=32)
def pipeline(folder: str) -> Any:
    """Features of shape (80, frames), padded to the batch's longest, their lengths, and labels."""
    encoded, labels = fn.readers.file(file_root=folder, random_shuffle=True, name="Reader")
    audio, _ = fn.decoders.audio(encoded, sample_rate=SAMPLE_RATE, dtype=types.FLOAT, downmix=True)
    begin, length = fn.nonsilent_region(audio, cutoff_db=-60)
    audio = fn.slice(audio, begin, length, axes=[0])
    audio = fn.preemphasis_filter(audio, preemph_coeff=0.97)

    power = fn.spectrogram(audio, nfft=512, window_length=320, window_step=160)
    mel = fn.mel_filter_bank(power, sample_rate=SAMPLE_RATE, nfilter=80, normalize=True)
    # The natural logarithm, of at least 1e-20.
    features = fn.to_decibels(mel, multiplier=math.log(10), reference=1, cutoff_db=math.log(1e-20))
    frames = features.shape()[1]
    features = fn.normalize(features, axes=[1])
    return fn.pad(features, axes=[1], fill_value=0), frames, labels


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", help="with a folder of FLAC files for each speaker")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    pipe = pipeline(options.folder, num_threads=options.threads, device_id=None)
    pipe.build()
    start, clips = time.perf_counter(), 0
    while clips < pipe.epoch_size("Reader"):
        features, _, _ = pipe.run()
        clips += len(features)
    rate = clips / (time.perf_counter() - start)
    print(f"{clips} clips, {rate:.0f} a second; the last batch is {features.as_array().shape}")


if __name__ == "__main__":
    main()
