import csv
import io
import itertools
import os

import numpy as np
import pytest
from shard_support import epoch_of, open_reader

import stoker
from stoker import fn

PATHS = ["a/1.jpg", "a b/two, too; 2.jpg", "é/3.PNG", 'a/4 "x".jpg']
NUMBERS = [3, 0, -1, 3]
TEXTS = ["dog", "café, noir", "Zebra", "dog"]


@pytest.fixture
def read(tmp_path):
    for path in [*PATHS, "a/mask.png", "bare"]:
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(path.encode())

    def read(contents, **arguments):
        data = contents if isinstance(contents, bytes) else contents.encode()
        (tmp_path / "list.csv").write_bytes(data)
        read.pipe = open_reader(fn.readers.file, file_list=tmp_path / "list.csv", **arguments)
        return [(a.decode(), np.frombuffer(b, "i4")[0]) for a, b in epoch_of(read.pipe)]

    return read


def table(rows, separator=",", newline="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline, quoting=quoting).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_separators_encodings_and_line_endings(read, separator, encoding):
    for newline, quoting in itertools.product(["\n", "\r\n", "\r"], [0, csv.QUOTE_ALL]):
        rows = [("path", "label"), *zip(PATHS, TEXTS, strict=True)]
        contents = table(rows, separator, newline, quoting).encode(encoding)
        assert read(contents) == list(zip(PATHS, [2, 1, 0, 2], strict=True))
        assert read.pipe.class_names() == ["Zebra", "café, noir", "dog"]


@pytest.mark.parametrize(
    "preamble",
    [
        [],
        [("File Name", "Class")],
        [(" IMAGE_PATH ", " Label ID")],
        [("file.name", "y")],
        [("file.name", "class.name")],
        [("Datei", "Klasse")],
        [("0", "1")],
        [("Pets 2024",), (), ("path", "label")],
        [("Pets", ""), ("", ""), ("Datei", "Klasse")],
        [("labels.xlsx", "exported in May"), ("path", "label")],
        [("# made by a script",)],
    ],
    ids=str,
)
@pytest.mark.parametrize("separator", ",\t")
def test_headers_and_titles(read, preamble, separator):
    samples = list(zip(PATHS, NUMBERS, strict=True))
    assert read(table([*preamble, *samples[:2], (), ("", ""), *samples[2:]], separator)) == samples


@pytest.mark.parametrize(
    "contents",
    [
        "a/1.jpg 3\nbare 0",
        "a/1.jpg\t\t3\nbare\t0",
        "a/1.jpg,3\n#b.jpg,9\nbare,0",
        "path label\na/1.jpg 3\nbare 0",
        '"a/1.jpg" 3\nbare\t0',
        "a\\1.jpg 3\n.\\bare 0",
        "a/1.jpg, 3\nbare, 0,,",
        "sep=;\r\nf;l\r\na/1.jpg;3,0\r\nbare;+0\r\n\x1a",
        "label,path\n3.0,a/1.jpg\n0.0,bare",
        ",path,label\n0,a/1.jpg,3\n1,bare,0",
        "id,Datei,Klasse\n7,a/1.jpg,3\n8,bare,0",
        ",,\n,path,label\n,a/1.jpg,3\n,bare,0",
        'image,note,label\na/1.jpg,"two\nlines",3\nbare,,0',
        "image,mask,label\na/1.jpg,a/mask.png,3\nbare,a/mask.png,0",
        "\ufeffpath,label\na/1.jpg,3\n\ufeffpath,label\nbare\xa0,0",
    ],
)
def test_other_spellings_of_one_list(read, contents):
    assert read(contents) == [("a/1.jpg", 3), ("bare", 0)]


def test_commas_in_dalis_format_belong_to_the_name(read):
    assert read(f"{PATHS[1]} 1\n{PATHS[1]} 2\n") == [(PATHS[1], 1), (PATHS[1], 2)]


def test_names_without_extensions(read):
    assert read("Datei,Klasse\nbare,1\nbare,2") == [("bare", 1), ("bare", 2)]


def test_a_list_that_leaves_out_extensions(read):
    assert read("id_code,diagnosis\na/1,4\na/1,2", path_suffix=".jpg") == [
        ("a/1.jpg", 4),
        ("a/1.jpg", 2),
    ]


def test_a_guessed_encoding_is_pointed_out(read):
    with pytest.warns(stoker.StokerWarning, match="'encoding'"):
        read("a/1.jpg,狗".encode("gbk"))


def test_columns_by_name(read):
    contents = "Image,Mask File,coarse,Fine Label\na/1.jpg,a/mask.png,1,2\n"
    assert read(contents, label_column="coarse") == [("a/1.jpg", 1)]
    assert read(contents, path_column="mask_file", label_column="fine label") == [("a/mask.png", 2)]


def test_label_names_fix_the_numbers(read):
    names = ["NA", "B", "7"]
    assert read("a/1.jpg,7\na/1.jpg,NA", label_names=names) == [("a/1.jpg", 2), ("a/1.jpg", 0)]
    assert read.pipe.class_names() == names


@pytest.mark.parametrize("slip", ["Cat", "cat.", "\uff43\uff41\uff54"])
def test_labels_that_differ_by_a_slip_are_pointed_out(read, slip):
    with pytest.warns(stoker.StokerWarning, match="for two classes"):
        read(f"a/1.jpg,cat\na/1.jpg,{slip}")


def test_accents_may_be_spelt_either_way(read, tmp_path):
    assert read("e\u0301/3.PNG,cafe\u0301\né/3.PNG,café") == [(PATHS[2], 0)] * 2
    (tmp_path / "u\u0308.jpg").write_bytes(b"from macOS")
    assert read("ü.jpg 1") == [("from macOS", 1)]


def test_names_that_are_not_utf8(read, tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.jpg")).write_bytes(b"raw")
    (tmp_path / "猫.jpg").write_bytes(b"cat")
    (tmp_path / "b\\c.jpg").write_bytes(b"backslash")
    assert read(b"caf\xe9.jpg 1") == [("raw", 1)]
    assert read("猫.jpg,1".encode("gbk"), encoding="GBK") == [("cat", 1)]
    assert read("b\\c.jpg 1") == [("backslash", 1)]


@pytest.mark.parametrize(
    ("contents", "arguments", "message"),
    [
        ("a/1.jpg,1,2", {}, 'ambiguous.*"1", "2".*Add a header'),
        ("path,label,class\na/1.jpg,1,2", {}, "ambiguous.*label_column"),
        ("left,right,label\na/1.jpg,a/mask.png,1", {}, "ambiguous.*path_column"),
        ("x.jpg,y.jpg 1", {}, "ambiguous.*'separator'"),
        ("path,split\na/1.jpg,train", {}, "none of the columns.*labels"),
        ("path,label\na/1.jpg,1", {"label_column": "y"}, 'columns are ."path", "label"'),
        ("a/1.jpg,1", {"label_column": "y"}, "no header"),
        ("path,label\n", {}, "names no files"),
        ("path,label\na/1.jpg,1\na/1.jpg,", {}, "line 3: expected a file name and a label"),
        ("a/1.jpg\na/1.jpg,1\na/1.jpg,1", {}, "line 1: expected a file name"),
        ("a/1.jpg,1\na/1.jpg,one", {}, 'line 2: the label "one" is not an integer'),
        ("a/1.jpg,one\na/1.jpg,1", {}, 'line 2: the label "1" is a number'),
        ("a/1.jpg,cat\na/1.jpg,#N/A", {}, "line 2: .*means that there is none"),
        ("a/1.jpg;1,5", {}, 'line 1: the label "1,5" is not an integer'),
        ("a/1.jpg;1,000", {}, 'line 1: the label "1,000" is not an integer'),
        ("a/1.jpg,cat", {"label_names": ["dog"]}, "line 1: .*not among 'label_names'"),
        ("path,label\na/1.jpg,a\na/1.jpg,b,c", {}, "line 3: .* has 3 cells"),
        ('a/1.jpg,1\n"a/1.jpg,1\n', {}, "line 2: a quote is never closed"),
        ("a/1.jpg,1\nTotal,1", {}, 'line 2: "Total" is not a file'),
        ("path,label\n1,cat\n2,dog", {}, "line 2: .*path_suffix"),
        ("id_code,diagnosis\n1,cat\n2,dog", {}, "path_suffix"),
        ('path,label,note\na/1.jpg,1,"\na/1.jpg,2,"', {}, "line 2: a quote runs on"),
        ("file,x,y,species\na/1.jpg,1,2,cat", {}, "ambiguous"),
        ("image_id,file_name\n7,a/1.jpg", {}, "none of the columns.*labels"),
        ("file,note,label,w\na/1.jpg,1,7", {}, "line 2: .* has 3 cells"),
        ("gone,cat\na/1.jpg,dog\nbare,cat", {}, 'line 1: "gone" is not a file'),
        ("a/1.jpg,cat\na/1.jpg,#DIV/0!", {}, "line 2: .*means that there is none"),
        ("C:\\data\\1.jpg,1", {}, "line 1: .*whole path on Windows"),
        ("狗.jpg,1".encode("gbk"), {}, "not UTF-8.*'encoding'"),
        ("a/1.jpg,1", {"encoding": "nonesuch"}, "no encoding called"),
        (b"PK\3\4", {}, "Save the sheet as CSV"),
        ("version https://git-lfs.github.com/spec/v1\nsize 5", {}, "Git LFS pointer"),
    ],
)
def test_a_doubtful_list_is_refused(read, contents, arguments, message):
    with pytest.raises(stoker.ArgumentError, match=r"(?s)list\.csv.*" + message):
        read(contents, **arguments)
