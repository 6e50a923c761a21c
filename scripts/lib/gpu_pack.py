"""Packs what scripts/gpu-report needs, laid out as in the checkout, for a machine with a GPU."""

import argparse
import lzma
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from gpu_report import BENCHMARK, BUILD, ROOT, TEST_PROGRAMS

NAME = "stoker-gpu-report"
SIZE_LIMIT = 50_000_000
# Several binaries hold the same kernels, which only a window as long as all of them can merge.
COMPRESSION = {"id": lzma.FILTER_LZMA2, "preset": 1, "dict_size": 128 << 20}
SOURCES = ["scripts", "examples", "benchmarks/gpu", "tests/python", "pyproject.toml"]
BINARIES = [*TEST_PROGRAMS, BENCHMARK, BUILD / "examples/trainer"]
# These go with the machine's own programs, and any later version of them will do.
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|stoker\w*)\.so")


def libraries_of(binary: Path) -> dict[str, Path]:
    listing = subprocess.check_output(["ldd", binary], text=True)
    found = re.findall(r"(\S+) => (/.*) \(0x", listing)
    return {name: Path(path) for name, path in found if not SYSTEM_LIBRARIES.match(name)}


def copy(source: Path, pack: Path) -> None:
    target = pack / source.relative_to(ROOT)
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)


def build_module(python: str) -> list[Path]:
    """The extension module for another interpreter. It uses the same libstoker.so."""
    tag = "import sys; print(sys.implementation.cache_tag)"
    folder = ROOT / "build" / subprocess.check_output([python, "-c", tag], text=True).strip()
    pybind11 = subprocess.check_output([sys.executable, "-m", "pybind11", "--cmakedir"], text=True)
    options = [f"-DPython_EXECUTABLE={shutil.which(python)}", f"-Dpybind11_DIR={pybind11.strip()}"]
    for command in (
        ["cmake", "--preset", "release", "-B", str(folder), *options],
        ["cmake", "--build", str(folder), "--target", "stoker_python"],
    ):
        subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return list(folder.glob("python/stoker/_native*.so"))


def main() -> None:
    parser = argparse.ArgumentParser("scripts/gpu-report --pack")
    parser.add_argument("file", type=Path)
    parser.add_argument("--python", nargs="+", default=[])
    arguments = parser.parse_args()
    for binary in BINARIES:
        if not binary.exists():
            parser.exit(1, f"There is no {binary}. Run ./scripts/test gpu, with CUDA Toolkit 13.\n")
    for python in arguments.python:
        if not shutil.which(python):
            parser.error(f"there is no interpreter {python}")

    with tempfile.TemporaryDirectory() as scratch:
        pack = Path(scratch, NAME)
        own = [*BINARIES, *BUILD.glob("libstoker*.so.*"), BUILD / "python"]
        for source in [*(ROOT / name for name in SOURCES), *own]:
            copy(source, pack)
        for python in arguments.python:
            for module in build_module(python):
                shutil.copy(module, pack / (BUILD / "python/stoker").relative_to(ROOT))
        (pack / "lib").mkdir()
        for binary in BINARIES:
            for name, library in libraries_of(binary).items():
                shutil.copy(library, pack / "lib" / name)
        with (
            lzma.open(arguments.file, "wb", filters=[COMPRESSION]) as file,
            tarfile.open(fileobj=file, mode="w") as archive,
        ):
            archive.add(pack, NAME)

    size = arguments.file.stat().st_size
    print(f"{arguments.file}: {size / 1e6:.1f} MB")
    if size > SIZE_LIMIT:
        parser.exit(1, f"That is over the {SIZE_LIMIT / 1e6:.0f} MB that a pack may have.\n")


if __name__ == "__main__":
    main()
