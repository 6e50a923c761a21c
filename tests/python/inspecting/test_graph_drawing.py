"""`save_graph_to_dot_file`, as Graphviz reads it."""

import json
import os
import threading

import numpy as np
import pytest
from inspecting_support import ODD_NAMES, graphviz, svg_texts
from support import build, write_photos

import stoker
from stoker import fn


class Drawing:
    def __init__(self, pipe, folder, **options):
        pipe.save_graph_to_dot_file(folder / "graph.dot", **options)
        self.texts = svg_texts(graphviz(folder / "graph.dot", "svg"))
        laid_out = json.loads(graphviz(folder / "graph.dot", "json"))
        objects = laid_out["objects"]
        titles = [next(op["text"] for op in item["_ldraw_"] if "text" in op) for item in objects]
        self.frames = {
            titles[item["_gvid"]]: sorted(titles[node] for node in item["nodes"])
            for item in objects
            if "nodes" in item
        }
        self.edges = {(titles[edge["tail"]], titles[edge["head"]]) for edge in laid_out["edges"]}
        self.colours = {item.get("bgcolor") for item in objects} - {None, ""}


@pytest.fixture
def pipe(tmp_path):
    write_photos(tmp_path / "photos", 2)

    def graph():
        files, labels = fn.readers.file(file_root=str(tmp_path / "photos"), name="Reader")
        fn.random.uniform()
        images = fn.flip(fn.decoders.image(files), horizontal=fn.random.coin_flip())
        images = fn.python_function(fn.pad(images), function=np.copy, output_layouts="HWC")
        return fn.resize(images.gpu(), size=[8, 6]), labels

    return build(graph)


def test_stages_frame_their_operators_without_a_gpu_or_a_thread(pipe, tmp_path):
    threads = threading.active_count()
    drawing = Drawing(pipe, tmp_path)
    assert drawing.frames == {
        "Stage 0: CPU, sample by sample": [
            "decoders.image",
            "flip",
            "random.coin_flip",
            "readers.file",
        ],
        "Stage 1: CPU, the whole batch": ["pad"],
        "Stage 2: Python": ["python_function"],
        "Stage 3: GPU": ["resize", "upload"],
    }
    chain = ["readers.file", "decoders.image", "flip", "pad", "python_function", "upload", "resize"]
    others = {("random.coin_flip", "flip"), ("readers.file", "output 1")}
    assert drawing.edges == {*zip(chain, [*chain[1:], "output 0"], strict=True), *others}
    assert {'"Reader"', "size = [8, 6]", "horizontal", "int32[1]"} <= set(drawing.texts)
    assert not drawing.colours
    assert "not built" in repr(pipe) and threading.active_count() == threads


def test_dali_s_arguments(pipe, tmp_path):
    drawing = Drawing(pipe, tmp_path, show_tensors=True, show_ids=True, use_colors=True)
    assert {
        ("decoders.image", "uint8[?, ?, 3] HWC"),
        ("uint8[?, ?, 3] HWC", "flip"),
    } <= drawing.edges
    assert len(drawing.colours) == 4


def test_branches_are_framed_and_constants_stand_in_their_users(tmp_path):
    def graph():
        number = fn.random.uniform()
        if number > 0.25:
            number = fn.copy(number)
            if fn.random.coin_flip():
                number = fn.cast(number, dtype=stoker.types.FLOAT)
        else:
            number = fn.reshape(number, shape=[])
        return number

    drawing = Drawing(build(graph, enable_conditionals=True), tmp_path)
    assert drawing.frames["else"] == ["reshape"]
    assert drawing.texts.count("then") == 2
    assert "input 1 = 0.25" in drawing.texts and "constant" not in drawing.texts


def test_built_closed_and_loaded_pipelines_are_drawn_alike(tmp_path):
    pipe = build(lambda: fn.external_source(name="in") * 2 + 1)
    first = Drawing(pipe, tmp_path).edges
    assert first == {("external_source", "mul"), ("mul", "add"), ("add", "output 0")}
    assert Drawing(stoker.Pipeline.deserialize(pipe.serialize()), tmp_path).edges == first
    pipe.build()
    pipe.close()
    assert Drawing(pipe, tmp_path).edges == first


@pytest.mark.parametrize(("name", "text"), ODD_NAMES.items())
def test_names_stay_text(tmp_path, monkeypatch, name, text):
    write_photos(tmp_path / name, 1)
    monkeypatch.chdir(tmp_path)
    script = f"{name.replace('/', '')}.py"
    call = compile("fn.readers.file(file_root=name, name=name)", script, "eval")
    texts = Drawing(build(lambda: eval(call, {"fn": fn, "name": name})), tmp_path).texts
    assert {f'"{text}"', f'file_root = "{text}"', f"{text.replace('/', '')}.py:1"} <= set(texts)


def test_a_failure_leaves_no_file(tmp_path):
    with pytest.raises(stoker.ArgumentError, match="no outputs"):
        stoker.Pipeline().save_graph_to_dot_file(tmp_path / "graph.dot")
    missing = build(lambda: fn.readers.file(file_root=str(tmp_path / "absent")))
    with pytest.raises(stoker.Error, match="absent"):
        missing.save_graph_to_dot_file(tmp_path / "graph.dot")
    with pytest.raises(stoker.ArgumentError, match="'filename' must be a path"):
        build(fn.random.uniform).save_graph_to_dot_file(None)
    assert os.listdir(tmp_path) == []
