from typing import Any

from . import Inputs, benchmark


def _features(x: Inputs) -> Any:
    return x.noise((80, 1000), "float32", "ft")


@benchmark
def normalize(x: Inputs) -> Any:
    return x.fn.normalize(x.images(), axis_names="HW")


@benchmark
def normalize_features(x: Inputs) -> Any:
    return x.fn.normalize(_features(x), axis_names="t")


@benchmark
def normalize_volume(x: Inputs) -> Any:
    return x.fn.normalize(x.volumes())


@benchmark
def normalize_batch(x: Inputs) -> Any:
    return x.fn.normalize(_features(x), axis_names="t", batch=True)


@benchmark
def normalize_given(x: Inputs) -> Any:
    return x.fn.normalize(x.images(), mean=128.0, stddev=64.0)


@benchmark
def min_per_channel(x: Inputs) -> Any:
    return x.fn.reductions.min(x.noise((224, 224, 3), "uint8", "HWC"), axis_names="HW")


@benchmark
def max_per_channel(x: Inputs) -> Any:
    return x.fn.reductions.max(x.noise((224, 224, 3), "uint8", "HWC"), axis_names="HW")


@benchmark
def max_of_channels(x: Inputs) -> Any:
    return x.fn.reductions.max(x.images(), axis_names="C")


@benchmark
def max_volume(x: Inputs) -> Any:
    return x.fn.reductions.max(x.volumes())


@benchmark
def sum_image(x: Inputs) -> Any:
    return x.fn.reductions.sum(x.images())


@benchmark
def sum_int32(x: Inputs) -> Any:
    return x.fn.reductions.sum(x.images("int32"))


@benchmark
def sum_of_channels(x: Inputs) -> Any:
    return x.fn.reductions.sum(x.images("float32"), axis_names="C")


@benchmark
def mean(x: Inputs) -> Any:
    return x.fn.reductions.mean(x.images(), axis_names="HW")


@benchmark
def mean_square(x: Inputs) -> Any:
    return x.fn.reductions.mean_square(x.audio())


@benchmark
def rms(x: Inputs) -> Any:
    return x.fn.reductions.rms(_features(x), axis_names="f")


@benchmark
def std_dev(x: Inputs) -> Any:
    return x.fn.reductions.std_dev(_features(x), x.noise((80,), "float32"), axes=1)


@benchmark
def variance(x: Inputs) -> Any:
    return x.fn.reductions.variance(x.volumes(), x.noise((), "float32"))
