"""Runs `readers.coco`, and says what pycocotools makes of the same file."""

import contextlib
import io
import warnings

import numpy as np
from pycocotools.coco import COCO
from support import build

from stoker import fn


def coco_pipeline(path, on_error="raise", **arguments):
    def graph():
        return tuple(fn.readers.coco(annotations_file=path, name="coco", **arguments))

    return build(graph, batch_size=1, on_error=on_error)


def read_coco(path, **arguments):
    """Each sample's outputs."""
    pipe = coco_pipeline(path, **arguments)
    return [[np.array(out[0]) for out in pipe.run()] for _ in range(pipe.epoch_size("coco"))]


def reference_samples(dataset):
    """For each image, in order: its record, boxes, labels, polygon rows, vertices and mask."""
    coco = COCO()
    coco.dataset = dataset
    with contextlib.redirect_stdout(io.StringIO()):
        coco.createIndex()
    label_of = {category["id"]: place + 1 for place, category in enumerate(dataset["categories"])}
    for image in coco.loadImgs(sorted(coco.getImgIds())):
        image["height"], image["width"] = int(image["height"]), int(image["width"])
        objects = [a for a in coco.imgToAnns[image["id"]] if min(a["bbox"][2:]) >= 0.1]
        labels = [label_of[a["category_id"]] for a in objects]
        rows, vertices = [], []
        mask = np.zeros((image["height"], image["width"]), "int32")
        for place, (annotation, label) in enumerate(zip(objects, labels, strict=True)):
            if not (segmentation := annotation.get("segmentation")):
                continue
            with warnings.catch_warnings():  # It is older than NumPy's `copy` keyword.
                warnings.simplefilter("ignore", DeprecationWarning)
                mask = np.maximum(mask, coco.annToMask(annotation).astype("int32") * label)
            for polygon in segmentation if isinstance(segmentation, list) else []:
                rows.append([place, len(vertices) // 2, (len(vertices) + len(polygon)) // 2])
                vertices += polygon
        yield (
            image,
            np.array([a["bbox"] for a in objects], "float32").reshape(-1, 4),
            np.array(labels, "int32"),
            np.array(rows, "int32").reshape(-1, 3),
            np.array(vertices, "float32").reshape(-1, 2),
            mask[:, :, None],
        )


def assert_same(actual, expected):
    assert len(actual) == len(expected)
    for ours, theirs in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def check_against_pycocotools(path, dataset, root):
    plain = read_coco(path, file_root=root)
    outlined = read_coco(path, file_root=root, polygon_masks=True)
    painted = read_coco(path, file_root=root, pixelwise_masks=True)
    samples = zip(reference_samples(dataset), plain, outlined, painted, strict=True)
    for (image, boxes, labels, rows, vertices, mask), *ours in samples:
        common = [np.fromfile(root / image["file_name"], "uint8"), boxes, labels]
        assert_same(ours[0], common)
        assert_same(ours[1], [*common, rows, vertices])
        assert_same(ours[2], [*common, mask])
