import numpy as np
import pytest
from detection_support import draws, once, shares
from numpy.testing import assert_array_equal

from stoker import ArgumentError, DataError, fn

pixel, pick_object = fn.segmentation.random_mask_pixel, fn.segmentation.random_object_bbox
select = fn.segmentation.select_masks

MASK = np.array([[1, 0, 2, 2], [0, 1, 0, 0], [1, 1, 0, 3]], "uint8")
WHOLE, DOT, CORNER, PAIR, LAST = (
    (0, 0, 3, 4),
    (0, 0, 1, 1),
    (1, 0, 3, 2),
    (0, 2, 1, 4),
    (2, 3, 3, 4),
)
POLYGONS = np.array([[5, 0, 3], [7, 3, 6], [5, 6, 10], [2, 10, 13]], "int32")
VERTICES = np.arange(26, dtype="float32").reshape(13, 2)


def assert_uniform(samples, values):
    assert shares(samples) == pytest.approx(dict.fromkeys(values, 1 / len(values)), abs=0.06)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int32", "uint64", "float16", "float32"])
@pytest.mark.parametrize(
    ("arguments", "chosen"),
    [
        ({}, MASK > 0),
        ({"threshold": 1}, MASK > 1),
        ({"threshold": 1.5}, MASK > 1),
        ({"threshold": -np.inf}, MASK >= 0),
        ({"threshold": 1e30}, MASK >= 0),
        ({"value": 2}, MASK == 2),
        ({"value": 258}, MASK >= 0),
        ({"foreground": False}, MASK >= 0),
    ],
)
def test_pixels_are_uniform_over_the_foreground(dtype, arguments, chosen):
    [places] = draws(pixel, MASK.astype(dtype), count=800, **{"foreground": True} | arguments)
    assert places[0].dtype == "int64"
    assert_uniform(places, list(map(tuple, np.argwhere(chosen).tolist())))


def test_rare_and_common_pixels_of_a_large_mask():
    mask = np.zeros((3, 50, 70), "int16")
    rare = [(0, 0, 0), (1, 20, 3), (1, 20, 4), (2, 49, 69)]
    mask[1, 25:] = mask[2, :25] = 1
    mask[tuple(np.transpose(rare))] = 2
    assert_uniform(draws(pixel, mask, count=600, foreground=1, value=2)[0], rare)
    places = np.array(draws(pixel, mask, count=600, foreground=1, value=1)[0])
    assert (mask[tuple(places.T)] == 1).all()
    assert_uniform(places[:, 0], [(1,), (2,)])


def flood_boxes(mask):
    """The start and end of each object."""
    boxes, left = set(), set(map(tuple, np.argwhere(mask).tolist()))
    while left:
        members = [left.pop()]
        for place in members:
            for axis, step in np.ndindex(mask.ndim, 2):
                other = (*place[:axis], place[axis] + 2 * step - 1, *place[axis + 1 :])
                if other in left and mask[other] == mask[place]:
                    left.remove(other)
                    members.append(other)
        boxes.add((*np.min(members, 0).tolist(), *(np.max(members, 0) + 1).tolist()))
    return boxes


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "int64"])
@pytest.mark.parametrize("shape", [(1,), (70,), (9, 11), (4, 5, 6), (1, 7, 1, 8, 1), (3, 3, 3, 3)])
def test_objects_are_those_of_a_flood_fill(dtype, shape):
    mask = np.random.default_rng(len(shape)).choice([0, 1, 1, 2], shape).astype(dtype)
    mask.flat[-1] = 1
    [boxes] = draws(pick_object, mask, count=500, format="box", ignore_class=True)
    assert set(shares(boxes)) == flood_boxes(mask)


def test_objects_span_rows_and_many_elements():
    mask = np.zeros((5, 40, 90), "uint16")
    mask[1:3] = 256
    mask[4, ::2, 10:] = mask[4, :, 89] = 256
    starts, shapes, labels = draws(pick_object, mask, count=40, output_class=True)
    assert set(shares(np.hstack([starts, shapes]))) == {(1, 0, 0, 2, 40, 90), (4, 0, 10, 1, 40, 80)}
    assert_array_equal(labels, np.full(40, 256, "int32"), strict=True)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, {DOT: 1, CORNER: 1, PAIR: 2, LAST: 2}),
        ({"ignore_class": True}, {DOT: 1, CORNER: 1, PAIR: 1, LAST: 1}),
        ({"ignore_class": True, "k_largest": 3}, {DOT: 1, CORNER: 1, PAIR: 1}),
        ({"k_largest": 1, "cache_objects": True}, {CORNER: 1, PAIR: 1, LAST: 1}),
        ({"threshold": [1, 2]}, {CORNER: 1, PAIR: 1}),
        ({"threshold": 3}, {WHOLE: 1}),
        ({"classes": [9, 3, 2], "class_weights": [5, 1, 3]}, {PAIR: 3, LAST: 1}),
        ({"class_weights": [0, 1]}, {PAIR: 1}),
        ({"classes": [3], "foreground_prob": 0.25}, {WHOLE: 3, LAST: 1}),
        ({"classes": [0]}, {(0, 1, 1, 2): 1, (1, 0, 2, 1): 1, (1, 2, 3, 4): 1}),
    ],
)
def test_chances_of_objects(arguments, expected):
    starts, ends = draws(pick_object, MASK, count=1000, format="start_end", **arguments)
    chances = {box: weight / sum(expected.values()) for box, weight in expected.items()}
    assert shares(np.hstack([starts, ends])) == pytest.approx(chances, abs=0.05)


@pytest.mark.parametrize(
    ("arguments", "label"), [({}, 0), ({"background": 7}, 7), ({"classes": [0, -4]}, -5)]
)
def test_an_empty_mask_gives_the_background(arguments, label):
    box, found = once(pick_object, MASK[:0], format="box", output_class=True, **arguments)
    assert (box.tolist(), found.tolist()) == ([0, 0, 0, 4], label)


def test_a_huge_label_is_bad_data():
    with pytest.raises(DataError, match="int32"):
        once(pick_object, np.array([0, 2**40]))


@pytest.mark.parametrize(("reindex", "names"), [(False, [2, 5, 5]), (True, [0, 1, 1])])
def test_selection_keeps_every_polygon_of_a_mask(reindex, names):
    polygons, vertices = once(select, [2, 5], POLYGONS, VERTICES, reindex_masks=reindex)
    assert polygons.T.tolist() == [names, [0, 3, 6], [3, 6, 10]]
    assert_array_equal(vertices, VERTICES[[10, 11, 12, 0, 1, 2, 6, 7, 8, 9]], strict=True)


def test_selecting_nothing():
    polygons, vertices = once(select, np.int32([]), POLYGONS, VERTICES)
    assert (polygons.shape, vertices.shape) == ((0, 3), (0, 2))


@pytest.mark.parametrize(
    ("operator", "inputs", "arguments", "message"),
    [
        (pixel, [MASK[:0]], {}, "no element"),
        (pixel, [MASK], {"value": 1, "threshold": 0}, "not both"),
        (pixel, [MASK], {"threshold": np.nan}, "NaN"),
        (pick_object, [MASK.astype("float32")], {}, "integers"),
        (pick_object, [MASK], {"threshold": [1, 1, 1]}, "2 axes"),
        (pick_object, [MASK], {"k_largest": 0}, "k_largest"),
        (pick_object, [MASK], {"foreground_prob": np.nan}, "foreground_prob"),
        (pick_object, [MASK], {"class_weights": [1, -1]}, "class_weights"),
        (pick_object, [MASK], {"classes": [1], "class_weights": [1, 1]}, "one for each"),
        (pick_object, [MASK], {"classes": [1], "background": 1}, "background"),
        (pick_object, [MASK], {"ignore_class": True, "output_class": True}, "ignore_class"),
        (select, [[4], POLYGONS, VERTICES], {}, "mask 4"),
        (select, [[5, 5], POLYGONS, VERTICES], {}, "twice"),
        (select, [[5], POLYGONS, VERTICES[:12]], {}, "there are 12"),
        (select, [[5], POLYGONS[:, :2], VERTICES], {}, "3 numbers"),
    ],
)
def test_errors(operator, inputs, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        once(operator, *inputs, **arguments)
