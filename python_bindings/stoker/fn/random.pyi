# Written by scripts/generate. Do not edit.

from typing import Any
from stoker._argument_types import Array, Bool, DType, Float, Floats, Input, Int, Ints
from stoker.pipeline import DataNode
from stoker.types import DALIDataType

def beta(
    shape_like: Input = None,
    /,
    *,
    alpha: Float | DataNode = 1,
    beta: Float | DataNode = 1,
    dtype: DType | None = DALIDataType.FLOAT,
    shape: Ints | DataNode = None,
    seed: Int = None,
    name: str | None = None,
    device: str | None = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
) -> DataNode | Any:
    """Draws numbers from 0 to 1 from a beta distribution, whose mean is `alpha / (alpha + beta)`.

    Inputs:
        shape_like: Draw one value for each element of this input.

    Args:
        alpha (float, or a node): The first shape parameter, which is positive.
        beta (float, or a node): The second shape parameter, which is positive.
        dtype (DALIDataType): The type of the output, which is floating.
        shape (int or list of int, or a node): The shape to fill with draws. Without it or
            `shape_like`, a sample is one draw.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.
    """

def choice(
    a: Input,
    shape_like: Input = None,
    /,
    *,
    p: Floats | DataNode = None,
    shape: Ints | DataNode = None,
    seed: Int = None,
    name: str | None = None,
    device: str | None = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
) -> DataNode | Any:
    """Picks entries of its input at random, with replacement. The output has the input's type, and the
    axes of `shape` followed by those of one entry.

    Inputs:
        a: The choices, along the first axis. A single integer n stands for 0 to n - 1.
        shape_like: Draw one value for each element of this input.

    Args:
        p (float or list of float, or a node): The probability of each choice. They must sum to 1,
            and by default are equal.
        shape (int or list of int, or a node): The shape to fill with draws. Without it or
            `shape_like`, a sample is one draw.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.
    """

def coin_flip(
    shape_like: Input = None,
    /,
    *,
    probability: Float | DataNode = 0.5,
    dtype: DType | None = DALIDataType.INT32,
    shape: Ints | DataNode = None,
    seed: Int = None,
    name: str | None = None,
    device: str | None = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
) -> DataNode | Any:
    """Draws 1 with a given probability, and otherwise 0.

    Inputs:
        shape_like: Draw one value for each element of this input.

    Args:
        probability (float, or a node): The chance of a 1, from 0 to 1.
        dtype (DALIDataType): The type of the output.
        shape (int or list of int, or a node): The shape to fill with draws. Without it or
            `shape_like`, a sample is one draw.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.
    """

def normal(
    shape_like: Input = None,
    /,
    *,
    mean: Float | DataNode = 0,
    stddev: Float | DataNode = 1,
    dtype: DType | None = DALIDataType.FLOAT,
    shape: Ints | DataNode = None,
    seed: Int = None,
    name: str | None = None,
    device: str | None = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
) -> DataNode | Any:
    """Draws from a normal distribution.

    Inputs:
        shape_like: Draw one value for each element of this input.

    Args:
        mean (float, or a node): The distribution's centre.
        stddev (float, or a node): The distribution's standard deviation.
        dtype (DALIDataType): The type of the output. Integers are rounded, and saturate.
        shape (int or list of int, or a node): The shape to fill with draws. Without it or
            `shape_like`, a sample is one draw.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.
    """

def uniform(
    shape_like: Input = None,
    /,
    *,
    range: Floats | DataNode = [-1, 1],
    values: Array | DataNode = None,
    dtype: DType | None = DALIDataType.FLOAT,
    shape: Ints | DataNode = None,
    seed: Int = None,
    name: str | None = None,
    device: str | None = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
) -> DataNode | Any:
    """Draws uniformly from a range, or from a list of values.

    Inputs:
        shape_like: Draw one value for each element of this input.

    Args:
        range (float or list of float, or a node): The low and high ends, read as float64. A
            floating-point `dtype` never gives the high end, unless it is also the low one. An
            integer `dtype` gives each of its values in the range equally often, both ends included.
        values (array, or a node): A list to pick from instead of `range`. For an integer `dtype`
            they are rounded, and saturate.
        dtype (DALIDataType): The type of the output.
        shape (int or list of int, or a node): The shape to fill with draws. Without it or
            `shape_like`, a sample is one draw.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.
    """
