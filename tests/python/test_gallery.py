import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]


def test_the_gallery_is_up_to_date(tmp_path):
    command = [sys.executable, "-B", ROOT / "scripts/gallery/make.py", tmp_path]
    made = subprocess.run(command, check=False, capture_output=True, text=True)
    assert made.returncode == 0, made.stderr
    advice = "run .venv/bin/python scripts/gallery/make.py"
    assert (tmp_path / "gallery.md").read_text() == (ROOT / "docs/gallery.md").read_text(), advice
    stored = sorted((ROOT / "docs/gallery").iterdir())
    assert [path.name for path in stored] == sorted(
        p.name for p in (tmp_path / "gallery").iterdir()
    )
    for path in stored:
        old, new = (
            np.asarray(Image.open(p), float) for p in (path, tmp_path / "gallery" / path.name)
        )
        assert np.abs(old - new).mean() < 3, f"{path.name}: {advice}"
