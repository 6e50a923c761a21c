import contextlib
import json

import pytest
from coco_support import check_against_pycocotools, read_coco
from corpus_support import each_file, name_of

import stoker
from stoker import types

#: Every file is read. Only `image_ids` is refused, for these.
REFUSED = {
    "coco/gen_ids_64bit.json": "gives int32.*the image id 4294967301.*INT64",
    "coco/gen_string_ids.json": 'gives int32.*the image id "im1".*source_info',
}


def expected_warning(path):
    if "orphan" in path.name:
        return pytest.warns(stoker.StokerWarning, match="1 annotation")
    return contextlib.nullcontext()


@each_file("coco/*.json")
def test_it_reads_what_pycocotools_reads(path):
    with expected_warning(path):
        check_against_pycocotools(path, json.loads(path.read_bytes()), path.parent / "images")


@each_file("coco/*.json")
def test_image_ids_are_exact_or_refused(path):
    ids = sorted(image["id"] for image in json.loads(path.read_bytes())["images"])
    arguments = {"file_root": path.parent / "images", "image_ids": True}
    if reason := REFUSED.get(name_of(path)):
        with pytest.raises(stoker.ArgumentError, match=reason):
            read_coco(path, **arguments)
        arguments["image_id_dtype"] = types.INT64
    if isinstance(ids[0], int):
        with expected_warning(path):
            assert [sample[3].item() for sample in read_coco(path, **arguments)] == ids
