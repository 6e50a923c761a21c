import json
import tarfile

import numpy as np
import shard_formats

from . import case
from ._files import bytes_of, folder_of, npy
from ._tensors import NUMBERS, shape_of


def _reader(graph):
    # One batch spans more than an epoch.
    return case(seeds=20, batch_size=16, gpu=False)(graph)


def _noise(x):
    return x.array([x.integer(1, 30)]).tobytes()


def _sharding(x):
    count = x.integer(1, 3)
    return {"num_shards": count, "shard_id": x.integer(0, count - 1)} | x.some(stick_to_shard=True)


@_reader
def file(x):
    names = [f"{x.one_of(*'aBc')}/{x.integer(0, 99)}.{x.one_of('jpg', 'png')}" for _ in range(12)]
    root = folder_of({name: _noise(x) for name in names})
    labels = [x.integer(0, 9) for _ in names]
    (root / "list.txt").write_text(
        "".join(f"{n} {k}\n" for n, k in zip(names, labels, strict=True))
    )
    options = x.one_of(
        x.some(file_filters="*.jpg"),
        {"file_list": str(root / "list.txt")},
        {"files": names} | x.some(labels=labels),
    )
    return x.fn.readers.file(file_root=str(root), **options, **_sharding(x))


@case(seeds=3, gpu=False)
def file_read(x):
    root = folder_of({str(number): _noise(x) for number in range(5)})
    return x.fn.io.file.read(bytes_of(x, lambda: bytes(root / str(x.integer(0, 4)))))


@_reader
def numpy(x):
    rank, dtype, order = x.integer(1, 3), x.one_of(*NUMBERS), x.one_of("C", "F")
    arrays = [np.asarray(x.array(shape_of(x, rank, 4, 8), dtype), order=order) for _ in range(7)]
    root = folder_of({f"{number}.npy": npy(array) for number, array in enumerate(arrays)})
    options = x.one_of(
        {},
        {"roi_start": x.argument(lambda: shape_of(x, rank, -1, 2)), "roi_shape": [5] * rank},
        {"roi_axes": [rank - 1], "rel_roi_start": [0.25], "rel_roi_end": [x.real(0.5, 1.4)]},
    )
    options |= {"out_of_bounds_policy": x.one_of("pad", "trim_to_shape")} | x.some(fill_value=7.0)
    return x.fn.readers.numpy(file_root=str(root), **options, **_sharding(x))


@case(1e-6, relative=1e-6, seeds=30, batch_size=16, gpu=False)
def coco(x):
    ids, categories = x.rng.permutation(50)[:9].tolist(), [7, 2, 30]
    images = [{"id": n, "file_name": f"{n}.jpg", "width": 40 + n, "height": 60} for n in ids]
    objects = [
        {
            "id": number,
            "image_id": x.one_of(*ids),
            "category_id": x.one_of(*categories),
            "bbox": [x.real(0, 20) for _ in range(4)],
            "iscrowd": int(x.flag(0.2)),
            "segmentation": [[x.real(0, 40) for _ in range(6)] for _ in range(x.integer(1, 2))],
        }
        for number in range(20)
    ]
    root = folder_of({image["file_name"]: _noise(x) for image in images})
    dataset = {"images": images, "annotations": objects}
    path = root / "annotations.json"
    path.write_text(json.dumps(dataset | {"categories": [{"id": n} for n in categories]}))
    flags = ["ltrb", "ratio", "skip_empty", "image_ids", "polygon_masks", "avoid_class_remapping"]
    options = x.some(**dict.fromkeys(flags, True), size_threshold=4.0, include_iscrowd=False)
    return x.fn.readers.coco(file_root=str(root), annotations_file=str(path), **options)


def _indexed(records, line):
    """The paths of a file of `records`, and of an index with `line(number, offset, size)`."""
    offsets = np.cumsum([0, *map(len, records)])
    index = "".join(line(n, offsets[n], len(record)) for n, record in enumerate(records))
    root = folder_of({"data": b"".join(records), "index": index.encode()})
    return {"path": str(root / "data"), "index_path": str(root / "index")}


@_reader
def mxnet(x):
    count = x.integer(0, 2)
    records = [shard_formats.record_io(shape_of(x, count) or 3, _noise(x)) for _ in range(9)]
    paths = _indexed(records, lambda number, offset, _: f"{number}\t{offset}\n")
    return x.fn.readers.mxnet(**paths, **_sharding(x))


@_reader
def tfrecord(x):
    def features():
        lengths = [x.integer(0, 999) for _ in range(x.integer(1, 4))]
        return {"data": [_noise(x)], "box": [x.real(0, 1) for _ in range(4)], "lengths": lengths}

    records = [shard_formats.tfrecord(shard_formats.example(features())) for _ in range(9)]
    paths = _indexed(records, lambda _, offset, size: f"{offset} {size}\n")
    kinds = x.module("tfrecord")
    wanted = {
        "data": kinds.FixedLenFeature((), kinds.string, ""),
        "box": kinds.FixedLenFeature(x.one_of([4], [2, 2]), kinds.float32, 0.0),
        "lengths": kinds.VarLenFeature(kinds.int64, 0),
    }
    outputs = x.fn.readers.tfrecord(features=wanted, **paths, **_sharding(x))
    return [outputs[name] for name in wanted]


@_reader
def webdataset(x):
    members = [
        (f"part/{number}.{extension}", x.array([4 * x.integer(1, 9)]).tobytes())
        for number in range(9)
        for extension in [x.one_of("jpg", "png"), "cls"][: 2 if number < 4 else x.integer(1, 2)]
    ]
    path = shard_formats.write_tar(folder_of({}) / "shard.tar", members, format=tarfile.GNU_FORMAT)
    options = x.some(
        missing_component_behavior=x.one_of("empty", "skip"), dtypes=[x.types.UINT8, x.types.INT32]
    )
    return x.fn.readers.webdataset(
        paths=str(path), ext=["jpg;png", "cls"], **options, **_sharding(x)
    )
