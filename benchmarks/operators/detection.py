import itertools
import warnings
from typing import Any

import numpy as np

from . import Inputs, benchmark

# COCO's mean is about 7.
BOXES = 7


def boxes(x: Inputs, count: int = BOXES) -> Any:
    def make() -> Any:
        sizes = x.rng.uniform(0.05, 0.6, (count, 2))
        starts = x.rng.uniform(0, 0.99 - sizes)
        return np.hstack([starts, starts + sizes]).astype("float32")

    return x.data(make)


def labels(x: Inputs, count: int = BOXES) -> Any:
    return x.data(lambda: x.rng.randint(1, 81, count).astype("int32"))


def anchors() -> list[float]:
    """As many as SSD300 has, on its grids."""
    corners: list[float] = []
    for cells, shapes in zip([38, 19, 10, 5, 3, 1], [4, 6, 6, 6, 4, 4], strict=True):
        for shape, row, column in itertools.product(range(shapes), range(cells), range(cells)):
            half = np.array([1 + shape / 4, 2 - shape / 4]) / (cells + 2)
            centre = (np.array([column, row]) + 0.5) / cells
            corners += np.clip([centre - half, centre + half], 0, 1).ravel().tolist()
    return corners


def masks(x: Inputs, shape: tuple[int, ...], objects: int, radius: float) -> Any:
    """Ellipsoids of three classes, whose radii are up to a share of the extents."""
    grid = np.ogrid[tuple(slice(0, 1, extent * 1j) for extent in shape)]

    def make() -> Any:
        mask = np.zeros(shape, "uint8")
        for index in range(objects):
            distances = (
                ((axis - x.rng.uniform()) / x.rng.uniform(radius / 2, radius)) ** 2 for axis in grid
            )
            mask[sum(distance.astype("float32") for distance in distances) < 1] = 1 + index % 3
        return mask

    return x.data(make)


def organs(x: Inputs) -> Any:
    return masks(x, (128, 128, 128), 6, 0.25)


@benchmark
def bb_flip(x: Inputs) -> Any:
    return x.fn.bb_flip(boxes(x), ltrb=True)


@benchmark
def bbox_paste(x: Inputs) -> Any:
    return x.fn.bbox_paste(boxes(x), ratio=2.5, paste_x=0.2, ltrb=True)


@benchmark
def box_encoder(x: Inputs) -> Any:
    return x.fn.box_encoder(boxes(x), labels(x), anchors=anchors())


@benchmark
def box_encoder_offsets_of_a_crowd(x: Inputs) -> Any:
    options = {"offset": True, "scale": 300, "stds": [0.1, 0.1, 0.2, 0.2]}
    return x.fn.box_encoder(boxes(x, 50), labels(x, 50), anchors=anchors(), **options)


def ssd_crop(x: Inputs, attempts: int) -> Any:
    return x.fn.random_bbox_crop(
        boxes(x),
        labels(x),
        aspect_ratio=[0.5, 2],
        thresholds=[0, 0.1, 0.3, 0.5, 0.7, 0.9],
        scaling=[0.3, 1],
        num_attempts=attempts,
    )


@benchmark
def random_bbox_crop(x: Inputs) -> Any:
    return ssd_crop(x, 1)


@benchmark
def random_bbox_crop_50_attempts(x: Inputs) -> Any:
    return ssd_crop(x, 50)


@benchmark
def random_bbox_crop_of_fixed_size(x: Inputs) -> Any:
    sizes = {"crop_shape": [300, 300], "input_shape": [640, 480]}
    return x.fn.random_bbox_crop(boxes(x), labels(x), allow_no_crop=False, **sizes)


@benchmark
def ssd_random_crop(x: Inputs) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return x.fn.ssd_random_crop(x.images(), boxes(x), labels(x))


@benchmark
def roi_random_crop(x: Inputs) -> Any:
    start = x.data(lambda: x.rng.randint(0, 100, 3).astype("int32"))
    sizes = {"crop_shape": [128] * 3, "roi_shape": [40] * 3, "in_shape": [200] * 3}
    return x.fn.roi_random_crop(roi_start=start, **sizes)


@benchmark
def random_mask_pixel(x: Inputs) -> Any:
    return x.fn.segmentation.random_mask_pixel(masks(x, (480, 640), 8, 0.2), foreground=1)


@benchmark
def random_mask_pixel_of_rare_class(x: Inputs) -> Any:
    mask = masks(x, (128, 128, 128), 3, 0.02)
    return x.fn.segmentation.random_mask_pixel(mask, foreground=1, value=2)


@benchmark
def random_object_bbox_of_image(x: Inputs) -> Any:
    return x.fn.segmentation.random_object_bbox(masks(x, (480, 640), 20, 0.15))


@benchmark
def random_object_bbox_of_volume(x: Inputs) -> Any:
    return x.fn.segmentation.random_object_bbox(organs(x), k_largest=2)


@benchmark
def random_object_bbox_cached(x: Inputs) -> Any:
    return x.fn.segmentation.random_object_bbox(organs(x), k_largest=2, cache_objects=True)


@benchmark
def select_masks(x: Inputs) -> Any:
    edges = 24 * np.arange(BOXES + 1)
    polygons = np.stack([np.arange(BOXES), edges[:-1], edges[1:]], axis=1).astype("int32")
    ids = x.data(lambda: np.sort(x.rng.permutation(BOXES)[:4]).astype("int32"))
    vertices = x.noise((edges[-1], 2), "float32")
    return x.fn.segmentation.select_masks(ids, x.data(lambda: polygons), vertices)
