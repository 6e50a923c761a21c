import datetime
import decimal
import os
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from parquet_support import FILE_TYPE, class_label, parquet_pipeline, read_column, write_table
from sampling_support import assert_frequencies, check_shards_and_resumes
from support import build, values, write_photos

import stoker
from stoker import fn

GRID = np.arange(18, dtype="float32").reshape(3, 2, 3)
TOKENS = [[5, 6, 7], [], [8]]
WORDS = ["猫", "", "cat"]
ENCODED = [list(word.encode()) for word in WORDS]
NUMBERS = ["int8", "uint8", "int16", "uint32", "int64", "uint64", "float16", "float32", "float64"]
STRINGS = [pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary()]

COLUMNS = [
    *((pa.array(np.array([1, 0, 99], dtype)), dtype, [1, 0, 99]) for dtype in NUMBERS),
    *((pa.array(WORDS).cast(kind), "uint8", ENCODED) for kind in STRINGS),
    (pa.array(WORDS).dictionary_encode(), "uint8", ENCODED),
    (pa.array([b"ab", b"cd", b"ef"], pa.binary(2)), "uint8", [[97, 98], [99, 100], [101, 102]]),
    (pa.array([True, False, True]), "bool", [True, False, True]),
    (pa.array([[True], [], [False, True]]), "bool", [[True], [], [False, True]]),
    (pa.array([1, 2, 3], pa.timestamp("ns")), "int64", [1, 2, 3]),
    (pa.array(TOKENS, pa.list_(pa.int32())), "int32", TOKENS),
    (pa.array(TOKENS, pa.large_list(pa.uint16())), "uint16", TOKENS),
    (pa.array(GRID.tolist()), "float64", GRID.tolist()),
    (pa.array(GRID.tolist(), pa.list_(pa.list_(pa.float32(), 3), 2)), "float32", GRID.tolist()),
    (pa.FixedShapeTensorArray.from_numpy_ndarray(GRID), "float32", GRID.tolist()),
    (pa.array([{"bytes": w.encode(), "path": None} for w in WORDS]), "uint8", ENCODED),
]


@pytest.mark.parametrize(("array", "dtype", "expected"), COLUMNS, ids=lambda v: str(v)[:0])
@pytest.mark.parametrize("cache_bytes", [0, 2**20])
def test_columns_become_arrays(tmp_path, array, dtype, expected, cache_bytes):
    path = write_table(
        tmp_path / "a.parquet", {"x": pa.concat_arrays([array] * 4)}, row_group_size=5
    )
    order = [0, 5, 10, 1, 6, 11, 2, 7, 3, 8, 4, 9]
    rows = read_column(path, "x", indices=order, cache_bytes=cache_bytes)
    assert [row.tolist() for row in rows] == [expected[index % 3] for index in order]
    assert {row.dtype.name for row in rows} == {dtype}


def test_images_are_decoded_like_those_of_a_folder(tmp_path):
    photos = write_photos(tmp_path / "photos", 6)
    images = [{"bytes": photo.read_bytes(), "path": photo.name} for photo in photos]
    images[1] = {"bytes": None, "path": str(photos[1].relative_to(tmp_path))}
    images[2] = {"bytes": None, "path": str(photos[2])}
    features = {"image": {"_type": "Image"}, "label": class_label("cat", "dog")}
    path = write_table(tmp_path / "a.parquet", {"image": images, "label": [0, 1] * 3}, features)

    def graph():
        row = fn.readers.parquet(path)
        files, _ = fn.readers.file(files=photos)
        return fn.decoders.image(row["image"]), fn.decoders.image(files), row["label"]

    pipe = build(graph, batch_size=6)
    ours, theirs, labels = pipe.run()
    assert values(ours) == values(theirs)
    assert values(labels) == [0, 1] * 3
    assert pipe.class_names() == ["cat", "dog"]
    assert ours[4].source_info() == f"{path}, row 4"


def test_a_bad_image_is_named_by_its_file_and_row(tmp_path):
    path = write_table(tmp_path / "a.parquet", {"x": [b"no image"] * 5}, row_group_size=2)
    pipe = build(lambda: fn.decoders.image(fn.readers.parquet(path, "x", indices=[3])))
    with pytest.raises(stoker.DataError, match=r"a\.parquet, row 3"):
        pipe.run()


def test_dots_lead_into_structs_and_through_lists(tmp_path):
    box = pa.list_(pa.float32(), 4)
    columns = {
        "objects": pa.array(
            [{"bbox": [[1, 2, 3, 4]], "category": [1]}, {"bbox": [], "category": []}],
            pa.struct([("bbox", pa.list_(box)), ("category", pa.list_(pa.int64()))]),
        ),
        "turns": [[{"at": 1, "text": "a"}, {"at": 2, "text": "b"}], []],
        "meta.id": [7, 8],
    }
    category = {"feature": class_label("cat", "dog"), "_type": "List"}
    path = write_table(tmp_path / "a.parquet", columns, {"objects": {"category": category}})
    pipe = parquet_pipeline(path, ["objects.bbox", "objects.category", "turns.at", "meta.id"], 2)
    boxes, *others = pipe.run()
    assert [np.array(row).shape for row in boxes] == [(1, 4), (0, 4)]
    assert list(map(values, others)) == [[[1], []], [[1, 2], []], [7, 8]]
    assert pipe.class_names() == ["cat", "dog"]


def test_other_values_reach_a_loader_as_objects(tmp_path):
    columns = {
        "captions": [["a", "b"], []],
        "answer": [{"text": "x", "at": datetime.date(2020, 1, 2)}, {"text": None, "at": None}],
        "price": [decimal.Decimal("1.50"), decimal.Decimal("2.25")],
        "turns": [[{"text": "a"}], [{"text": "b"}, {"text": "c"}]],
    }
    pipe = parquet_pipeline(write_table(tmp_path / "a.pq", columns), [*columns, "turns.text"], 2)
    with stoker.Loader(pipe, [f"_{name}" for name in [*columns, "texts"]]) as loader:
        (batch,) = loader
    assert {name: batch[f"_{name}"] for name in columns} == columns
    assert batch["_texts"] == [["a"], ["b", "c"]]


@pytest.mark.parametrize(
    ("good", "bad", "kind", "message"),
    [
        (1, None, None, "is null"),
        (b"a", None, None, "is null"),
        ([1], None, None, "is null"),
        ([1], [2, None], None, "has a null in its list"),
        ([[1]], [[2], None], None, "has a null in its list"),
        ([[1]], [[2], [3, 4]], None, "different lengths"),
        ([1, 2], None, pa.list_(pa.int8(), 2), "is null"),
        ({"bytes": b"a"}, None, FILE_TYPE, "is null"),
        ({"bytes": b"a"}, {}, FILE_TYPE, "is null"),
        ({"bytes": b"a"}, {"path": "gone.jpg"}, FILE_TYPE, "gone.jpg.*No such file.*file_root"),
        ({"bytes": b"a"}, {"path": "zip://a.jpg::b.zip"}, FILE_TYPE, "not a local file"),
    ],
)
def test_a_bad_value_costs_only_its_row(tmp_path, good, bad, kind, message):
    path = write_table(
        tmp_path / "a.parquet", {"x": pa.array([good, bad, good], kind), "n": [0, 1, 2]}
    )
    pipe = parquet_pipeline(path, ["x", "n"], 3, "skip")
    kept, numbers = pipe.run()
    assert values(numbers) == [0, 2]
    assert values(kept) == [[97] if isinstance(good, dict | bytes) else good] * 2
    with pytest.raises(stoker.DataError, match=f"a.parquet, row 1: the column 'x' .*{message}"):
        read_column(path, "x")


def test_files_are_given_by_list_folder_braces_or_wildcard(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    paths = [
        write_table(tmp_path / "new" / f"train-{n}.parquet", {"x": [2 * n, 2 * n + 1]})
        for n in range(3)
    ]
    write_table(tmp_path / "new" / "train-3.parquet", {"x": pa.array([], pa.null())})
    (tmp_path / "new").rename(folder)
    paths = [folder / path.name for path in paths]
    for clutter in "._train-0.parquet", "_SUCCESS", "README.md":
        (folder / clutter).write_text("x")
    assert read_column(tmp_path / "**" / "train-*.parquet", "x") == list(range(6))
    (folder / "loop").symlink_to(tmp_path)
    for path in paths, tmp_path, folder / "train-{0..3}.parquet", str(folder / "*.parquet"):
        assert read_column(path, "x") == list(range(6))
    assert read_column(paths[::-2], "x") == [4, 5, 0, 1]


def test_a_file_that_has_no_type_for_a_column_joins_the_others(tmp_path):
    for name, rows in ("a", [[]]), ("b", [[1.5]]), ("c", [None]):
        write_table(tmp_path / f"{name}.parquet", {"x": rows})
    rows = read_column(tmp_path, "x", on_error="skip")
    assert [(row.dtype, row.tolist()) for row in rows] == [("float64", []), ("float64", [1.5])]


def test_there_may_be_more_files_than_descriptors(tmp_path):
    first = write_table(tmp_path / "0.parquet", {"x": [1, 2]})
    for number in range(1, 300):
        os.link(first, tmp_path / f"{number}.parquet")
    program = f"""
import resource, stoker
resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))
read = lambda: stoker.fn.readers.parquet({str(tmp_path)!r}, "x", random_shuffle=True, cache_bytes=0)
print(stoker.pipeline_def(read, batch_size=600, num_threads=1)().run()[0].as_array().sum())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "900\n"


def test_it_is_sharded_and_resumed_like_any_reader(tmp_path):
    for part in range(3):
        numbers = range(10 * part, 10 * part + 10)
        write_table(tmp_path / f"{part}.parquet", {"x": numbers}, row_group_size=4)

    def read(**arguments):
        return fn.readers.parquet(tmp_path, ["x", "x"], **arguments)

    check_shards_and_resumes(read, np.random.default_rng(0), random_shuffle=True)


def test_a_checkpoint_of_other_files_is_refused(tmp_path):
    state = parquet_pipeline(write_table(tmp_path / "a.pq", {"x": [1, 2]}), ["x"]).checkpoint()
    other = write_table(tmp_path / "b.pq", {"x": [3, 4]})
    with pytest.raises(stoker.ArgumentError, match="checkpoint"):
        build(lambda: fn.readers.parquet(other, "x", name="table"), checkpoint=state).build()


def test_classes_are_balanced_by_the_label_column(tmp_path):
    columns = {"label": [0] * 9 + [1], "kind": list("aaaaaaabbc"), "n": range(10)}
    path = write_table(tmp_path / "a.parquet", columns, {"label": class_label("cat", "dog")})
    for name, weights in (None, [1] * 9 + [9]), ("kind", [2] * 7 + [7, 7, 14]):
        pipe = parquet_pipeline(path, ["n"], 3000, balance_classes=True, label_column=name)
        assert_frequencies(pipe.run()[0].as_array(), weights)


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_it_mixes_with_tables_and_datasets(tmp_path, start_method):
    path = write_table(tmp_path / "a.parquet", {"x": [1, 2]})

    def graph():
        return fn.readers.mix(fn.readers.parquet(path, "x"), fn.readers.dataset([3, 4], 1))

    pipe = build(graph, batch_size=4, py_start_method=start_method)
    assert sorted(values(pipe.run()[0])) == [1, 2, 3, 4]
    pipe = build(lambda: fn.readers.mix(*(fn.readers.parquet(path, "x") for _ in range(2))))
    assert pipe.run()[0][0].source_info().startswith(f"{path}, row ")


def test_mistakes_are_refused_with_the_remedy(tmp_path):
    path = write_table(tmp_path / "train-0.pq", {"label": [1]}, {"label": class_label("a", "b")})
    floats = write_table(tmp_path / "test-0.pq", {"label": [1.5]})
    other = write_table(tmp_path / "o" / "o.pq", {"label": [1]}, {"label": class_label("b", "a")})
    (tmp_path / "empty").mkdir()
    for arguments, message in [
        ((path, "lable"), "no column 'lable'.*did you mean 'label'"),
        ((path, "label.x"), "no column 'label.x'"),
        ((path, []), "a name or a list"),
        (([path, floats],), "is double in .*test-0.pq.*int64"),
        (([path, other],), "other class names"),
        ((tmp_path,), "several splits.*test-0.pq.*train-0.pq"),
        ((tmp_path / "empty",), "holds no .parquet file"),
        ((tmp_path / "*.parquet",), "no file matches"),
        (("hf://datasets/a/b.parquet",), "only from local files"),
        ((3,), "a path or a list"),
    ]:
        with pytest.raises(stoker.ArgumentError, match=f"readers.parquet .*{message}"):
            fn.readers.parquet(*arguments)


def test_without_pyarrow_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(stoker.Error, match=r"pip install 'stoker\[parquet\]'"):
        fn.readers.parquet("a.parquet")


def test_a_listing_neither_repeats_nor_loses_rows(tmp_path):
    for name, row in {
        "en/a-0-of-2.parquet": 1,
        "en/a-1-of-2.parquet.gzip": 2,
        "_tmp/a.pq": 3,
    }.items():
        write_table(tmp_path / name, {"x": [row]})
    assert read_column(tmp_path / "**/*", "x") == [1, 2]
    (tmp_path / "en/a-1-of-2.parquet.gzip").rename(tmp_path / "en/a-1-of-2.parquet.part")
    with pytest.warns(stoker.StokerWarning) as caught:
        read_column(tmp_path, "x")
    said = " ".join(str(warning.message) for warning in caught)
    assert "passes over 1" in said and "1 of the 2" in said
    assert {os.path.basename(warning.filename) for warning in caught} == {"parquet_support.py"}
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(stoker.ArgumentError, match="Delta table"):
        read_column(tmp_path, "x")


def test_times_in_different_units_are_not_merged(tmp_path):
    for unit in ("ms", "ns"):
        write_table(tmp_path / f"{unit}.pq", {"x": pa.array([1], pa.timestamp(unit))})
    with pytest.raises(stoker.ArgumentError, match="give files of one dataset"):
        read_column(tmp_path, "x")
