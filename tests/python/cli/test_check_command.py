import inspect
import os
import zipfile
from pathlib import Path

import pytest
from cli_support import error_of, json_of, text_of, truncate, write_job

from stoker import fn
from stoker._cli._target import IMAGE_PATTERNS


def bad_files(result):
    return [each["file"] for each in result["bad_samples"]]


def test_a_sound_folder_passes(photos):
    assert text_of("check", "photos") == "Checked 12 samples: 0 bad.\n"


def test_a_folder_has_the_images_that_a_reader_would_take():
    usual = inspect.signature(fn.readers.file).parameters["file_filters"].default
    sounds = {"*.flac", "*.mp3", "*.ogg", "*.opus", "*.wav"}
    assert set(IMAGE_PATTERNS) == set(usual) - sounds


@pytest.mark.parametrize("batch_size", [1, 5, 1000])
def test_each_kind_of_bad_file_is_listed_once(photos, batch_size):
    truncate(photos[0])
    photos[1].write_bytes(b"")
    photos[6].write_text("<html>Not found</html>")
    photos[11].unlink()
    photos[11].symlink_to("gone")
    result = json_of("check", "photos", "--batch-size", batch_size, code=1)
    assert (result["samples"], result["complete"]) == (12, True)
    assert [each["index"] for each in result["bad_samples"]] == [0, 1, 6, 11]
    assert bad_files(result) == [str(photos[i]) for i in (0, 1, 6, 11)]
    assert "empty" in result["bad_samples"][1]["reason"]


@pytest.mark.parametrize("sound", [0, 1])
def test_a_ruined_dataset_is_listed_beyond_the_pipelines_own_limits(photos, sound):
    Path("ruins").mkdir()
    for number in range(1100):
        Path(f"ruins/{number:04}.jpg").write_text("no")
    if sound:
        photos[0].rename("ruins/sound.jpg")
    result = json_of("check", "ruins", "--batch-size", 300, code=1)
    assert result["samples"] == 1100 + sound
    assert [Path(name).stem for name in bad_files(result)] == [f"{n:04}" for n in range(1100)]


@pytest.mark.filterwarnings("default:readers.file passes over")
def test_files_that_the_reader_passes_over_are_listed_but_not_bad(photos):
    for name in ("loose.jpg", "class0/notes.txt", "class0/.hidden.txt"):
        Path("photos", name).write_bytes(photos[0].read_bytes())
    result = json_of("check", "photos")
    assert {os.path.relpath(each["file"]): each["reason"] for each in result["skipped"]} == {
        "photos/loose.jpg": "not in a class folder",
        "photos/class0/notes.txt": "not named as an image",
    }
    assert result["samples"] == 12


def test_hostile_names_stay_text(photos):
    names = {
        b"\x1b[2J\x07.jpg": r"\x1b[2J\x07.jpg",
        b"a\nChecked 0 samples.jpg": r"a\nChecked 0 samples.jpg",
        b"caf\xe9.jpg": r"caf\xe9.jpg",
        "x\u202egnp.jpg".encode(): r"x\u202egnp.jpg",
        b'y": z (a.py:1): .jpg': 'y": z (a.py:1): .jpg',
    }
    folder = photos[0].parent
    for name in names:
        (folder / os.fsdecode(name)).write_text("no")
    lines = text_of("check", "photos", code=1).splitlines()
    assert len(lines) == len(names) + 1
    for line, shown in zip(lines, names.values(), strict=False):
        assert line.isprintable()
        assert line.startswith(f"bad {folder}/{shown}: ")
    assert bad_files(json_of("check", "photos", code=1)) == [
        f"{folder}/{name.decode(errors='backslashreplace')}" for name in names
    ]


def test_a_zip_archive_is_a_folder(photos):
    truncate(photos[3])
    with zipfile.ZipFile("photos.zip", "w") as archive:
        for path in photos:
            archive.write(path, os.path.relpath(path, "photos"))
    result = json_of("check", "photos.zip", code=1)
    (name,) = bad_files(result)
    assert photos[3].name in name
    assert (result["samples"], result["skipped"]) == (12, None)


@pytest.mark.parametrize(
    "sampling",
    ["num_shards=4, shard_id=1, pad_last_batch=True", "balance_classes=True, samples_per_epoch=3"],
)
def test_a_function_is_checked_on_all_of_its_data(photos, sampling):
    truncate(photos[4])
    target = write_job(f"""
        @pipeline_def(batch_size=5, on_error="substitute", max_bad_samples=0)
        def graph(root):
            jpegs, labels = fn.readers.file(file_root=root, random_shuffle=True, {sampling})
            return fn.decoders.image(jpegs), labels
    """)
    result = json_of("check", target, "--arg", "root=photos", code=1)
    assert (result["samples"], bad_files(result)) == (12, [str(photos[4])])
    assert result["bad_samples"][0]["operator"].endswith("job.py:8)")


@pytest.mark.parametrize("order", ["few, many", "many, few"])
def test_readers_of_different_lengths_are_both_read_to_the_end(photos, order):
    truncate(photos[1])
    truncate(photos[11])
    target = write_job(f"""
        few, many = {list(map(str, photos[:3]))}, {list(map(str, photos[3:]))}

        @pipeline_def(batch_size=2)
        def graph():
            return [fn.decoders.image(fn.readers.file(files=each)[0]) for each in ({order})]
    """)
    result = json_of("check", target, code=1)
    assert (result["samples"], sorted(bad_files(result))) == (9, [str(photos[1]), str(photos[11])])


def test_a_dataset_names_its_bad_samples_by_index():
    target = write_job("""
        class Odd:
            def __len__(self):
                return 10

            def __getitem__(self, index):
                if index in (3, 9):
                    raise stoker.DataError("no label")
                return index

        @pipeline_def(batch_size=4)
        def graph():
            return fn.readers.dataset(Odd())
    """)
    result = json_of("check", target, code=1)
    assert [(each["index"], each["file"]) for each in result["bad_samples"]] == [
        (3, None),
        (9, None),
    ]
    assert "no label" in result["bad_samples"][0]["reason"]


@pytest.mark.filterwarnings("default:the pipeline has no reader")
def test_a_python_source_is_read_to_its_end(photos):
    for path in photos[3:7]:
        truncate(path)
    target = write_job("""
        import glob

        @pipeline_def(batch_size=3)
        def graph():
            files = [np.fromfile(name, np.uint8) for name in sorted(glob.glob("photos/*/*"))]
            return fn.decoders.image(fn.external_source(files, batch=False))
    """)
    result = json_of("check", target, code=1)
    assert (result["samples"], len(result["bad_samples"])) == (12, 4)


def test_a_limit_is_reported(photos):
    result = json_of("check", "photos", "--limit", 3, "--batch-size", 2)
    assert (result["samples"], result["complete"]) == (4, False)
    assert json_of("check", "photos", "--limit", 12)["complete"]


def test_a_failure_is_no_result_but_shows_what_was_found(photos, capsys):
    truncate(photos[0])
    target = write_job("""
        def fail(label):
            return 1 // (1 - int(label[0]))

        @pipeline_def(batch_size=2)
        def graph():
            jpegs, labels = fn.readers.file(file_root="photos")
            return fn.decoders.image(jpegs), fn.python_function(labels, function=fail)
    """)
    assert "by zero" in error_of("check", target)
    assert f"bad {photos[0]}: " in capsys.readouterr().err
