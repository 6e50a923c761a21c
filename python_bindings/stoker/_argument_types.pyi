"""What operators' arguments accept, for the stubs of `fn`, `eager` and `ops`.

None stands for an argument's default.
"""

import os
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt

from ._enums import DALIDataType
from ._graph import DataNode
from ._values import ScalarConstant

class _Shareable(Protocol):
    def __dlpack_device__(self) -> Any: ...

class _TorchDType(Protocol):
    @property
    def is_floating_point(self) -> bool: ...

_Numbers: TypeAlias = npt.NDArray[Any] | _Shareable

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Text: TypeAlias = Path | None
Texts: TypeAlias = Text | Sequence[Path] | npt.NDArray[Any]
Int: TypeAlias = int | np.integer[Any] | ScalarConstant | None
Ints: TypeAlias = Int | Sequence[int | np.integer[Any] | ScalarConstant] | _Numbers
Bool: TypeAlias = bool | np.bool_ | Int
Bools: TypeAlias = Bool | Sequence[bool | np.bool_] | Ints
Float: TypeAlias = float | np.floating[Any] | Int
Floats: TypeAlias = Float | Sequence[float | np.number[Any] | ScalarConstant] | _Numbers
Array: TypeAlias = Floats | np.bool_ | Sequence[Array]
DType: TypeAlias = DALIDataType | np.dtype[Any] | type | str | _TorchDType
Input: TypeAlias = DataNode | Array | Sequence[DataNode | Array]
