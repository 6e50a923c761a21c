import numpy as np
import pytest
from crop_support import per_sample, run

import stoker
from stoker import fn

BOX = [20, 10, 50, 30]
PIXELS = {"input_shape": [41, 70], "bbox_normalized": False}


def rotated(boxes, **arguments):
    samples = [np.float32(boxes).reshape(-1, 4)]
    return run(samples, None, lambda x: fn.bbox_rotate(x, **PIXELS | arguments))[0][0]


@pytest.mark.parametrize("angle", [0, 17, 45, 90, 135, -110, 315])
@pytest.mark.parametrize("canvas", [{}, {"keep_size": True}, {"size": [60.6, 51]}])
def test_a_box_follows_what_rotate_does_to_its_pixels(angle, canvas):
    image = np.zeros((41, 70), np.float32)
    image[14:25, 24:42] = 1
    (mask,), _ = run([image], "HW", lambda x: fn.rotate(x, angle=angle, fill_value=0, **canvas))
    relative = np.divide([24, 14, 42, 25], [70, 41] * 2)
    (box,) = rotated(relative, angle=angle, bbox_normalized=True, **canvas) * (mask.shape[::-1] * 2)
    places = np.indices(mask.shape)[::-1] + 0.5
    centroid = (places * mask).sum((1, 2)) / mask.sum()
    np.testing.assert_allclose((box[:2] + box[2:]) / 2, centroid, atol=0.03)
    lit = places[:, mask > 0.3]
    np.testing.assert_allclose(box, [*lit.min(1), *lit.max(1)], atol=1.25)


def test_a_size_that_is_a_node_is_rounded_down_as_in_rotate():
    def graph(x):
        return fn.bbox_rotate(x, angle=20, size=x[0, :2] * 0 + 60.9, **PIXELS)

    (actual,), _ = run([np.float32([BOX])], None, graph)
    np.testing.assert_array_equal(actual, rotated(BOX, angle=20, size=60))


@pytest.mark.parametrize(("angle", "kept_sides"), [(30, [30, 20]), (120, [20, 30])])
def test_modes(angle, kept_sides):
    cos, sin = np.abs([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    expanded = np.array([30 * cos + 20 * sin, 30 * sin + 20 * cos])
    sides = {"expand": expanded, "fixed": kept_sides, "halfway": (expanded + kept_sides) / 2}
    for mode, expected in sides.items():
        (box,) = rotated([20, 10, 30, 20], angle=angle, mode=mode, bbox_layout="xyWH")
        np.testing.assert_allclose(box[2:], expected, atol=1e-5)


@pytest.mark.parametrize(("threshold", "kept"), [(0, [0, 1, 2]), (0.5, [1, 2]), (1, [2])])
def test_boxes_are_clipped_and_dropped_with_their_labels(threshold, kept):
    boxes = np.float32([[-9, 0, -1, 5], [-4, 0, 4, 5], BOX, [3, 3, 3, 9], [np.nan, 0, 1, 1]])
    labels = np.arange(10).reshape(5, 2)

    def graph(x):
        arguments = PIXELS | {"angle": 0, "remove_threshold": threshold}
        moved, their_labels = fn.bbox_rotate(x, per_sample([labels], np.int64), **arguments)
        return fn.cat(moved, their_labels * 1.0, axis=1)

    expected = np.hstack([boxes.clip(0), labels])[kept]
    np.testing.assert_array_equal(run([boxes], None, graph)[0][0], expected)


def test_the_shape_in_another_layout():
    actual = rotated(BOX, angle=90, input_shape=[3, 70, 41], shape_layout="CWH")
    assert actual.tolist() == [[10, 20, 30, 50]]


def test_no_boxes_and_an_empty_image():
    assert rotated([], angle=30).shape == (0, 4)
    assert rotated(BOX, angle=30, input_shape=[0, 0]).shape == (0, 4)


@pytest.mark.parametrize(
    ("inputs", "arguments", "message"),
    [
        ([[[1, 2, 3]]], {}, "must be 4 numbers"),
        ([[BOX], [1, 2]], {}, "give one for each"),
        ([[BOX]], {"bbox_layout": "yxYX"}, "xyWH"),
        ([[BOX]], {"input_shape": [4]}, "'input_shape' must be"),
        ([[BOX]], {"shape_layout": "HC"}, "axes H and W"),
        ([[BOX]], {"remove_threshold": 2}, "from 0 to 1"),
        ([[BOX]], {"angle": np.nan}, "must be finite"),
    ],
)
def test_errors(inputs, arguments, message):
    def graph(_):
        nodes = [per_sample([values]) for values in inputs]
        outputs = fn.bbox_rotate(*nodes, **PIXELS | {"angle": 1} | arguments)
        return outputs[0] if len(nodes) == 2 else outputs

    with pytest.raises(stoker.ArgumentError, match=message):
        run([np.zeros(1)], None, graph)
