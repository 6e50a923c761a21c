from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from stoker import fn

root = "volumes"
Path(root).mkdir()
np.save("volumes/scan.npy", np.zeros((70, 70, 70), np.uint8))
corner = fn.random.choice(6, shape=[3])
np.savez("mnist.npz", x_train=np.zeros((8, 28, 28), np.uint8), y_train=np.arange(8))

Path("data").mkdir()
_jpegs = [path.read_bytes() for path in Path("photos").glob("*/*.jpg")]
pq.write_table(pa.table({"image": _jpegs, "label": range(len(_jpegs))}), "data/train-0.parquet")

Image.new("RGB", (9, 7)).quantize().save("mask.png")
Image.fromarray(np.full((7, 9), 40000, np.uint16)).save("depth.png")
mask_files, _ = fn.readers.file(files=["mask.png"])
files, _ = fn.readers.file(files=["depth.png"])
