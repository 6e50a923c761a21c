import importlib
import io
import json
import tarfile
from pathlib import Path
from typing import Any

import numpy as np

from . import Inputs, benchmark
from ._files import folder_of, picture, volume

COUNT = 64
# Otherwise DALI may return addresses in a mapping, and leave the reading to the next operator.
UNMAPPED = {"dont_use_mmap": True}


def _pictures(x: Inputs) -> Path:
    return folder_of(dict.fromkeys((f"class/{n}.jpg" for n in range(COUNT)), picture(x)))


@benchmark
def file(x: Inputs) -> Any:
    return x.fn.readers.file(file_root=str(_pictures(x)))


@benchmark
def file_read(x: Inputs) -> Any:
    paths = iter(sorted(_pictures(x).glob("*/*")))
    return x.fn.io.file.read(x.data(lambda: np.frombuffer(bytes(next(paths)), "uint8").copy()))


@benchmark
def numpy(x: Inputs) -> Any:
    return x.fn.readers.numpy(file_root=str(folder_of({f"{n}.npy": volume() for n in range(16)})))


@benchmark
def numpy_region(x: Inputs) -> Any:
    folder = folder_of({f"{n}.npy": volume() for n in range(16)})
    return x.fn.readers.numpy(file_root=str(folder), roi_start=[8, 8, 8], roi_shape=[32, 32, 32])


@benchmark
def coco(x: Inputs) -> Any:
    images = [
        {"id": n, "file_name": f"class/{n}.jpg", "width": 500, "height": 375} for n in range(COUNT)
    ]
    boxes = [
        {"id": n, "image_id": n % COUNT, "category_id": 1, "bbox": [10, 20, 100, 200]}
        for n in range(7 * COUNT)
    ]
    path = _pictures(x) / "annotations.json"
    path.write_text(json.dumps({"images": images, "annotations": boxes, "categories": [{"id": 1}]}))
    return x.fn.readers.coco(file_root=str(path.parent), annotations_file=str(path), ratio=True)


def _tar(x: Inputs) -> dict[str, Any]:
    path, members = folder_of({}) / "shard.tar", {"jpg": picture(x), "cls": b"7"}
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as archive:
        for number in range(COUNT):
            for extension, data in members.items():
                info = tarfile.TarInfo(f"{number}.{extension}")
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return {"paths": str(path), "ext": list(members)}


@benchmark
def webdataset(x: Inputs) -> Any:
    return x.fn.readers.webdataset(**_tar(x), **UNMAPPED)


@benchmark
def webdataset_mapped_then_copied(x: Inputs) -> Any:
    return x.fn.copy(x.fn.readers.webdataset(**_tar(x)))


def _records(x: Inputs, name: str, index: str) -> dict[str, Any]:
    folder = folder_of({})
    importlib.import_module("readers.containers").write_records([picture(x)] * COUNT, folder)
    return {"path": str(folder / name), "index_path": str(folder / index), **UNMAPPED}


@benchmark
def mxnet(x: Inputs) -> Any:
    return x.fn.readers.mxnet(**_records(x, "a.rec", "rec.idx"))


@benchmark
def tfrecord(x: Inputs) -> Any:
    kinds = x.module("tfrecord")
    features = {"image": kinds.FixedLenFeature((), kinds.string, "")}
    return x.fn.readers.tfrecord(features=features, **_records(x, "a.tfrecord", "tf.idx"))["image"]
