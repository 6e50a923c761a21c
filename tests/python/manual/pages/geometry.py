import numpy as np
from manual_inputs import photos

from stoker import types

_, images, _ = photos()
masks = images[:, :, :1] // 128
points = types.Constant(np.float32([[10, 20], [112, 112]]))
