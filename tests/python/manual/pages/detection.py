import numpy as np
from manual_inputs import photos

from stoker import types

jpegs, _, _ = photos()
boxes = types.Constant(np.float32([[0.1, 0.2, 0.7, 0.8], [0.4, 0.4, 0.6, 0.9]]))
labels = types.Constant(np.int32([1, 2]))

_mask = np.zeros((1, 130, 132, 134), np.uint8)
_mask[0, 10:20, 30:50, 60:90] = 1
volume, mask = types.Constant(_mask * 200), types.Constant(_mask)
