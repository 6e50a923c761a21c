"""The augmentations against Pillow, and what the policies pick."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps
from support import build, values

from stoker import ArgumentError, fn, types
from stoker.auto_aug import augmentations as a
from stoker.auto_aug import auto_augment, rand_augment, trivial_augment
from stoker.auto_aug.core import Policy, augmentation, select, signed_bin

COARSE = np.random.default_rng(0).integers(30, 220, (5, 6, 3), dtype="uint8")
PICTURE = Image.fromarray(COARSE).resize((48, 40), Image.BICUBIC)


def affine(*matrix):
    return lambda image: image.transform(image.size, Image.AFFINE, matrix, Image.BILINEAR)


def add_to_dark(image):
    return image.point(lambda value: value + 55 if value < 128 else value)


def pictures(image=PICTURE):
    return fn.external_source(lambda _: np.asarray(image), batch=False, layout="HWC")


@pytest.mark.parametrize(
    ("one", "reference", "tolerance"),
    [
        (a.shear_x, affine(1, 0.15, 0, 0, 1, 0), 1),
        (a.shear_y, affine(1, 0, 0, 0.15, 1, 0), 1),
        (a.translate_x, affine(1, 0, 4, 0, 1, 0), 1),
        (a.translate_y, affine(1, 0, 0, 0, 1, 3), 1),
        (a.translate_x_no_shape.augmentation((0, 5)), affine(1, 0, 2.5, 0, 1, 0), 1),
        (a.translate_y_no_shape.augmentation((0, 5)), affine(1, 0, 0, 0, 1, 2.5), 1),
        (a.rotate, lambda image: image.rotate(-15, Image.BILINEAR), 1),
        (a.brightness, lambda image: ImageEnhance.Brightness(image).enhance(0.55), 1),
        (a.contrast, lambda image: ImageEnhance.Contrast(image).enhance(0.55), 1),
        (a.color, lambda image: ImageEnhance.Color(image).enhance(0.55), 1),
        (a.sharpness, lambda image: ImageEnhance.Sharpness(image).enhance(0.55), 1),
        (a.posterize, lambda image: ImageOps.posterize(image, 2), 0),
        (a.solarize, lambda image: ImageOps.solarize(image, 128), 0),
        (a.solarize_add, add_to_dark, 0),
        (a.invert, ImageOps.invert, 0),
        (a.auto_contrast, ImageOps.autocontrast, 1),
        (a.identity, lambda image: image, 0),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_at_half_strength_negated(one, reference, tolerance):
    def graph():
        magnitude = signed_bin(1, types.Constant(np.array(1, "int32")))
        return one(pictures(), magnitude_bin=magnitude, num_magnitude_bins=3, shape=(6, 8))

    got = np.array(build(graph).run()[0][0])
    assert got.dtype == np.uint8
    inside = np.s_[9:-9, 9:-9]
    expected = np.asarray(reference(PICTURE))
    np.testing.assert_allclose(got[inside].astype(int), expected[inside], atol=tolerance)


@pytest.mark.parametrize("size", [(1, 1), (7, 5)])
@pytest.mark.parametrize(
    "policy",
    [
        lambda x: rand_augment.rand_augment(x, 3, 30, shape=x.shape()),
        lambda x: rand_augment.rand_augment(x, 2, 0, monotonic_mag=False, fill_value=None),
        trivial_augment.trivial_augment_wide,
        auto_augment.auto_augment_image_net,
        lambda x: auto_augment.auto_augment(x, "reduced_image_net", shape=(5, 7)),
        lambda x: auto_augment.auto_augment(x, "reduced_cifar10"),
        lambda x: auto_augment.auto_augment(x, "svhn", interp_type=types.INTERP_NN),
    ],
)
def test_policies_keep_the_shape_and_do_not_depend_on_threads(policy, size):
    def run(threads):
        pipe = build(
            lambda: policy(pictures(PICTURE.resize(size))), batch_size=99, num_threads=threads
        )
        return pipe.run()[0].as_array()

    batch = run(1)
    assert (batch.shape, batch.dtype) == ((99, size[1], size[0], 3), np.uint8)
    assert len(np.unique(batch, axis=0)) > 2
    np.testing.assert_array_equal(batch, run(3))


def test_auto_contrast_leaves_a_flat_channel():
    image = np.array([[[9, 0, 200], [9, 10, 100]]], "uint8")
    [batch] = build(lambda: a.auto_contrast(pictures(image))).run()
    assert values(batch)[0] == [[[9, 0, 255], [9, 255, 0]]]


def digit(number, **settings):
    """Appends itself and its magnitude to a record of what was applied."""

    def append(record, magnitude, base=100):
        return record * base + number * 10 + (0 if magnitude is None else magnitude)

    return augmentation(append, name=f"digit{number}", **settings)


def shares(apply, count=6000):
    [batch] = build(lambda: apply(types.Constant(np.array(0, "float32"))), batch_size=count).run()
    return {record: seen / count for record, seen in Counter(values(batch)).items()}


def test_rand_augment_draws_each_step_and_sign_alone_even_with_a_seed():
    suite = [digit(1, mag_range=(0, 4), randomly_negate=True), digit(2)]
    one = {12: 0.25, 8: 0.25, 20: 0.5}
    expected = {1000 * x + y: p * q for x, p in one.items() for y, q in one.items()}
    got = shares(lambda x: rand_augment.apply_rand_augment(suite, x, 2, 1, 3, seed=5, base=1000))
    assert got == pytest.approx(expected, abs=0.02)


def test_trivial_augment_draws_the_magnitude():
    suite = [
        digit(1, mag_range=np.array([3, 5])),
        digit(2, mag_range=(1, 2), mag_to_param=np.square),
    ]
    got = shares(lambda x: trivial_augment.apply_trivial_augment(suite, x, 2, seed=1))
    assert got == pytest.approx(dict.fromkeys([13, 15, 21, 24], 0.25), abs=0.02)


def test_auto_augment_follows_one_sub_policy():
    first, second = digit(1, mag_range=(0, 9)), digit(2)
    policy = Policy(
        "own", 10, [[(first, 0.8, 3), (second, np.float32(0.5), None)], [(first, 1, 7)]]
    )
    got = shares(lambda x: auto_augment.apply_auto_augment(policy, x, seed=2))
    assert got == pytest.approx({1320: 0.2, 13: 0.2, 20: 0.05, 0: 0.05, 17: 0.5}, abs=0.02)


def test_select_and_augmentations_may_branch():
    @augmentation
    def halve_even(x, _):
        return x if x % 2 else x // 2

    def graph():
        x = fn.external_source(lambda: np.arange(6, dtype="int32"))
        return select([lambda v: v + 10, halve_even, lambda v: -v], x // 2, x)

    assert values(build(graph, batch_size=6).run()[0]) == [10, 11, 1, 3, -4, -5]


@pytest.mark.parametrize(
    ("apply", "message"),
    [
        (lambda x: rand_augment.rand_augment(x, 2, 31), "bin must be from 0 to 30, not 31"),
        (lambda x: rand_augment.rand_augment(x, -1, 3), "'n' must be from 0 to 64"),
        (lambda x: rand_augment.rand_augment(x, 1, 3, excluded=["rotat"]), "did you mean 'rotate'"),
        (
            lambda x: rand_augment.rand_augment(x, 1, 3, max_translate_rel=0.1),
            "needs the images' shape",
        ),
        (
            lambda x: rand_augment.apply_rand_augment([a.rotate], x, 1, 3, fil_value=0),
            "'fil_value'",
        ),
        (
            lambda x: rand_augment.apply_rand_augment([a.translate_x], x, 1, 3),
            "'translate_x'.*'shape'",
        ),
        (lambda x: trivial_augment.apply_trivial_augment([fn.flip], x), "decorator @augmentation"),
        (lambda x: auto_augment.auto_augment(x, "imagenet"), "use one of"),
        (lambda x: Policy("p", 3, [[(a.rotate, 0.5, 3)]]), "bin from 0 to 2"),
        (lambda x: Policy("p", 3, [[(a.invert, 2, None)]]), "probability from 0 to 1"),
        (lambda x: a.rotate(x, magnitude_bin=1), "'num_magnitude_bins' is needed"),
        (lambda x: augmentation(lambda data: data), "function of the data and a parameter"),
    ],
)
def test_mistakes(apply, message):
    with pytest.raises(ArgumentError, match=message):
        build(lambda: apply(pictures()))
