"""Operators on the frames of a sequence."""

import numpy as np
import pytest
from copy_support import DTYPES, assert_same, noise
from support import build

from stoker import ArgumentError, eager, fn


def run(graph, samples, layout=None):
    """The layout and the samples of each output."""

    def whole():
        outputs = graph(fn.external_source(lambda: samples, layout=layout))
        return tuple(outputs) if isinstance(outputs, list) else outputs

    outputs = build(whole, batch_size=len(samples)).run()
    return [(out.layout(), [np.array(sample) for sample in out]) for out in outputs]


def videos(dtype="uint8", seed=0):
    rng = np.random.default_rng(seed)
    return [noise(rng, shape, dtype) for shape in [(6, 4, 5, 3), (9, 1, 1, 3), (7, 0, 2, 3)]]


@pytest.mark.parametrize(
    ("layout", "replace", "expected"),
    [(None, False, "F***"), ("FHWC", False, "FHWC"), ("DHWC", True, "FHWC")],
)
def test_per_frame_names_the_first_axis(layout, replace, expected):
    [(named, samples)] = run(lambda x: fn.per_frame(x, replace=replace), videos(), layout)
    assert named == expected
    assert_same(samples, videos())


def test_per_frame_gives_each_frame_its_own_argument():
    frames, factors = np.ones((3, 2, 2, 3), "float32"), np.float32([1, 2, 5])

    def brighten(count):
        return lambda x: fn.brightness(
            x, brightness=fn.per_frame(fn.external_source(lambda: [factors[:count]]))
        )

    [(_, [result])] = run(brighten(3), [frames], "FHWC")
    assert result[:, 1, 1, 2].tolist() == [1, 2, 5]
    with pytest.raises(ArgumentError, match="frames"):
        run(brighten(2), [frames], "FHWC")


def test_per_frame_refuses_a_scalar_and_a_named_axis():
    with pytest.raises(ArgumentError, match="scalar"):
        run(fn.per_frame, [np.array(1)])
    with pytest.raises(ArgumentError, match="replace=True"):
        run(fn.per_frame, videos(), "DHWC")


@pytest.mark.parametrize("layout", [None, "FHWC"])
def test_element_extract_has_an_output_for_each_index(layout):
    samples, frames = videos("int16"), [5, 0, 5]
    outputs = run(lambda x: fn.element_extract(x, element_map=frames), samples, layout)
    for (named, found), frame in zip(outputs, frames, strict=True):
        assert named == ("HWC" if layout else "")
        assert_same(found, [sample[frame] for sample in samples])


def test_element_extract_of_one_number():
    [(_, [found])] = run(lambda x: fn.element_extract(x + 1, element_map=2), [np.arange(4)])
    assert (found.shape, found) == ((), 3)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "order", [[0], [5, 4, 3, 2, 1, 0], [0, 2, 4, 4, 4, 1, 5, 3, 1], [3] * 20, []]
)
def test_sequence_rearrange_equals_numpy(dtype, order):
    samples = videos(dtype)
    [(layout, found)] = run(lambda x: fn.sequence_rearrange(x, new_order=order), samples, "FHWC")
    assert layout == "FHWC"
    assert_same(found, [sample[order] for sample in samples])


def test_sequence_rearrange_with_an_order_for_each_sample_and_a_part_of_the_result():
    rng = np.random.default_rng(1)
    samples = [noise(rng, (n, 5), "int16") for n in (1, 7, 40)]
    orders = [rng.integers(0, len(sample), 3 * len(sample) + 2) for sample in samples]

    def graph(x):
        return fn.sequence_rearrange(fn.copy(x), new_order=fn.external_source(lambda: orders))[
            2:, 1:3
        ]

    [(_, found)] = run(graph, samples)
    assert_same(found, [s[order][2:, 1:3] for s, order in zip(samples, orders, strict=True)])


@pytest.mark.parametrize(
    ("name", "argument"), [("element_extract", "element_map"), ("sequence_rearrange", "new_order")]
)
def test_frames_that_do_not_exist_are_errors(name, argument):
    def taking(*frames):
        return lambda x: getattr(fn, name)(x, **{argument: list(frames)})

    with pytest.raises(ArgumentError, match=f"sample 0.*'{argument}' has 6, but .* 6 frames"):
        run(taking(0, 6), videos())
    with pytest.raises(ArgumentError, match="numbered from 0"):
        run(taking(-1), videos())
    with pytest.raises(ArgumentError, match="must start with F"):
        run(taking(0), videos(), "DHWC")
    with pytest.raises(ArgumentError, match="scalar"):
        run(taking(0), [np.array(1)])
    with pytest.raises(ArgumentError, match="4 frames"):
        build(lambda: taking(4)(fn.zeros(shape=[4, 2]))).build()


def test_element_extract_needs_an_index():
    with pytest.raises(ArgumentError, match="from 1 to"):
        run(lambda x: fn.element_extract(x, element_map=[]), videos())


def test_eager_calls():
    video = videos()[0]
    assert_same(eager.element_extract(video, element_map=[2, 1]), [video[2], video[1]])
    assert_same([eager.sequence_rearrange(video, new_order=[2, 1])], [video[[2, 1]]])
