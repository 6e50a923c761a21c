"""How readers.numpy finds files, and reads .npz files and rows."""

import numpy as np
import pytest
from numpy_support import array_of, assert_arrays, read, reader, save
from support import build

import stoker
from stoker import ArgumentError, DataError, fn

SAVERS = pytest.mark.parametrize("savez", [np.savez, np.savez_compressed])
AHEAD = pytest.mark.parametrize("read_ahead", [False, True])


def write_numbers(root, names):
    for number, name in enumerate(names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        with open(root / name, "wb") as file:
            np.save(file, number)


def numbers(**arguments):
    size = reader(1, **arguments).epoch_size("reader")
    return [int(sample) for sample in read(size, **arguments)]


def test_a_root_is_searched_at_any_depth(tmp_path):
    root = tmp_path / "root"
    names = ["0.npy", "z_x.npy", "a/B.NPY", "a/a.npy", "a/deep/é_x.npy", "a-b/a.npy"]
    write_numbers(root, [*names, "._0.npy", ".cache/a.npy", "a/notes.txt", "../beside.npy"])
    (root / "a/loop").symlink_to(root)
    (root / "a/up").symlink_to(tmp_path)
    assert numbers(file_root=str(root)) == list(range(6))
    assert numbers(file_root=str(root), file_filter="*_x.npy") == [1, 4]
    assert reader(1, file_root=str(root)).run()[0][0].source_info() == str(root / "0.npy")


def test_files_and_lists(tmp_path):
    write_numbers(tmp_path, ["a.npy", "sub/with space.npy", "b.bin"])
    assert numbers(file_root=str(tmp_path), files=["b.bin", "a.npy"]) == [2, 0]
    listed = tmp_path / "list.txt"
    listed.write_bytes(b"\xef\xbb\xbfsub/with space.npy\r\n\r\nb.bin \r\na.npy")
    assert numbers(file_list=str(listed)) == [1, 2, 0]
    listed.write_text("with space.npy\n", "utf-16")
    assert numbers(file_list=str(listed), file_root=str(tmp_path / "sub")) == [1]


def test_mistakes_in_naming_files(tmp_path):
    (tmp_path / "blank.txt").write_text("\n")
    for arguments, message in [
        ({}, "which files to read"),
        ({"files": ["a"], "file_list": "b"}, "not both"),
        ({"file_root": str(tmp_path)}, r'matches "\*\.npy"'),
        ({"file_root": str(tmp_path / "none")}, "cannot list the folder"),
        ({"file_root": ".", "file_filter": "a/*"}, "names, not paths"),
        ({"file_list": str(tmp_path / "blank.txt")}, "names no files"),
    ]:
        with pytest.raises(ArgumentError, match=message):
            read(1, **arguments)


def test_shuffled_readers_stay_aligned(tmp_path):
    for number in range(20):
        np.save(tmp_path / f"{number}_x.npy", number)
        np.save(tmp_path / f"{number}_y.npy", -number)

    def graph():
        common = {"file_root": str(tmp_path), "random_shuffle": True}
        return tuple(fn.readers.numpy(file_filter=f"*_{name}.npy", **common) for name in "xy")

    x, y = (batch.as_array() for batch in build(graph, batch_size=20).run())
    assert sorted(x) == list(range(20)) != x.tolist()
    assert x.tolist() == (-y).tolist()


@SAVERS
@AHEAD
def test_members_are_chosen_by_name(tmp_path, savez, read_ahead):
    images = [array_of((30, 20 + seed), ">f4", "F", seed) for seed in range(3)]
    for index, image in enumerate(images):
        savez(tmp_path / f"{index}.npz", notes=np.array([None]), image=image, label=np.int8(index))
    common = {"file_root": str(tmp_path), "read_ahead": read_ahead}
    labels, found = reader(3, keys=["label", "image"], **common).run()
    assert_arrays(found, images)
    assert_arrays(labels, np.int8([0, 1, 2]))
    regions = read(3, keys="image", roi_start=[5, 2], roi_shape=[9, 4], **common)
    assert_arrays(regions, [image[5:14, 2:6] for image in images])


def test_an_archive_of_one_array_needs_no_key(tmp_path):
    arrays = [array_of(3), array_of(4)]
    np.savez(tmp_path / "a.npz", arrays[1])
    assert_arrays(read(2, files=[*save(tmp_path, arrays[0]), str(tmp_path / "a.npz")]), arrays)


@SAVERS
def test_what_is_wrong_with_an_archive_is_named(tmp_path, savez):
    path = tmp_path / "a.npz"
    savez(path, x=array_of(500), y=np.array([None]))
    whole = path.read_bytes()
    flipped = whole[:900] + bytes([whole[900] ^ 1]) + whole[901:]
    for contents, keys, message in [
        (whole, None, r'arrays \["x", "y"\]; choose.*\'keys\''),
        (whole, "z", r'no array "z", only \["x", "y"\]'),
        (whole, "y", 'array "y".*pickled'),
        (flipped, "x", 'array "x".*(corrupt|damaged)'),
        (whole[:-40], "x", "partial download"),
    ]:
        path.write_bytes(contents)
        with pytest.raises(DataError, match=rf"a\.npz.*{message}"):
            read(1, files=[str(path)], keys=keys)
    with pytest.raises(DataError, match="leave out 'keys'"):
        read(1, files=save(tmp_path, array_of(2)), keys="x")


@AHEAD
def test_rows_of_several_files(tmp_path, read_ahead):
    kinds = [((5, 3, 4), "<i2", "C"), ((0, 3, 4), "<i2", "C"), ((4, 3, 6), ">i2", "F")]
    arrays = [array_of(*kind) for kind in kinds]
    common = {"files": save(tmp_path, *arrays), "rows": True, "read_ahead": read_ahead}
    rows = [row for array in arrays for row in array]
    pipe = reader(9, **common)
    (batch,) = pipe.run()
    assert pipe.epoch_size("reader") == 9
    assert_arrays(batch, rows)
    assert batch[6].source_info().endswith("2.npy, row 1")
    assert_arrays(read(9, roi_start=[1], roi_axes=[1], **common), [row[:, 1:] for row in rows])


@SAVERS
@AHEAD
def test_rows_of_an_archive_shuffle_together(tmp_path, savez, read_ahead):
    images = array_of((50, 4, 4), "u1")
    savez(tmp_path / "digits.npz", x=images, y=np.arange(50), other=np.arange(3))
    common = {"file_root": str(tmp_path), "rows": True, "read_ahead": read_ahead}
    x, y = reader(50, keys=["x", "y"], random_shuffle=True, **common).run()
    assert sorted(y.as_array()) == list(range(50)) != y.as_array().tolist()
    assert_arrays(x, images[y.as_array()])
    with pytest.raises(DataError, match=r'digits\.npz.*"x" has 50 rows and "other" has 3'):
        read(1, keys=["x", "other"], **common)


def test_rows_of_an_array_larger_than_a_sample_may_be(tmp_path):
    path = tmp_path / "sparse.npy"
    array = np.lib.format.open_memmap(path, "w+", "u1", (5 << 20, 1024))
    array[-1] = 7
    array.flush()
    assert_arrays(
        read(2, files=[str(path)], rows=True, indices=[len(array) - 1, 0]), array[[-1, 0]]
    )
    with pytest.raises(DataError, match=r"limit is 4 GiB.*'rows'"):
        read(1, files=[str(path)])


def test_rows_need_every_file_to_be_good_and_to_stay_so(tmp_path):
    for other, message in [(b"junk", "not a NumPy file"), (array_of(()), "has no rows")]:
        with pytest.raises(DataError, match=rf"1\.npy.*{message}"):
            read(1, files=save(tmp_path, array_of((2, 2)), other), rows=True)
    pipe = reader(1, files=save(tmp_path, array_of((99, 2))), rows=True)
    pipe.run()
    save(tmp_path, array_of((100, 2)))
    with pytest.raises(DataError, match="changed while it was being read"):
        [pipe.run() for _ in range(9)]


def test_a_checkpoint_resumes_and_knows_its_dataset(tmp_path):
    def loader(paths):
        return stoker.Loader(reader(4, files=paths, rows=True, random_shuffle=True), ["x"])

    paths = save(tmp_path, np.arange(5), np.arange(5, 12))
    with loader(paths) as first, loader(paths) as second:
        batches = iter(first)
        next(batches)
        state = first.state_dict()
        second.load_state_dict(state)
        assert [batch.x.tolist() for batch in second] == [batch.x.tolist() for batch in batches]
    with loader(paths[::-1]) as other, pytest.raises(ArgumentError, match="dataset"):
        other.load_state_dict(state)


def test_readers_can_be_mixed(tmp_path):
    paths = save(tmp_path, np.arange(3), np.arange(3, 6), np.arange(3.0))

    def mix(*chosen, **arguments):
        return fn.readers.mix(*(fn.readers.numpy(files=path, **arguments) for path in chosen))

    (batch,) = build(lambda: mix(*paths[:2], rows=True), batch_size=6).run()
    assert sorted(batch.as_array()) == list(range(6))
    with pytest.raises(ArgumentError, match="differs from the first source's"):
        build(lambda: mix(*paths[1:])).run()
    with pytest.raises(ArgumentError, match="differ per sample"):
        build(lambda: mix(*paths[:2], roi_start=fn.random.coin_flip())).run()


def test_patterns_and_empty_arrays(tmp_path):
    for name, array in {"a0": [], "a1": [], "a2": np.ones((2, 2), "f4")}.items():
        np.save(tmp_path / name, array)
    (batch,) = reader(3, "skip", files=tmp_path / "a*.npy").run()
    assert batch.as_array().tolist() == [[[1, 1], [1, 1]]]


def test_several_arrays_in_one_file_are_refused(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        np.save(file, [1])
        np.save(file, [2])
    with pytest.raises(stoker.DataError, match="several times on one file"):
        read(1, files=tmp_path / "a.npy")
