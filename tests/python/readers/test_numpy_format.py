"""The .npy format, through both readers.numpy and decoders.numpy."""

import pickle

import numpy as np
import pytest
from numpy_support import array_of, assert_arrays, npy, npy_with_header, save
from support import build

from stoker import ArgumentError, DataError, eager, fn, types

GRAPHS = {
    "reader": lambda paths, **more: fn.readers.numpy(files=paths, **more),
    "reading ahead": lambda paths, **more: fn.readers.numpy(files=paths, read_ahead=True, **more),
    "decoder": lambda paths, **more: fn.decoders.numpy(fn.readers.file(files=paths)[0], **more),
}


@pytest.fixture(params=GRAPHS)
def load(request, tmp_path):
    def run(*files, on_error="raise", **arguments):
        paths = save(tmp_path, *files)
        graph = GRAPHS[request.param]
        pipe = build(lambda: graph(paths, **arguments), batch_size=len(files), on_error=on_error)
        return list(pipe.run()[0])

    return run


@pytest.mark.parametrize("code", ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"])
def test_every_dtype_byte_order_and_axis_order(load, code):
    arrays = [array_of((3, 5, 7), end + code, order) for end in "<>" for order in "CF"]
    assert_arrays(load(*arrays), arrays)


@pytest.mark.parametrize("shape", [(), (0, 4), (5,), (2, 1, 2, 1, 2, 1, 2, 3), (700, 3, 301)])
def test_every_version_and_size(load, shape):
    for dtype, order in [("?", "C"), (">f4", "F")]:
        array = array_of(shape, dtype, order)
        assert_arrays(load(*(npy(array, (major, 0)) for major in (1, 2, 3))), [array] * 3)


@pytest.mark.parametrize(
    "header",
    [
        "{'shape': (2, 3), 'fortran_order': False, 'descr': '<i2'}\n",
        "{u'descr': u'<i2', u'fortran_order': False, u'shape': (2L, 3L), }\n",
        '{"descr":"i2","fortran_order":False,"shape":(2,3,)}',
        "{'descr': '=i2', 'fortran_order': False,\n 'shape': (2, 3)}" + " " * 5000 + "\n",
    ],
    ids=["reordered", "Python 2", "terse", "long"],
)
def test_headers_of_other_writers(load, header):
    array = array_of((2, 3), "<i2")
    assert_arrays(load(npy_with_header(header, array.tobytes())), [array])


def with_shape(shape):
    return npy_with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}", b"1234")


GOOD = npy(array_of((4, 5)))
REFUSED = {
    "pickled Python objects": npy(np.array([{}, None])),
    "is a pickle": pickle.dumps(np.zeros(3)),
    "complex numbers": npy(np.zeros(3, "c8")),
    "holds strings": npy(np.array(["a"])),
    "dates": npy(np.zeros(3, "M8[s]")),
    "bfloat16": npy(np.zeros(3, "V2")),
    "is structured": npy(np.zeros(3, "i4,f4")),
    "more than 8 axes": npy(np.zeros([1] * 9)),
    "truncated.*takes 80 bytes, and it holds 79": GOOD[:-1],
    "truncated.*inside its header": GOOD[:50],
    "truncated.*takes 4000000000000 bytes": with_shape((10**6, 10**6)),
    r"more than 2\^56": with_shape((0, 2**40, 2**40)),
    "expected an extent": with_shape((-1,)),
    "lacks one of": npy_with_header("{'descr': '<f4', 'shape': ()}", b"1234"),
    "more than padding": GOOD[:8] + bytes([GOOD[8] + 4]) + GOOD[9:] + bytes(4),
    "version 4.0": GOOD[:6] + b"\4" + GOOD[7:],
    "header declares 4294967307 bytes": b"\x93NUMPY\2\0\xff\xff\xff\xff{}",
    "is empty": b"",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\nsize 12\n",
    "HTML page": b"<html>Not found</html>",
    "not a NumPy file": b"1,2,3\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_the_file_and_the_cause_are_named(load, message):
    with pytest.raises(DataError, match=rf"1\.npy.*{message}"):
        load(GOOD, REFUSED[message])
    with pytest.raises(DataError, match=rf"0\.npy.*{message}"):
        load(REFUSED[message])


def test_a_bad_or_stray_file_costs_only_its_sample(load):
    good = [array_of((2, size)) for size in (1, 2, 3)]
    files = [array_of(3), good[0], GOOD[:-1], good[1], array_of((2, 2), "i4"), good[2]]
    assert_arrays(load(*files, on_error="skip"), good)
    substituted = load(*files, on_error="substitute")
    assert_arrays(substituted[1::2], good)
    assert all(any(np.array_equal(s, array) for array in good) for s in substituted[::2])


def test_dtype_converts_files_that_differ(load):
    arrays = [np.float64([0.4, 1.5, 300]), np.array([-4, 7], ">i2")]
    with pytest.raises(DataError, match=r"is int16, but.* float64.*'dtype'"):
        load(*arrays)
    assert_arrays(load(*arrays, dtype=types.UINT8), [np.uint8([0, 2, 255]), np.uint8([0, 7])])


@pytest.mark.parametrize("graph", GRAPHS)
def test_later_operators_learn_the_dtype_and_rank(tmp_path, graph):
    arrays = [array_of((4, 6), "i2", seed=seed) for seed in range(2)]
    paths = save(tmp_path, *arrays, GOOD[:-1], GOOD[:-1])

    def later():
        return fn.transpose(GRAPHS[graph](paths)[1:3] * 2, perm=[1, 0])

    pipe, expected = build(later), [(array[1:3].astype("i4") * 2).T for array in arrays]
    assert_arrays(pipe.run()[0], expected)
    with pytest.raises(DataError, match="truncated"):
        pipe.run()
    assert_arrays(pipe.run()[0], expected)


def test_the_decoder_runs_eagerly_and_follows_each_batch():
    arrays = [array_of((2, 3), ">i4", "F"), array_of(4, "f2")]
    files = [np.frombuffer(npy(array), np.uint8) for array in arrays]
    assert_arrays([eager.decoders.numpy(file) for file in files], arrays)
    pipe = build(lambda: fn.decoders.numpy(fn.external_source([[file] * 2 for file in files])))
    assert_arrays([pipe.run()[0][1] for _ in arrays], arrays)
    with pytest.raises(ArgumentError, match="uint8 with one axis"):
        eager.decoders.numpy(arrays[1])
