import math

import numpy as np
import pytest
from crop_support import along_channels, assert_equal, images, per_sample, run

import stoker
from stoker import fn, types


def ones(*shape, dtype=np.uint8):
    return np.ones(shape, dtype)


def bounds(mask):
    """The start and the extents of the box that `mask` must be."""
    places = np.argwhere(mask)
    start, extents = places.min(0), np.ptp(places, axis=0) + 1
    assert len(places) == extents.prod()
    return [*start, *extents]


@pytest.mark.parametrize("layout", ["HWC", "CHW", "FHWC"])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_paste(layout, dtype):
    samples = images(layout, dtype)
    arguments = {"ratio": 1.5, "min_canvas_size": 24, "paste_y": 0.25, "fill_value": [1, 2, 3]}
    actual, _ = run(
        samples, layout, lambda x: fn.paste(x, paste_x=per_sample([0, 0.5, 1]), **arguments)
    )
    for got, sample, paste_x in zip(actual, samples, [0, 0.5, 1], strict=True):
        shape, place = list(sample.shape), [slice(None)] * sample.ndim
        for axis, share in [(layout.index("H"), 0.25), (layout.index("W"), paste_x)]:
            shape[axis] = max(int(1.5 * sample.shape[axis]), 24)
            start = int(share * (shape[axis] - sample.shape[axis]))
            place[axis] = slice(start, start + sample.shape[axis])
        expected = np.full(shape, along_channels([1, 2, 3], layout), dtype)
        expected[tuple(place)] = sample
        assert_equal([got], [expected])


@pytest.mark.parametrize("count", [0, 1, 5, 30])
def test_multi_paste_from_the_batch(count):
    samples, rng = images("HWC"), np.random.default_rng(count)
    ids = rng.integers(0, 3, (3, count))
    sources, shapes, targets = (rng.integers(0, high, (3, count, 2)) for high in (3, 8, 5))

    def graph(node):
        arguments = {"in_ids": ids, "in_anchors": sources, "shapes": shapes, "out_anchors": targets}
        nodes = {name: per_sample(values, np.int32) for name, values in arguments.items()}
        return fn.multi_paste(node, output_size=[11, 12], dtype=types.INT16, **nodes)

    expected = np.zeros((3, 11, 12, 3), np.int16)
    for canvas, *regions in zip(expected, ids, sources, shapes, targets, strict=True):
        for index, (y, x), (h, w), (top, left) in zip(*regions, strict=True):
            canvas[top : top + h, left : left + w] = samples[index][y : y + h, x : x + w]
    assert_equal(run(samples, "HWC", graph)[0], expected)


def test_multi_paste_from_inputs_for_each_frame():
    video = np.arange(2 * 4 * 6, dtype=np.float32).reshape(2, 4, 6, 1)

    def graph(node):
        anchors = fn.per_frame(per_sample([[[[0, 0], [0.3, 0.6]], [[0, 0], [0.5, 0]]]]))
        shapes = np.array([[1, 1], [0.3, 0.4]])
        return fn.multi_paste(node, -node, shapes_rel=shapes, out_anchors_rel=anchors)

    expected = video.copy()
    expected[0, 1:3, 3:] = -video[0, :2, :3]
    expected[1, 2:, :3] = -video[1, :2, :3]
    assert_equal(run([video], "FHWC", graph)[0], [expected])


@pytest.mark.parametrize("count", [0, 3, 40])
@pytest.mark.parametrize("layout", ["HWC", "CHW", "DHWC"])
def test_erase(layout, count):
    samples, names = images(layout, np.int16), layout.replace("C", "")
    anchors, shapes = np.random.default_rng(count).integers(-2, 9, (2, count, len(names)))
    actual, _ = run(
        samples,
        layout,
        lambda x: fn.erase(x, anchor=anchors, shape=shapes, fill_value=[-1, 2.9, 3]),
    )
    for got, sample in zip(actual, samples, strict=True):
        places = np.indices(sample.shape)[[layout.index(name) for name in names]]
        places = np.moveaxis(places, 0, -1)[..., None, :]
        inside = ((places >= anchors) & (places < anchors + shapes)).all(-1).any(-1)
        np.testing.assert_array_equal(
            got, np.where(inside, along_channels([-1, 2, 3], layout), sample)
        )


@pytest.mark.parametrize(
    ("arguments", "box"),
    [
        ({"anchor": [1.7, 2], "shape": [2.7, 5]}, [1, 2, 3, 5]),
        ({"anchor": [3, 1], "shape": [5, 2], "axis_names": "WH"}, [1, 3, 2, 5]),
        ({"anchor": [5], "shape": [3], "axes": [-1], "centered_anchor": True}, [0, 3, 10, 3]),
        ({"anchor": [0.5, 0.25], "shape": [0.25, 0.5], "normalized": True}, [5, 5, 2, 10]),
        ({"anchor": [0.5, 0.25], "shape": [2, 1e30], "normalized_anchor": True}, [5, 5, 2, 15]),
    ],
)
def test_erase_coordinates(arguments, box):
    (actual,), _ = run([ones(10, 20)], "HW", lambda x: fn.erase(x, **arguments))
    assert bounds(actual == 0) == box


@pytest.mark.parametrize("layout", ["HW", "HWC", "CHW", "FHWC"])
@pytest.mark.parametrize(("tile", "ratio"), [(1, 0.5), (10, 0.3), (20, 0.1), (30, 0), (30, 1)])
@pytest.mark.parametrize("angle", [0, 0.4, -2.5])
def test_grid_mask(layout, tile, ratio, angle):
    shape = [{"H": 45, "W": 70}.get(name, 3) for name in layout]
    arguments = {"tile": tile, "ratio": ratio, "angle": angle, "shift_x": 3, "shift_y": -1.5}
    (actual,), _ = run([ones(*shape)], layout, lambda x: fn.grid_mask(x, **arguments))
    y, x = np.indices(shape)[[layout.index("H"), layout.index("W")]]
    cos, sin = math.cos(np.float32(angle)), math.sin(np.float32(angle))
    phases = np.array([x * cos - y * sin - 3, x * sin + y * cos + 1.5]) % tile
    edges = np.abs(phases[..., None] - [0, tile * ratio, tile]).min((0, -1)) < 1e-4
    np.testing.assert_array_equal((actual == 0)[~edges], (phases < tile * ratio).all(0)[~edges])


@pytest.mark.parametrize("tile", [1, 10, 25, 100])
@pytest.mark.parametrize("angle", np.float32([0, np.pi / 2, np.pi]))
@pytest.mark.parametrize(("ratio", "shift"), [(0.6, 0), (0.4, -7), (1, 3), (0.5, 3e6)])
def test_grid_mask_finds_edges_in_float32(tile, angle, ratio, shift):
    arguments = {"tile": tile, "ratio": ratio, "angle": angle, "shift_x": shift}
    (actual,), _ = run([ones(70, 1000, 1)], "ftC", lambda x: fn.grid_mask(x, **arguments))
    y, x = np.indices((70, 1000), np.float32)
    cos, sin, start = np.float32([math.cos(angle), math.sin(angle), -shift]) / np.float32(tile)
    tiles = np.array([start - y * sin + x * cos, y * cos + x * sin])
    expected = (tiles - np.floor(tiles) < np.float32(ratio)).all(0)
    np.testing.assert_array_equal(actual[..., 0] == 0, expected)


def test_an_images_shape_serves_as_the_size_of_a_canvas():
    samples = images("HWC")
    actual, _ = run(samples, "HWC", lambda x: fn.multi_paste(x, output_size=x.shape()))
    assert_equal(actual, samples)


@pytest.mark.parametrize("layout", ["HWC", "CHW"])
def test_random_erasing_rectangles(layout):
    image = ones(*[{"H": 60, "W": 80, "C": 2}[name] for name in layout])
    actual, _ = run(
        [image] * 600, layout, lambda x: fn.random_erasing(x, fill_value=[5, 6], seed=1)
    )
    planes = [np.moveaxis(sample, layout.index("C"), 0) for sample in actual]
    assert all(((first == 5) == (second == 6)).all() for first, second in planes)
    top, left, height, width = np.array([bounds(p[0] == 5) for p in planes if 5 in p]).T
    assert 250 < len(top) < 350
    area, ratio = height * width / 4800, height / width
    assert 0.018 < area.min() < 0.03 < 0.31 < area.max() < 0.34
    assert 0.27 < ratio.min() < 0.35 < 2.8 < ratio.max() < 3.6
    assert abs(np.log(ratio).mean()) < 0.2
    assert height.max() < 60
    assert (top.min(), left.min(), (top + height).max(), (left + width).max()) == (0, 0, 60, 80)


def test_random_erasing_settings():
    def graph(node):
        chances = per_sample([1, 0, 1])
        return fn.random_erasing(node, probability=chances, area=[0.08] * 2, aspect_ratio=[2, 2])

    (erased, spared, too_low), _ = run([ones(10, 10), ones(10, 10), ones(1, 1000)], None, graph)
    assert bounds(erased == 0)[2:] == [4, 2]
    assert spared.all()
    assert too_low.all()


def erase_with_noise(image):
    arguments = {"probability": 1, "area": [0.81] * 2, "aspect_ratio": [1, 1], "seed": 1}
    return run([image] * 2, "HWC", lambda x: fn.random_erasing(x, random_fill=True, **arguments))[0]


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_random_fill_of_floats_is_normal(dtype):
    samples = erase_with_noise(9 * ones(100, 100, 3, dtype=dtype))
    first, second = (sample[sample != 9].astype(float) for sample in samples)
    assert len(first) == 90 * 90 * 3
    quantiles = np.quantile(first, [0.0228, 0.1587, 0.5, 0.8413, 0.9772])
    np.testing.assert_allclose(quantiles, [-2, -1, 0, 1, 2], atol=0.06)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.03
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.03


def test_random_fill_of_integers_is_uniform():
    counts = np.bincount(
        erase_with_noise(ones(100, 100, 3))[0][10:90, 10:90].ravel(), minlength=256
    )
    assert 40 < counts.min() < counts.max() < 115


@pytest.mark.parametrize("layout", ["ft", "tf"])
def test_spec_augment_masks(layout):
    spectrogram = ones(*[{"f": 12, "t": 40}[name] for name in layout], dtype=np.float32)
    arguments = {"freq_masks": 1, "max_freq_width": 4, "time_masks": 1, "max_time_share": 0.2}
    actual, _ = run(
        [spectrogram] * 500,
        layout,
        lambda x: fn.spec_augment(x, fill_value=-2, seed=1, **arguments),
    )
    masked = np.array([sample if layout == "ft" else sample.T for sample in actual]) == -2
    bands, spans = masked.all(2), masked.all(1)
    np.testing.assert_array_equal(masked, bands[:, :, None] | spans[:, None, :])
    for masks, widest in [(bands, 4), (spans, 8)]:
        widths = np.bincount([bounds(mask)[1] if mask.any() else 0 for mask in masks])
        np.testing.assert_allclose(widths, np.full(widest + 1, 500 / (widest + 1)), rtol=0.4)
        assert masks.any(0).all()


@pytest.mark.parametrize("layout", ["ft", "tf"])
def test_spec_augment_is_told_the_axes_that_to_decibels_forgets(layout):
    samples = [ones(30, 30, dtype=np.float32)] * 20
    with pytest.raises(stoker.ArgumentError, match=r'no layout.*layout="tf"'):
        run(samples, layout, lambda x: fn.spec_augment(fn.to_decibels(x)))
    arguments = {"layout": layout, "time_masks": 0, "fill_value": -2}
    actual, _ = run(samples, layout, lambda x: fn.spec_augment(fn.to_decibels(x), **arguments))
    masked = np.array(actual) == -2
    assert masked.any()
    np.testing.assert_array_equal(
        masked.any(1 + layout.index("t")), masked.all(1 + layout.index("t"))
    )


def test_spec_augment_counts_and_mean():
    spectrogram = np.arange(8 * 400, dtype=np.float32).reshape(8, 400)
    arguments = {"freq_masks": 0, "time_masks": 5, "max_time_width": 1, "fill_with_mean": True}
    actual, layout = run(
        [spectrogram] * 200, None, lambda x: fn.spec_augment(x, layout="ft", seed=1, **arguments)
    )
    assert layout == "ft"
    changed = np.array(actual) != spectrogram
    assert set(np.array(actual)[changed]) == {spectrogram.mean()}
    assert set(changed.all(1).sum(1)) == set(range(6))


@pytest.mark.parametrize(
    "operator",
    [
        lambda x: fn.paste(x, ratio=1),
        fn.multi_paste,
        lambda x: fn.erase(x, anchor=[0, 0], shape=[9, 9]),
        fn.grid_mask,
        lambda x: fn.random_erasing(x, probability=1, random_fill=True),
        lambda x: fn.spec_augment(fn.reshape(x, layout="ftC"), fill_with_mean=True),
    ],
)
def test_empty_and_one_pixel_samples(operator):
    shapes = [(0, 4, 3), (4, 0, 3), (4, 4, 0), (1, 1, 1)]
    samples = [np.zeros(shape, np.uint8) for shape in shapes]
    assert_equal(run(samples, "HWC", operator)[0], samples)


def two_ids(node, **arguments):
    return fn.multi_paste(node, in_ids=[0, 1], **{"output_size": [6, 6]} | arguments)


def spectrogram(node):
    return fn.reshape(node[:, :, 0], layout="ft")


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (lambda x: fn.paste(x, ratio=0.5), "'ratio' must be"),
        (lambda x: fn.paste(x, ratio=1e30), r"fewer than 2\^31"),
        (lambda x: fn.paste(x, ratio=2, paste_x=per_sample([0, math.nan])), "'paste_x' must be"),
        (lambda x: fn.paste(x, ratio=2, fill_value=[1, 2]), "2 values, but there are 3 channels"),
        (lambda x: fn.paste(x, ratio=2, fill_value=300), "does not fit in uint8"),
        (lambda x: fn.multi_paste(x, in_ids=[0]), "give 'output_size'"),
        (lambda x: fn.multi_paste(x, x[1:]), "cannot share a canvas"),
        (lambda x: fn.multi_paste(x, x * 1.0), "make them alike"),
        (lambda x: fn.multi_paste(x, x, in_ids=[0]), "picks from one input"),
        (lambda x: fn.multi_paste(fn.reshape(x, layout="CHW")), 'must be "HWC" or "FHWC"'),
        (lambda x: fn.multi_paste(x, in_ids=[2], output_size=[6, 6]), "from 0 to 1"),
        (lambda x: two_ids(x, output_size=[6]), "a height and a width"),
        (lambda x: two_ids(x, output_size=[10**9] * 2), r"fewer than 2\^31"),
        (lambda x: two_ids(x, shapes=[1, 1, 0.5, 1]), "'shapes' must be whole.*'shapes_rel'"),
        (lambda x: two_ids(x, shapes=[1, 1]), r"shape \(2, 2\)"),
        (lambda x: two_ids(x, shapes=[1, 1, 9, 1]), "not inside its source"),
        (lambda x: two_ids(x, in_anchors=[1, 1, 9, 1]), "not inside its source"),
        (lambda x: two_ids(x, out_anchors=[0, 0, -1, 0]), "not inside the canvas"),
        (lambda x: two_ids(x, shapes_rel=[1, 1, 1, math.inf]), "from 0 to 1"),
        (lambda x: two_ids(x, shapes=[1] * 4, shapes_rel=[1] * 4), "not both"),
        (lambda x: fn.erase(x, anchor=[1, 2, 3], shape=[1, 2, 3]), "each box takes 2"),
        (lambda x: fn.erase(x, anchor=[1, 2]), "give both"),
        (lambda x: fn.erase(x, anchor=[1, math.nan], shape=[1, 2]), "finite"),
        (lambda x: fn.erase(x, normalized=True, normalized_shape=True), "or else"),
        (lambda x: fn.erase(spectrogram(x), fill_value=[1, 2]), "has no channels"),
        (lambda x: fn.grid_mask(x, tile=0), "'tile' must be positive"),
        (lambda x: fn.grid_mask(x, angle=math.inf), "'angle' must be finite"),
        (lambda x: fn.grid_mask(fn.reshape(x, layout="HCW")), "W must follow H"),
        (lambda x: fn.random_erasing(x, probability=2), "'probability' must be"),
        (lambda x: fn.random_erasing(x, area=[0.5, 0.1]), "'area' must be"),
        (lambda x: fn.random_erasing(x, aspect_ratio=[0, 1]), "'aspect_ratio' must be"),
        (lambda x: fn.random_erasing(x, fill_value=1, random_fill=True), "not both"),
        (fn.spec_augment, "the axes f and t"),
        (lambda x: fn.spec_augment(spectrogram(x), layout="tf"), 'the input.s is "ft"'),
        (lambda x: fn.spec_augment(fn.reshape(x, shape=[-1]), layout="tf"), "has 1 axes"),
        (lambda x: fn.spec_augment(spectrogram(x), time_masks=10**6), "from 0 to 512"),
        (lambda x: fn.spec_augment(spectrogram(x), max_freq_width=-1), "not be negative"),
        (lambda x: fn.spec_augment(spectrogram(x), max_time_share=math.nan), "from 0 to 1"),
    ],
)
def test_errors(graph, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        run([ones(4, 5, 3), ones(5, 5, 3)], "HWC", graph)
