# Written by scripts/generate. Do not edit.

from typing import Any
from stoker._argument_types import Bool, DType, Input, Int, Ints, Text
from stoker._operator_classes import Operator
from stoker.pipeline import DataNode

class Max(Operator):
    """The greatest element along axes, or NaN if there is one. No elements are an error.

    Inputs:
        input: Any tensor.

    Args:
        axes (int or list of int): The axes to reduce: all by default, and none if the list is
            empty. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
        keep_dims (bool): Keep each reduced axis, with an extent of 1.
    """

    def __init__(
        self,
        /,
        *,
        axes: Ints = None,
        axis_names: Text = None,
        keep_dims: Bool = False,
        name: str | None = None,
        device: str | None = None,
        seed: Int = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
    ) -> None: ...

    def __call__(
        self,
        input: Input,
        /,
        *,
        name: str | None = None,
        **arguments: Any,
    ) -> DataNode | Any: ...

class Mean(Operator):
    """The mean along axes, computed in float64.

    Inputs:
        input: Any tensor.

    Args:
        axes (int or list of int): The axes to reduce: all by default, and none if the list is
            empty. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
        keep_dims (bool): Keep each reduced axis, with an extent of 1.
        dtype (DALIDataType): By default float64 for float64 input, and otherwise float32. An
            integer type takes the whole part, saturated.
    """

    def __init__(
        self,
        /,
        *,
        axes: Ints = None,
        axis_names: Text = None,
        keep_dims: Bool = False,
        dtype: DType | None = None,
        name: str | None = None,
        device: str | None = None,
        seed: Int = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
    ) -> None: ...

    def __call__(
        self,
        input: Input,
        /,
        *,
        name: str | None = None,
        **arguments: Any,
    ) -> DataNode | Any: ...

class MeanSquare(Operator):
    """The mean of the squares along axes, computed in float64.

    Inputs:
        input: Any tensor.

    Args:
        axes (int or list of int): The axes to reduce: all by default, and none if the list is
            empty. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
        keep_dims (bool): Keep each reduced axis, with an extent of 1.
        dtype (DALIDataType): By default float64 for float64 input, and otherwise float32. An
            integer type takes the whole part, saturated.
    """

    def __init__(
        self,
        /,
        *,
        axes: Ints = None,
        axis_names: Text = None,
        keep_dims: Bool = False,
        dtype: DType | None = None,
        name: str | None = None,
        device: str | None = None,
        seed: Int = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
    ) -> None: ...

    def __call__(
        self,
        input: Input,
        /,
        *,
        name: str | None = None,
        **arguments: Any,
    ) -> DataNode | Any: ...

class Min(Operator):
    """The least element along axes, or NaN if there is one. No elements are an error.

    Inputs:
        input: Any tensor.

    Args:
        axes (int or list of int): The axes to reduce: all by default, and none if the list is
            empty. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
        keep_dims (bool): Keep each reduced axis, with an extent of 1.
    """

    def __init__(
        self,
        /,
        *,
        axes: Ints = None,
        axis_names: Text = None,
        keep_dims: Bool = False,
        name: str | None = None,
        device: str | None = None,
        seed: Int = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
    ) -> None: ...

    def __call__(
        self,
        input: Input,
        /,
        *,
        name: str | None = None,
        **arguments: Any,
    ) -> DataNode | Any: ...

class RMS(Operator):
    """The square root of the mean of the squares along axes, computed in float64.

    Inputs:
        input: Any tensor.

    Args:
        axes (int or list of int): The axes to reduce: all by default, and none if the list is
            empty. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
        keep_dims (bool): Keep each reduced axis, with an extent of 1.
        dtype (DALIDataType): By default float64 for float64 input, and otherwise float32. An
            integer type takes the whole part, saturated.
    """

    def __init__(
        self,
        /,
        *,
        axes: Ints = None,
        axis_names: Text = None,
        keep_dims: Bool = False,
        dtype: DType | None = None,
        name: str | None = None,
        device: str | None = None,
        seed: Int = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
    ) -> None: ...

    def __call__(
        self,
        input: Input,
        /,
        *,
        name: str | None = None,
        **arguments: Any,
    ) -> DataNode | Any: ...

class StdDev(Operator):
    """The standard deviation about a given mean along axes, computed in float64.

    Inputs:
        input: Any tensor.
        mean: One value, or one for each element of the output.

    Args:
        axes (int or list of int): The axes to reduce: all by default, and none if the list is
            empty. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
        keep_dims (bool): Keep each reduced axis, with an extent of 1.
        ddof (int): The divisor is the number of elements less this.
        dtype (DALIDataType): By default float64 for float64 input, and otherwise float32. An
            integer type takes the whole part, saturated.
    """

    def __init__(
        self,
        /,
        *,
        axes: Ints = None,
        axis_names: Text = None,
        keep_dims: Bool = False,
        ddof: Int = 0,
        dtype: DType | None = None,
        name: str | None = None,
        device: str | None = None,
        seed: Int = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
    ) -> None: ...

    def __call__(
        self,
        input: Input,
        mean: Input,
        /,
        *,
        name: str | None = None,
        **arguments: Any,
    ) -> DataNode | Any: ...

class Sum(Operator):
    """Sums along axes. Integers are summed exactly in 64 bits, and the rest in float64.

    Inputs:
        input: Any tensor.

    Args:
        axes (int or list of int): The axes to reduce: all by default, and none if the list is
            empty. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
        keep_dims (bool): Keep each reduced axis, with an extent of 1.
        dtype (DALIDataType): By default uint64 for unsigned input, int64 for other integers and
            bool, float64 for float64, and otherwise float32. Sums of integers wrap around in it.
    """

    def __init__(
        self,
        /,
        *,
        axes: Ints = None,
        axis_names: Text = None,
        keep_dims: Bool = False,
        dtype: DType | None = None,
        name: str | None = None,
        device: str | None = None,
        seed: Int = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
    ) -> None: ...

    def __call__(
        self,
        input: Input,
        /,
        *,
        name: str | None = None,
        **arguments: Any,
    ) -> DataNode | Any: ...

class Variance(Operator):
    """The variance about a given mean along axes, computed in float64.

    Inputs:
        input: Any tensor.
        mean: One value, or one for each element of the output.

    Args:
        axes (int or list of int): The axes to reduce: all by default, and none if the list is
            empty. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
        keep_dims (bool): Keep each reduced axis, with an extent of 1.
        ddof (int): The divisor is the number of elements less this.
        dtype (DALIDataType): By default float64 for float64 input, and otherwise float32. An
            integer type takes the whole part, saturated.
    """

    def __init__(
        self,
        /,
        *,
        axes: Ints = None,
        axis_names: Text = None,
        keep_dims: Bool = False,
        ddof: Int = 0,
        dtype: DType | None = None,
        name: str | None = None,
        device: str | None = None,
        seed: Int = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
    ) -> None: ...

    def __call__(
        self,
        input: Input,
        mean: Input,
        /,
        *,
        name: str | None = None,
        **arguments: Any,
    ) -> DataNode | Any: ...
