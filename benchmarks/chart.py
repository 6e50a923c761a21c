"""Draws the README's chart from the figures in docs/performance.md.

python benchmarks/chart.py
"""

import math
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"

# Each bar's label, and how its row in docs/performance.md begins.
BARS = {
    "ImageNet training, first epoch": "Training, first epoch",
    "ImageNet training, later epochs": "Training, later epochs",
    "ImageNet validation, first epoch": "Validation, first epoch",
    "ImageNet validation, later epochs": "Validation, later epochs",
    "ImageNet with RandAugment": "ImageNet with RandAugment",
    "SSD detection": "SSD detection",
    "3D segmentation": "3D segmentation",
    "Speech": "Speech",
}
TITLE = "Samples a second on two CPU threads, as a multiple of DALI 1.53's"
WIDTH, LEFT, RIGHT, TOP, ROW, BOTTOM = 740, 260, 60, 48, 28, 32


def ratios(page: str) -> dict[str, float]:
    """For each bar, the "Ratio" of the first row that begins with its words."""
    found: dict[str, float] = {}
    header: list[str] = []
    for line in page.splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        header = (header or cells) if cells else []
        for label, start in BARS.items():
            if "Ratio" in header and cells[0].startswith(start):
                found.setdefault(label, float(cells[header.index("Ratio")]))
    if missing := [start for label, start in BARS.items() if label not in found]:
        raise SystemExit(f"error: no table with a Ratio column has a row for {missing}")
    return {label: found[label] for label in BARS}


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{escape(words, quote=False)}</text>'


def drawing(bars: dict[str, float]) -> str:
    unit = (WIDTH - LEFT - RIGHT) // math.ceil(max(bars.values()))
    axis = TOP + ROW * len(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{axis + BOTTOM}"'
        ' font-family="sans-serif" font-size="13" fill="#1f2328">',
        # Opaque, so that it reads on a dark page too.
        '<rect width="100%" height="100%" rx="6" fill="white"/>',
        _text(16, 28, TITLE, 'font-size="15" font-weight="bold"'),
    ]
    for row, (label, ratio) in enumerate(bars.items()):
        top, length = TOP + ROW * row, round(unit * ratio)
        parts += [
            _text(LEFT - 10, top + 15, label, 'text-anchor="end"'),
            f'<rect x="{LEFT}" y="{top}" width="{length}" height="20" fill="#e8590c"/>',
            _text(LEFT + length + 6, top + 15, f"{ratio:.1f}", 'font-weight="bold"'),
        ]
    parts += [
        f'<path d="M{LEFT + unit} {TOP - 4}V{axis}" stroke="#1f2328" stroke-dasharray="4 3"/>',
        _text(LEFT + unit, axis + 16, "DALI = 1", 'text-anchor="middle"'),
        "</svg>\n",
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    figures = ratios((DOCS / "performance.md").read_text(encoding="utf-8"))
    (DOCS / "speed.svg").write_text(drawing(figures), encoding="utf-8")
