"""A graph with every random operator, and with all that is stored under names that no user writes.

Those are arithmetic, subscripts, a mix of readers and a TFRecord's features. Add outputs only at
the end, since a random operator's draws depend on how many calls of it came before.
"""

import numpy as np
from stored_runs import FEATURES

import stoker
from stoker import fn, newaxis, tfrecord, types
from stoker.auto_aug.auto_augment import apply_auto_augment
from stoker.auto_aug.core import Policy, augmentation
from stoker.auto_aug.rand_augment import apply_rand_augment
from stoker.auto_aug.trivial_augment import apply_trivial_augment

_OF_ONE = "abs fabs floor ceil sqrt rsqrt cbrt exp log log2 log10 sin cos tan asin acos atan"
_HYPERBOLIC = "sinh cosh tanh asinh atanh"
_OF_TWO = "atan2 pow fpow min max"


def _random_outputs():
    encoded, labels = fn.readers.file(file_root="photos")
    ramp = np.arange(36, dtype="float32").reshape(6, 6)
    image = types.Constant(ramp[..., None], layout="HWC")
    pair = types.Constant(np.float32([50, 100]))
    boxes = types.Constant(np.float32([[0.1, 0.1, 0.6, 0.7], [0.4, 0.3, 0.9, 0.9]]))
    classes = types.Constant(np.int32([1, 2]))
    mask = types.Constant((ramp % 4 == 0).astype("int32") * np.int32([1, 1, 1, 2, 2, 2]))
    numbered = image + fn.cast(labels, dtype=types.FLOAT) * 100
    large = types.Constant(np.zeros((40, 40, 3), "uint8"), layout="HWC")
    return {
        "batch_permutation": fn.batch_permutation(),
        "cutmix": fn.cutmix(numbered, labels, num_classes=2)[1],
        "decoders.image_random_crop": fn.decoders.image_random_crop(encoded).shape(),
        "experimental.decoders.image_random_crop": fn.experimental.decoders.image_random_crop(
            encoded
        ).shape(),
        "mixup": fn.mixup(numbered, labels, num_classes=2)[1],
        "noise.gaussian": fn.noise.gaussian(pair),
        "noise.salt_and_pepper": fn.noise.salt_and_pepper(image[0], prob=0.5),
        "noise.shot": fn.noise.shot(pair, factor=2.0),
        "random.beta": fn.random.beta(alpha=2.0, beta=0.5, shape=[2]),
        "random.choice": fn.random.choice(1000, shape=[2]),
        "random.coin_flip": fn.random.coin_flip(shape=[8]),
        "random.normal": fn.random.normal(shape=[3]),
        "random.uniform": fn.random.uniform(shape=[2]),
        "random_bbox_crop": fn.random_bbox_crop(
            boxes, bbox_layout="xyXY", scaling=[0.3, 0.9], allow_no_crop=False
        )[0],
        "random_crop_generator": fn.random_crop_generator(np.int64([500, 700]))[0],
        "random_erasing": fn.random_erasing(image, probability=1.0, random_fill=True),
        "random_resized_crop": fn.random_resized_crop(image, size=[2, 2]),
        "roi_random_crop": fn.roi_random_crop(crop_shape=[900], roi_start=[1000], roi_shape=[10]),
        "segmentation.random_mask_pixel": fn.segmentation.random_mask_pixel(mask, foreground=1),
        "segmentation.random_object_bbox": fn.segmentation.random_object_bbox(mask)[0],
        "spec_augment": fn.spec_augment(
            types.Constant(ramp, layout="ft"), max_freq_width=2, max_time_width=2
        ),
        "ssd_random_crop": fn.ssd_random_crop(large, boxes, classes, num_attempts=50)[0].shape(),
    }


def _hidden_outputs():
    x, n = types.Constant(np.float32([0.25])), types.Constant(np.int32([3, 5, 6]))
    table, one = types.Constant(np.arange(12).reshape(3, 4), layout="HW"), n[1] - 4
    of_one = [getattr(stoker.math, name)(x) for name in f"{_OF_ONE} {_HYPERBOLIC}".split()]
    of_two = [getattr(stoker.math, name)(x, 2) for name in _OF_TWO.split()]
    features = FEATURES | {
        "fixed": tfrecord.FixedLenFeature((), tfrecord.float32, 0.5),
        "varying": tfrecord.VarLenFeature([2], tfrecord.int64, 0),
    }
    record = fn.readers.tfrecord(path="records.tfrecord", features=features)
    return {
        "functions": fn.cat(*of_one, *of_two, stoker.math.acosh(x + 1), stoker.math.clamp(x, 1, 2)),
        "arithmetic": fn.cat(+n, -n, ~n, n + 2, n - 2, n * 2, n // 2, n % 2, n & 6, n | 1, n ^ 3),
        "division": n / 2,
        "comparisons": fn.cat(n == 5, n != 5, n < 5, n <= 5, n > 5, n >= 5),
        "subscripts": table[one:, ..., newaxis("C"), ::-2, newaxis("D")],
        "feature": record["fixed"],
        "features": fn.cat(record["bytes"].shape(), record["varying"].shape()),
        "readers.mix": fn.readers.mix(
            fn.readers.file(file_root="photos"),
            fn.readers.file(files=["clip.wav"] * 2, labels=[7, 8]),
            weights=[1, 2],
            samples_per_epoch=7,
            random_shuffle=True,
        )[1],
    }


@augmentation(mag_range=(0, 30), randomly_negate=True)
def _shift(data, by):
    return data + by


@augmentation(mag_range=(1, 31))
def _scale(data, by):
    return data * by


def _policy_outputs():
    """With arithmetic for augmentations, the results show what was chosen."""
    start, suite = types.Constant(np.float32([100])), [_shift, _scale]
    steps = [[(_shift, 0.7, 3), (_scale, 0.6, 1)], [(_scale, 0.8, 4), (_shift, 0.5, 9)]]
    return {
        "auto_augment": apply_auto_augment(Policy("stored", 31, steps), start),
        "rand_augment": apply_rand_augment(suite, start, 3, 2),
        "trivial_augment": apply_trivial_augment(suite, start),
        "seeded_policy": apply_trivial_augment(suite, start, seed=8),
    }


def operators_pipeline():
    """Returns it, and the names of its outputs."""
    with stoker.Pipeline(batch_size=4, num_threads=1, seed=11) as pipe:
        outputs = _random_outputs() | _hidden_outputs() | _policy_outputs()
        pipe.set_outputs(*outputs.values())
    return pipe, list(outputs)


def first_batch(pipe, names):
    """Each output's elements, for all samples in a row."""
    rows = (np.concatenate([np.ravel(sample) for sample in output]) for output in pipe.run())
    return {
        name: [float(f"{value:.7g}") for value in row.tolist()]
        for name, row in zip(names, rows, strict=True)
    }
