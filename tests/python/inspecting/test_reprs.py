"""What the objects that a user holds say of themselves."""

import os
import re
import threading

import numpy as np
import pytest
from support import build, write_photos

import stoker
from stoker import fn, ops
from stoker.plugin.base_iterator import _DaliBaseIterator
from stoker.tensors import TensorCPU, TensorListCPU


@pytest.fixture
def pipe(tmp_path):
    write_photos(tmp_path, 5)

    def training():
        files, labels = fn.readers.file(file_root=str(tmp_path), name="Reader")
        return fn.resize(fn.decoders.image(files), size=[8, 6]), labels

    return build(training, on_error="skip")


def test_a_pipeline_tells_its_state_settings_and_outputs(pipe):
    ending = (
        "batch_size=2, num_threads=2, seed=1, on_error='skip'; 3 operators -> uint8[8, 6, 3] HWC, "
        "int32[1]>"
    )
    for state, step in [("not built", pipe.build), ("built", pipe.close), ("closed", pipe.close)]:
        assert repr(pipe) == f"<Pipeline 'training' ({state}): {ending}"
        step()


def test_a_repr_defines_and_opens_nothing():
    class Older(stoker.Pipeline):
        def define_graph(self):
            pytest.fail("the graph was defined")

    assert repr(Older(4, 1)) == "<Older (not built): batch_size=4, num_threads=1; no outputs yet>"
    assert "1 operator -> uint8[?], int32[1]" in repr(
        build(lambda: fn.readers.file(file_root="absent"))
    )


def test_a_repr_does_not_wait_for_a_build_or_a_batch():
    entered, release = threading.Event(), threading.Event()

    def wait():
        entered.set()
        release.wait()
        return [np.zeros(1)]

    class Slow(stoker.Pipeline):
        def define_graph(self):
            wait()
            return fn.random.uniform()

    loader = stoker.Loader(build(lambda: fn.external_source(wait), batch_size=1), ["x"])
    slow = Slow(1)
    for shown, work in [(slow, slow.build), (loader, lambda: next(iter(loader)))]:
        entered.clear()
        release.clear()
        thread = threading.Thread(target=work)
        thread.start()
        entered.wait()
        text = repr(shown)
        release.set()
        thread.join()
        assert "batch_size=1" in text


def test_a_forked_child_can_show_what_it_inherited(pipe):
    loader = stoker.Loader(pipe, ["x", "y"])
    if (child := os.fork()) == 0:
        os._exit(0 if "fork): batch_size=2" in repr(pipe) and "Loader" in repr(loader) else 1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize(
    "kind",
    [
        stoker.Pipeline,
        stoker.Loader,
        stoker.Batch,
        stoker.RunningStats,
        stoker.pipeline.DataNode,
        TensorListCPU,
        ops.Resize,
        ops.Compose,
        _DaliBaseIterator,
    ],
)
def test_a_half_made_object_has_a_repr(kind):
    assert kind.__name__ in repr(kind.__new__(kind))


def test_a_node_tells_its_line_and_what_is_known_of_its_values():
    files, _ = fn.readers.file(file_root="absent", name="Reader")
    assert re.fullmatch(r"<DataNode 'Reader' of readers.file .*: uint8\[\?\]>", repr(files))
    assert re.fullmatch(
        r"<DataNode of decoders.image \(.*test_reprs.py:\d+\): uint8\[\?, \?, 3\] HWC on the GPU>",
        repr(fn.decoders.image(files).gpu()),
    )
    assert re.fullmatch(r"<DataNode of external_source [^:]*:\d+\)>", repr(fn.external_source()))


def test_tensors_show_their_values_if_those_are_few(pipe):
    images, labels = pipe.run()
    assert repr(labels) == (
        "TensorListCPU(dtype=INT32, layout='', num_samples=2, shape=(1,), values=[[0], [0]])"
    )
    assert re.fullmatch(
        r"TensorCPU\(.*shape=\[8, 6, 3\], source_info='.*000.jpg'\)", repr(images[0])
    )
    assert repr(TensorCPU(np.float32([[0.1], [2]]))).endswith("values=[[0.1], [2.0]])")
    assert repr(TensorCPU(np.float32(3))).endswith("shape=[], values=3.0)")


def test_a_long_ragged_list_stays_short():
    assert repr(TensorListCPU([np.zeros(size, "uint8") for size in range(500)])) == (
        "TensorListCPU(dtype=UINT8, layout='', num_samples=500, "
        "shape=[(0,), (1,), (2,), (3,), ...])"
    )


def test_a_batch_may_hold_anything():
    class Broken:
        shape = 3

        def __repr__(self):
            raise RuntimeError

    text = repr(stoker.Batch({"a": Broken(), "b": "x" * 9999}, np.arange(2), np.ones(2, bool)))
    assert "Broken" in text and "indices=int64[2]" in text and len(text) < 250


def test_operators_show_their_arguments():
    flip, read = ops.Flip(vertical=1), ops.readers.File(files=["a"] * 9999)
    assert repr(flip) == "ops.Flip(vertical=1)"
    assert repr(read) == "ops.readers.File(files=['a', 'a', 'a', 'a', 'a', 'a', 'a', 'a', ...])"
    assert (
        repr(ops.Compose([flip, flip]))
        == "ops.Compose([ops.Flip(vertical=1), ops.Flip(vertical=1)])"
    )


def test_an_iterator_tells_how_far_it_is(pipe):
    from stoker.plugin.pytorch import DALIClassificationIterator

    iterator = DALIClassificationIterator(pipe, reader_name="Reader")
    next(iterator)
    assert repr(iterator) == (
        "<DALIClassificationIterator of 1 pipeline: batch_size=2, last_batch_policy=FILL; 1 of 3 "
        "steps taken>"
    )


def test_a_loader_tells_its_fields_and_epoch(pipe):
    with stoker.Loader(pipe, ["x", "y"], last_batch="drop") as loader:
        loader.set_epoch(3)
        assert (
            repr(loader)
            == "<Loader of x, y: batch_size=2, framework='numpy', last_batch='drop'; epoch 3>"
        )
        assert repr(iter(loader)) == f"<iterator over {loader!r}>"
    assert repr(loader).endswith("; closed>")
