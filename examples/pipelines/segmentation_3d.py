"""Training data for a 3D U-Net, augmented as in nnU-Net, from pairs of *_x.npy and *_y.npy files.

The axes are CDHW, and no volume is smaller than a patch. It runs under DALI too, with `nvidia.dali`
in the import. segmentation_3d_data.py generates a dataset.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from stoker import fn, math, pipeline_def, types


def read(folder: str, pattern: str, name: str) -> Any:
    """Two readers with one seed keep each scan with its labels."""
    files = sorted(map(str, Path(folder).glob(pattern)))
    volumes = fn.readers.numpy(files=files, shuffle_after_epoch=True, seed=7, name=name)
    return fn.reshape(volumes, layout="CDHW")


def sometimes(probability: float, changed: Any, original: Any) -> Any:
    chosen = fn.random.coin_flip(probability=probability, dtype=types.BOOL)
    return chosen * changed + (chosen ^ True) * original


def crop_near_foreground(image: Any, labels: Any, side: int) -> Any:
    start, end = fn.segmentation.random_object_bbox(
        labels, format="start_end", foreground_prob=0.4, k_largest=2, cache_objects=True
    )
    anchor = fn.roi_random_crop(labels, roi_start=start, roi_end=end, crop_shape=[1] + [side] * 3)
    shape = types.Constant(np.full(3, side), dtype=types.INT64)
    return fn.slice([image, labels], anchor[1:], shape, axis_names="DHW")


def zoom(image: Any, labels: Any, side: int) -> Any:
    kept = side * sometimes(0.15, fn.random.uniform(range=[0.7, 1.0]), 1.0)
    image, labels = fn.crop([image, labels], crop_d=kept, crop_h=kept, crop_w=kept)
    image = fn.resize(image, size=[side] * 3, interp_type=types.INTERP_CUBIC)
    return image, fn.resize(labels, size=[side] * 3, interp_type=types.INTERP_NN)


def change_intensities(image: Any) -> Any:
    noise = fn.random.normal(image, stddev=fn.random.uniform(range=[0.0, 0.33]))
    image = sometimes(0.15, image + noise, image)
    blurred = fn.gaussian_blur(image, sigma=fn.random.uniform(range=[0.5, 1.5]))
    image = sometimes(0.15, blurred, image)
    image = image * sometimes(0.15, fn.random.uniform(range=[0.7, 1.3]), 1.0)
    contrast = sometimes(0.15, fn.random.uniform(range=[0.65, 1.5]), 1.0)
    return math.clamp(image * contrast, fn.reductions.min(image), fn.reductions.max(image))


@pipeline_def(batch_size=2)
def pipeline(folder: str, side: int = 128) -> Any:
    image, labels = read(folder, "*_x.npy", "Reader"), read(folder, "*_y.npy", "Labels")
    image, labels = crop_near_foreground(image, labels, side)
    image, labels = zoom(image, labels, side)
    x, y, z = (fn.random.coin_flip() for _ in range(3))
    image, labels = fn.flip([image, labels], horizontal=x, vertical=y, depthwise=z)
    return change_intensities(image), labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--side", type=int, default=128, help="of a patch")
    options = parser.parse_args()
    pipe = pipeline(options.folder, options.side, num_threads=4, device_id=None)
    pipe.build()
    images, labels = (np.array(batch.as_tensor()) for batch in pipe.run())
    print(f"images {images.shape}, labels {labels.shape}")
    print(f"{np.count_nonzero(labels) / labels.size:.1%} of the voxels are foreground")


if __name__ == "__main__":
    main()
