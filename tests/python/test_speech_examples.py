"""The speech pipeline and Whisper's features, against NumPy and against transformers."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import signal_support as reference
import soundfile
from numpy.testing import assert_allclose

ROOT = Path(__file__).parents[2]
SPEECH = ROOT / "examples" / "pipelines" / "speech.py"
WHISPER = ROOT / "examples" / "whisper_features.py"
RECORDINGS = ROOT.resolve().parent / "shared" / "data" / "formats" / "audio" / "speech"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("speech")
    runpy.run_path(str(SPEECH.with_name("speech_data.py")))["generate"](path, 3)
    return path


@pytest.fixture
def features_of(monkeypatch):
    monkeypatch.syspath_prepend(WHISPER.parent)
    return runpy.run_path(str(WHISPER))["features_of"]


def samples_of(path):
    return soundfile.read(path, dtype="float32")[0]


def test_the_speech_pipeline(folder):
    pipe = runpy.run_path(str(SPEECH))["pipeline"](str(folder), batch_size=3)
    features, frames, labels = (output.as_array() for output in pipe.run())
    assert features.shape == (3, 80, frames.max())
    for got, count, [label] in zip(features, frames, labels, strict=True):
        clip = samples_of(next((folder / f"speaker{label}").iterdir()))
        begin, length = reference.nonsilent_region(clip)
        assert length < len(clip)
        clip = reference.preemphasis(clip[begin : begin + length])
        power = reference.spectrogram(clip, reference.hann(320), 160, 512)
        log = np.log(np.maximum(reference.mel_matrix(80, 257, 16000) @ power, 1e-20))
        expected = (log - log.mean(1, keepdims=True)) / log.std(1, keepdims=True)
        assert_allclose(got[:, :count], expected, atol=1e-3)
        assert not got[:, count:].any()


def test_the_examples_run(folder):
    def output(*command):
        return subprocess.run([sys.executable, *command], check=True, capture_output=True).stdout

    assert b"the last batch is (32, 80, " in output(SPEECH, folder)
    assert b"(3, 80, 3000)" in output(WHISPER, *folder.glob("*/*"))


@pytest.fixture(scope="module")
def clips(folder, tmp_path_factory):
    """Files at 16 kHz: generated speech, 35 seconds, silence, and any real speech at hand."""
    extra = tmp_path_factory.mktemp("whisper")
    soundfile.write(extra / "long.wav", reference.noise(560_000) / 4, 16000)
    soundfile.write(extra / "silent.wav", np.zeros(10), 16000)
    real = [path for path in RECORDINGS.glob("*") if path.suffix in (".wav", ".flac")]
    paths = [next(folder.glob("*/*")), *extra.iterdir(), *real]
    return [str(path) for path in paths if soundfile.info(path).samplerate == 16000]


def test_whisper_features_follow_their_definition(clips, features_of):
    features = features_of(clips)
    for path, got in zip(clips, features, strict=True):
        clip = np.pad(samples_of(path), (0, 480_000))[:480_000]
        power = reference.spectrogram(clip, reference.hann(400, shift=0), 160)[:, :-1]
        log = np.log10(np.maximum(reference.mel_matrix(80, 201, 16000) @ power, 1e-10))
        assert_allclose(got, (np.maximum(log, log.max() - 8) + 4) / 4, atol=1e-4)


def test_whisper_features_are_those_of_transformers(clips, features_of):
    transformers = pytest.importorskip("transformers")
    # Its defaults are the settings of every model before large-v3.
    extractor = transformers.WhisperFeatureExtractor()
    features = features_of(clips)
    for path, got in zip(clips, features, strict=True):
        [expected] = extractor(samples_of(path), sampling_rate=16000).input_features
        assert_allclose(got, expected, atol=1e-4, strict=True)
