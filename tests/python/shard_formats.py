"""Writes shards as their formats' own tools do."""

import io
import struct
import tarfile

import numpy as np

RECORD_IO_SIGNATURE = struct.pack("<I", 0xCED7230A)


def write_tar(path, members, mode="w", format=tarfile.PAX_FORMAT):
    """`members` are pairs of a name and bytes."""
    with tarfile.open(path, mode, format=format) as archive:
        for name, data in members:
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return path


def _crc_table():
    table = list(range(256))
    for _ in range(8):
        table = [value >> 1 ^ (0x82F63B78 if value & 1 else 0) for value in table]
    return table


_CRC_TABLE = _crc_table()


def masked_crc(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = _CRC_TABLE[(crc ^ byte) & 0xFF] ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def varint(number):
    number &= 2**64 - 1
    groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def counted(field, data):
    return varint(field << 3 | 2) + varint(len(data)) + data


def example(features, packed=True):
    """A tf.train.Example, from lists of bytes, floats or integers by name."""

    def encode(values):
        if not values or isinstance(values[0], bytes):
            return counted(1, b"".join(counted(1, value) for value in values)) if values else b""
        is_float = isinstance(values[0], float)
        items = [struct.pack("<f", value) if is_float else varint(value) for value in values]
        tag = b"\x0d" if is_float else b"\x08"
        body = counted(1, b"".join(items)) if packed else b"".join(tag + item for item in items)
        return counted(2 if is_float else 3, body)

    entries = [counted(1, name.encode()) + counted(2, encode(v)) for name, v in features.items()]
    return counted(1, b"".join(counted(1, entry) for entry in entries))


def tfrecord(data):
    length = struct.pack("<Q", len(data))
    return length + masked_crc(length) + data + masked_crc(data)


def record_io(labels, data):
    """One record of MXNet's. A list of labels goes after the header."""
    many = isinstance(labels, list)
    record = struct.pack("<IfQQ", len(labels) if many else 0, 0 if many else labels, 7, 0)
    record += (np.array(labels, "<f4").tobytes() if many else b"") + data
    parts = [b""]
    for start in range(0, len(record), 4):
        word = record[start : start + 4]
        if word == RECORD_IO_SIGNATURE:
            parts.append(b"")
        else:
            parts[-1] += word
    places = [0] if len(parts) == 1 else [1, *[2] * (len(parts) - 2), 3]
    return b"".join(
        RECORD_IO_SIGNATURE + struct.pack("<I", place << 29 | len(p)) + p + bytes(-len(p) % 4)
        for place, p in zip(places, parts, strict=True)
    )
