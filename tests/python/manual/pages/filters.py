import numpy as np
from manual_inputs import photos

from stoker import fn, types

batch_size = 4
_, images, _ = photos(320)
normalized = fn.crop_mirror_normalize(images, mean=128.0, std=64.0)
mel = types.Constant(np.ones((80, 300), np.float32))
