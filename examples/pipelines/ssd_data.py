"""Generates a dataset in COCO's format for ssd.py, with about 7 boxes an image as COCO has."""

import argparse
import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from pictures import CLASSES, draw_picture

NAMES = list(CLASSES)


def invent_objects(size: tuple[int, int], rng: np.random.Generator) -> list[dict[str, Any]]:
    """Mostly small ones."""
    objects = []
    for _ in range(rng.geometric(1 / 7)):
        shares = np.exp(rng.uniform(-3.2, -0.1) + rng.normal(0, 0.3, 2)).clip(0.02, 0.95)
        extents = np.ceil(shares * size).astype(int)
        box = [*rng.integers(0, np.maximum(size - extents, 1)).tolist(), *extents.tolist()]
        objects.append({"bbox": box, "category_id": 1 + int(rng.integers(len(NAMES)))})
    return objects


def draw_objects(picture: Image.Image, objects: list[dict[str, Any]]) -> None:
    draw = ImageDraw.Draw(picture)
    for item in objects:
        x, y, width, height = item["bbox"]
        colour = CLASSES[NAMES[item["category_id"] - 1]]
        draw.ellipse((x, y, x + width - 1, y + height - 1), outline=colour, width=4)


def generate(folder: Path, count: int, photographs: list[Path]) -> None:
    """The same on every call. Photographs are copied as they are, so their boxes mean nothing."""
    rng = np.random.default_rng(0)
    (folder / "images").mkdir(parents=True, exist_ok=True)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for index in range(count):
        path = folder / "images" / f"{index:06}.jpg"
        if photographs:
            shutil.copyfile(photographs[index % len(photographs)], path)
        with Image.open(path) if photographs else draw_picture(rng.choice(NAMES), rng) as picture:
            width, height = picture.size
            objects = invent_objects(picture.size, rng)
            if not photographs:
                draw_objects(picture, objects)
                picture.save(path, quality=92)
        images.append({"id": index, "file_name": path.name, "width": width, "height": height})
        for item in objects:
            annotations.append({"id": len(annotations), "image_id": index, "iscrowd": 0, **item})
    categories = [{"id": index, "name": name} for index, name in enumerate(NAMES, start=1)]
    document = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "annotations.json").write_text(json.dumps(document))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--photographs", type=Path, help="a folder of JPEG files to use")
    options = parser.parse_args()
    photographs = []
    if options.photographs:
        paths = options.photographs.rglob("*")
        photographs = sorted(path for path in paths if path.suffix.lower() in (".jpg", ".jpeg"))
        if not photographs:
            parser.error(f"there are no JPEG files under {options.photographs}")
    generate(options.folder, options.count, photographs)


if __name__ == "__main__":
    main()
