"""Makes a wheel self-contained: its libraries, the CUDA runtime, and the licences of both."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import licences
from licences import CUDA_RUNTIME


def run(tool: str, *arguments: object) -> str:
    command = [sys.executable, "-m", tool, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{tool} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def cuda_runtime_of(build: Path) -> Path | None:
    """The file that the build linked, if it has the GPU stage."""
    for line in (build / "CMakeCache.txt").read_text().splitlines():
        name, _, value = line.partition("=")
        if name == "CUDA_cudart_LIBRARY:FILEPATH":
            return Path(value).resolve()
    return None


def declare_licences(info: Path, files: list[Path]) -> None:
    metadata = info / "METADATA"
    lines = "".join(f"License-File: {file.relative_to(info / 'licenses')}\n" for file in files)
    own = "License-File: LICENSE\n"
    metadata.write_text(metadata.read_text().replace(own, own + lines, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--build", type=Path, required=True, help="CMake's folder for the wheel")
    parser.add_argument("--lean", type=Path, required=True, help="the rebuilt libraries")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Plugins, PyTorch and the tests' stand-in share the CUDA runtime by its name, so it cannot
        # be renamed as the others are. Nor does its licence allow a change.
        options = ["--exclude", CUDA_RUNTIME, "--zip-compression-level", 0, "--wheel-dir", scratch]
        run("auditwheel", "repair", *options, arguments.wheel)
        (repaired,) = scratch.glob("*.whl")
        run("wheel", "unpack", repaired, "--dest", scratch)
        (info,) = scratch.glob("*/*.dist-info")
        bundled = info.parent / "stoker.libs"

        cuda_runtime = cuda_runtime_of(arguments.build)
        parts = licences.find_parts(bundled, arguments.build, arguments.lean, cuda_runtime)
        declare_licences(info, licences.write(parts, info / "licenses" / "third-party"))
        if cuda_runtime:
            shutil.copy(cuda_runtime, bundled / CUDA_RUNTIME)
        run("wheel", "pack", info.parent, "--dest-dir", arguments.out)

    wheel = arguments.out / repaired.name
    stage = "with" if cuda_runtime else "WITHOUT"
    print(f"{wheel}: {wheel.stat().st_size / 1e6:.1f} MB, {stage} the GPU stage")


if __name__ == "__main__":
    main()
