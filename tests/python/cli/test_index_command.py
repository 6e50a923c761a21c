import resource
from pathlib import Path

from cli_support import error_of, in_own_process, json_of, truncate, write_job
from PIL import Image
from support import build, write_photos

import stoker
from stoker import fn, jpeg_index


def first_epochs_hit_rate(directory):
    jpeg_index.configure(memory_budget=0, directory=directory)
    pipe = build(lambda: fn.decoders.image_random_crop(fn.readers.file(file_root="photos")[0]))
    with stoker.Loader(pipe, ["_images"]) as loader:
        assert sum(batch.size for batch in loader) > 0
        return loader.stats.jpeg_index_hit_rate


def test_training_finds_what_was_indexed(photos, tmp_path):
    result = json_of("index", "photos")
    assert result["directory"] == str(tmp_path / "cache/stoker/jpeg-index")
    assert (result["samples"], result["added"], result["directory_files"]) == (12, 12, 12)
    assert json_of("index", "photos")["added"] == 0
    assert first_epochs_hit_rate(result["directory"]) == 1


def test_a_function_indexes_what_it_decodes(photos):
    target = write_job("""
        stoker.jpeg_index.configure(directory="own")

        @pipeline_def
        def graph():
            return fn.decoders.image_random_crop(fn.readers.file(file_root="photos")[0])
    """)
    assert json_of("index", target)["added"] == 12
    assert first_epochs_hit_rate("own") == 1


def test_bad_files_are_listed_and_the_rest_indexed(photos):
    truncate(photos[2])
    result = json_of("index", "photos", "--directory", "index", code=1)
    assert [each["file"] for each in result["bad_samples"]] == [str(photos[2])]
    assert result["added"] == 11


def test_a_folder_with_no_jpeg_is_a_failure():
    Path("drawings").mkdir()
    Image.new("RGB", (8, 8)).save("drawings/a.png")
    assert error_of("index", "drawings").endswith("and other formats need no index")


def test_a_directory_that_cannot_be_used_is_a_failure(photos):
    assert str(photos[0]) in error_of("index", "photos", "--directory", photos[0])
    Path("later").mkdir()
    Path("later/format").write_text("stoker-jpeg-index 999\n")
    assert "give another --directory" in error_of("index", "photos", "--directory", "later")


def test_a_full_disk_fails_and_spoils_nothing(photos, tmp_path):
    size = json_of("index", "photos", "--directory", "index")["directory_bytes"]
    write_photos(tmp_path / "more", 150, seed=1)
    full = in_own_process(
        *("index", "more", "--directory", "index"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert (full.returncode, full.stdout) == (2, "")
    assert "cannot be written" in full.stderr
    assert first_epochs_hit_rate("index") == 1
    result = json_of("index", "more", "--directory", "index")
    assert (result["directory_files"], result["warnings"]) == (162, [])
