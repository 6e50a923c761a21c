import os
import random
import re

import numpy as np
import pytest

import stoker
from stoker import fn

passes_over_others = pytest.mark.filterwarnings("ignore:.*not named as images or sounds")


def write(root, *names):
    """Makes files that each hold their own name. A name with a final slash makes a folder."""
    for name in names:
        path = root / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(os.fsencode(name))


def reader(**arguments):
    pipe = stoker.Pipeline(batch_size=1, num_threads=2, seed=1)
    pipe.set_outputs(*fn.readers.file(name="reader", **arguments))
    pipe.build()
    return pipe


def next_sample(pipe):
    contents, labels = pipe.run()
    return os.fsdecode(contents.at(0).tobytes()), labels.at(0).item()


def read_all(**arguments):
    pipe = reader(**arguments)
    return [next_sample(pipe) for _ in range(pipe.epoch_size("reader"))]


def test_gives_bytes_label_and_source(tmp_path):
    data = np.random.default_rng(0).bytes(300_001)
    write(tmp_path, "a/", "b/")
    (tmp_path / "b/x.jpg").write_bytes(data)
    contents, labels = reader(file_root=tmp_path, read_ahead=True, dont_use_mmap=True).run()
    np.testing.assert_array_equal(contents.at(0), np.frombuffer(data, np.uint8), strict=True)
    np.testing.assert_array_equal(labels.at(0), np.array([1], np.int32), strict=True)
    assert contents[0].source_info() == str(tmp_path / "b/x.jpg")


def test_order_is_bytewise_and_an_empty_class_keeps_its_label(tmp_path):
    names = ["10/a.jpg", "2/B.jpg", "2/a.jpg", "Z/1.jpg", "a/1.jpg", "a-b/1.jpg", "é/1.jpg"]
    write(tmp_path, *reversed(names), "_empty/")
    assert read_all(file_root=tmp_path) == list(zip(names, [0, 1, 1, 2, 4, 5, 6], strict=True))


def test_nested_files_are_read_and_clutter_is_not(tmp_path):
    names = ["a/z.jpg", "a/b/1.jpg", "a/b/c/2.jpg", "a/folder.jpg/3.jpg"]
    write(tmp_path, *names, ".git/1.jpg", "__MACOSX/a/z.jpg", "a/._z.jpg", "a/.cache/1.jpg")
    write(tmp_path, ".DS_Store", "a/Thumbs.db", "a/__MACOSX/1.jpg")
    assert read_all(file_root=tmp_path, file_filters="*") == [(name, 0) for name in names]


def test_names_need_not_be_utf8(tmp_path):
    name = os.fsdecode(b"caf\xe9/\xff\xfe.jpg")
    write(tmp_path, name)
    assert read_all(file_root=tmp_path) == [(name, 0)]
    assert read_all(file_root=tmp_path, file_filters="*.jp?") == [(name, 0)]
    assert read_all(files=[tmp_path / name]) == [(name, 0)]
    assert reader(file_root=tmp_path).run()[0][0].source_info().endswith(".jpg")
    (tmp_path / name).write_bytes(b"")
    with pytest.raises(stoker.DataError, match="empty"):
        read_all(file_root=tmp_path)


def test_symbolic_links_are_followed(tmp_path):
    write(tmp_path, "root/a/", "store/1.jpg", "store/deep/2.jpg")
    (tmp_path / "root/a/link.jpg").symlink_to("../../store/1.jpg")
    (tmp_path / "root/a/more").symlink_to("../../store/deep")
    (tmp_path / "root/b").symlink_to("../store")
    files = ["store/1.jpg", "store/deep/2.jpg"]
    assert read_all(file_root=tmp_path / "root") == [(f, label) for label in (0, 1) for f in files]


@passes_over_others
def test_symbolic_link_loops_add_no_files(tmp_path):
    root = tmp_path / "root"
    write(root, "a/1.jpg", "a/deep/2.jpg", "b/3.jpg", "../outside/4.jpg")
    links = {"again": ".", "a/self": ".", "a/deep/self": ".", "a/deep/up": "..", "a/top": ".."}
    links |= {"a/above": "../..", "a/to_b": "../b", "b/to_a": "../a", "b/knot": "knot"}
    for link, target in links.items():
        (root / link).symlink_to(target)
    assert read_all(file_root=root) == [("a/1.jpg", 0), ("a/deep/2.jpg", 0), ("b/3.jpg", 1)]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, [("Cat/1.jpg", 0), ("Cat/2.JPG", 0), ("cow/4.wav", 1), ("dog/5.jpg", 2)]),
        ({"case_sensitive_filter": True}, [("Cat/1.jpg", 0), ("cow/4.wav", 1), ("dog/5.jpg", 2)]),
        ({"file_filters": "*.txt"}, [("Cat/3.txt", 0)]),
        ({"file_filters": ["[2-3].jp?", "4*"]}, [("Cat/2.JPG", 0), ("cow/4.wav", 1)]),
        ({"dir_filters": ["c?w", "DOG"]}, [("cow/4.wav", 0), ("dog/5.jpg", 1)]),
        ({"dir_filters": "c*", "case_sensitive_filter": True}, [("cow/4.wav", 0)]),
    ],
)
@passes_over_others
def test_filters(tmp_path, arguments, expected):
    write(tmp_path, "Cat/1.jpg", "Cat/2.JPG", "Cat/3.txt", "cow/4.wav", "dog/5.jpg", "README.md")
    assert read_all(file_root=tmp_path, **arguments) == expected


@passes_over_others
def test_a_folder_without_class_folders_is_class_zero(tmp_path):
    write(tmp_path, "2.png", "1.jpg", "notes.txt", ".thumbnails/")
    assert read_all(file_root=tmp_path) == [("1.jpg", 0), ("2.png", 0)]


def test_loose_files_are_passed_over_with_a_warning(tmp_path):
    write(tmp_path, "a/1.jpg", "loose.jpg", "stray.png")
    with pytest.warns(stoker.StokerWarning, match=r"2 files.*loose\.jpg"):
        assert read_all(file_root=tmp_path) == [("a/1.jpg", 0)]


@pytest.mark.parametrize(
    ("names", "arguments", "message"),
    [
        ([], {}, "the folder is empty"),
        (["a/", "b/"], {}, "class folders are empty"),
        (["a/1.txt"], {}, r'1 file \("a/1.txt"\) that file_filters do not match'),
        (["a/", "1.jpg"], {}, r'"1.jpg"\) beside them'),
        (["a/1.jpg"], {"dir_filters": "b"}, "dir_filters match none"),
        (["1.jpg"], {"dir_filters": "b"}, "dir_filters match none"),
    ],
)
def test_finding_nothing_says_why(tmp_path, names, arguments, message):
    write(tmp_path, *names)
    with pytest.raises(stoker.ArgumentError, match=message) as error:
        reader(file_root=tmp_path, **arguments)
    assert str(tmp_path) in str(error.value)


def test_the_root_must_be_a_folder(tmp_path):
    write(tmp_path, "1.jpg")
    with pytest.raises(stoker.ArgumentError, match=r"absent.*No such file"):
        reader(file_root=tmp_path / "absent")
    with pytest.raises(stoker.ArgumentError, match=r"1\.jpg.*not a zip archive"):
        reader(file_root=tmp_path / "1.jpg")


def test_files_and_labels(tmp_path):
    write(tmp_path, "b.bin", ".a", "other/c")
    files = ["b.bin", ".a", tmp_path / "other/c"]
    assert read_all(file_root=tmp_path, files=files) == [("b.bin", 0), (".a", 1), ("other/c", 2)]
    samples = read_all(file_root=tmp_path, files=files, labels=[7, -1, 2**31 - 1])
    assert [label for _, label in samples] == [7, -1, 2**31 - 1]


def test_paths_that_share_long_beginnings_stay_distinct(tmp_path):
    generator = random.Random(0)
    folders = ["", "x" * 200 + "/", "x" * 200 + "/" + "y" * 200 + "/"]
    names = [generator.choice(folders) + "f" * generator.randint(1, 40) for _ in range(100)]
    write(tmp_path, *names)
    for files in (names, sorted(names)):
        assert [name for name, _ in read_all(file_root=tmp_path, files=files)] == files


@pytest.mark.parametrize(
    "arguments", [{"file_root": "."}, {"files": ["a/1.jpg"]}, {"file_list": "list.txt"}]
)
def test_relative_paths_outlast_a_change_of_folder(tmp_path, monkeypatch, arguments):
    write(tmp_path, "a/1.jpg")
    (tmp_path / "list.txt").write_text("a/1.jpg 0")
    monkeypatch.chdir(tmp_path)
    pipe = reader(**arguments)
    monkeypatch.chdir(tmp_path / "a")
    assert [next_sample(pipe) for _ in range(8)] == [("a/1.jpg", 0)] * 8


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_file_list(tmp_path, newline, encoding):
    write(tmp_path, "cute  kitten 2.jpg", "é/1", "far/x")
    lines = ["cute  kitten 2.jpg 3", "", " \t", "  é/1 \t -1  ", f"{tmp_path}/far/x\t007"]
    (tmp_path / "list.txt").write_bytes(newline.join(lines).encode(encoding))
    expected = [("cute  kitten 2.jpg", 3), ("é/1", -1), ("far/x", 7)]
    assert read_all(file_list=tmp_path / "list.txt") == expected


def test_file_root_overrides_the_lists_folder(tmp_path):
    write(tmp_path, "x", "data/x")
    (tmp_path / "list.txt").write_text("x 1\n")
    assert read_all(file_list=tmp_path / "list.txt", file_root=tmp_path / "data") == [("data/x", 1)]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"a 1\r\n\r\nb 1.5\r\n", 'line 3: the label "1.5" is not an integer'),
        (b"a cat", 'line 1: the label "cat" is not an integer'),
        (b"a -", 'line 1: the label "-" is not an integer'),
        (b"a 2147483648", "line 1: .* does not fit in int32"),
        (b"a 1\nb.jpg,2", 'line 1: expected a file name.*"a 1"'),
        (b"x" * 100_000, r'line 1: .*"x{80}\.\.\."'),
        ("a 1".encode("utf-16") + b"x", "not valid UTF-16"),
        (b"\n \n", "names no files"),
        (b"", "empty"),
    ],
    ids=range(9),
)
def test_a_bad_list_is_refused(tmp_path, contents, message):
    (tmp_path / "list.txt").write_bytes(contents)
    with pytest.raises(stoker.ArgumentError, match=r"list\.txt.*" + message):
        reader(file_list=tmp_path / "list.txt")


def make_unreadable(path):
    path.write_bytes(b"x")
    path.chmod(0)
    if os.access(path, os.R_OK):
        pytest.skip("this user can read any file")


def make_huge(path):
    path.touch()
    os.truncate(path, 2**32 + 1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.symlink_to("nowhere"), "No such file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.mkdir(), "a folder"),
        (os.mkfifo, "a pipe"),
        (make_unreadable, "Permission denied"),
        (make_huge, "the limit is 4 GiB"),
    ],
)
def test_a_bad_file_costs_only_its_own_batch(tmp_path, make, cause):
    write(tmp_path, "good.jpg")
    make(tmp_path / "bad.jpg")
    pipe = reader(file_root=tmp_path, files=["bad.jpg", "good.jpg"])
    with pytest.raises(stoker.DataError, match=re.escape(f"{tmp_path}/bad.jpg") + ".*" + cause):
        pipe.run()
    assert next_sample(pipe) == ("good.jpg", 1)


def test_broken_links_and_pipes_in_a_class_are_reported(tmp_path):
    write(tmp_path, "a/")
    (tmp_path / "a/1.jpg").symlink_to("nowhere")
    os.mkfifo(tmp_path / "a/2.jpg")
    pipe = reader(file_root=tmp_path)
    for name in ("a/1.jpg", "a/2.jpg"):
        with pytest.raises(stoker.DataError, match=name):
            pipe.run()


def test_a_broken_link_among_the_classes_is_reported(tmp_path):
    write(tmp_path, "b/1.jpg")
    (tmp_path / "a").symlink_to("unmounted")
    with pytest.warns(stoker.StokerWarning, match=r'"a".*broken.*takes no label'):
        assert read_all(file_root=tmp_path) == [("b/1.jpg", 0)]


@passes_over_others
def test_each_epoch_reads_the_file_again(tmp_path):
    write(tmp_path, "old.jpg", "new")
    pipe = reader(file_root=tmp_path)
    assert next_sample(pipe) == ("old.jpg", 0)
    (tmp_path / "new").replace(tmp_path / "old.jpg")
    assert [next_sample(pipe) for _ in range(8)][-1] == ("new", 0)


def test_labels_stay_with_their_files_when_shuffled(tmp_path):
    expected = [(f"{label}/{index}.jpg", label) for label in range(5) for index in range(8)]
    write(tmp_path, *(name for name, _ in expected))
    shuffled = read_all(file_root=tmp_path, random_shuffle=True)
    assert shuffled != expected
    assert sorted(shuffled) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give 'file_root', 'files' or 'file_list'"),
        ({"files": ["a"], "file_list": "b"}, "not both"),
        ({"files": []}, "'files' is empty"),
        ({"files": ["a\0b"]}, "NUL"),
        ({"file_root": "a\0b"}, "NUL"),
        ({"files": ["a"], "labels": [1, 2]}, "'labels' has 2 entries and 'files' has 1"),
        ({"files": ["a"], "labels": [1.5]}, "labels.*1.5"),
        ({"files": ["a"], "labels": [2**31]}, "labels.*2147483648"),
        ({"file_root": "a", "labels": [1]}, "'labels' needs 'files'"),
        ({"file_root": "a", "file_filters": []}, "'file_filters' is empty"),
        ({"file_root": "a", "dir_filters": "a/*"}, "names, not paths"),
    ],
)
def test_wrong_arguments_fail_at_once(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        fn.readers.file(**arguments)
