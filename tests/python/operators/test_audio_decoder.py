"""decoders.audio on files that are whole, however they were written."""

import struct

import numpy as np
import pytest
from audio_support import chunk, decode, encode, reference, signal, source_of
from numpy.testing import assert_allclose, assert_array_equal
from support import build

from stoker import ArgumentError, fn, types

PCM = ["PCM_16", "PCM_24", "PCM_32"]
EXACT = [
    *[("WAV", s) for s in [*PCM, "PCM_U8", "ULAW", "ALAW", "IMA_ADPCM", "MS_ADPCM"]],
    *[(c, s) for c in ["WAVEX", "RF64", "W64", "AIFF", "AU", "NIST"] for s in PCM[:2]],
    *[("FLAC", s) for s in ["PCM_S8", "PCM_16", "PCM_24"]],
]
FLOATING = [("WAV", "FLOAT"), ("WAV", "DOUBLE"), ("OGG", "VORBIS"), ("OGG", "OPUS"), ("MP3", None)]
DTYPES = {"float32": types.FLOAT, "int16": types.INT16, "int32": types.INT32}

WAVE = encode(signal(channels=2))
FORMAT, SAMPLES = WAVE[12:36], WAVE[44:]
ID3 = b"ID3\4\0\0\0\0\1\0" + bytes(128)
ID3V1 = b"TAG" + bytes(125)


def riff(*chunks, size=None):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks), size)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("container", "subtype"), EXACT)
def test_integer_encodings_are_exact(container, subtype, dtype):
    file = encode(signal(1001, 2), container, subtype, rate=22050)
    samples, rate = decode(file, dtype=DTYPES[dtype])
    assert_array_equal(samples, reference(file, dtype), strict=True)
    assert_array_equal(rate, np.float32(22050), strict=True)


@pytest.mark.parametrize("subtype", ["GSM610", "G721_32", "PCM_U8", "PCM_24"])
def test_mono_encodings_of_odd_size(subtype):
    file = encode(signal(959), "WAV", subtype, rate=8000)
    samples, expected = decode(file)[0], reference(file)
    assert len(samples) >= 959
    assert_array_equal(samples[:959], expected[:959])


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize(("container", "subtype"), FLOATING)
def test_float_encodings_scale_to_integers_and_saturate(container, subtype, channels):
    file = encode(np.clip(signal(9000, channels) * 4, -1, 1), container, subtype)
    expected = reference(file)
    assert_allclose(decode(file)[0], expected, atol=2e-3 if subtype == "OPUS" else 1e-5)
    integers = np.clip(decode(file)[0].astype(float) * 32767, -32768, 32767)
    assert_allclose(decode(file, dtype=types.INT16)[0], integers, atol=0.51)


@pytest.mark.parametrize("rate", [8000, 11025, 24000, 32000, 44100, 48000])
@pytest.mark.parametrize("mode", ["CONSTANT", "VARIABLE"])
def test_mp3_has_its_original_length_at_every_rate(rate, mode):
    file = encode(signal(7001, 2), "MP3", rate=rate, bitrate_mode=mode, compression_level=0.5)
    samples, found_rate = decode(file)
    assert (samples.shape, found_rate) == ((7001, 2), rate)
    assert_allclose(samples, reference(file), atol=1e-5)


WAVE_VARIANTS = {
    "size zero": riff(FORMAT, chunk(b"data", SAMPLES, 0), size=36),
    "size all ones": riff(FORMAT, chunk(b"data", SAMPLES, 0xFFFFFFFF), size=0xFFFFFFFF),
    "size from sox": riff(FORMAT, chunk(b"data", SAMPLES, 0x7FFFF000), size=0x7FFFF024),
    "size from arecord": riff(FORMAT, chunk(b"data", SAMPLES, 0x80000000), size=0x80000024),
    "wrong outer size": riff(FORMAT, chunk(b"data", SAMPLES), size=8),
    "padded chunk": riff(FORMAT, chunk(b"LIST", b"odd") + b"\0", chunk(b"data", SAMPLES)),
    "unpadded chunk": riff(chunk(b"bext", b"odd"), FORMAT, chunk(b"data", SAMPLES)),
    "large chunk": riff(chunk(b"JUNK", bytes(300_000)), FORMAT, chunk(b"data", SAMPLES)),
    "samples first": riff(chunk(b"data", SAMPLES), FORMAT),
    "trailing chunk": riff(FORMAT, chunk(b"data", SAMPLES), chunk(b"id3 ", ID3)),
    "tags": ID3 + WAVE + ID3V1,
    "big-endian": encode(reference(WAVE, "int16"), endian="BIG"),
    "BW64": b"BW64" + encode(reference(WAVE, "int16"), "RF64")[4:],
    "streamed RF64": b"RF64\xff\xff\xff\xffWAVE"
    + chunk(b"ds64", bytes(28))
    + FORMAT
    + chunk(b"data", SAMPLES, 0xFFFFFFFF),
}


@pytest.mark.parametrize("variant", WAVE_VARIANTS)
def test_wave_variants_hold_the_same_samples(variant):
    samples, _ = decode(WAVE_VARIANTS[variant], dtype=types.INT16)
    assert_array_equal(samples, np.frombuffer(SAMPLES, "<i2").reshape(-1, 2), strict=True)


@pytest.mark.parametrize("subformat", [b"\0\1\0\0", b"\0\0\0\1"])
def test_big_endian_wave_in_the_extensible_format(subformat):
    fields = struct.pack(">IHHIIHHHHI", 40, 0xFFFE, 1, 8000, 24000, 3, 24, 22, 24, 4)
    header = b"RIFX\0\0\0\x42WAVEfmt " + fields + subformat + bytes(12)
    samples, _ = decode(header + b"data\0\0\0\6\1\2\3\xff\xff\xff", dtype=types.INT32)
    assert samples.tolist() == [[0x01020300], [-256]]


@pytest.mark.parametrize("after", [b"", chunk(b"LIST", b"INFO")])
def test_a_wave_with_no_samples_is_empty(after):
    file = riff(FORMAT, chunk(b"data", b""), after)
    assert decode(file)[0].shape == (0, 2)
    assert decode(file, downmix=True, sample_rate=8000)[0].shape == (0,)


def test_mp3_in_the_free_format():
    size = 576  # Of a frame, at 128 kbit/s and 16 kHz.
    file = encode(signal(), "MP3", bitrate_mode="CONSTANT", compression_level=0.2)[size:]
    frames = np.frombuffer(file, np.uint8).reshape(-1, size).copy()
    frames[:, 2] &= 0x0F
    assert_allclose(decode(frames.tobytes())[0], reference(file), atol=1e-5)


def test_mp3_inside_a_wave():
    mp3 = encode(signal(), "MP3")
    header = chunk(b"fmt ", struct.pack("<HHIIHH", 0x55, 1, 16000, 4000, 1, 0))
    assert_allclose(decode(riff(header, chunk(b"data", mp3)))[0], reference(mp3), atol=1e-5)


@pytest.mark.parametrize("tags", [(b"", b""), (ID3, b""), (ID3 + ID3, ID3V1)])
@pytest.mark.parametrize("has_length", [True, False])
def test_flac_with_tags_or_of_unknown_length(tags, has_length):
    # Silence compresses so well that the clip outgrows its first allocation.
    file = encode(np.concatenate([signal(500), np.zeros((300_000, 1))]), "FLAC")
    edited = file if has_length else file[:22] + bytes(4) + file[26:]
    assert_array_equal(decode(tags[0] + edited + tags[1])[0], reference(file))


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF])
def test_streamed_au_and_aiff(size):
    au, aiff = encode(signal(), "AU"), encode(signal(), "AIFF")
    field = struct.pack(">I", size)
    assert_array_equal(decode(au[:8] + field + au[12:])[0], reference(au))
    at = aiff.index(b"SSND") + 4
    assert_array_equal(decode(aiff[:at] + field + aiff[at + 4 :])[0], reference(aiff))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (ID3, ID3V1),
        (ID3 + bytes(5000), bytes(700)),
        (b"end of a frame", b"LYRICSBEGIN la la LYRICS200"),
        (b"", b"APETAGEX" + struct.pack("<4I8x", 2000, 36, 0, 0xA0000000) + b"\xff\xfb\x90\0" * 9),
    ],
    ids=["ID3", "padding", "junk", "APE"],
)
def test_what_surrounds_mp3_frames_is_ignored(before, after, capfd):
    file = encode(signal(), "MP3")
    assert_allclose(decode(before + file + after)[0], reference(file), atol=1e-5)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("container", "between"), [("OGG", b""), ("MP3", b""), ("MP3", ID3V1 + ID3)]
)
def test_joined_files_are_decoded_to_the_end(container, between):
    parts = [encode(signal(3000 + seed, seed=seed), container) for seed in range(3)]
    expected = np.concatenate([reference(part) for part in parts])
    assert_allclose(decode(between.join(parts))[0], expected, atol=1e-5)


@pytest.mark.parametrize("channels", [1, 2, 6])
def test_downmix_is_the_mean(channels):
    file = encode(signal(channels=channels))
    mean = reference(file, "float64").mean(1)
    assert_allclose(decode(file, downmix=True)[0], mean.astype("float32"), atol=1e-7, strict=True)
    assert_allclose(decode(file, downmix=True, dtype=types.INT16)[0], mean * 32768, atol=1.1)
    assert_allclose(decode(file, downmix=True, dtype=types.INT32)[0], mean * 2**31, atol=256)


def test_each_sample_is_resampled_to_its_own_rate():
    def tone(frames, rate):
        return 0.5 * np.sin(2 * np.pi * 440 * np.arange(frames) / rate)

    files = [encode(tone(4411, 44100), subtype="FLOAT", rate=44100)] * 3

    def graph():
        rates = fn.external_source(lambda: np.float32([16000, 0, 48000]))
        return tuple(fn.decoders.audio(source_of(files), sample_rate=rates, downmix=True))

    clips, rates = build(graph, batch_size=3).run()
    assert rates.as_array().tolist() == [16000, 44100, 48000]
    for clip, rate, frames in zip(clips, rates.as_array(), [1601, 4411, 4802], strict=True):
        assert_allclose(np.array(clip)[300:-300], tone(frames, rate)[300:-300], atol=1e-4)


@pytest.mark.parametrize(
    "arguments", [{"dtype": types.UINT8}, {"quality": 101}, {"sample_rate": -1}], ids=str
)
def test_wrong_arguments_are_named(arguments):
    with pytest.raises(ArgumentError, match=f"'{next(iter(arguments))}' must be"):
        decode(WAVE, **arguments)
