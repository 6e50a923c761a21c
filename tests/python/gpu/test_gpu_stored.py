import json
from pathlib import Path

import pytest
from stored.stored_graph import run_once

from stoker import Pipeline

STORED = sorted(Path(__file__).parents[1].glob("stored/*/gpu.pipeline"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.parent.name)
def test_each_releases_serialized_pipeline_gives_the_same_batches(path, monkeypatch):
    monkeypatch.chdir(path.parent / "data")
    draws = json.loads(path.with_name("pipeline_draws.json").read_text())
    pipe = Pipeline.deserialize(filename=path)
    assert [run_once(pipe) for _ in draws] == draws
