"""The user's file, for the manual's samples that name train.py:training."""

import stoker
from stoker import fn


@stoker.pipeline_def(batch_size=256, seed=1)
def training(root):
    jpegs, labels = fn.readers.file(file_root=root, random_shuffle=True)
    images = fn.resize(fn.decoders.image_random_crop(jpegs), size=[224, 224])
    mirror = fn.random.coin_flip()
    return fn.crop_mirror_normalize(images, mean=128.0, std=64.0, mirror=mirror), labels
