"""Generates a small dataset: JPEG files of about ImageNet's dimensions, a folder for each class."""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

CLASSES = {
    "blue": (50, 90, 210),
    "green": (50, 160, 70),
    "orange": (240, 140, 40),
    "pink": (240, 130, 190),
    "purple": (130, 60, 180),
    "red": (210, 45, 45),
    "teal": (30, 170, 175),
    "yellow": (235, 215, 60),
}
SIZES = [(500, 375), (500, 333), (375, 500), (640, 480)]


def draw_picture(name: str, rng: np.random.Generator) -> Image.Image:
    """Shapes in shades of the class's colour, and its name, which shows crops and mirroring."""

    def shade() -> tuple[int, ...]:
        return tuple(np.clip(CLASSES[name] + rng.integers(-60, 60, 1), 0, 255).tolist())

    width, height = SIZES[rng.integers(len(SIZES))]
    picture = Image.new("RGB", (width, height), shade())
    draw = ImageDraw.Draw(picture)
    for _ in range(25):
        x, y, radius, sides = rng.integers([0, 0, 15, 3], [width, height, 80, 9]).tolist()
        draw.regular_polygon((x, y, radius), sides, rng.uniform(0, 360), fill=shade())
    font = ImageFont.load_default(width // 5)
    draw.text((width / 2, height / 2), name, "white", font, anchor="mm")

    # Grain makes the file about as costly to decode as a photograph.
    grain = rng.integers(-12, 13, (height, width, 1), np.int16)
    return Image.fromarray(np.clip(np.asarray(picture) + grain, 0, 255).astype(np.uint8))


def generate(folder: Path, count: int) -> None:
    """Writes `count` pictures, the same on every call."""
    rng = np.random.default_rng(0)
    for index in range(count):
        name = list(CLASSES)[index % len(CLASSES)]
        (folder / name).mkdir(parents=True, exist_ok=True)
        draw_picture(name, rng).save(folder / name / f"{index:05}.jpg", quality=92)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=256)
    arguments = parser.parse_args()
    generate(arguments.folder, arguments.count)
