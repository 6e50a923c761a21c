"""Every .npy file of the corpus, against NumPy."""

import numpy as np
import pytest
from corpus_support import each_file, name_of
from support import build

from stoker import DataError, fn

REFUSED = {
    "npy/c8.npy": "complex numbers",
    "npy/structured.npy": "is structured",
    "npy/unicode.npy": "holds strings",
}
GRAPHS = {
    "reader": lambda path: fn.readers.numpy(files=[path]),
    "region": lambda path: fn.readers.numpy(files=[path], roi_start=0),
    "decoder": lambda path: fn.decoders.numpy(fn.readers.file(files=[path])[0]),
}


@pytest.mark.filterwarnings("ignore:.*created on Python 2")
@pytest.mark.parametrize("graph", GRAPHS)
@each_file("npy/*")
def test_npy_equals_numpy(path, graph):
    def read():
        return np.array(build(lambda: GRAPHS[graph](str(path))).run()[0][0])

    if name_of(path) in REFUSED:
        with pytest.raises(DataError, match=f"{path.name}.*{REFUSED[name_of(path)]}"):
            read()
        return
    expected = np.load(path)
    np.testing.assert_array_equal(read(), expected.astype(expected.dtype.name), strict=True)
