"""The README's figures and chart repeat those of docs/performance.md."""

import re
import runpy
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]
CHART = runpy.run_path(str(ROOT / "benchmarks" / "chart.py"))
RATIOS = CHART["ratios"]((ROOT / "docs" / "performance.md").read_text(encoding="utf-8"))


def test_the_chart_is_current():
    stored = (ROOT / "docs" / "speed.svg").read_text(encoding="utf-8")
    assert stored == CHART["drawing"](RATIOS), "run python benchmarks/chart.py"


def test_bars_are_in_proportion():
    picture = ElementTree.fromstring(CHART["drawing"]({"a < b": 2.0, "c": 5.0}))
    _, short, long = (bar.get("width") for bar in picture.findall("{*}rect"))
    assert int(long) / int(short) == pytest.approx(2.5, abs=0.01)


def test_the_readme_repeats_the_figures():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for task in ("Training", "Validation"):
        first, later = re.search(rf"^\| {task} \| (\S+) \| (\S+) \|", readme, re.M).groups()
        assert float(first) == RATIOS[f"ImageNet {task.lower()}, first epoch"]
        assert float(later) == RATIOS[f"ImageNet {task.lower()}, later epochs"]
