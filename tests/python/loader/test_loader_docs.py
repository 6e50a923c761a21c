"""Runs the code of the manual's pages, each as one program."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import write_photos

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("README.md", "torch.Size([20, 3, 224, 224]) torch.Size([20, 1])"),
        ("docs/loader.md", "40 samples at"),
        ("docs/from-dataloader.md", "torch.Size([4, 8]) torch.Size([4])"),
    ],
)
def test_the_code_runs(tmp_path, page, expected):
    write_photos(tmp_path / "photos", 20)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    (tmp_path / "page.py").write_text("\n".join(blocks))
    command = [sys.executable, "-W", "error", "page.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert expected in result.stdout
