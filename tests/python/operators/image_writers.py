"""Writes the kinds of image file that Pillow cannot, straight from their specifications."""

import struct
import zlib

import numpy as np

GREY, WHITE_IS_ZERO, RGB, PALETTE, CMYK, YCBCR = 1, 0, 2, 3, 5, 6
ORIENTATION, COLOR_MAP, EXTRA_SAMPLES = 274, 320, 338


def random_samples(channels, bits=8, height=21, width=35, seed=0):
    dtype = np.min_scalar_type(2**bits - 1)
    return np.random.default_rng(seed).integers(0, 2**bits, (height, width, channels), dtype)


def pack_rows(rows, bits):
    """Each row's samples from the high end of its bytes, with its last byte padded."""
    digits = rows[..., None] >> np.arange(bits - 1, -1, -1) & 1
    return np.packbits(digits.reshape(len(rows), -1).astype(np.uint8), axis=1)


def tiff_blocks(samples, block, is_tiled, planar):
    for plane in np.split(samples, samples.shape[2], axis=2) if planar else [samples]:
        for y in range(0, samples.shape[0], block[0]):
            for x in range(0, samples.shape[1], block[1]):
                part = plane[y : y + block[0], x : x + block[1]]
                missing = [(0, block[0] - part.shape[0]), (0, block[1] - part.shape[1]), (0, 0)]
                yield np.pad(part, missing) if is_tiled else part


def tiff(samples, photometric, *, bits=None, order="<", tile=None, planar=False, tags=None, **more):
    """The directory comes first, so that cutting the file short loses pixels and not tags.

    `deflate` compresses, `big` makes a BigTIFF, and `blocks` replaces the coded data.
    """
    height, width, channels = samples.shape
    bits = bits or 8 * samples.itemsize

    def code(part):
        if bits == 8 * samples.itemsize:
            data = part.astype(part.dtype.newbyteorder(order)).tobytes()
        else:
            data = pack_rows(part, bits).tobytes()
        return zlib.compress(data) if more.get("deflate") else data

    parts = tiff_blocks(samples, tile or (8, width), bool(tile), planar)
    blocks = more.get("blocks") or [code(part) for part in parts]
    offsets, counts = (324, 325) if tile else (273, 279)
    data_start = 4096
    fields = {
        256: [width],
        257: [height],
        258: [bits] * channels,
        259: [8 if more.get("deflate") else 1],
        262: [photometric],
        277: [channels],
        284: [2 if planar else 1],
        339: ["uif".index(samples.dtype.kind) + 1] * channels,
        offsets: np.cumsum([data_start, *map(len, blocks[:-1])]),
        counts: [len(block) for block in blocks],
        **({322: [tile[1]], 323: [tile[0]]} if tile else {278: [8]}),
        **(tags or {}),
    }
    head = b"II" if order == "<" else b"MM"
    if more.get("big"):
        word, head = "Q", head + struct.pack(f"{order}HHHQQ", 43, 8, 0, 16, len(fields))
    else:
        word, head = "I", head + struct.pack(f"{order}HIH", 42, 8, len(fields))
    size, arrays_start, arrays = struct.calcsize(word), 512, b""
    for number, values in sorted(fields.items()):
        is_long = number in (offsets, counts) or max(values) > 65535
        value = struct.pack(f"{order}{len(values)}{'I' if is_long else 'H'}", *values)
        if len(value) > size:
            value, arrays = struct.pack(order + word, arrays_start + len(arrays)), arrays + value
        head += struct.pack(f"{order}HH{word}", number, 4 if is_long else 3, len(values))
        head += value.ljust(size, b"\0")
    return (head.ljust(arrays_start, b"\0") + arrays).ljust(data_start, b"\0") + b"".join(blocks)


def bmp_rows(values, bits, top_down=False):
    """`values` has one number for each pixel."""
    if bits <= 8:
        rows = pack_rows(values, bits)
    else:
        rows = values.astype("<u4")[..., None].view(np.uint8)[..., : bits // 8]
        rows = rows.reshape(len(values), -1)
    return np.pad(rows if top_down else rows[::-1], [(0, 0), (0, -rows.shape[1] % 4)]).tobytes()


def bmp(data, height, width, bits, *, compression=0, masks=(), palette=(), header_size=40):
    if header_size == 12:
        info = struct.pack("<IHHHH", 12, width, height, 1, bits)
    else:
        info = struct.pack("<IiiHHI12x", header_size, width, height, 1, bits, compression)
        info += struct.pack("<I4x", len(palette))
        info = (info[:header_size] + struct.pack(f"<{len(masks)}I", *masks)).ljust(
            header_size, b"\0"
        )
    info += b"".join(bytes(color[::-1]) + bytes(header_size != 12) for color in palette)
    return b"BM" + struct.pack("<I4xI", 14 + len(info) + len(data), 14 + len(info)) + info + data


def pnm(samples, max_value, text=False):
    height, width, channels = samples.shape
    kind = (2 if channels == 1 else 3) + (0 if text else 3)
    header = f"P{kind}\n# a comment\n{width} {height}\n{max_value}\n".encode()
    if text:
        return header + " ".join(map(str, samples.ravel())).encode() + b"\n"
    return header + samples.astype(">u2" if max_value > 255 else np.uint8).tobytes()


def png(samples, bits):
    height, width, channels = samples.shape
    rows = np.pad(pack_rows(samples, bits), [(0, 0), (1, 0)])
    header = struct.pack(">IIBB3x", width, height, bits, [0, 4, 2, 6][channels - 1])
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
