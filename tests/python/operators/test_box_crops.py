import numpy as np
import pytest
from detection_support import draws, intersections, once, overlaps, random_boxes, shares, volumes
from numpy.testing import assert_allclose, assert_array_equal
from support import build, values

from stoker import ArgumentError, DataError, StokerWarning, fn

BOXES = np.array([[0.1, 0.1, 0.5, 0.6], [0.4, 0.3, 0.9, 0.8]], "float32")
LABELS = np.array([3, 4], "int32")
SSD = {"scaling": [0.3, 1], "aspect_ratio": [0.5, 2]}


def window_of(anchor, shape):
    return np.hstack([anchor, anchor + shape])[None]


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("prune", [None, 0.0, 0.6])
def test_boxes_and_labels_follow_the_window(dimensions, prune):
    boxes = random_boxes(np.random.default_rng(1), 9, dimensions)
    labels = np.arange(18, dtype="int64").reshape(9, 2)
    options = {"allow_no_crop": False, "output_bbox_indices": True, "bbox_prune_threshold": prune}
    outputs = draws(fn.random_bbox_crop, boxes, labels, count=60, **SSD, **options)
    for anchor, shape, cropped, kept_labels, indices in zip(*outputs, strict=True):
        assert min(anchor) >= 0 and max(anchor + shape) <= 1
        assert min(shape) >= 0.3 and max(shape) / min(shape) <= 2.0001
        relative = (boxes - np.tile(anchor, 2)) / np.tile(shape, 2)
        if prune is None:
            is_kept = (abs(sum(np.hsplit(relative, 2)) - 1) < 1).all(1)
        else:
            is_kept = intersections(window_of(anchor, shape), boxes)[0] / volumes(boxes) > prune
        assert is_kept.any()
        assert_array_equal(indices, np.flatnonzero(is_kept).astype("int32"), strict=True)
        assert_array_equal(kept_labels, labels[is_kept], strict=True)
        assert_allclose(cropped, relative[is_kept].clip(0, 1), atol=1e-6)


@pytest.mark.parametrize("measure", ["iou", "overlap"])
@pytest.mark.parametrize("every", [True, False])
def test_windows_reach_the_threshold(measure, every):
    options = {"threshold_type": measure, "all_boxes_above_threshold": every, "thresholds": [0.3]}
    anchors, shapes, _ = draws(
        fn.random_bbox_crop, BOXES, count=200, allow_no_crop=False, **SSD, **options
    )
    windows = np.vstack(list(map(window_of, anchors, shapes)))
    reached = overlaps(windows, BOXES)
    if measure == "overlap":
        reached = intersections(windows, BOXES) / volumes(BOXES)
    assert 0.2999 < (reached.min(1) if every else reached.max(1)).min() < 0.4


def test_no_crop_is_as_likely_as_a_threshold():
    whole = np.float32([[0, 0, 1, 1]])
    options = {"scaling": [0.8, 0.8], "thresholds": [0, 0.1, 0.2]}
    _, shapes, boxes = draws(fn.random_bbox_crop, whole, count=2000, **options)
    assert shares(shapes)[1, 1] == pytest.approx(0.25, abs=0.04)
    assert_allclose(boxes, [whole] * 2000)


def test_formats_agree():
    options = {"seed": 5, "count": 20, "allow_no_crop": False, **SSD}
    sized = np.hstack([BOXES[:, :2], BOXES[:, 2:] - BOXES[:, :2]])
    ends = np.vstack(draws(fn.random_bbox_crop, BOXES, **options)[2])
    expected = np.hstack([ends[:, :2], ends[:, 2:] - ends[:, :2]])
    old = draws(fn.random_bbox_crop, sized, ltrb=False, **options)[2]
    assert_allclose(np.vstack(old), expected, atol=1e-6)
    backwards = draws(fn.random_bbox_crop, sized[:, ::-1].copy(), bbox_layout="HWyx", **options)[2]
    assert_allclose(np.vstack(backwards)[:, ::-1], expected, atol=1e-6)


def test_exact_aspect_ratios_are_met():
    options = {"scaling": [0.2, 0.4], "allow_no_crop": False, "count": 30}
    _, shapes, _ = draws(fn.random_bbox_crop, BOXES, input_shape=[300, 211], **options)
    assert_allclose(*np.transpose(np.multiply(shapes, [300, 211])), rtol=1e-5)
    ratios = [2, 2, 3, 3, 1.5, 1.5]
    _, shapes, _ = draws(
        fn.random_bbox_crop, np.zeros((0, 6), "float32"), aspect_ratio=ratios, **options
    )
    assert_allclose(shapes / np.max(shapes, 1, keepdims=True), [[1, 1 / 2, 1 / 3]] * 30, rtol=1e-5)


def test_a_fixed_window_is_in_pixels_and_may_pass_the_edges():
    sizes = {"crop_shape": [8, 22], "input_shape": [10, 20], "shape_layout": "HW"}
    anchors, shapes, boxes = draws(fn.random_bbox_crop, BOXES, count=200, **sizes)
    assert set(shares(anchors)) == {(x, y) for x in (-2, -1, 0) for y in (0, 1, 2)}
    assert set(shares(shapes)) == {(22, 8)}
    pixels = BOXES * [20, 10, 20, 10] - np.tile(anchors[0], 2)
    assert_allclose(boxes[0], (pixels / [22, 8, 22, 8]).clip(0, 1), atol=1e-6)


def test_an_image_without_boxes_is_cropped_freely():
    options = {"thresholds": [0.9], "allow_no_crop": False, **SSD}
    _, shape, boxes, labels = once(fn.random_bbox_crop, BOXES[:0], LABELS[:0], **options)
    assert max(shape) < 1 and boxes.shape == (0, 4) and labels.shape == (0,)


def test_a_hopeless_search_takes_its_best_window():
    options = {"thresholds": [1], "allow_no_crop": False, **SSD}
    reached = []
    for limits in [{"total_num_attempts": 1}, {"total_num_attempts": 2**62, "num_attempts": 2**62}]:
        anchor, shape, _ = once(fn.random_bbox_crop, BOXES[:1], **limits, **options)
        reached.append(overlaps(window_of(anchor, shape), BOXES[:1]).item())
    assert reached[0] < 0.9 < reached[1]


def test_rounds_that_end_early_leave_the_search_its_attempts():
    # Every window reaches the threshold, and about one in eighty keeps the box.
    options = {"scaling": [0.1, 0.1], "allow_no_crop": False, "num_attempts": 20_000}
    _, _, boxes = draws(
        fn.random_bbox_crop, np.float32([[0.5, 0.5, 0.51, 0.51]]), count=20, **options
    )
    assert [len(kept) for kept in boxes] == [1] * 20


def test_an_aspect_ratio_may_have_no_least():
    options = {"scaling": [0.1, 1], "aspect_ratio": [0, 1], "allow_no_crop": False}
    _, shapes, _ = draws(fn.random_bbox_crop, BOXES, count=30, **options)
    assert all(0 < width <= height for width, height in shapes)


def test_an_unlimited_search_ends_and_warns_once():
    options = {"scaling": [0.5, 0.5], "aspect_ratio": [2, 3], "allow_no_crop": False}
    pipe = build(lambda: tuple(fn.random_bbox_crop(BOXES, **options)), prefetch_queue_depth=1)
    with pytest.warns(StokerWarning, match="total_num_attempts") as caught:
        for _ in range(3):
            _, shapes, boxes = pipe.run()
    assert len(caught) == 1
    assert values(shapes) == [[1, 1]] * 2
    assert_array_equal(boxes[0], BOXES)


@pytest.mark.parametrize("box", [[10, 20, 30, 40], [0.5, 0.5, 0.2, 0.2], [0, 0, np.nan, 1]])
def test_a_box_in_another_format_is_bad_data(box):
    with pytest.raises(DataError, match=r"box 0 .* ratio=True"):
        once(fn.random_bbox_crop, np.float32([box]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scaling": [0.5, 0.2]}, "scaling"),
        ({"scaling": [0, np.inf]}, "scaling"),
        ({"aspect_ratio": [np.nan, 1]}, "aspect_ratio"),
        ({"aspect_ratio": [0, 0]}, "aspect_ratio"),
        ({"aspect_ratio": [1, 2] * 3}, "flat"),
        ({"thresholds": [1.5]}, "thresholds"),
        ({"threshold_type": "giou"}, "overlap"),
        ({"num_attempts": 0}, "num_attempts"),
        ({"total_num_attempts": 0}, "total_num_attempts"),
        ({"bbox_prune_threshold": -1}, "bbox_prune_threshold"),
        ({"bbox_layout": "xyXH"}, "xyWH"),
        ({"bbox_layout": "xyzXYZ"}, "6 numbers"),
        ({"bbox_layout": "xyXY", "ltrb": True}, "not both"),
        ({"crop_shape": [2, 2]}, "input_shape"),
        ({"crop_shape": [2, 2], "input_shape": [4, 4], "scaling": [1, 1]}, "not both"),
        ({"crop_shape": [2, 2], "input_shape": [4, 4], "allow_no_crop": True}, "allow_no_crop"),
        ({"crop_shape": [2, 0], "input_shape": [4, 4]}, "positive"),
        ({"input_shape": [4, 4, 3]}, "without the channels"),
        ({"input_shape": [4, 4], "shape_layout": "HWC"}, "shape_layout"),
    ],
)
def test_bad_arguments_are_refused_at_build(arguments, message):
    with pytest.raises(ArgumentError, match=message):
        build(lambda: fn.random_bbox_crop(BOXES, **arguments)[0]).build()


def test_labels_must_match_the_boxes():
    with pytest.raises(ArgumentError, match="2 boxes, but 1 labels"):
        once(fn.random_bbox_crop, BOXES, LABELS[:1])


def test_ssd_crop_keeps_boxes_on_their_pixels():
    image = np.zeros((100, 200, 2), "uint8")
    image[10:60, 20:100, 0] = image[30:80, 80:180, 1] = 1
    images, boxes, labels = draws(fn.ssd_random_crop, image, BOXES, LABELS, count=50)
    assert len({cropped.shape for cropped in images}) > 10
    for cropped, kept, names in zip(images, boxes, labels, strict=True):
        for box, name in zip(kept, names, strict=True):
            rows, columns = np.nonzero(cropped[..., name - 3])
            drawn = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
            assert_allclose(box * np.tile(cropped.shape[1::-1], 2), drawn, atol=1)


def test_ssd_crop_leaves_an_image_with_no_boxes_whole():
    images, _, _ = draws(
        fn.ssd_random_crop, np.ones((9, 9, 3), "uint8"), BOXES[:0], LABELS[:0], count=20
    )
    assert {image.shape for image in images} == {(9, 9, 3)}


def test_ssd_crop_takes_boxes_past_the_edge_but_not_in_pixels():
    image, box = np.ones((9, 9, 3), "uint8"), np.float32([[-0.1, 0.1, 1.2, 0.9]])
    _, _, labels = draws(fn.ssd_random_crop, image, box, LABELS[:1], count=20)
    assert np.array(labels).tolist() == [[3]] * 20
    with pytest.raises(DataError, match="ratio=True"):
        once(fn.ssd_random_crop, image, 9 * box, LABELS[:1])


def test_ssd_crop_keeps_a_pixel():
    images, _, _ = draws(fn.ssd_random_crop, np.ones((1, 1, 3), "uint8"), BOXES, LABELS, count=50)
    assert {image.shape for image in images} == {(1, 1, 3)}


@pytest.mark.parametrize(
    ("inputs", "arguments", "rows", "columns"),
    [
        ([], {"roi_end": [2, 9]}, range(-2, 2), range(3, 6)),
        ([], {"roi_shape": [1, 6], "in_shape": [9, 9]}, range(2), range(3, 6)),
        ([np.zeros((4, 9), "uint8")], {"roi_end": [2, 4]}, [0], range(4)),
    ],
)
def test_roi_crop_is_uniform_over_the_best_places(inputs, arguments, rows, columns):
    [anchors] = draws(
        fn.roi_random_crop, *inputs, count=1500, crop_shape=[4, 4], roi_start=[1, 3], **arguments
    )
    places = [(row, column) for row in rows for column in columns]
    assert anchors[0].dtype == "int64"
    assert shares(anchors) == pytest.approx(dict.fromkeys(places, 1 / len(places)), abs=0.04)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "one of"),
        ({"roi_end": [2, 2, 2]}, "2 numbers"),
        ({"roi_end": [0, 2]}, "before its start"),
        ({"roi_end": [2, 2], "in_shape": [3, 9]}, "pad the input"),
        ({"roi_end": [2, 10], "in_shape": [9, 9]}, "within"),
    ],
)
def test_roi_crop_errors(arguments, message):
    with pytest.raises(ArgumentError, match=message):
        once(fn.roi_random_crop, crop_shape=[4, 4], roi_start=[1, 1], **arguments)
