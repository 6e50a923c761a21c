"""Dtypes, filters, colour spaces and constants, under DALI's names."""

import typing as _typing
from collections.abc import Sequence as _Sequence
from typing import Any as _Any

from . import _absent, _graph, _values
from ._enums import DALIDataType, DALIImageType, DALIInterpType, to_dali_type, to_numpy_type
from ._executor_hints import PipelineAPIType
from ._options import CPU_ONLY_DEVICE_ID
from ._sources import BatchInfo, SampleInfo
from ._values import ScalarConstant

NO_TYPE = DALIDataType.NO_TYPE
UINT8 = DALIDataType.UINT8
UINT16 = DALIDataType.UINT16
UINT32 = DALIDataType.UINT32
UINT64 = DALIDataType.UINT64
INT8 = DALIDataType.INT8
INT16 = DALIDataType.INT16
INT32 = DALIDataType.INT32
INT64 = DALIDataType.INT64
FLOAT16 = DALIDataType.FLOAT16
BFLOAT16 = DALIDataType.BFLOAT16
FLOAT = DALIDataType.FLOAT
FLOAT64 = DALIDataType.FLOAT64
BOOL = DALIDataType.BOOL

INTERP_NN = DALIInterpType.INTERP_NN
INTERP_LINEAR = DALIInterpType.INTERP_LINEAR
INTERP_CUBIC = DALIInterpType.INTERP_CUBIC
INTERP_LANCZOS3 = DALIInterpType.INTERP_LANCZOS3
INTERP_TRIANGULAR = DALIInterpType.INTERP_TRIANGULAR
INTERP_GAUSSIAN = DALIInterpType.INTERP_GAUSSIAN

RGB = DALIImageType.RGB
BGR = DALIImageType.BGR
GRAY = DALIImageType.GRAY
YCbCr = DALIImageType.YCbCr
ANY_DATA = DALIImageType.ANY_DATA

# Layouts of one sample, named after those of a batch.
NCHW = "CHW"
NHWC = "HWC"
NFCHW = "FCHW"
NFHWC = "FHWC"
SAME = ""
TensorLayout = str


def Constant(  # noqa: N802
    value: _Any,
    dtype: DALIDataType | None = None,
    shape: _Sequence[int] | None = None,
    layout: str | None = None,
    device: str | None = None,
    **arguments: _Any,
) -> _Any:
    """A value that is the same for every sample.

    A plain number with at most a dtype gives a `ScalarConstant`, and anything else gives a node.
    Without `dtype`, floats are float32, and integers are int32 unless they need int64. A value that
    the dtype cannot hold is an error. A single number fills `shape`.
    """
    arguments.update(shape=shape, layout=layout, device=device)
    if type(value) in (bool, int, float) and all(given is None for given in arguments.values()):
        return _values.ScalarConstant(value, None if dtype is None else to_dali_type(dtype))
    return _graph.constant(value, dtype=dtype, **arguments)


__all__ = [
    "ANY_DATA",
    "BFLOAT16",
    "BGR",
    "BOOL",
    "CPU_ONLY_DEVICE_ID",
    "FLOAT",
    "FLOAT16",
    "FLOAT64",
    "GRAY",
    "INT8",
    "INT16",
    "INT32",
    "INT64",
    "INTERP_CUBIC",
    "INTERP_GAUSSIAN",
    "INTERP_LANCZOS3",
    "INTERP_LINEAR",
    "INTERP_NN",
    "INTERP_TRIANGULAR",
    "NCHW",
    "NFCHW",
    "NFHWC",
    "NHWC",
    "NO_TYPE",
    "RGB",
    "SAME",
    "UINT8",
    "UINT16",
    "UINT32",
    "UINT64",
    "BatchInfo",
    "Constant",
    "DALIDataType",
    "DALIImageType",
    "DALIInterpType",
    "PipelineAPIType",
    "SampleInfo",
    "ScalarConstant",
    "TensorLayout",
    "YCbCr",
    "to_dali_type",
    "to_numpy_type",
]

if not _typing.TYPE_CHECKING:
    __getattr__ = _absent.module_getattr(__name__)
