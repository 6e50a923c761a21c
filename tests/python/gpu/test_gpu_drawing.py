"""Outputs on a GPU are drawn as those on the host are."""

from inspecting_support import Page, noise, preview, source
from support import build

import stoker
from stoker import fn

PHOTO = noise(144, 144, 3)


def graph():
    return fn.crop_mirror_normalize(source(PHOTO, "HWC").gpu(), mean=20, std=9), source(3).gpu()


def test_preview(tmp_path):
    assert (preview(tmp_path, graph, "--size=144").pixels[:144, :144] == PHOTO).all()


def test_notebooks():
    images, numbers = build(lambda: (source(PHOTO).gpu(), source(3).gpu())).run()
    batch = next(iter(stoker.Loader(build(graph), ["images", "labels"])))
    for shown in (images, batch):
        assert (Page(shown).pixels()[:144, :144] == PHOTO).all()
    assert "values" not in repr(numbers)
