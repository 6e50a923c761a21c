import sys
from pathlib import Path

import stoker

root = "photos"
Path("some_library.py").write_text("import nvidia.dali.fn as fn\n")


def afterwards():
    assert globals()["images"].shape() == [(3, 224, 224)] * 2
    assert sys.modules["some_library"].fn is stoker.fn
