"""Audio files that cannot be decoded, or only in part."""

import struct

import numpy as np
import pytest
from audio_support import chunk, decode, encode, signal
from support import build

from stoker import DataError, eager, fn

SOUND = signal(40_000, 2)
WHOLE = {
    **{c: encode(SOUND, c) for c in ["WAV", "RF64", "W64", "AIFF", "AU", "NIST", "FLAC", "MP3"]},
    "ADPCM": encode(SOUND, "WAV", "IMA_ADPCM"),
    "Vorbis": encode(SOUND, "OGG", "VORBIS"),
    "Opus": encode(SOUND, "OGG", "OPUS"),
}
FLAC, OGG = WHOLE["FLAC"], WHOLE["Vorbis"]
STREAMED_FLAC = FLAC[:22] + bytes(4) + FLAC[26:]
# 128 kbit/s at 16 kHz makes frames of this size.
MP3_FRAME = 576
CBR = encode(SOUND, "MP3", bitrate_mode="CONSTANT", compression_level=0.2)
PAGES = [at for at in range(len(OGG)) if OGG.startswith(b"OggS", at)]


def decode_now(file):
    return eager.decoders.audio(np.frombuffer(file, np.uint8))


@pytest.fixture(autouse=True)
def no_library_prints(capfd):
    yield
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("kind", WHOLE)
def test_a_file_cut_anywhere_is_an_error(kind):
    file = WHOLE[kind]
    lengths = np.random.default_rng(0).integers(12, len(file), 25)
    for length in [*lengths, 20, 43, len(file) - 1]:
        with pytest.raises(DataError, match="truncated"):
            decode_now(file[:length])


def test_a_cut_between_frames_or_pages_is_an_error():
    assert len(CBR) % MP3_FRAME == 0
    for file in [CBR[:-MP3_FRAME], OGG[: PAGES[-1]], FLAC[: FLAC.rindex(b"\xff\xf8")]]:
        with pytest.raises(DataError, match="truncated"):
            decode_now(file)


def test_files_of_unknown_length_show_a_cut_inside_a_frame():
    bare_mp3 = CBR[MP3_FRAME:]
    assert len(decode(bare_mp3)[0]) == len(bare_mp3) // MP3_FRAME * 576
    streamed_wave = WHOLE["WAV"][:40] + b"\xff" * 4 + WHOLE["WAV"][44:]
    for file in [bare_mp3, STREAMED_FLAC, streamed_wave]:
        for missing in [1, 102, 574]:
            with pytest.raises(DataError, match="truncated"):
                decode_now(file[:-missing])


@pytest.mark.parametrize("kind", ["FLAC", "Vorbis", "Opus", "MP3", "streamed FLAC", "bare MP3"])
def test_a_hole_in_the_middle_is_an_error(kind):
    file = (WHOLE | {"streamed FLAC": STREAMED_FLAC, "bare MP3": CBR[MP3_FRAME:]})[kind]
    middle = len(file) // 2
    with pytest.raises(DataError, match="damaged"):
        decode_now(file[:middle] + bytes(1500) + file[middle + 1500 :])


def test_a_missing_flac_block_does_not_become_silence():
    header = FLAC[FLAC.index(b"\xff\xf8") :][:3]
    starts = [at for at in range(len(FLAC)) if FLAC.startswith(header, at)]
    for gone in [1, len(starts) - 2]:
        # Before 1.4, libFLAC leaves the clip short instead.
        with pytest.raises(DataError, match=r"blocks are missing|truncated"):
            decode_now(FLAC[: starts[gone]] + FLAC[starts[gone + 1] :])


def with_rate(rate):
    return WHOLE["WAV"][:24] + struct.pack("<I", rate) + WHOLE["WAV"][28:]


REFUSED = {
    "is empty": b"",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\nsize 12\n",
    "HTML page": b"<!DOCTYPE html><title>404</title>",
    "nothing but zeros": bytes(5000),
    "not an audio file: it begins with ff d8": b"\xff\xd8\xff\xe0" + bytes(99),
    "not an audio file: it begins with 52 49": chunk(b"RIFF", b"WEBPVP8 " + bytes(99)),
    "M4A.*AAC.*ffmpeg": b"\0\0\0\x1cftypM4A " + bytes(99),
    "is AAC.*ffmpeg": b"ID3\4\0\0\0\0\0\0\xff\xf1\x50\x80" + bytes(99),
    "WebM.*ffmpeg": b"\x1a\x45\xdf\xa3" + bytes(99),
    "ends inside a tag": b"ID3\4\0\0\0\0\1\0" + bytes(99),
    "shorten.*sph2pipe": WHOLE["NIST"].replace(b"-s3 pcm", b"-s26 pcm,embedded-shorten-v2.00"),
    "encoding that cannot be decoded.*ffmpeg": WHOLE["WAV"][:20] + b"\x61\1" + WHOLE["WAV"][22:],
    "WAV file is damaged": with_rate(0),
    f"no page at byte {len(OGG)}": OGG + b"oops" + OGG[4:],
    "header is repeated": WHOLE["W64"][:96] + bytes(8) + WHOLE["W64"],
    "page 4 follows page 2": OGG[: PAGES[3]] + OGG[PAGES[4] :],
    "changes from 2 channels at 16000 Hz to 1 at 8000": OGG + encode(signal(), "OGG", rate=8000),
    "4294967295 frames of 2 channels, and the limit": FLAC[:22] + b"\xff" * 4 + FLAC[26:],
}


@pytest.mark.parametrize("message", REFUSED)
def test_the_cause_is_named(message):
    with pytest.raises(DataError, match=message):
        decode(REFUSED[message])


def test_an_absurd_rate_is_not_resampled():
    with pytest.raises(DataError, match="file's 1 Hz to 16000 Hz"):
        decode(with_rate(1), sample_rate=16000)


def test_a_bad_file_costs_only_its_sample(tmp_path):
    for name, file in {"a.wav": WHOLE["WAV"], "b.flac": FLAC[:-9], "c.ogg": OGG}.items():
        (tmp_path / name).write_bytes(file)

    def graph():
        return fn.decoders.audio(fn.readers.file(file_root=str(tmp_path))[0])[0]

    with pytest.raises(DataError, match=r"decoders\.audio.*b\.flac.*truncated"):
        build(graph, batch_size=3).run()
    (clips,) = build(graph, batch_size=3, on_error="skip").run()
    assert [clip.source_info()[-5:] for clip in clips] == ["a.wav", "c.ogg"]


@pytest.mark.parametrize("container", ["WAV", "FLAC"])
def test_joined_files_are_not_cut_short(container):
    with pytest.raises(DataError, match="end to end"):
        decode_now(encode(signal(), container) * 2)


def test_a_wav_size_that_is_wrong():
    file = encode(signal())
    with pytest.raises(DataError, match="7900 more follow"):
        decode_now(file[:40] + (100).to_bytes(4, "little") + file[44:])
    counts_header = file[:40] + len(file).to_bytes(4, "little") + file[44:]
    assert len(decode(counts_header)[0]) == 4000


def test_an_mp3_download_that_left_zeros():
    file = encode(signal(200_000), "MP3")
    half = len(file) // 2
    with pytest.raises(DataError, match="partial download"):
        decode_now(bytes(half) + file[half:])
    with pytest.raises(DataError, match="zeros"):
        decode_now(file.replace(b"Xing", b"none", 1)[:half].ljust(len(file), b"\0"))
