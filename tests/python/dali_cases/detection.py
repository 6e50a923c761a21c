import warnings

import numpy as np

from . import case, random_case


def corners(x, count, dimensions=2, least=0.05):
    """Relative boxes, as their starts and then their ends."""
    sizes = x.rng.uniform(least, 0.9, (count, dimensions))
    starts = x.rng.uniform(0.001, 0.999 - sizes)
    return np.hstack([starts, starts + sizes]).astype("float32")


def in_layout(boxes, layout):
    starts, ends = np.hsplit(boxes, 2)
    columns = {}
    for letters, values in [("xyz", starts), ("XYZ", ends), ("WHD", ends - starts)]:
        columns.update(zip(letters, values.T, strict=False))
    return np.stack([columns[letter] for letter in layout], axis=1)


def same(x, array):
    return x.host([np.asarray(array)] * x.batch_size)


def blobs(x, shape, labels, dtype):
    mask = np.zeros(shape, dtype)
    for _ in range(x.integer(3, 9)):
        starts = x.rng.randint(0, shape)
        ends = starts + x.rng.randint(1, np.array(shape) // 3 + 2)
        mask[tuple(map(slice, starts, ends))] = x.one_of(*labels)
    return mask


def each_number(**arrays):
    return {f"{name} {i}": v for name, a in arrays.items() for i, v in enumerate(np.ravel(a))}


@case(1e-6)
def bb_flip(x):
    shape = x.one_of((-1, 4), (-1,))
    boxes = x.data(lambda: corners(x, x.integer(0, 300)).reshape(shape))
    flags = {name: x.argument(lambda: x.integer(0, 1)) for name in ["horizontal", "vertical"]}
    return x.fn.bb_flip(boxes, **x.some(ltrb=x.flag(), **flags))


@case(1e-6)
def bbox_paste(x):
    ltrb = x.flag()
    boxes = x.data(lambda: in_layout(corners(x, x.integer(0, 9)), "xyXY" if ltrb else "xyWH"))
    places = {name: x.argument(lambda: x.real(0, 1)) for name in ["paste_x", "paste_y"]}
    ratio = x.argument(lambda: x.real(1, 4))
    return x.fn.bbox_paste(boxes, ratio=ratio, ltrb=ltrb, **x.some(**places))


@case(1e-5, relative=1e-5, seeds=80)
def box_encoder(x):
    # A coarse grid makes ties, and overlaps that equal the criteria.
    grid = x.one_of(4, 8, 10**6)

    def draw(count):
        boxes = corners(x, count)
        return np.hstack([np.floor(boxes[:, :2] * grid), np.ceil(boxes[:, 2:] * grid)]) / grid

    counts = [x.integer(0, 12) for _ in range(x.batch_size)]
    boxes = x.data([draw(count).astype("float32") for count in counts])
    labels = x.data([x.rng.randint(1, 80, count).astype("int32") for count in counts])
    options = x.some(
        criteria=x.one_of(0.0, 0.25, 1.0, x.real(0, 1)),
        offset=x.flag(0.8),
        scale=x.one_of(1.0, 300.0),
        means=[x.real(-1, 1) for _ in range(4)],
        stds=[x.real(0.1, 2) for _ in range(4)],
    )
    anchors = draw(x.one_of(1, 3, x.integer(1, 600))).ravel().tolist()
    return x.fn.box_encoder(boxes, labels, anchors=anchors, **options)


def measure_crop(anchor, shape, boxes, *rest):
    # Where many samples have one value, rounding must not tell the libraries apart.
    numbers = each_number(anchor=anchor, shape=shape, boxes=boxes.sum(0))
    numbers["area"] = shape.prod()
    numbers |= {f"kept {index}": values.sum() for index, values in enumerate(rest)}
    return {name: np.round(value + 1.234e-5, 3) for name, value in numbers.items()}


def crop_inputs(x, dimensions):
    letters = x.one_of("xyzXYZ", "xyzWHD")
    layout = "".join(x.rng.permutation(list(letters[:dimensions] + letters[3:][:dimensions])))
    count = x.one_of(0, 1, 1, 2, 2, 3, 5)
    inputs = [same(x, in_layout(corners(x, count, dimensions), layout))]
    if x.flag(0.7):
        inputs.append(same(x, (2 ** np.arange(count)).astype("int32")))
    options = x.some(
        threshold_type=x.one_of("iou", "overlap"),
        all_boxes_above_threshold=x.flag(),
        num_attempts=x.integer(1, 6),
        bbox_prune_threshold=x.one_of(0.0, 0.3, 1.0),
        output_bbox_indices=x.flag(),
    )
    return inputs, {"bbox_layout": layout, "thresholds": [0.0, 0.1, 0.3, 0.7], **options}


@random_case(measure_crop, seeds=20, batch_size=1000, gpu=False)
def random_bbox_crop(x):
    dimensions = x.one_of(2, 2, 3)
    inputs, options = crop_inputs(x, dimensions)
    ratios = x.one_of([0.5, 2.0], [0.8, 1.5], [1.0, 1.0])
    if dimensions == 2:
        ratios = x.one_of(ratios, [2.0, 2.0])
    else:
        ratios = x.one_of(ratios, [2, 2, 0.5, 4, 0.5, 2], [0.5, 2, 2, 2, 1, 4], [1, 4, 1, 4, 2, 2])
    # A size that is a power of two lets DALI meet an exact ratio, which it tests without slack.
    options |= x.some(input_shape=[x.one_of(64, 128) for _ in range(dimensions)])
    # Without a way out, DALI would search for ever for a window that keeps a whole box.
    may_skip = x.flag() or options.get("bbox_prune_threshold", 0) > 0
    scaling = [x.real(0.2, 0.5), x.one_of(1.0, 0.8, 1.3)]
    return x.fn.random_bbox_crop(
        *inputs, scaling=scaling, aspect_ratio=ratios, allow_no_crop=may_skip, **options
    )


@random_case(measure_crop, seeds=10, batch_size=1000, gpu=False)
def random_bbox_crop_of_fixed_size(x):
    dimensions = x.one_of(2, 3)
    inputs, options = crop_inputs(x, dimensions)
    options["bbox_prune_threshold"] = 0.0
    size = x.rng.randint(20, 60, dimensions).astype("int32")
    window = (size * x.rng.uniform(0.4, 1.2, dimensions)).astype("int32")
    return x.fn.random_bbox_crop(
        *inputs,
        input_shape=same(x, size) if x.flag() else size.tolist(),
        crop_shape=same(x, window) if x.flag() else window.tolist(),
        shape_layout="".join(x.rng.permutation(list("WHD"[:dimensions]))),
        allow_no_crop=False,
        **options,
    )


@random_case(measure_crop, seeds=4, batch_size=300, gpu=False)
def random_bbox_crop_that_gives_up(x):
    return x.fn.random_bbox_crop(
        same(x, corners(x, 2, least=0.3)),
        scaling=[0.3, 0.6],
        thresholds=[0.99],
        allow_no_crop=False,
        num_attempts=x.one_of(1, 4),
        total_num_attempts=x.integer(1, 9),
    )


def measure_ssd(image, boxes, labels):
    return each_number(shape=image.shape, corner=image[0, 0]) | measure_crop(
        np.zeros(1), np.zeros(1), boxes, labels
    )


@random_case(measure_ssd, seeds=6, batch_size=1500, gpu=False)
def ssd_random_crop(x):
    image = np.indices((20, 30), "uint8").transpose(1, 2, 0).copy()
    count = x.integer(0, 3)
    boxes, labels = corners(x, count), (2 ** np.arange(count)).astype("int32")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return x.fn.ssd_random_crop(
            same(x, image), same(x, boxes), same(x, labels), num_attempts=x.one_of(1, 10)
        )


@random_case(lambda anchor: each_number(anchor=anchor), seeds=10, batch_size=600, gpu=False)
def roi_random_crop(x):
    shape = x.rng.randint(4, 14, x.integer(1, 4))
    start = x.rng.randint(0, shape)
    end = x.rng.randint(start, shape + 1)

    def given(values):
        return same(x, values.astype("int32")) if x.flag() else values.tolist()

    options = x.one_of({"roi_end": given(end)}, {"roi_shape": given(end - start)})
    inputs, bounds = x.one_of(
        ([], {}), ([], {"in_shape": given(shape)}), ([same(x, np.zeros(shape, "uint8"))], {})
    )
    window = given(x.rng.randint(1, shape + 1))
    return x.fn.roi_random_crop(
        *inputs, crop_shape=window, roi_start=given(start), **options, **bounds
    )


@random_case(lambda place: each_number(place=place), seeds=12, batch_size=600, gpu=False)
def random_mask_pixel(x):
    shape = x.one_of((40,), (9, 14), (5, 6, 7), (70, 130))
    dtype = x.one_of("uint8", "int16", "int32", "int64", "float32")
    options = x.one_of({}, {"threshold": x.one_of(-1.0, 1.0, 1.5)}, {"value": x.integer(0, 4)})
    foreground = x.one_of(1, 1, x.host(lambda: x.integer(0, 1)))
    mask = same(x, blobs(x, shape, [1, 2, 3], dtype))
    return x.fn.segmentation.random_mask_pixel(mask, foreground=foreground, **options)


def measure_object(*outputs):
    numbers = np.concatenate([np.ravel(output) for output in outputs])
    return each_number(number=numbers) | {"all": numbers @ 3.0 ** np.arange(len(numbers))}


@random_case(measure_object, seeds=40, batch_size=400, gpu=False)
def random_object_bbox(x):
    shape = x.one_of((60,), (15, 20), (7, 8, 9), (1, 7, 8, 9), (12, 11, 1))
    dtype = x.one_of("uint8", "int8", "uint16", "int32", "uint32", "bool")
    mask = blobs(x, shape, [1, 2, 3], dtype)
    if x.flag(0.3):
        mask = x.rng.randint(0, 3, shape).astype(dtype)
    weights = [x.one_of(0.0, 1.0, 1.0, 4.0) for _ in range(3)]
    classes = x.one_of(
        {},
        {"background": x.integer(0, 2)},
        {"classes": x.one_of([1, 3], [0, 2], [5, 2, 1])},
        {"classes": [3, 1, 2], "class_weights": weights},
        {"class_weights": weights, **x.some(background=x.integer(0, 2))},
    )
    options = x.some(
        foreground_prob=x.real(0.3, 1),
        format=x.one_of("anchor_shape", "start_end", "box"),
        k_largest=x.integer(1, 3),
        threshold=[x.integer(1, min(extent, 2)) for extent in shape],
        cache_objects=True,
    )
    classes = x.one_of({"ignore_class": True}, classes, *[classes | {"output_class": True}] * 2)
    return x.fn.segmentation.random_object_bbox(same(x, mask), **classes, **options)


@case()
def select_masks(x):
    dtype, columns = x.one_of("float32", "int16", "float64", "uint8"), x.integer(1, 3)
    ids, polygons, vertices = [], [], []
    for _ in range(x.batch_size):
        # Each mask is one polygon, since DALI drops all but one of several.
        masks = x.rng.permutation(20)[: x.integer(0, 6)]
        edges = np.cumsum([0, *x.rng.randint(3, 9, len(masks))])
        ids.append(x.rng.permutation(masks)[: x.integer(0, len(masks))].astype("int32"))
        polygons.append(np.stack([masks, edges[:-1], edges[1:]], axis=1).astype("int32"))
        vertices.append(x.array((edges[-1], columns), dtype))
    return x.fn.segmentation.select_masks(
        x.host(ids), x.host(polygons), x.data(vertices), **x.some(reindex_masks=x.flag())
    )
