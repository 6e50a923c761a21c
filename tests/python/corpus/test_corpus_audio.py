"""Every audio file of the corpus, against soundfile."""

import numpy as np
import pytest
from audio_support import decode, reference
from corpus_support import each_file, name_of
from soundfile import info

from stoker import DataError, types

REFUSED = {"audio/generated/aac.m4a": "AAC.*ffmpeg"}
# soundfile finds no samples in the first and fails on the second. Both were made from s16.wav.
SAME_AS = {"streamed_size_zero.wav": "s16.wav", "streamed_ffmpeg.flac": "s16.wav"}
# Builds of the lossy decoders round differently.
TOLERANCES = {".mp3": 1e-5, ".ogg": 1e-5, ".opus": 1e-3}


@each_file("audio/*/*")
def test_audio_equals_soundfile(path, capfd):
    if name_of(path) in REFUSED:
        with pytest.raises(DataError, match=REFUSED[name_of(path)]):
            decode(path.read_bytes())
        return
    samples, rate = decode(path.read_bytes())
    integers, _ = decode(path.read_bytes(), dtype=types.INT16)
    assert capfd.readouterr() == ("", "")
    model = path.with_name(SAME_AS.get(path.name, path.name))
    expected, tolerance = reference(model.read_bytes()), TOLERANCES.get(path.suffix, 0)
    assert rate == info(model).samplerate
    np.testing.assert_allclose(samples, expected, rtol=0, atol=tolerance, strict=True)
    np.testing.assert_allclose(integers / 32768, expected, rtol=0, atol=tolerance + 1.5 / 32768)


@each_file("audio/*/*")
def test_half_of_a_file_is_refused(path):
    file = path.read_bytes()
    with pytest.raises(DataError, match=REFUSED.get(name_of(path), "truncated")):
        # An odd length, since nothing else shows the cut in a WAV file of unknown length.
        decode(file[: len(file) // 2 | 1])
