import numpy as np
import pytest
from detection_support import once, overlaps, random_boxes
from numpy.testing import assert_allclose, assert_array_equal

from stoker import ArgumentError, eager, fn

BOXES = np.array([[0.1, 0.2, 0.4, 0.7]], "float32")
LABELS = np.array([3], "int32")
ANCHORS = [0, 0, 0.5, 0.5, 0, 0, 0.5, 0.5, 0.5, 0.5, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, [0.5, 0.2, 0.4, 0.7]),
        ({"horizontal": 0, "vertical": 1}, [0.1, 0.1, 0.4, 0.7]),
        ({"ltrb": True}, [0.6, 0.2, 0.9, 0.7]),
        ({"ltrb": True, "vertical": 1}, [0.6, 0.3, 0.9, 0.8]),
        ({"ltrb": True, "horizontal": 0}, [0.1, 0.2, 0.4, 0.7]),
    ],
)
def test_flip(arguments, expected):
    assert_allclose(once(fn.bb_flip, BOXES, **arguments)[0], [expected], atol=1e-6)
    assert_allclose(eager.bb_flip(np.tile(BOXES[0], 2), **arguments), expected * 2, atol=1e-6)


def test_paste():
    [moved] = once(fn.bbox_paste, BOXES, ratio=2, paste_x=1, paste_y=0, ltrb=True)
    assert_allclose(moved, [[0.55, 0.1, 0.7, 0.35]], atol=1e-6)
    [moved] = once(fn.bbox_paste, BOXES, ratio=4)
    assert_allclose(moved, [[0.4, 0.425, 0.1, 0.175]], atol=1e-6)


def test_no_boxes_move():
    assert once(fn.bb_flip, BOXES[:0])[0].shape == (0, 4)
    assert once(fn.bbox_paste, BOXES[:0], ratio=2)[0].shape == (0, 4)


def centred(boxes):
    return np.hstack([(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]])


@pytest.mark.parametrize("count", [0, 1, 20])
def test_encoder_follows_the_definition(count):
    rng = np.random.default_rng(count)
    boxes, anchors = random_boxes(rng, count), random_boxes(rng, 1001)
    labels = np.arange(1, count + 1, dtype="int32")
    table = overlaps(boxes, anchors)
    matches = np.vstack([np.full(len(anchors), 0.4), table]).argmax(0)
    matches[table.argmax(1)] = labels
    expected = centred(anchors)
    expected[matches > 0] = centred(boxes)[matches[matches > 0] - 1]

    encoded, encoded_labels = once(fn.box_encoder, boxes, labels, anchors=anchors, criteria=0.4)
    assert_array_equal(encoded_labels, matches.astype("int32"), strict=True)
    assert_array_equal(encoded, expected, strict=True)

    means, stds = [0.1, -0.1, 0, 0.3], [0.1, 0.1, 0.2, 0.2]
    options = {"offset": True, "scale": 300, "means": means, "stds": stds, "criteria": 0.4}
    offsets, _ = once(fn.box_encoder, boxes, labels, anchors=anchors.ravel().tolist(), **options)
    (centres, sizes), (new_centres, new_sizes) = (
        np.hsplit(centred(anchors), 2),
        np.hsplit(expected, 2),
    )
    wanted = (
        np.hstack([(new_centres - centres) / sizes, np.log(new_sizes / sizes)]) - means
    ) / stds
    assert_allclose(offsets, wanted * (matches > 0)[:, None], atol=1e-4)


@pytest.mark.parametrize(
    ("boxes", "expected"),
    [
        ([[0, 0, 0.2, 0.2], [0, 0, 0.2, 0.2]], [0, 2, 0]),
        ([[0, 0, 0.5, 0.25]], [0, 1, 0]),
        ([[0, 0, 0.5, 0.26]], [1, 1, 0]),
        ([[0, 0.6, 0.2, 0.8]], [0, 0, 1]),
        ([[np.nan, 0, 0.5, 0.5], [0, 0, 0.5, 0.5]], [2, 2, 1]),
    ],
)
def test_encoder_breaks_ties_towards_the_last(boxes, expected):
    labels = np.arange(1, len(boxes) + 1, dtype="int32")
    _, matches = once(fn.box_encoder, np.float32(boxes), labels, anchors=ANCHORS)
    assert matches.tolist() == expected


@pytest.mark.parametrize(
    ("boxes", "labels"), [(BOXES[0], LABELS), (BOXES, LABELS[0]), (BOXES, LABELS[None])]
)
def test_encoder_takes_boxes_in_one_list_and_labels_of_any_shape(boxes, labels):
    expected = once(fn.box_encoder, BOXES, LABELS, anchors=ANCHORS)
    for got, wanted in zip(
        once(fn.box_encoder, boxes, labels, anchors=ANCHORS), expected, strict=True
    ):
        assert_array_equal(got, wanted, strict=True)


@pytest.mark.parametrize("shape", [(0,), (0, 0), (0, 1)])
def test_no_boxes_may_have_any_shape(shape):
    boxes = np.zeros(shape, "float32")
    assert once(fn.bb_flip, boxes)[0].shape == shape
    assert once(fn.box_encoder, boxes, LABELS[:0], anchors=ANCHORS)[1].tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("operator", "inputs", "arguments", "message"),
    [
        (fn.bb_flip, [np.zeros((2, 6), "float32")], {}, "4 numbers"),
        (fn.bb_flip, [np.zeros(6, "float32")], {}, "4 numbers"),
        (fn.bb_flip, [BOXES.astype("int32")], {}, "float32"),
        (fn.bbox_paste, [BOXES], {"ratio": 0.5}, "at least 1"),
        (fn.bbox_paste, [BOXES], {"ratio": np.inf}, "finite"),
        (fn.bbox_paste, [BOXES], {"ratio": 2, "paste_y": np.nan}, "paste_y"),
        (fn.box_encoder, [BOXES, LABELS[:0]], {"anchors": ANCHORS}, "1 boxes, but 0 labels"),
        (fn.box_encoder, [BOXES, np.int32([[1, 2]])], {"anchors": ANCHORS}, "one label"),
        (fn.box_encoder, [BOXES, LABELS.astype("int64")], {"anchors": ANCHORS}, "int32"),
        (fn.box_encoder, [BOXES[:, :3], LABELS], {"anchors": ANCHORS}, "4 numbers"),
        (fn.box_encoder, [BOXES, LABELS], {"anchors": ANCHORS[:5]}, "4 numbers"),
        (fn.box_encoder, [BOXES, LABELS], {"anchors": [0.5, 0.5, 0.1, 0.1]}, "centres"),
        (fn.box_encoder, [BOXES, LABELS], {"anchors": ANCHORS, "criteria": 2}, "criteria"),
        (fn.box_encoder, [BOXES, LABELS], {"anchors": ANCHORS, "stds": [1, 0, 1, 1]}, "zero"),
        (fn.box_encoder, [BOXES, LABELS], {"anchors": ANCHORS, "means": [0]}, "4 finite"),
    ],
)
def test_errors(operator, inputs, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        once(operator, *inputs, **arguments)
