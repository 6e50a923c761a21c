"""What a pipeline returns: batches and their samples, viewed without copying."""

from ._tensor import Tensor, TensorCPU, TensorGPU
from ._tensor_list import TensorList, TensorListCPU, TensorListGPU

__all__ = ["Tensor", "TensorCPU", "TensorGPU", "TensorList", "TensorListCPU", "TensorListGPU"]
