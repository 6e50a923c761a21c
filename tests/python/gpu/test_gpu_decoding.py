"""Decoders with `decode_on_gpu`."""

import itertools

import numpy as np
import pytest
from cuda_support import call_counts, on_host
from operators.decoder_support import assert_same, encode, noise, pillow, source
from support import build

import stoker
from stoker import ArgumentError, DataError, _graph, eager, fn, types

ON_GPU = {"device": "mixed", "decode_on_gpu": True}
SEEDS = itertools.count(7000)


def new_file(mode="RGB", height=37, width=83, file_format="JPEG", **options):
    """One that has no index yet."""
    return encode(noise(mode, height, width, next(SEEDS)), file_format, **options)


def files_of_every_kind():
    return [
        new_file(subsampling=0),
        new_file(file_format="PNG"),
        new_file(subsampling=1, optimize=True),
        new_file(progressive=True),
        new_file(subsampling=2, quality=100),
        new_file(orientation=6),
        new_file("L"),
        new_file("CMYK"),
        new_file("RGBA", file_format="PNG"),
        new_file() + bytes(20000),
    ]


def decoding(files, decode, **options):
    def graph():
        return decode(source([np.frombuffer(file, np.uint8) for file in files], np.uint8))

    return build(graph, batch_size=len(files), prefetch_queue_depth=1, **options)


def assert_same_batches(pipe, expected_pipe, batches=3):
    for _ in range(batches):
        for found, expected in zip(pipe.run(), expected_pipe.run(), strict=True):
            assert (found.device, found.layout()) == ("gpu:0", "HWC")
            for image, other in zip(found.as_cpu(), expected, strict=True):
                assert_same(np.asarray(image), np.asarray(other))


@pytest.mark.parametrize("on_gpu", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [{}, {"dtype": types.UINT16}, {"dtype": types.FLOAT}, {"palette_indices": True}],
    ids=str,
)
def test_every_format_and_dtype_gives_what_the_cpu_does(arguments, on_gpu):
    formats = ["JPEG", "PNG", "TIFF", "GIF", "BMP", "PPM", "WEBP"]
    files = [new_file("L", file_format=name, lossless=True) for name in formats]
    # A file may hold a JPEG, as a thumbnail say, that is not its image.
    files.append(new_file("L", file_format="BMP") + files[0])
    mixed = {"device": "mixed", "decode_on_gpu": on_gpu}
    assert_same_batches(
        decoding(files, lambda encoded: fn.decoders.image(encoded, **arguments, **mixed)),
        decoding(files, lambda encoded: fn.decoders.image(encoded, **arguments)),
    )


def test_pixels_are_pillows_before_and_after_indexing():
    files = [*files_of_every_kind(), new_file(height=1, width=1, subsampling=0)]
    pipe = decoding(files, lambda encoded: fn.decoders.image(encoded, **ON_GPU))
    for _ in range(3):
        for image, file in zip(pipe.run()[0], files, strict=True):
            assert_same(on_host(image), pillow(file))


@pytest.mark.parametrize(
    ("decoder", "arguments"),
    [
        (fn.decoders.image, {"output_type": types.ANY_DATA}),
        (fn.decoders.image, {"output_type": types.YCbCr}),
        (fn.decoders.image, {"use_fast_idct": True}),
        (fn.decoders.image, {"downscale_to": 10}),
        (fn.decoders.image, {"adjust_orientation": False}),
        (fn.decoders.image_crop, {"crop": (20, 31), "output_type": types.BGR}),
        (fn.decoders.image_random_crop, {}),
        (fn.decoders.image_random_crop, {"output_type": types.GRAY, "seed": 5}),
        (fn.decoders.image_slice, {"start": (3, 1), "shape": (9, 30)}),
        (fn.decoders.image_slice, {"start": (3, 1), "shape": (0, 30)}),
    ],
)
def test_every_decoder_gives_what_it_does_on_the_cpu(decoder, arguments):
    files = files_of_every_kind()
    assert_same_batches(
        decoding(files, lambda encoded: decoder(encoded, **arguments, **ON_GPU)),
        decoding(files, lambda encoded: decoder(encoded, **arguments)),
    )


def test_random_windows_are_the_cpus_also_after_serializing():
    def crops(**arguments):
        def graph(encoded):
            fn.decoders.image_random_crop(encoded, **arguments)  # Unused, but it counts.
            pair = fn.decoders.image_random_crop([encoded, encoded], **arguments)
            return *pair, fn.decoders.image_random_crop(encoded, **arguments)

        return build(lambda: graph(fn.external_source(name="files")), batch_size=2)

    serialized = crops(**ON_GPU).serialize()
    loaded, expected = stoker.Pipeline.deserialize(serialized), crops()
    assert loaded.serialize() == serialized
    files = [np.frombuffer(new_file(), np.uint8) for _ in range(2)]
    for _ in range(3):
        loaded.feed_input("files", files)
        expected.feed_input("files", files)
        assert_same_batches(loaded, expected, batches=1)


def test_indexed_files_go_up_compressed_in_a_fixed_number_of_calls():
    def cost(files):
        pipe = build(
            lambda: fn.decoders.image_crop(fn.external_source(name="x"), crop=(64, 64), **ON_GPU),
            batch_size=len(files),
        )
        for _ in range(2):
            before = call_counts()
            pipe.feed_input("x", [np.frombuffer(file, np.uint8) for file in files])
            pipe.run()
        return {name: count - before[name] for name, count in call_counts().items()}

    file = new_file(height=400, width=400, quality=30)
    few, many = cost([file] * 2), cost([file] * 6)
    assert (few["launches"], few["uploads"]) == (many["launches"], many["uploads"]) == (2, 2)
    assert many["uploaded_bytes"] / 6 < min(64 * 64 * 3, len(file)) / 2


def test_the_stats_count_each_file_once(tmp_path):
    paths = [tmp_path / f"{index}.jpg" for index in range(2)]
    for path in paths:
        path.write_bytes(new_file())
    pipe = build(
        lambda: fn.decoders.image(fn.readers.file(files=paths)[0], **ON_GPU), num_threads=1
    )
    with stoker.Loader(pipe, ["images"]) as loader:
        for expected in [(0, 2), (2, 2)]:
            list(loader)
            assert (loader.stats.jpeg_index_hits, loader.stats.jpeg_index_misses) == expected


def test_a_bad_file_is_the_same_error_in_every_epoch():
    def message(pipe):
        with pytest.raises(DataError, match=r"^decoders\.image \(") as raised:
            pipe.run()
        return str(raised.value)

    def pipeline(**arguments):
        return decoding(files, lambda encoded: fn.decoders.image(encoded, **arguments))

    files = [new_file(), new_file()[:-200]]
    pipe = pipeline(**ON_GPU)
    assert message(pipe) == message(pipe) == message(pipeline())


@pytest.mark.parametrize("on_error", ["skip", "substitute"])
def test_bad_files_are_left_out_as_on_the_cpu(tmp_path, on_error):
    paths = [tmp_path / f"{index}.jpg" for index in range(8)]
    for index, path in enumerate(paths):
        path.write_bytes(new_file()[: -200 if index in (1, 6) else None])

    def crops(**arguments):
        def graph():
            return fn.decoders.image_random_crop(fn.readers.file(files=paths)[0], **arguments)

        return build(graph, batch_size=4, on_error=on_error)

    assert_same_batches(crops(**ON_GPU), crops(), batches=6)


def test_the_node_is_the_decoders_and_has_its_extents():
    image = fn.decoders.image_crop(source([[0]], np.uint8), crop=(4, 5), name="x", **ON_GPU)
    assert (image.name, image.device) == ("x", "gpu")
    assert "decoders.image_crop" in repr(image)
    assert not [name for name in [*dir(fn), *dir(fn.decoders)] if "unpack" in name]

    encoded = fn.readers.file(files=[__file__])[0]
    crops = [fn.decoders.image_crop(encoded, crop=(4, width), **ON_GPU) for width in (5, 6)]
    with pytest.raises(ArgumentError, match=r"4, 5, 3"):
        crops[0] + crops[1]


@pytest.mark.parametrize("header", [[0] * 3, [0] * 64, [1] * 64])
def test_a_stored_graph_cannot_make_the_gpu_trust_a_forged_header(header):
    def graph():
        inputs = [
            source([values], np.uint8) for values in ([0] * 16, header, np.ones((9, 9, 3, 0)))
        ]
        return _graph.call("_decoders.unpack", inputs, {"device": "gpu"})[0]

    with pytest.raises(ArgumentError, match=r"not a decoder's|too few pixels"):
        build(graph, batch_size=1).run()


@pytest.mark.parametrize("device", [{}, {"device": "cpu"}, {"device": "gpu"}])
def test_it_needs_the_mixed_device(device):
    encoded = source([[0]], np.uint8)
    fn.decoders.image(encoded, decode_on_gpu=False, **device)
    with pytest.raises(ArgumentError, match=r"'decode_on_gpu'.*mixed"):
        fn.decoders.image(encoded, decode_on_gpu=True, **device)


def test_it_needs_a_pipeline():
    with pytest.raises(ArgumentError, match=r"'decode_on_gpu' works only in a pipeline"):
        eager.decoders.image(np.frombuffer(new_file(), np.uint8), **ON_GPU)
