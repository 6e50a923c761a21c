from pathlib import Path

import numpy as np
from PIL import Image

images = [np.asarray(Image.open(path)) for path in Path("photos").glob("class0/*")]
