"""readers.nemo_asr."""

import json
from pathlib import Path

import numpy as np
import pytest
from audio_support import decode, encode, signal
from numpy.testing import assert_array_equal
from support import build

import stoker
from stoker import ArgumentError, DataError, fn, types

RAMP = np.arange(800, dtype="int16")
ENTRIES = [
    {"audio_filepath": "clips/a.wav", "duration": 0.1, "text": 'say "}{" \\', "lang": {"text": 1}},
    {"audio_filepath": "clips/é.flac", "offset": 0.025, "duration": 0.05, "text": "naïve 日本 🙂"},
    {"audio_filepath": "clips/a.wav", "offset": 0.075},
]
LINES = "".join(json.dumps(entry) + "\n" for entry in ENTRIES)
EXPECTED = [
    (RAMP.tolist(), ENTRIES[0]["text"]),
    (RAMP[200:600].tolist(), ENTRIES[1]["text"]),
    (RAMP[600:].tolist(), ""),
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips" / "a.wav").write_bytes(encode(RAMP, rate=8000))
    (tmp_path / "clips" / "é.flac").write_bytes(encode(RAMP, "FLAC", rate=8000))
    return tmp_path


def pipeline(folder, content, on_error="raise", **arguments):
    path = folder / "train.json"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    arguments = {"manifest_filepaths": str(path), "dtype": types.INT16} | arguments

    def graph():
        outputs = fn.readers.nemo_asr(name="Reader", **arguments)
        return tuple(outputs) if isinstance(outputs, list) else outputs

    return build(graph, batch_size=1, on_error=on_error)


def read(folder, content, **arguments):
    pipe = pipeline(folder, content, **arguments)
    pipe.build()
    return [[np.array(out[0]) for out in pipe.run()] for _ in range(pipe.epoch_size("Reader"))]


def clips_and_texts(folder, content, **arguments):
    rows = read(folder, content, **arguments)
    return [(audio.tolist(), text.tobytes().decode()) for audio, _, text in rows]


UNESCAPED = "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in ENTRIES)
FORMS = {
    "plain": LINES,
    "unescaped": UNESCAPED,
    "windows": "\ufeff" + UNESCAPED.replace("\n", "\r\n"),
    "utf-16": UNESCAPED.encode("utf-16"),
    "blank lines": "\n" + LINES.replace("\n", "\n \n"),
    "joined without a newline": LINES.replace("\n", ""),
    "indented": "\n".join(json.dumps(entry, indent=2) for entry in ENTRIES),
    "array": json.dumps(ENTRIES, indent=0),
    "quoted numbers": LINES.replace("0.025", '"0.025"').replace("0.05", '"5e-2"'),
    "empty cells": LINES.replace("0.075", '0.075, "duration": NaN, "text": null'),
    "unknown duration": LINES.replace("0.075", '0.075, "duration": -1'),
    "endless duration": LINES.replace("0.075", '0.075, "duration": 1e300'),
    "older key": LINES.replace("audio_filepath", "audio_filename"),
    "backslashes": LINES.replace("/", "\\\\"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_a_manifest(folder, form):
    assert clips_and_texts(folder, FORMS[form]) == EXPECTED


def test_paths_may_be_absolute_or_from_the_working_directory(folder, monkeypatch):
    (folder / "lists").mkdir()
    assert clips_and_texts(folder / "lists", LINES.replace("clips", f"{folder}/clips")) == EXPECTED
    monkeypatch.chdir(folder)
    assert clips_and_texts(folder / "lists", LINES) == EXPECTED


def test_several_manifests(folder):
    (folder / "extra.json").write_text(json.dumps(ENTRIES[1]))
    found = clips_and_texts(folder, LINES, manifest_filepaths=[f"{folder}/*.json"])
    assert found == [EXPECTED[1], *EXPECTED]


def test_outputs(folder):
    audio, rate, text, index = read(folder, LINES, read_idxs=True, downmix=False)[2]
    assert [(a.dtype, a.shape) for a in (audio, rate, text, index)] == [
        ("int16", (200, 1)),
        ("float32", ()),
        ("uint8", (0,)),
        ("int64", (1,)),
    ]
    assert (rate, index) == (8000, 2)
    [batch] = pipeline(folder, LINES, read_sample_rate=False, read_text=False).run()
    assert Path(batch[0].source_info()) == folder / "clips" / "a.wav"


def test_it_decodes_as_the_decoder_does(folder):
    file = encode(signal(channels=2), "OGG", rate=22050)
    (folder / "b.ogg").write_bytes(file)
    options = {"sample_rate": 16000, "quality": 20, "dtype": types.FLOAT}
    [(audio, rate, _)] = read(folder, '{"audio_filepath": "b.ogg"}', **options)
    assert_array_equal(audio, decode(file, downmix=True, **options)[0], strict=True)
    assert rate == 16000


def test_limits_on_duration(folder):
    assert clips_and_texts(folder, LINES, min_duration=0.1) == EXPECTED[:1]
    assert clips_and_texts(folder, LINES, max_duration=0.05) == EXPECTED[1:]
    with pytest.raises(ArgumentError, match="none of the 3 entries"):
        read(folder, LINES, min_duration=5)


@pytest.mark.parametrize("container", ["WAV", "FLAC", "AIFF"])
def test_parts_of_a_long_recording(folder, container):
    samples = np.random.default_rng(0).integers(-30000, 30000, (320_000, 2), "int16")
    file = encode(samples, container, rate=8000)
    (folder / "long").write_bytes(file)
    parts = [(0, 1), (12.5, 0.25), (39, 1), (39.5, 2), (2, 30), (40, 1), (3, 0)]
    lines = [json.dumps({"audio_filepath": "long", "offset": o, "duration": d}) for o, d in parts]
    rows = read(folder, "\n".join(lines), downmix=False)
    for (offset, duration), (audio, _, _) in zip(parts, rows, strict=True):
        assert_array_equal(audio, samples[int(8000 * offset) :][: int(8000 * duration)])

    (folder / "long").write_bytes(file[:-6000])
    with pytest.raises(DataError, match="truncated"):
        read(folder, lines[2])
    if container != "AIFF":  # Only what a part needs is read.
        assert_array_equal(read(folder, lines[1], downmix=False)[0][0], rows[1][0])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"audio_filepath": "a.wav", "text": "cut', "stops before it is complete"),
        ('{"audio_filepath": "a.wav"', "stops before it is complete"),
        ("{'audio_filepath': 'a.wav'}", "not valid JSON"),
        ("a.wav,3.5,hello", 'expected an object.*"a.wav,3.5,hello"'),
        ('{"path": "a.wav"}', 'no "audio_filepath"'),
        ('{"audio_filepath": ["a.wav"]}', "must be one value"),
        ('{"audio_filepath": "a\\u0000"}', "NUL"),
        ('{"audio_filepath": "a.wav", "text": 42}', '"text" must be a string'),
        ('{"audio_filepath": "a.wav", "text": "caf\xe9"}', "not UTF-8"),
        ('{"audio_filepath": "a.wav", "duration": "3,5"}', 'seconds.*"3,5"'),
        ('{"audio_filepath": "a.wav", "offset": Infinity}', "finite"),
        ('{"audio_filepath": "a.wav", "text_filepath": "a.txt"}', "read_text=False"),
    ],
)
def test_a_bad_line_is_named(folder, line, message):
    content = json.dumps(ENTRIES[0], indent=1) + f"\n\n{line}\n" + LINES
    with pytest.raises(ArgumentError, match=rf'train\.json"[:,] line 10\b.*{message}'):
        read(folder, content.encode("latin-1"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "train.json.*empty"),
        ("\n", "no entries"),
        ("[" + LINES, "train.json.*not closed"),
        (b"\x1f\x8b\x08", "train.json.*gunzip"),
    ],
)
def test_a_bad_manifest(folder, content, message):
    with pytest.raises(ArgumentError, match=message):
        read(folder, content)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"audio_filepath": "absent.wav", "duration": 1}, "absent.wav.*No such file"),
        ({"audio_filepath": "train.json"}, "not an audio file"),
        ({"audio_filepath": "clips/a.wav", "offset": 1e300}, "a.wav.*ends after 0.1"),
    ],
)
def test_a_bad_clip_is_one_bad_sample(folder, entry, message):
    content = LINES + json.dumps(entry)
    with pytest.raises(DataError, match=rf'train\.json", line 4: .*{message}'):
        read(folder, content)
    pipe = pipeline(folder, content, on_error="substitute")
    with stoker.Loader(pipe, ["x", "rate", "text"]) as loader:
        assert len(list(loader)) == 4
