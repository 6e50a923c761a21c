"""Every stateless operator, run at once: `eager.resize(image, size=[64, 64])`.

An input is one sample: an array of NumPy, of Stoker or of any library with DLPack or
`__cuda_array_interface__`, with any strides. A `TensorList` or a list of arrays is a batch, and
gives a `TensorList`. Otherwise the result is of the first array's kind if that is NumPy's,
PyTorch's or CuPy's, and else a `Tensor`. A channels-last input gives a channels-last result.

A call runs where its inputs are. Plain numbers, lists and scalars follow the others. On a GPU it
behaves as if it were queued on the stream of the arrays' library, or on the default stream for
Stoker's own. If that stream is not known, the call waits for its result.

Beside the operator's arguments, each function takes `layout`, which names the input's axes unless
the operator has an argument of that name, and `out`, which receives the result. Python's operators
are `add`, `sub` and so on, and `eager.math` has the functions of `stoker.math`.
"""

from typing import Any as _Any

from .. import _arithmetic, _namespaces, _operator_functions
from .. import math as _graph_math

_schemas = _operator_functions.public_schemas()


def _explain(path: str) -> str:
    if any(f"{s['name']}.".startswith(f"{path}.") and not s["is_stateless"] for s in _schemas):
        return "; it depends on a pipeline's seed or data, so use it through fn"
    return ""


_namespace = _namespaces.Namespace(__name__, _explain)
for _schema in _schemas:
    if _schema["is_stateless"]:
        _namespace.add(_schema["name"], _operator_functions.eager_function(_schema))
for _name in _arithmetic.OPERATIONS:
    _doc = f"The elementwise operation '{_name}', as Python's operator does it on nodes."
    _namespace.add(_name, _operator_functions.eager_arithmetic(_name, _doc))
for _name in _graph_math.__all__:
    _doc = getattr(_graph_math, _name).__doc__
    _namespace.add(f"math.{_name}", _operator_functions.eager_arithmetic(_name, _doc))


def __getattr__(name: str) -> _Any:
    raise _namespace.missing(name)
