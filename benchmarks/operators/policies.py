from typing import Any

from . import Inputs, benchmark


def _crops(x: Inputs) -> Any:
    return x.noise((224, 224, 3), "uint8", "HWC")


@benchmark
def rand_augment(x: Inputs) -> Any:
    return x.module("auto_aug.rand_augment").rand_augment(_crops(x), 2, 9, shape=(224, 224))


@benchmark
def auto_augment(x: Inputs) -> Any:
    return x.module("auto_aug.auto_augment").auto_augment(_crops(x), shape=(224, 224))


@benchmark
def trivial_augment(x: Inputs) -> Any:
    return x.module("auto_aug.trivial_augment").trivial_augment_wide(_crops(x))
