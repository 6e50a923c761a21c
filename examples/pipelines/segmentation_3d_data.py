"""Generates normalized scans for segmentation_3d.py, each with two organs and a few tumours."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

ORGAN, TUMOUR = 1, 2


def ellipsoid(shape: list[int], centre: Any, radii: Any) -> Any:
    """The centre and the radii are shares of the extents."""
    axes = np.ix_(*(np.linspace(0, 1, extent, dtype="float32") for extent in shape))
    places = zip(axes, centre.tolist(), radii.tolist(), strict=True)
    return sum(((axis - middle) / radius) ** 2 for axis, middle, radius in places) < 1


def generate(folder: Path, count: int, side: int) -> None:
    """The same on every call."""
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        shape = rng.integers(side, side * 5 // 4 + 1, 3).tolist()
        labels = np.zeros(shape, "uint8")
        for across in (0.28, 0.72):
            centre = rng.normal([0.5, 0.5, across], 0.04)
            labels[ellipsoid(shape, centre, rng.uniform(0.12, 0.22, 3))] = ORGAN
            for _ in range(rng.integers(0, 3)):
                place = rng.normal(centre, 0.07)
                labels[ellipsoid(shape, place, rng.uniform(0.02, 0.08, 3))] = TUMOUR
        image = 0.3 * rng.standard_normal(shape, "float32") + labels - 0.1
        np.save(folder / f"case_{index:03}_x.npy", image[None])
        np.save(folder / f"case_{index:03}_y.npy", labels[None])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=16)
    parser.add_argument("--side", type=int, default=160, help="the least extent of a scan")
    options = parser.parse_args()
    generate(options.folder, options.count, options.side)


if __name__ == "__main__":
    main()
