import atexit
import json
import shutil
import tempfile
import wave
from pathlib import Path
from typing import Any

from . import BATCH_SIZE, Inputs, benchmark


def _powers(x: Inputs, bins: int, layout: str = "ft") -> Any:
    """Ten seconds of frames."""
    return x.noise((bins, 1001) if layout == "ft" else (1001, bins), "float32", layout)


def _pcm(x: Inputs) -> Any:
    return x.data(lambda: x.rng.randint(-9000, 9000, 160_000).astype("int16"))


@benchmark
def preemphasis_filter(x: Inputs) -> Any:
    return x.fn.preemphasis_filter(x.audio())


@benchmark
def preemphasis_filter_int16(x: Inputs) -> Any:
    return x.fn.preemphasis_filter(_pcm(x))


@benchmark
def nonsilent_region(x: Inputs) -> Any:
    return x.fn.nonsilent_region(x.audio())


@benchmark
def nonsilent_region_int16(x: Inputs) -> Any:
    return x.fn.nonsilent_region(_pcm(x))


@benchmark
def spectrogram(x: Inputs) -> Any:
    return x.fn.spectrogram(x.audio(), nfft=512, window_length=400, window_step=160)


@benchmark
def spectrogram_time_major(x: Inputs) -> Any:
    return x.fn.spectrogram(x.audio(), nfft=512, window_length=400, window_step=160, layout="tf")


@benchmark
def spectrogram_400(x: Inputs) -> Any:
    return x.fn.spectrogram(x.audio(), window_length=400, window_step=160)


@benchmark
def spectrogram_2048(x: Inputs) -> Any:
    return x.fn.spectrogram(x.audio(), window_length=2048, window_step=512, power=1)


@benchmark
def spectrogram_16384(x: Inputs) -> Any:
    return x.fn.spectrogram(x.audio(), window_length=16384, window_step=4096)


@benchmark
def spectrogram_prime(x: Inputs) -> Any:
    return x.fn.spectrogram(x.audio(), window_length=401, window_step=160)


@benchmark
def power_spectrum_of_frames(x: Inputs) -> Any:
    return x.fn.power_spectrum(x.noise((300, 512), "float32"))


@benchmark
def power_spectrum_of_a_clip(x: Inputs) -> Any:
    return x.fn.power_spectrum(x.audio())


@benchmark
def power_spectrum_65536(x: Inputs) -> Any:
    return x.fn.power_spectrum(x.noise((65536,), "float32"))


@benchmark
def mel_filter_bank(x: Inputs) -> Any:
    return x.fn.mel_filter_bank(_powers(x, 257), nfilter=80, sample_rate=16000)


@benchmark
def mel_filter_bank_time_major(x: Inputs) -> Any:
    return x.fn.mel_filter_bank(_powers(x, 257, "tf"), nfilter=80, sample_rate=16000)


@benchmark
def to_decibels(x: Inputs) -> Any:
    return x.fn.to_decibels(_powers(x, 80), cutoff_db=-80)


@benchmark
def mfcc(x: Inputs) -> Any:
    return x.fn.mfcc(_powers(x, 80), n_mfcc=20, normalize=True, lifter=22)


@benchmark
def mfcc_time_major(x: Inputs) -> Any:
    return x.fn.mfcc(_powers(x, 80, "tf"), n_mfcc=20, axis=1)


@benchmark
def nemo_asr(x: Inputs) -> Any:
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    lines = []
    for index in range(BATCH_SIZE):
        path = str(folder / f"{index}.wav")
        with wave.open(path, "w") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            file.writeframes(x.rng.bytes(320_000))
        lines.append(json.dumps({"audio_filepath": path, "duration": 10, "text": "word " * 30}))
    (folder / "manifest.json").write_text("\n".join(lines))
    return x.fn.readers.nemo_asr(manifest_filepaths=[str(folder / "manifest.json")])
