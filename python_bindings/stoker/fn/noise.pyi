# Written by scripts/generate. Do not edit.

from typing import Any
from stoker._argument_types import Bool, Float, Input, Int
from stoker.pipeline import DataNode

def gaussian(
    data: Input,
    /,
    *,
    mean: Float | DataNode = 0,
    stddev: Float | DataNode = 1,
    seed: Int = None,
    name: str | None = None,
    device: str | None = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
) -> DataNode | Any:
    """Adds a normal number to each element. Integers are rounded, and saturate.

    Inputs:
        data: Any layout, and any dtype but bool.

    Args:
        mean (float, or a node): The mean of what is added.
        stddev (float, or a node): The standard deviation of what is added.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.
    """

def salt_and_pepper(
    data: Input,
    /,
    *,
    prob: Float | DataNode = 0.05,
    salt_vs_pepper: Float | DataNode = 0.5,
    salt_val: Float | DataNode = None,
    pepper_val: Float | DataNode = None,
    per_channel: Bool = False,
    seed: Int = None,
    name: str | None = None,
    device: str | None = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
) -> DataNode | Any:
    """Sets random pixels to one of two values, salt or pepper.

    Inputs:
        data: Any layout, and any dtype but bool.

    Args:
        prob (float, or a node): The chance that a pixel is replaced.
        salt_vs_pepper (float, or a node): The chance that it then gets salt.
        salt_val (float, or a node): By default the dtype's largest integer, or 1.0. Integers drop
            its fraction.
        pepper_val (float, or a node): By default the dtype's lowest integer, or -1.0. Integers drop
            its fraction.
        per_channel (bool): Draw for each channel of a pixel apart. The channels lie along the axis
            C, or along the last axis if there is no layout.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.
    """

def shot(
    data: Input,
    /,
    *,
    factor: Float | DataNode = 20,
    seed: Int = None,
    name: str | None = None,
    device: str | None = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
) -> DataNode | Any:
    """Imitates a sensor that counts photons. Each element `x` becomes `factor` times a Poisson number
    with the mean `max(x / factor, 0)`.

    Inputs:
        data: Any layout, and any dtype but bool.

    Args:
        factor (float, or a node): What one photon adds to an element. More is noisier, and 0
            changes nothing.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.
    """
