"""ImageNet training with RandAugment.

python examples/pipelines/randaugment_data.py FOLDER    # or any folder of class folders
python examples/pipelines/randaugment.py FOLDER
"""

import argparse
import time
from typing import Any

from stoker import fn, pipeline_def, types
from stoker.auto_aug import rand_augment

SIZE = (224, 224)
MEAN = [123.675, 116.28, 103.53]
STD = [58.395, 57.12, 57.375]


@pipeline_def(batch_size=32, enable_conditionals=True)
def pipeline(folder: str) -> Any:
    jpegs, labels = fn.readers.file(file_root=folder, random_shuffle=True, name="Reader")
    images = fn.decoders.image_random_crop(
        jpegs, random_area=[0.08, 1.0], random_aspect_ratio=[0.75, 4 / 3]
    )
    images = fn.resize(images, size=SIZE)
    images = rand_augment.rand_augment(images, n=2, m=9, shape=SIZE)
    mirror = fn.random.coin_flip()
    images = fn.crop_mirror_normalize(images, dtype=types.FLOAT, mean=MEAN, std=STD, mirror=mirror)
    return images, labels


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder")
    pipe = pipeline(parser.parse_args().folder, num_threads=2, device_id=None)
    pipe.build()
    start, seen = time.perf_counter(), 0
    while seen < pipe.epoch_size("Reader"):
        images, _labels = pipe.run()
        seen += len(images)
    rate = seen / (time.perf_counter() - start)
    print(f"{seen} images in batches of {images.as_array().shape}, {rate:.0f} images/s")


if __name__ == "__main__":
    main()
