"""Compares the first epoch over HTTP, with a delay added to every answer, with the local one.

    .venv/bin/python benchmarks/readers/remote.py JPEG_FOLDER

The JPEGs are repeated, each copy with bytes of its own, in class folders and in tars. They go
through ImageNet's training pipeline, shuffled. Each run is a new process with empty caches, local
and remote runs take turns, and the table gives the medians. The server shares the CPUs.
"""

import argparse
import io
import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

BATCH_SIZE, CLASSES, SHARDS = 32, 20, 8


def write_dataset(photos: list[Path], count: int, root: Path) -> None:
    for shard in range(SHARDS):
        with tarfile.open(root / f"{shard}.tar", "w") as archive:
            for index in range(shard, count, SHARDS):
                original = photos[index % len(photos)].read_bytes()
                # A comment makes each copy new to the JPEG index.
                jpeg = original[:2] + b"\xff\xfe\x00\x0a%08d" % index + original[2:]
                path = root / "folder" / f"class{index % CLASSES}" / f"{index}.jpg"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(jpeg)
                for extension, content in {"jpg": jpeg, "cls": b"%d" % (index % CLASSES)}.items():
                    member = tarfile.TarInfo(f"{index}.{extension}")
                    member.size = len(content)
                    archive.addfile(member, io.BytesIO(content))
    os.sync()


def first_epoch(kind: str, root: str, threads: int) -> dict[str, float]:
    """Seconds to open the dataset, and to go through it once."""
    import stoker
    from stoker import fn

    start = time.perf_counter()
    pipe = stoker.Pipeline(batch_size=BATCH_SIZE, num_threads=threads, device_id=None, seed=1)
    with pipe:
        if kind == "folder":
            jpegs, labels = fn.readers.file(
                file_root=f"{root}/folder", random_shuffle=True, name="reader"
            )
        else:
            paths = [f"{root}/{shard}.tar" for shard in range(SHARDS)]
            jpegs, labels = fn.readers.webdataset(
                paths=paths, ext=["jpg", "cls"], random_shuffle=True, name="reader"
            )
        images = fn.decoders.image_random_crop(jpegs, random_area=[0.08, 1.0])
        images = fn.crop_mirror_normalize(
            fn.resize(images, size=[224, 224]),
            mirror=fn.random.coin_flip(),
            mean=[124.0, 116.0, 104.0],
            std=[58.0, 57.0, 57.0],
        )
        pipe.set_outputs(images, labels)
    pipe.build()
    opened = time.perf_counter()
    for _ in range(pipe.reader_meta("reader")["epoch_size"] // BATCH_SIZE):
        pipe.run()
    return {"open": opened - start, "epoch": time.perf_counter() - opened}


def measure(kind: str, root: str, threads: int) -> dict[str, float]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("STOKER_")}
    with tempfile.TemporaryDirectory() as home:
        environment |= {"HOME": home, "XDG_CACHE_HOME": home, "no_proxy": "127.0.0.1"}
        command = [sys.executable, __file__, root, "--only", kind, "--threads", str(threads)]
        result: dict[str, float] = json.loads(subprocess.check_output(command, env=environment))
    return result


def compare(kind: str, roots: list[str], options: argparse.Namespace) -> None:
    rounds = [
        [measure(kind, root, options.threads) for root in roots] for _ in range(options.rounds)
    ]
    local, remote = (
        {part: statistics.median(run[part] for run in runs) for part in ("open", "epoch")}
        for runs in zip(*rounds, strict=True)
    )
    print(
        f"| {kind} | {options.count / local['epoch']:.0f} | {options.count / remote['epoch']:.0f} "
        f"| {local['epoch'] / remote['epoch']:.0%} | {local['open']:.2f} | {remote['open']:.2f} "
        f"| {sum(local.values()) / sum(remote.values()):.0%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--count", type=int, default=6400, help="images in an epoch")
    parser.add_argument("--delay", type=float, default=30, help="milliseconds")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=["folder", "tars"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.only:
        print(json.dumps(first_epoch(options.only, options.folder, options.threads)))
        return
    photos = sorted(Path(options.folder).rglob("[!.]*.[jJ][pP]*[gG]"))
    if not photos:
        sys.exit(f'error: there are no JPEG files in "{options.folder}"')

    with tempfile.TemporaryDirectory() as root:
        write_dataset(photos, options.count, Path(root))
        script = Path(__file__).with_name("slow_server.py")
        command = [sys.executable, str(script), root, str(options.delay)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            assert server.stdout is not None
            url = f"http://127.0.0.1:{int(server.stdout.readline())}"
            print(
                "| | Local, images/s | Remote | Ratio | Local opening, s | Remote | With opening |"
            )
            print("|---|---|---|---|---|---|---|")
            for kind in ("folder", "tars"):
                compare(kind, [root, url], options)


if __name__ == "__main__":
    main()
