"""Writes docs/gallery.md and its pictures: .venv/bin/python scripts/gallery/make.py [FOLDER]"""

import re
import sys
from pathlib import Path
from typing import Any

import drawing
import entries
import numpy as np

from stoker import fn, pipeline_def, types
from stoker.auto_aug.auto_augment import auto_augment
from stoker.auto_aug.rand_augment import rand_augment
from stoker.auto_aug.trivial_augment import trivial_augment_wide

SECTIONS = {**entries.IMAGES, "Audio": entries.AUDIO}
CODES = [code for codes in SECTIONS.values() for code in codes]
HEADER = """# Gallery

`scripts/gallery/make.py` makes this page, by running each line on a drawn picture or a synthesized
note. `help(fn.rotate)` describes an operator's arguments.
"""


@pipeline_def(batch_size=2, seed=2)
def everything() -> Any:
    policies = (auto_augment, rand_augment, trivial_augment_wide)
    names = {
        "fn": fn,
        "types": types,
        **{policy.__name__: policy for policy in policies},
        "image": fn.external_source(
            lambda: [drawing.scene(False), drawing.scene(True)], layout="HWC"
        ),
        "label": fn.external_source(lambda: np.arange(2, dtype=np.int32)),
        "audio": fn.external_source(lambda: [drawing.sound()] * 2),
    }
    outputs = []
    for code in CODES:
        name, _, expression = code.rpartition(" = ")
        names[name] = eval(expression, names)
        outputs.append(names[name])
    return outputs


def main() -> None:
    docs = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2] / "docs"
    (docs / "gallery").mkdir(parents=True, exist_ok=True)
    results = iter(everything().run())
    lines = [HEADER]
    for title, codes in SECTIONS.items():
        lines += [f"## {title}\n", "| Result | Code |", "|---|---|"]
        for code in codes:
            name = "-".join(re.findall(r"([\w.]+)\(", code) or [code]).replace("fn.", "")
            path = f"gallery/{name}.jpg"
            drawing.picture_of(np.array(next(results)[0])).save(
                docs / path, quality=85, subsampling=0
            )
            lines.append(f"| ![{name}]({path}) | `{code}` |")
        lines.append("")
    (docs / "gallery.md").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
