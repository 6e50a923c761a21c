"""What IPython's formatter makes of Stoker's objects."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from inspecting_support import ODD_NAMES, Page, noise, source, svg_texts
from PIL import Image
from support import build

import stoker
from stoker import fn
from stoker._drawing import lettering
from stoker.tensors import TensorCPU, TensorListCPU

PHOTO = noise(144, 144, 3) // 2
OWN_TAGS = {"div", "pre", "img", "small", "table", "tr", "th", "td"}


@pytest.fixture(autouse=True)
def _no_tracebacks(capsys):
    """IPython prints what a formatter raises, and goes on."""
    yield
    assert capsys.readouterr() == ("", "")


def normalized(folder, class_name="cat"):
    (folder / class_name).mkdir()
    for name in "ab":
        Image.fromarray(PHOTO).save(folder / class_name / f"{name}{class_name}.png")

    def graph():
        files, labels = fn.readers.file(file_root=str(folder), name=class_name)
        return fn.crop_mirror_normalize(fn.decoders.image(files), mean=20, std=9), labels

    return build(graph, batch_size=3)


def test_a_list_and_its_tensor_show_their_first_samples():
    batch = TensorListCPU([PHOTO] * 50, "HWC")
    for shown in (batch, batch.as_tensor()):
        page = Page(shown)
        assert (page.pixels()[:144, :144] == PHOTO).all()
        assert repr(shown) in page.text and "The first 12 of 50 samples" in page.text
        assert page.bundle["text/plain"] == repr(shown)


def test_a_tensor_is_one_larger_picture():
    array = noise(3, 200, 320)
    assert (Page(TensorCPU(array)).pixels()[:200, :320] == array.transpose(1, 2, 0)).all()


@pytest.mark.parametrize(
    "shown",
    [
        TensorCPU(np.arange(3)),
        TensorCPU(np.zeros((0, 4, 4, 3)), "NHWC"),
        TensorListCPU(np.zeros((4, 2))),
        stoker.Batch({"tokens": np.zeros((2, 512), "int64")}, np.arange(2), np.ones(2, bool)),
        stoker.Batch({"x": None}, None, None),
        stoker.Pipeline(),
        stoker.Pipeline,
    ],
)
def test_what_has_no_picture_is_text(shown):
    assert Page(shown).bundle.keys() == {"text/plain"}


@pytest.mark.parametrize("framework", ["numpy", "torch", "jax"])
def test_a_batch_shows_as_its_pipeline_read_it(tmp_path, monkeypatch, framework):
    words, fit = [], lettering.fit
    monkeypatch.setattr(
        lettering, "fit", lambda text, *more: words.append(text) or fit(text, *more)
    )
    with stoker.Loader(normalized(tmp_path), ["x", "y"], framework, last_batch="pad") as loader:
        batch = next(iter(loader))
    batch = batch.to("cpu")
    batch.loss = 0.5
    page = Page(batch)
    assert (page.pixels()[:144, :144] == PHOTO).all()
    assert words == ["cat", "index 0", "cat", "index 1", "cat", "padding"]
    assert Page(pickle.loads(pickle.dumps(batch))).images


def test_a_batch_s_lists_may_be_ragged_or_hold_objects():
    fields = {
        "images": np.stack([PHOTO] * 2),
        "_boxes": [np.array([[0.25, 0.25, 0.5, 0.5]]), np.zeros((0, 4))],
        "_texts": ["<b>", {"id": 3}],
    }
    page = Page(stoker.Batch(fields, np.arange(2), np.ones(2, bool)))
    changed = np.argwhere((page.pixels()[:144, :144] != PHOTO).any(axis=2))
    assert (changed.min(), changed.max()) == (35, 72)


def test_a_pipeline_is_drawn_without_being_built(tmp_path):
    pipe = normalized(tmp_path)
    page = Page(pipe)
    assert "decoders.image" in svg_texts(page.images[0])
    assert "once it is built" in page.text and "(not built)" in repr(pipe)
    pipe.build()
    assert "Stage 0: CPU, sample by sample" in svg_texts(Page(pipe).images[0])


def test_without_graphviz_the_stages_are_a_table(monkeypatch):
    pipe = build(lambda: fn.pad(fn.flip(source(PHOTO))))
    pipe.build()
    monkeypatch.setenv("PATH", "")
    page = Page(pipe)
    assert not page.images
    assert page.text.endswith(
        "Inputsexternal_sourceStage 0: CPU, sample by sampleflipStage 1: CPU, the whole batchpad"
    )


@pytest.mark.parametrize(("name", "text"), ODD_NAMES.items())
def test_names_stay_text(tmp_path, name, text):
    pipe = normalized(tmp_path, name.replace("/", ""))
    pipe._title = name
    images, _ = pipe.run()
    batch = stoker.Batch({name: images.as_array()}, np.arange(3), np.ones(3, bool))
    pages = [Page(shown) for shown in (pipe, batch, images, images[0])]
    for page in pages:
        assert page.images and page.tags <= OWN_TAGS
        assert page.bundle["text/plain"].isprintable()
        assert page.bundle["text/plain"] in page.text
    assert text in pages[0].text and f"{text} float32" in pages[1].text
    assert f'"{text.replace("/", "")}"' in svg_texts(pages[0].images[0])


def test_nothing_for_drawing_is_imported_before_it_is_needed():
    code = (
        "import sys, stoker; pipe = stoker.pipeline_def(stoker.fn.random.uniform, batch_size=1)();"
        "repr((pipe, pipe.run())); print({'PIL', 'html', 'stoker._drawing'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
