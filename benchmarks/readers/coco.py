"""Opens a generated COCO file of train2017's size in Stoker and in DALI.

    .venv/bin/python benchmarks/readers/coco.py --dali ~/peers/dali/bin/python

Each run is a fresh process that builds a pipeline and takes one batch. Memory is the growth of its
peak resident size. The two take turns, and each figure is a median.
"""

import argparse
import importlib
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

IMAGES, ANNOTATIONS, CATEGORIES = 118_287, 860_001, 80
MODES = ["boxes", "polygon_masks", "pixelwise_masks"]


def segmentations(rng: random.Random) -> list[str]:
    """As in train2017, about one in a hundred is a crowd."""
    found = []
    for _ in range(990):
        polygon = [round(rng.uniform(0, 480), 2) for _ in range(2 * rng.randint(4, 53))]
        found.append(f'{json.dumps([polygon], separators=(",", ":"))},"iscrowd": 0')
    for _ in range(10):
        counts = [rng.randint(1, 400) for _ in range(700)]
        mask = {"counts": [*counts, 640 * 480 - sum(counts)], "size": [480, 640]}
        found.append(f'{json.dumps(mask, separators=(",", ":"))},"iscrowd": 1')
    return found


def write_dataset(folder: Path, scale: float) -> Path:
    rng = random.Random(0)
    ids = rng.sample(range(int(5 * IMAGES * scale)), int(IMAGES * scale))
    for number in sorted(ids)[:64]:
        (folder / f"{number:012}.jpg").write_bytes(b"not decoded")
    masks = segmentations(rng)
    with open(folder / "instances.json", "w") as file:
        file.write('{"images": [')
        for place, number in enumerate(ids):
            name = f"{number:012}.jpg"
            image = {"license": 3, "file_name": name, "coco_url": f"{'x' * 40}{name}"}
            image |= {"height": 480, "width": 640, "date_captured": "2013-11-14 11:18:45"}
            file.write(
                "," * (place > 0) + json.dumps(image | {"flickr_url": "x" * 64, "id": number})
            )
        file.write('],"annotations": [')
        for place in range(int(ANNOTATIONS * scale)):
            box = ",".join(f"{rng.uniform(1, 240):.2f}" for _ in range(4))
            file.write(
                f'{"," * (place > 0)}{{"segmentation": {rng.choice(masks)},'
                f'"area": {rng.uniform(1, 1e5)},"image_id": {rng.choice(ids)},"bbox": [{box}],'
                f'"category_id": {rng.randint(1, CATEGORIES)},"id": {place}}}'
            )
        categories = [{"id": n + 1, "name": f"class {n}"} for n in range(CATEGORIES)]
        file.write(f'],"categories": {json.dumps(categories)}}}')
    return folder / "instances.json"


def peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def measure(package: str, path: Path, mode: str) -> None:
    library = importlib.import_module(package)
    arguments = {"file_root": str(path.parent), "annotations_file": str(path)}
    masks = {} if mode == "boxes" else {mode: True}
    before, start = peak_megabytes(), time.perf_counter()
    pipe = library.Pipeline(batch_size=2, num_threads=1, device_id=None)
    with pipe:
        pipe.set_outputs(*library.fn.readers.coco(**arguments, **masks))
    pipe.build()
    pipe.run()
    print(time.perf_counter() - start, peak_megabytes() - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dali", help="a Python that has DALI")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the counts")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure[0], Path(options.measure[1]), options.measure[2])
        return

    pythons = {"stoker": sys.executable} | ({"nvidia.dali": options.dali} if options.dali else {})
    with tempfile.TemporaryDirectory() as folder:
        path = write_dataset(Path(folder), options.scale)
        print(f"{path.stat().st_size / 1e6:.0f} MB of JSON")
        for mode in options.modes:
            runs: dict[str, list[list[float]]] = {package: [] for package in pythons}
            for _ in range(options.rounds):
                for package, python in pythons.items():
                    command = [python, __file__, "--measure", package, str(path), mode]
                    runs[package].append(list(map(float, subprocess.check_output(command).split())))
            ours, *peers = (
                list(map(statistics.median, zip(*r, strict=True))) for r in runs.values()
            )
            line = f"{mode:16} {ours[0]:5.2f} s {ours[1]:5.0f} MB"
            for seconds, megabytes in peers:
                line += f"   DALI {seconds:5.2f} s {megabytes:5.0f} MB"
                line += f"   ratios {ours[0] / seconds:.2f} and {ours[1] / megabytes:.2f}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
