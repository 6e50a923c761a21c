import gc
import weakref

import numpy as np
import pytest
from support import build, take, values, write_photos

import stoker
from stoker import ArgumentError, Pipeline, fn, ops, types
from stoker.pipeline.experimental import pipeline_def
from stoker.tensors import TensorCPU, TensorListCPU


class Defined(Pipeline):
    def __init__(self, graph, **options):
        super().__init__(2, 1, 0, 7, **options)
        self.graph = graph

    def define_graph(self):
        return self.graph(self)


class Counting(Pipeline):
    """Feeds 0, 1 and 2, and then ends the epoch."""

    def __init__(self, **options):
        super().__init__(1, 1, **options)
        self.position = 0

    def define_graph(self):
        return ops.ExternalSource()(name="x")

    def iter_setup(self):
        if self.position == 3:
            self.position = 0
            raise StopIteration
        self.feed_input("x", np.int32([self.position]))
        self.position += 1


def test_every_way_to_define_a_graph_gives_the_same():
    expected = take(build(lambda: fn.random.uniform(), seed=7), 2)
    by_function, loaded, pushed = Pipeline(2, seed=7), Pipeline(seed=7), Pipeline(2, seed=7)
    by_function.build(fn.random.uniform)
    loaded.deserialize_and_build(Pipeline(2).serialize(fn.random.uniform))
    assert Pipeline.push_current(pushed) is None
    Pipeline.current().set_outputs(fn.random.uniform())
    Pipeline.pop_current()
    subclass = Defined(lambda _: [fn.random.uniform()])
    restored = Pipeline.deserialize(Defined(lambda _: fn.random.uniform()).serialize())
    setting = Defined(lambda pipe: pipe.set_outputs(fn.random.uniform()))
    for pipe in (by_function, loaded, pushed, subclass, restored, setting):
        assert take(pipe, 2) == expected
    assert Pipeline.current() is None


class OwnBuild(Defined):
    builds = 0

    def build(self):
        self.builds += 1
        super().build()


def test_the_first_use_calls_the_build_of_a_subclass():
    pipe = OwnBuild(lambda pipe: fn.full(pipe.builds))
    assert [values(pipe.run()[0]) for _ in range(2)] == [[1, 1]] * 2
    assert pipe.builds == 1


def test_a_subclass_works_with_a_loader_and_is_freed(tmp_path):
    write_photos(tmp_path, 3)
    pipe = Defined(lambda _: ops.FileReader(file_root=tmp_path)(name="Reader")[1])
    assert pipe.epoch_size() == {"Reader": 3}
    assert [batch.y.tolist() for batch in stoker.Loader(pipe, ["y"])] == [[[0], [0]], [[1]]]
    fed = Counting()
    fed.run()
    reference = weakref.ref(fed)
    gc.disable()
    try:
        del fed
        assert reference() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("depth", [1, 2, 5])
def test_iter_setup_is_called_ahead_and_ends_epochs(depth):
    pipe = Counting(prefetch_queue_depth=depth)
    assert take(pipe, 1) == [[0]]
    assert pipe.position == (depth if depth <= 3 else 0)
    assert take(pipe, 2) == [[1], [2]]
    for _ in range(2):
        with pytest.raises(StopIteration):
            pipe.run()
    assert pipe.empty()
    pipe.reset()
    assert take(pipe, 3) == [[0], [1], [2]]


def test_an_error_in_iter_setup_loses_no_batch():
    pipe = Counting()
    assert take(pipe, 1) == [[0]]
    pipe.iter_setup = lambda: 1 / 0
    with pytest.raises(ZeroDivisionError):
        pipe.run()
    del pipe.iter_setup
    assert take(pipe, 2) == [[1], [2]]


def test_scheduled_batches_can_be_drained_and_stay_valid():
    pipe = build(lambda: fn.external_source(lambda i: np.int32([i])), prefetch_queue_depth=3)
    assert pipe.empty()
    pipe.schedule_run()
    batches = []
    while not pipe.empty():
        batches += pipe.share_outputs()
        pipe.release_outputs()
    batches += [*pipe.outputs(), *pipe.run()]
    assert list(map(values, batches)) == [[0], [1], [2], [3], [4]]


def test_a_pipeline_is_empty_once_its_source_has_ended():
    pipe = build(lambda: fn.external_source([np.int32([1])]), prefetch_queue_depth=3)
    pipe.schedule_run()
    assert not pipe.empty()
    pipe.share_outputs()
    assert pipe.empty()


def test_a_sink_is_computed():
    seen = []

    def graph(pipe):
        pipe.add_sink(fn.python_function(function=lambda: seen.append(1) or 0))
        return 1

    Defined(graph, prefetch_queue_depth=1).run()
    assert seen[:2] == [1, 1]


def test_options_can_be_read_back():
    pipe = Defined(
        lambda _: (1, 2.0),
        prefetch_queue_depth={"cpu_size": 3, "gpu_size": 2},
        set_affinity=True,
        stream_policy=stoker.StreamPolicy.SINGLE,
        output_dtype=[types.INT32, None],
        output_ndim=0,
    )
    assert (pipe.num_outputs, pipe.output_ndim()) == (2, [0, 0])
    assert pipe.output_dtype() == [types.INT32, None]
    assert (pipe.exec_separated, pipe.cpu_queue_size, pipe.set_affinity) == (True, 3, True)
    assert (pipe.stream_policy, pipe.max_streams) == (stoker.StreamPolicy.SINGLE, -1)
    assert not pipe.is_restored_from_checkpoint


def test_the_experimental_decorator():
    make = pipeline_def(batch_size=1, debug=False)(lambda value: value)
    assert take(make(3, debug=False), 1) == [[3]]
    with pytest.raises(ArgumentError, match="DALI has a debug mode, but Stoker does not"):
        make(3, debug=True)
    assert take(pipeline_def(lambda debug: debug)(batch_size=1, debug=True), 1) == [[True]]


def test_a_node_tells_its_source_and_layout(tmp_path):
    (path,) = write_photos(tmp_path, 1)

    def graph():
        images = fn.image_decoder(fn.file_reader(file_root=tmp_path)[0])
        return images.source_info(), images.property("layout")

    assert [bytes(batch.at(0)).decode() for batch in build(graph).run()] == [str(path), "HWC"]


def test_older_methods_of_tensors():
    array = np.float32([[[1], [2]]])
    tensor = TensorCPU(array, "HWC", is_pinned=False)
    assert np.dtype(tensor.dtype()) == np.float32
    assert (tensor.squeeze(1), tensor.squeeze(-1), tensor.shape()) == (False, True, [1, 2])
    assert (tensor.squeeze(), tensor.squeeze(), tensor.get_property("layout")) == (True, False, "W")
    assert tensor.get_property("source_info") is None
    assert np.shares_memory(tensor, array)
    assert values(TensorListCPU.broadcast(tensor, 3)) == [[1, 2]] * 3
    assert stoker.backend.TensorCPU is stoker.backend_impl.TensorCPU is TensorCPU


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Pipeline(1).build(), "set_outputs first, or override define_graph"),
        (lambda: Defined(lambda _: None).build(), "returned nothing"),
        (lambda: Defined(lambda _: {"x": 1}).build(), "must be a node"),
        (lambda: Defined(lambda pipe: pipe.epoch_size()).build(), "from within define_graph"),
        (lambda: build(lambda: 1).build(lambda: 2), "has outputs already"),
        (lambda: build(lambda: 1).serialize("graph.bin"), "must be a function"),
        (lambda: build(lambda: 1).add_sink(fn.ones()), "before that"),
        (lambda: build(lambda: 1).deserialize_and_build(b""), "has a graph already"),
        (lambda: Pipeline().deserialize_and_build("text"), "bytes from serialize"),
        (Pipeline.pop_current, "no pipeline is current"),
        (lambda: TensorCPU(np.ones(1)).squeeze(1), "no axis 1"),
        (lambda: TensorListCPU.broadcast(np.ones(1), 0), "'count'"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(ArgumentError, match=message):
        mistake()
    assert Pipeline.current() is None
