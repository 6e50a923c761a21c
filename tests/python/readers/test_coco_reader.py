import copy
import gzip
import json
import shutil

import numpy as np
import pytest
from coco_support import assert_same, check_against_pycocotools, coco_pipeline, read_coco
from pycocotools import mask as masks
from sampling_support import check_shards_and_resumes

import stoker
from stoker import fn, types

TRIANGLE = [0, 0, 5, 0, 5, 4]
PLAIN = {
    "images": [
        {"id": 7, "file_name": "b.jpg", "width": 8, "height": 6},
        {"id": 3, "file_name": "a.jpg", "width": 8, "height": 6},
        {"id": 10, "file_name": "in/c.jpg", "width": 8, "height": 6},
    ],
    "categories": [{"id": 20, "name": "cat"}, {"id": 5, "name": "猫"}],
    "annotations": [
        {"image_id": 3, "category_id": 20, "bbox": [1, 1, 4, 3], "segmentation": [TRIANGLE]},
        {"image_id": 7, "category_id": 5, "bbox": [1, 1, 0.05, 3], "segmentation": [TRIANGLE]},
        {
            "image_id": 3,
            "category_id": 5,
            "bbox": [2, 2, 2, 3],
            "iscrowd": 1,
            "segmentation": {"size": [6, 8], "counts": [14, 3, 3, 3, 25]},
        },
        {"image_id": 7, "category_id": 5, "bbox": [0, 0, 5, 4], "segmentation": [TRIANGLE]},
    ],
}


@pytest.fixture
def data():
    return copy.deepcopy(PLAIN)


@pytest.fixture
def save(tmp_path):
    (tmp_path / "in").mkdir()
    for image in PLAIN["images"]:
        (tmp_path / image["file_name"]).write_text(image["file_name"])

    def write(content):
        raw = content if isinstance(content, bytes) else json.dumps(content).encode()
        (tmp_path / "instances.json").write_bytes(raw)
        return tmp_path / "instances.json"

    return write


def names(samples):
    return [sample[0].tobytes().decode() for sample in samples]


def random_segmentation(rng, height, width):
    kind = rng.integers(5)
    if kind < 3:
        reach, digits = [(1, 2), (1.5, 1), (20, 0)][kind]
        shapes = [(rng.integers(3, 9), 2) for _ in range(rng.integers(1, 4))]
        points = [rng.uniform(1 - reach, reach, shape) * (width, height) for shape in shapes]
        return [polygon.round(digits).ravel().tolist() for polygon in points]
    pixels = np.cumsum(rng.random(height * width) < rng.choice([0.002, 0.05, 0.6])) % 2
    if kind == 3:
        ends = [0, *np.flatnonzero(np.diff(pixels, prepend=0)), pixels.size]
        return {"counts": np.diff(ends).tolist(), "size": [height, width]}
    encoded = masks.encode(pixels.astype("uint8").reshape((height, width), order="F"))
    return {"size": [height, width], "counts": encoded["counts"].decode()}


def test_boxes_polygons_and_masks_equal_those_of_pycocotools(save, data, tmp_path):
    rng = np.random.default_rng(0)
    data["images"], data["annotations"] = [], []
    for number in rng.permutation(300).tolist():
        height, width = rng.integers(1, 90, 2).tolist()
        data["images"].append(
            {"id": number, "file_name": "a.jpg", "width": width, "height": height}
        )
        for _ in range(rng.integers(4)):
            data["annotations"].append(
                {
                    "id": len(data["annotations"]),
                    "image_id": number,
                    "category_id": int(rng.choice([5, 20])),
                    "bbox": rng.uniform(0, 50, 4).round(2).tolist(),
                    "segmentation": random_segmentation(rng, height, width),
                }
            )
    rng.shuffle(data["annotations"])
    check_against_pycocotools(save(data), data, tmp_path)


def test_the_conventions_are_those_of_dali(save, data):
    path = save(data)
    first = read_coco(path, masks=True, ltrb=True, ratio=True, save_img_ids=True)[0]
    boxes = np.float32([[1, 1, 5, 4], [2, 2, 4, 5]]) / np.float32([8, 6, 8, 6])
    vertices = np.float32(TRIANGLE).reshape(3, 2) / np.float32([8, 6])
    assert_same(
        first[1:], [boxes, np.int32([1, 2]), np.int32([[0, 0, 6]]), vertices, np.int32([3])]
    )

    def labels(**arguments):
        return [sample[2].tolist() for sample in read_coco(path, **arguments)]

    assert labels() == [[1, 2], [2], []]
    assert labels(avoid_class_remapping=True, size_threshold=0) == [[20, 5], [5, 5], []]
    assert labels(include_iscrowd=False, skip_empty=True) == [[1], [2]]
    assert labels(size_threshold=4, skip_empty=True) == [[2]]
    chosen = ["in/c.jpg", "b.jpg", "b.jpg"]
    assert names(read_coco(path, images=chosen)) == chosen
    assert names(read_coco(path, images=chosen, skip_empty=True, read_ahead=True)) == chosen[1:]
    assert coco_pipeline(path, pixelwise_masks=True).run()[3].layout() == "HWC"


def test_class_names_are_by_label_and_a_sample_names_its_file(save, data, tmp_path):
    pipe = coco_pipeline(save(data))
    assert pipe.class_names() == ["", "cat", "猫"]
    assert pipe.run()[0][0].source_info() == str(tmp_path / "a.jpg")
    kept = coco_pipeline(save(data), avoid_class_remapping=True).class_names()
    assert {label: name for label, name in enumerate(kept) if name} == {5: "猫", 20: "cat"}


def change(section, **changes):
    def apply(data):
        for record in data[section]:
            record.update({key: make(record) for key, make in changes.items()})
        return data

    return apply


def change_polygons(make):
    return change(
        "annotations",
        segmentation=lambda a: [a["segmentation"]] if "iscrowd" in a else make(TRIANGLE),
    )


def reverse_keys(value):
    if isinstance(value, dict):
        return {key: reverse_keys(value[key]) for key in reversed(value)}
    return [reverse_keys(item) for item in value] if isinstance(value, list) else value


def text_ids(data):
    change("images", id=lambda image: f"im{image['id']:02}")(data)
    change("categories", id=lambda category: category["name"])(data)
    named = {20: "cat", 5: "猫"}
    return change(
        "annotations",
        image_id=lambda a: f"im{a['image_id']:02}",
        category_id=lambda a: named[a["category_id"]],
    )(data)


def scale_ids(factor):
    def apply(data):
        change("images", id=lambda image: image["id"] * factor)(data)
        return change("annotations", image_id=lambda a: a["image_id"] * factor)(data)

    return apply


SPELLINGS = {
    "key order": reverse_keys,
    "text ids": text_ids,
    "ids in quotes on one side": change("annotations", image_id=lambda a: str(a["image_id"])),
    "float ids": change("annotations", category_id=lambda a: float(a["category_id"])),
    "64-bit ids": scale_ids(2**32),
    "unsigned 64-bit ids": scale_ids(2**60 + 1),
    "bool iscrowd": change("annotations", iscrowd=lambda a: "iscrowd" in a),
    "null iscrowd": change("annotations", iscrowd=lambda a: a.get("iscrowd")),
    "text iscrowd": change("annotations", iscrowd=lambda a: str("iscrowd" in a)),
    "float sizes": change("images", width=lambda _: 8.0, height=lambda _: "6"),
    "text boxes": change("annotations", bbox=lambda a: list(map(str, a["bbox"]))),
    "NaN": change("annotations", area=lambda _: float("nan"), score=lambda _: -float("inf")),
    "attributes": change("annotations", attributes=lambda _: {"bbox": [{"image_id": 1}]}),
    "other sections": lambda data: {"info": {"images": 1}, "licenses": None} | data,
    "backslashes": change("images", file_name=lambda i: i["file_name"].replace("/", "\\")),
    "repeated images": lambda data: data | {"images": data["images"] * 2},
    "a bare polygon": change_polygons(lambda polygon: polygon),
    "an empty polygon": change_polygons(lambda polygon: [[], polygon]),
    "points": change_polygons(lambda polygon: np.reshape(polygon, (-1, 2)).tolist()),
    "lists of points": change_polygons(lambda polygon: np.reshape(polygon, (1, -1, 2)).tolist()),
    "indented": lambda data: json.dumps(data, indent=1).replace("\n", "\r\n").encode(),
    "across chunks": lambda data: b" " * (2**22 - 400) + json.dumps(data).encode(),
} | {
    encoding: lambda data, encoding=encoding: json.dumps(data, ensure_ascii=False).encode(encoding)
    for encoding in ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"]
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_give_the_plain_file_s_result(save, data, spelling):
    for arguments in {"pixelwise_masks": True}, {"polygon_masks": True, "include_iscrowd": False}:
        expected = read_coco(save(PLAIN), ratio=True, **arguments)
        path = save(SPELLINGS[spelling](copy.deepcopy(data)))
        for ours, theirs in zip(read_coco(path, ratio=True, **arguments), expected, strict=True):
            assert_same(ours, theirs)
    assert coco_pipeline(path).class_names() == ["", "cat", "猫"]


@pytest.mark.parametrize("nothing", [None, [], [[]], {}, ""])
def test_an_object_may_have_no_mask(save, data, nothing):
    data["annotations"][3]["segmentation"] = nothing
    _, boxes, _, mask = read_coco(save(data), pixelwise_masks=True)[1]
    assert len(boxes) == 1 and not mask.any()


def test_a_file_may_have_only_images_and_these_no_sizes(save):
    samples = read_coco(save({"images": [{"id": 1, "file_name": "a.jpg", "width": None}]}))
    assert [output.shape for output in samples[0]] == [(5,), (0, 4), (0,)]


def test_orphans_are_passed_over_with_a_warning(save, data):
    data["annotations"] += [data["annotations"][0] | {"image_id": 4}, {}, None]
    with pytest.warns(stoker.StokerWarning, match=r"2 annotation.*annotations\[4\]"):
        assert [len(sample[1]) for sample in read_coco(save(data))] == [2, 1, 0]


@pytest.mark.parametrize(
    ("section", "changes", "message"),
    [
        ("annotations", {"bbox": None}, r'annotations\[0\]: its "bbox" is missing'),
        ("annotations", {"bbox": [1, 2, 3]}, "four finite"),
        ("annotations", {"bbox": [2, 2, -2, 1]}, "negative side"),
        ("annotations", {"bbox": [1, 2, 3, 4, 5]}, "four finite"),
        ("annotations", {"bbox": [1, 2, float("nan"), 4]}, "four finite"),
        ("annotations", {"bbox": [1, None, 3, 4]}, "four finite"),
        ("annotations", {"bbox": {"x": 1}}, "four finite"),
        ("annotations", {"category_id": 6}, "is 6, which no category has"),
        ("annotations", {"category_id": None}, 'category_id" is missing'),
        ("annotations", {"iscrowd": "perhaps"}, "iscrowd"),
        ("annotations", {"segmentation": [[1, 2, 3, 4, 5]]}, "odd number"),
        ("annotations", {"segmentation": [[1, 2, 3, 4, 5, 1e9]]}, "coordinate"),
        ("annotations", {"segmentation": [[[[1]]]]}, "neither"),
        ("annotations", {"segmentation": [1, 2, TRIANGLE]}, "neither"),
        ("annotations", {"segmentation": "mask.png"}, "neither"),
        ("annotations", {"segmentation": {"size": [6, 8], "counts": [49]}}, "add up"),
        ("annotations", {"segmentation": {"size": [6, 8], "counts": [49, -1]}}, "not run lengths"),
        ("annotations", {"segmentation": {"size": [6, 8], "counts": "b'`1'"}}, "not run lengths"),
        ("annotations", {"segmentation": {"size": [8, 6], "counts": [48]}}, "6 x 8.*8 x 6"),
        ("annotations", {"segmentation": {"counts": [48]}}, 'no "size"'),
        ("images", {"file_name": None}, "file_name"),
        ("images", {"file_name": "s3://bucket/a.jpg"}, "is a URL"),
        ("images", {"width": None}, "'pixelwise_masks' needs"),
        ("images", {"width": 8.5}, "whole sides"),
        ("images", {"width": 10**6, "height": 10**6}, r"2\^28"),
    ],
)
def test_a_bad_record_costs_only_its_image(save, data, section, changes, message):
    expected = read_coco(save(data), pixelwise_masks=True)
    data[section][section == "images"].update(changes)
    pipe = coco_pipeline(save(data), pixelwise_masks=True)
    with pytest.raises(stoker.DataError, match=f"instances.json.*the id 3: .*{message}"):
        pipe.run()
    for sample in expected[1:]:
        assert_same([np.array(output[0]) for output in pipe.run()], sample)


def test_images_that_share_an_id_or_are_missing_are_bad(save, data, tmp_path):
    data["images"].append(data["images"][1] | {"file_name": "b.jpg"})
    (tmp_path / "in" / "c.jpg").unlink()
    pipe = coco_pipeline(save(data), on_error="substitute")
    assert [np.array(pipe.run()[0][0]).tobytes() for _ in range(4)] == [b"b.jpg"] * 4
    reasons = " ".join(sample.reason for sample in pipe.bad_samples)
    assert "the same id" in reasons and "c.jpg" in reasons


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"<!DOCTYPE html><html>", "HTML page"),
        (gzip.compress(b"{}"), "gunzip"),
        (json.dumps(PLAIN).encode()[:-30], "partial download"),
        (json.dumps(PLAIN).encode()[:50] + bytes(99), "partial download"),
        (b'{\n"images": [\n1,\n]}', "line 4, byte 17.*not valid JSON"),
        (b'{"images": []}\n{"images": []}', "line 2.*JSON Lines"),
        (b'{"info":' + b"[" * 10**6, "nested more than 256"),
        (b'{"info": 0.00000000000000001e-2147483639}', "line 1|no .images"),
        ([{"image_id": 1}], "a list, like a file of results"),
        ({"images": {"1": {}}}, '"images" is not a list'),
        ({"shapes": []}, "not a COCO annotations file"),
        (PLAIN | {"annotations": [{"image_id": 3, "caption": "A cat."}]}, "holds captions"),
        (PLAIN | {"annotations": [{"image_id": 3, "segments_info": []}]}, "holds panoptic"),
        (PLAIN | {"categories": [{"id": 5, "name": n} for n in "ab"]}, "both have the id 5"),
        (PLAIN | {"categories": None}, 'no "categories"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(save, content, message):
    with pytest.raises(stoker.Error, match=f"instances.json.*({message})"):
        coco_pipeline(save(content)).build()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"masks": True, "pixelwise_masks": True}, "not both"),
        ({"images": ["c.jpg"]}, 'has "c.jpg".*such as "a.jpg"'),
        ({"skip_empty": True, "size_threshold": 9}, "nothing to read"),
        ({"image_ids": True, "image_id_dtype": types.FLOAT}, "INT32 or INT64"),
    ],
)
def test_wrong_arguments_are_refused(save, data, arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        coco_pipeline(save(data), **arguments).build()


def test_image_ids_are_never_cut_short(save, data):
    path = save(scale_ids(2**32)(data))
    with pytest.raises(stoker.ArgumentError, match=r"12884901888.*INT64"):
        read_coco(path, image_ids=True)
    samples = read_coco(path, image_ids=True, image_id_dtype=types.INT64)
    assert [sample[3].item() for sample in samples] == [3 << 32, 7 << 32, 10 << 32]
    with pytest.raises(stoker.ArgumentError, match=r"im03.*source_info"):
        read_coco(save(text_ids(copy.deepcopy(PLAIN))), image_ids=True)


def test_preprocessed_annotations_are_neither_saved_nor_read(save, data, tmp_path):
    with pytest.raises(stoker.ArgumentError, match=r"annotations_file.*private format"):
        fn.readers.coco(file_root=tmp_path, preprocessed_annotations=tmp_path)
    with pytest.warns(stoker.StokerWarning, match="saves nothing"):
        read_coco(save(data), save_preprocessed_annotations=True, dump_meta_files_path="x")


def test_it_is_sharded_and_resumed_like_any_reader(save, data, tmp_path):
    data["images"] += [{"id": 100 + n, "file_name": "a.jpg"} for n in range(20)]
    path = save(data)

    def read(**arguments):
        return [fn.readers.coco(annotations_file=path, image_ids=True, **arguments)[3]] * 2

    check_shards_and_resumes(read, np.random.default_rng(0), random_shuffle=True)


def test_a_checkpoint_follows_a_moved_dataset_but_not_a_changed_one(save, data, tmp_path):
    def resume(path):
        def graph():
            return fn.readers.coco(annotations_file=path)[0]

        return stoker.pipeline_def(graph, batch_size=1, checkpoint=state)().run()[0][0]

    pipe = stoker.pipeline_def(
        lambda: fn.readers.coco(annotations_file=save(data))[0], batch_size=1
    )()
    pipe.run()
    state = pipe.checkpoint()
    moved = shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + "-moved"))
    assert np.array(resume(moved / "instances.json")).tobytes() == b"b.jpg"
    data["images"][0]["id"] = data["annotations"][1]["image_id"] = 1
    data["annotations"].pop()
    with pytest.raises(stoker.ArgumentError, match="checkpoint"):
        resume(save(data))
