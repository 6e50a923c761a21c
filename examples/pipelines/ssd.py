"""Training data for SSD300, from a COCO dataset: images/ and annotations.json in one folder.

It runs under DALI too, with `nvidia.dali` in the import. ssd_data.py generates a dataset.
"""

import argparse
import itertools
from typing import Any

import numpy as np

from stoker import fn, pipeline_def, types

SIZE = 300
MEAN = [0.485 * 255, 0.456 * 255, 0.406 * 255]
STD = [0.229 * 255, 0.224 * 255, 0.225 * 255]


def default_boxes() -> list[float]:
    """The left, top, right and bottom of SSD300's 8,732 anchors."""
    grids = [(38, 8), (19, 16), (10, 32), (5, 64), (3, 100), (1, 300)]
    scales = [21, 45, 99, 153, 207, 261, 315]
    ratios = [[2], [2, 3], [2, 3], [2, 3], [2], [2]]
    boxes = []
    for level, (cells, step) in enumerate(grids):
        side, larger = scales[level], np.sqrt(scales[level] * scales[level + 1])
        shapes = [(side, side), (larger, larger)]
        for root in np.sqrt(ratios[level]):
            shapes += [(side * root, side / root), (side / root, side * root)]
        for shape, row, column in itertools.product(shapes, range(cells), range(cells)):
            boxes.append(((column + 0.5) * step, (row + 0.5) * step, *shape))
    centres, sizes = np.hsplit(np.clip(np.array(boxes) / SIZE, 0, 1), 2)
    return list(map(float, np.hstack([centres - sizes / 2, centres + sizes / 2]).flat))


@pipeline_def(batch_size=32)
def pipeline(folder: str) -> Any:
    jpegs, boxes, labels = fn.readers.coco(
        file_root=f"{folder}/images",
        annotations_file=f"{folder}/annotations.json",
        ratio=True,
        ltrb=True,
        skip_empty=True,
        shuffle_after_epoch=True,
        name="Reader",
    )
    anchor, shape, boxes, labels = fn.random_bbox_crop(
        boxes,
        labels,
        bbox_layout="xyXY",
        thresholds=[0, 0.1, 0.3, 0.5, 0.7, 0.9],
        scaling=[0.3, 1.0],
        aspect_ratio=[0.5, 2.0],
        allow_no_crop=True,
        num_attempts=50,
    )
    images = fn.decoders.image_slice(jpegs, anchor, shape, output_type=types.RGB)
    images = fn.resize(images, resize_x=SIZE, resize_y=SIZE, interp_type=types.INTERP_LINEAR)

    images = fn.hsv(
        images,
        hue=fn.random.uniform(range=[-18, 18]),
        saturation=fn.random.uniform(range=[0.5, 1.5]),
        dtype=types.FLOAT,
    )
    images = fn.brightness_contrast(
        images,
        brightness=fn.random.uniform(range=[0.875, 1.125]),
        contrast=fn.random.uniform(range=[0.5, 1.5]),
        contrast_center=128,
        dtype=types.UINT8,
    )

    mirror = fn.random.coin_flip()
    images = fn.crop_mirror_normalize(images, mirror=mirror, mean=MEAN, std=STD, dtype=types.FLOAT)
    boxes = fn.bb_flip(boxes, horizontal=mirror, ltrb=True)
    boxes, labels = fn.box_encoder(boxes, labels, anchors=default_boxes(), criteria=0.5)
    return images, boxes, labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    pipe = pipeline(parser.parse_args().folder, num_threads=4, device_id=None)
    pipe.build()
    images, boxes, labels = (np.array(batch.as_tensor()) for batch in pipe.run())
    print(f"images {images.shape}, boxes {boxes.shape}, labels {labels.shape}")
    print(f"{np.count_nonzero(labels) / len(labels):.1f} anchors an image have an object")


if __name__ == "__main__":
    main()
