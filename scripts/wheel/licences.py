"""Finds all code of others in a wheel, bundled or compiled in, and gathers its licences.

What is there is read from the build. Only the names of the licences come from a table, which
refuses anything that nobody has looked at.
"""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TABLE = Path(__file__).with_name("licences.txt")
COMMON_LICENCES = Path("/usr/share/common-licenses")
CUDA_RUNTIME = "libcudart.so.13"
# The wheel uses the machine's own copies, and their headers may be compiled in without a notice.
SYSTEM_PACKAGES = re.compile(r"glibc|linux|gcc-\d+|llvm-toolchain-\d+|python3\.\d+")
# The toolkit's open-source libraries, by the folder of their headers.
TOOLKIT_LIBRARIES = {"cub": "cub", "thrust": "thrust", "cuda": "libcudacxx", "nvtx3": "nvtx"}

INTRODUCTION = """\
Code of others in this wheel. Each library's copyright notices and licence are in the file of its
name, and the licences to which those refer are in common-licenses. Such a file covers its whole
source package, so it may also name the licences of tools and scripts that are not in the wheel.

But for pybind11 and the parts of CUDA, they are packages of {system}, where
`apt-get source NAME=VERSION` gives their source. Some were built from it with fewer features, by
scripts/wheel/lean_libraries.sh in Stoker's source. Those under the LGPL are separate files in
stoker.libs, and you may replace them with your own builds.

"""


@dataclass
class Part:
    name: str
    version: str
    notices: str
    #: Its files in stoker.libs. With none, it is compiled in.
    libraries: list[str] = field(default_factory=list)


def output_of(*command: object) -> str:
    return subprocess.run([*map(str, command)], capture_output=True, text=True).stdout


def owners_of(patterns: Iterable[str]) -> dict[str, str]:
    """For each installed file that matches, the binary package that it belongs to."""
    lines = output_of("dpkg-query", "--search", *patterns).splitlines()
    pairs = (line.split(": ", 1) for line in lines if not line.startswith("diversion"))
    return {path: packages.split(",")[0] for packages, path in pairs}


def installed_part(package: str) -> Part:
    fields = "--showformat=${source:Package} ${source:Version}"
    name, version = output_of("dpkg-query", "--show", fields, package).split()
    folder = Path("/usr/share/doc", package.partition(":")[0])
    files = [folder / "copyright", *sorted(folder.glob("NOTICE"))]
    return Part(name, version, "\n".join(file.read_text(errors="replace") for file in files))


def rebuilt_part(folder: Path) -> Part:
    debian = folder / "source" / "debian"
    version = output_of("dpkg-parsechangelog", "-l", debian / "changelog", "-S", "Version").strip()
    return Part(folder.name, version, (debian / "copyright").read_text(errors="replace"))


def bundled_parts(bundled: Path, lean: Path) -> Iterator[Part]:
    # auditwheel has put a hash into each name.
    names = {re.sub(r"-[0-9a-f]{8}\.", ".", file.name): file.name for file in bundled.iterdir()}
    owners = owners_of(f"*/{name}" for name in names)
    packages = {Path(path).name: package for path, package in owners.items()}
    for name, name_in_wheel in sorted(names.items()):
        if rebuilt := next(lean.glob(f"*/lib/{name}"), None):
            part = rebuilt_part(rebuilt.parents[1])
        elif name in packages:
            part = installed_part(packages[name])
        else:
            sys.exit(f"No package has {name}, so its licence is unknown. Link the system's copy.")
        part.libraries.append(name_in_wheel)
        yield part


def foreign_headers(build: Path) -> set[Path]:
    """All that the compilers read, but for Stoker's and Python's own."""
    lines = output_of("ninja", "-C", build, "-t", "deps").splitlines()
    paths = {line.strip() for line in lines if line.startswith(" ")}
    if not paths:
        sys.exit(f"Ninja has no record of the headers that were compiled in {build}.")
    headers = {Path(os.path.realpath(build / path)) for path in paths}
    pythons = {header.parent for header in headers if header.name == "Python.h"}
    return {
        header
        for header in headers
        if not any(map(header.is_relative_to, [ROOT, *pythons])) or is_pybind11(header)
    }


def is_pybind11(header: Path) -> bool:
    return header.is_relative_to(Path(sysconfig.get_path("purelib"), "pybind11").resolve())


def pybind11_part() -> Part:
    package = importlib.metadata.distribution("pybind11")
    files = [file for file in package.files or [] if file.name == "LICENSE"]
    return Part("pybind11", package.version, files[0].read_text())


def toolkit_parts(runtime: Path, headers: set[Path]) -> Iterator[Part]:
    api = next(header for header in headers if header.name == "cuda_runtime_api.h")
    number = int(re.findall(r"#define +CUDART_VERSION +(\d+)", api.read_text())[0])
    version = f"{number // 1000}.{number % 1000 // 10}"
    # As NVIDIA's installer, its wheels and its Debian packages lay it out.
    patterns = ["EULA.txt", "**/nvidia_cuda_runtime-*.dist-info/licenses/License.txt"]
    found = (file for root in runtime.parents[1:4] for p in patterns for file in root.glob(p))
    if package := next(iter(owners_of([str(runtime)]).values()), None):
        agreement = installed_part(package).notices
    elif file := next(found, None):
        agreement = file.read_text(errors="replace")
    else:
        sys.exit(f"The licence of {runtime} was not found. Put the toolkit's EULA.txt beside lib.")
    yield Part("cuda-runtime", version, agreement, [CUDA_RUNTIME])

    # These have no file of their licence, but each header begins with it.
    for folder, name in TOOLKIT_LIBRARIES.items():
        roots = [api.parent / folder, api.parent / "cccl" / folder]
        texts = [h.read_text() for h in headers if any(map(h.is_relative_to, roots))]
        comments = {m[0] for t in texts if (m := re.match(r"/\*.*?\*/|(//[^\n]*\n)+", t, re.S))}
        if texts:
            apache = f"The Apache License is in {COMMON_LICENCES}/Apache-2.0."
            yield Part(name, f"CUDA {version}", "\n\n".join([*sorted(comments), apache]))


def compiled_parts(build: Path, cuda_runtime: Path | None) -> Iterator[Part]:
    headers = foreign_headers(build)
    yield pybind11_part()
    headers = {header for header in headers if not is_pybind11(header)}
    if cuda_runtime:
        yield from toolkit_parts(cuda_runtime, headers)
        toolkit = next(h.parent for h in headers if h.name == "cuda_runtime_api.h")
        headers = {header for header in headers if not header.is_relative_to(toolkit)}
    owners = owners_of(map(str, headers))
    if unknown := sorted(str(header) for header in headers if str(header) not in owners):
        sys.exit(f"No package has {unknown[0]}, so its licence is unknown. Use the system's copy.")
    parts = map(installed_part, sorted(set(owners.values())))
    yield from (part for part in parts if not SYSTEM_PACKAGES.fullmatch(part.name))


def find_parts(bundled: Path, build: Path, lean: Path, cuda_runtime: Path | None) -> list[Part]:
    parts: dict[str, Part] = {}
    for part in [*bundled_parts(bundled, lean), *compiled_parts(build, cuda_runtime)]:
        if (first := parts.setdefault(part.name, part)) is not part:
            first.libraries += part.libraries
    return [parts[name] for name in sorted(parts)]


def licences_of(parts: list[Part]) -> dict[str, str]:
    """Stops at a part that the table lacks, or that it has under the GPL."""
    rows = (line for line in TABLE.read_text().splitlines() if line and not line.startswith("#"))
    table = dict(row.split(maxsplit=1) for row in rows)
    if unknown := [part.name for part in parts if part.name not in table]:
        sys.exit(
            f"The wheel would hold {', '.join(unknown)}. Read the licence of each, and add it to "
            f"{TABLE} or leave it out in lean_libraries.sh."
        )
    if refused := [part.name for part in parts if re.search(r"\bA?GPL", table[part.name])]:
        sys.exit(f"The wheel would hold {', '.join(refused)}, under the GPL. It must be left out.")
    return table


def write(parts: list[Part], folder: Path) -> list[Path]:
    """Writes each part's notices and a list of all, and returns the files."""
    licences = licences_of(parts)
    (folder / COMMON_LICENCES.name).mkdir(parents=True)
    system = re.findall(r'PRETTY_NAME="(.*)"', Path("/etc/os-release").read_text())[0]
    index = INTRODUCTION.format(system=system)
    for part in parts:
        (folder / f"{part.name}.txt").write_text(part.notices)
        for common in COMMON_LICENCES.iterdir():
            if re.search(rf"common-licenses/{re.escape(common.name)}(?![-.]?\w)", part.notices):
                shutil.copy(common, folder / COMMON_LICENCES.name)
        place = ", ".join(part.libraries) or "compiled in"
        index += f"{part.name} {part.version}\n    {licences[part.name]}\n    {place}\n"
    (folder / "README.txt").write_text(index)
    return sorted(file for file in folder.rglob("*") if file.is_file())
