"""`mixup` and `cutmix`."""

import numpy as np
import pytest
from support import build

from stoker import ArgumentError, fn

SIZE = 6
BOTH = pytest.mark.parametrize("mix", [fn.mixup, fn.cutmix])


def pipeline(mix, images, labels, layout=None, **arguments):
    def graph():
        data = fn.external_source(lambda: list(images), layout=layout)
        return tuple(
            mix(data, fn.external_source(lambda: list(map(np.array, labels))), **arguments)
        )

    return build(graph, batch_size=len(images))


def step(pipe):
    return [np.array(output.as_tensor()) for output in pipe.run()]


def numbered(shape, size=SIZE):
    """Each image is filled with its number, which is also its class."""
    return [np.full(shape, number, "uint8") for number in range(size)], np.arange(size)


def own_weights(mix, shape, batches, **arguments):
    """A row for each batch."""
    pipe = pipeline(mix, *numbered(shape, 50), num_classes=50, **arguments)
    return np.array([np.diag(step(pipe)[1]) for _ in range(batches)])


def distance(a, b):
    """Between the distributions of two samples."""
    a, b = np.sort(np.ravel(a)), np.sort(np.ravel(b))
    points = np.concatenate([a, b]) + 1e-4
    return np.abs(np.searchsorted(a, points) / len(a) - np.searchsorted(b, points) / len(b)).max()


@pytest.mark.parametrize("per_sample", [False, True])
@pytest.mark.parametrize(
    ("dtype", "tolerance"), [("uint8", 0.5), ("float16", 0.07), ("float32", 1e-4), ("float64", 0)]
)
def test_mixup_blends_with_the_previous_sample_by_the_labels_weight(dtype, tolerance, per_sample):
    images = np.random.default_rng(0).integers(0, 256, (SIZE, 3, 21, 19)).astype(dtype)
    pipe = pipeline(fn.mixup, images, range(SIZE), "CHW", num_classes=SIZE, per_sample=per_sample)
    mixed, labels = step(pipe)
    assert (mixed.dtype, labels.dtype, pipe.run()[0].layout()) == (dtype, "float32", "CHW")
    weights, classes = np.diag(labels).astype("float64")[:, None], np.eye(SIZE)
    assert len(np.unique(weights)) == (SIZE if per_sample else 1)
    np.testing.assert_array_equal(
        labels, weights * classes + (1 - weights) * np.roll(classes, 1, 0)
    )
    expected = np.tensordot(labels.astype("float64"), images.astype("float64"), 1)
    np.testing.assert_allclose(mixed, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("layout", ["HWC", "CHW", "FHWC", "HW"])
@pytest.mark.parametrize("per_sample", [False, True])
def test_cutmix_pastes_one_rectangle_and_counts_its_pixels(layout, per_sample):
    shape = [{"F": 2, "H": 17, "W": 30, "C": 3}[axis] for axis in layout]
    images = np.arange(SIZE * np.prod(shape), dtype="float32").reshape(SIZE, *shape)
    pipe = pipeline(fn.cutmix, images, range(SIZE), layout, num_classes=SIZE, per_sample=per_sample)
    for _ in range(5):
        mixed, labels = step(pipe)
        pasted = mixed != images
        np.testing.assert_array_equal(mixed[pasted], np.roll(images, 1, 0)[pasted])
        for number, mask in enumerate(pasted):
            planes = np.moveaxis(mask, [layout.index("H"), layout.index("W")], [-2, -1])
            first = planes.reshape(-1, 17, 30)[0]
            assert (planes == np.outer(first.any(1), first.any(0))).all()
            assert labels[number, number - 1] == pytest.approx(mask.mean())
            assert labels[number, number] == pytest.approx(1 - mask.mean())
        assert (pasted == pasted[0]).all() != per_sample


@pytest.mark.parametrize("alpha", [0.2, 1, 5])
def test_mixups_weights_follow_beta(alpha):
    weights = own_weights(fn.mixup, (1,), 60, alpha=alpha, per_sample=True)
    assert distance(weights, np.random.default_rng(0).beta(alpha, alpha, 20000)) < 0.04


@pytest.mark.parametrize("alpha", [0.3, 2])
def test_cutmixs_areas_follow_the_papers(alpha):
    rng, extents = np.random.default_rng(0), np.array([20, 30])
    reaches = (np.sqrt(1 - rng.beta(alpha, alpha, (20000, 1))) * extents).astype(int) // 2
    centres = rng.integers(0, extents, (20000, 2))
    sides = np.minimum(centres + reaches, extents) - np.maximum(centres - reaches, 0)
    weights = own_weights(fn.cutmix, extents, 60, alpha=alpha, per_sample=True)
    assert distance(weights, 1 - sides.prod(1) / extents.prod()) < 0.04


@BOTH
@pytest.mark.parametrize("alpha", [1e-44, 1e-5, 1e38])
def test_extreme_alphas(mix, alpha):
    weights = own_weights(mix, (9, 9), 1, alpha=alpha, per_sample=True)
    assert ((weights >= 0) & (weights <= 1)).all()


@BOTH
def test_probability(mix):
    assert (own_weights(mix, (40, 40), 3, probability=0) == 1).all()
    by_batch = own_weights(mix, (40, 40), 200, probability=0.25) < 1
    assert (by_batch.all(1) == by_batch.any(1)).all()
    assert 0.15 < by_batch.mean() < 0.35
    assert (
        0.2 < (own_weights(mix, (40, 40), 20, probability=0.25, per_sample=True) < 1).mean() < 0.3
    )


def test_mixup_switches_to_cutmix():
    images = [np.full((30, 30), 255 * (number % 2), "uint8") for number in range(400)]
    options = {"alpha": 50, "cutmix_alpha": 50, "cutmix_probability": 0.3, "per_sample": True}
    mixed, labels = step(pipeline(fn.mixup, images, [0, 1] * 200, num_classes=2, **options))
    np.testing.assert_allclose(mixed.mean((1, 2)), 255 * labels[:, 1], atol=0.5)
    assert 0.22 < (np.ptp(mixed, (1, 2)) == 255).mean() < 0.38


@BOTH
@pytest.mark.parametrize("probability", [0, 1])
def test_class_numbers_and_vectors_are_smoothed_alike(mix, probability):
    images, classes = numbered((16, 16))[0], np.array([0, 3, 3, 1, 2, 0])

    def labels_of(labels, **arguments):
        return step(pipeline(mix, images, labels, probability=probability, **arguments))[1]

    expected = labels_of(classes, num_classes=4) * 0.9 + 0.1 / 4
    np.testing.assert_allclose(expected.sum(1), 1, rtol=1e-6)
    for labels, arguments in [
        (classes[:, None].astype("int32"), {"num_classes": 4}),
        (np.eye(4, dtype="float32")[classes], {"num_classes": 4}),
        (np.eye(4, dtype="uint8")[classes], {}),
    ]:
        found = labels_of(labels, label_smoothing=0.1, **arguments)
        np.testing.assert_allclose(found, expected, rtol=1e-6)


@BOTH
@pytest.mark.parametrize(("shape", "size"), [((5, 5, 3), 1), ((1, 1, 3), 2), ((0, 4, 3), 2)])
def test_one_sample_one_pixel_and_no_pixels(mix, shape, size):
    images = [np.full(shape, 7, "uint8")] * size
    mixed, labels = step(pipeline(mix, images, [1] * size, num_classes=2))
    np.testing.assert_array_equal(mixed, images)
    assert labels.tolist() == [[0, 1]] * size


@BOTH
@pytest.mark.parametrize(
    ("labels", "arguments", "message"),
    [
        ([0, 1], {}, "give 'num_classes'"),
        ([[0], [1]], {}, "give 'num_classes'"),
        ([0, 3], {"num_classes": 3}, "sample 1.*from 0 to 2"),
        ([0.5, 1.0], {"num_classes": 3}, "not a whole number"),
        ([np.nan, 1.0], {"num_classes": 3}, "not a whole number"),
        ([[0, 1], [1, 0]], {"num_classes": 3}, "has 2 values"),
        ([[0, 1], [1, 0, 0]], {}, "labels of a batch must have one shape"),
        ([[[0, 1]], [[1, 0]]], {}, "class number or a vector"),
        ([0, 1], {"num_classes": 2**40}, "'num_classes' must be from 2"),
        ([0, 1], {"num_classes": 2, "alpha": 0}, "'alpha' must be positive"),
        ([0, 1], {"num_classes": 2, "alpha": np.inf}, "'alpha' must be positive"),
        ([0, 1], {"num_classes": 2, "probability": np.nan}, "'probability' must be from"),
        ([0, 1], {"num_classes": 2, "label_smoothing": 2}, "'label_smoothing' must be from"),
    ],
)
def test_bad_labels_and_arguments(mix, labels, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        pipeline(mix, numbered((4, 4), 2)[0], labels, **arguments).run()


@pytest.mark.parametrize(
    ("mix", "images", "layout", "message"),
    [
        (fn.mixup, [np.zeros((2, 2)), np.zeros((2, 3))], None, "resize, crop or pad"),
        (fn.cutmix, [np.zeros((2, 2)), np.zeros((2, 3))], None, "resize, crop or pad"),
        (fn.mixup, np.zeros((2, 2, 2), "int32"), None, "uint8 or floats"),
        (fn.cutmix, np.zeros((2, 2, 2)), "ft", "axes H and W"),
    ],
)
def test_bad_images(mix, images, layout, message):
    with pytest.raises(ArgumentError, match=message):
        pipeline(mix, images, [0, 1], layout, num_classes=2).run()
