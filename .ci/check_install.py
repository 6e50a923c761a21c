"""Checks that the installed package holds all that it should, and nothing else.

Usage, with the interpreter that it is installed for: check_install.py CHECKOUT [--repaired]
"""

import importlib.metadata
import re
import subprocess
import sys
from pathlib import Path

import stoker

BUILT = re.compile(r"stoker/(include/.*\.(h|cuh)|cmake/.*|libstoker\w*\.so[.\d]+|_native\..*\.so)")
# All that manylinux lets a wheel take from the system, of what Stoker uses.
SYSTEM = re.compile(r"(ld-linux.*|lib(c|dl|gcc_s|m|mvec|pthread|rt|stdc\+\+|z))\.so.*")


def check_files(checkout: Path, files: set[str]) -> None:
    listing = ["git", "ls-files", "stoker"]
    sources = {
        *subprocess.check_output(listing, cwd=checkout / "python_bindings", text=True).split()
    }
    needed = {*sources, "stoker/include/stoker/stoker.h", "stoker/cmake/StokerConfig.cmake"}
    stray = [f for f in files - sources if f.startswith("stoker/") and not BUILT.fullmatch(f)]
    stray += [f for f in files if not re.match(r"stoker(\.libs|-.*\.dist-info)?/|\.\./", f)]
    if stray or needed - files:
        sys.exit(f"missing: {sorted(needed - files)}; stray: {sorted(stray)}")


def check_libraries_are_bundled(package: Path) -> None:
    for binary in package.glob("*.so*"):
        listing = subprocess.check_output(["ldd", binary], text=True)
        for name, path in re.findall(r"(\S+) => (.*?)(?: \(0x.*)?$", listing, re.MULTILINE):
            if not (SYSTEM.fullmatch(name) or Path(path).resolve().is_relative_to(package.parent)):
                sys.exit(f"{binary.name} takes {name} from outside the wheel: {path}")


def check_licences(packages: Path, files: set[str]) -> None:
    (folder,) = packages.glob("stoker-*.dist-info/licenses/third-party")
    index = (folder / "README.txt").read_text()
    bundled = [Path(file).name for file in files if file.startswith("stoker.libs/")]
    unlisted = [name for name in bundled if name not in index]
    # These leave no file of their own in the wheel.
    headers = [
        "dlpack",
        "kissfft",
        "libarchive",
        "nlohmann-json3",
        "pybind11",
        "rapidjson",
        "xxhash",
    ]
    unlisted += [name for name in headers if not (folder / f"{name}.txt").exists()]
    if unlisted:
        sys.exit(f"the wheel has no licence for {unlisted}")


def main() -> None:
    package = Path(stoker.__file__).resolve().parent
    if not package.is_relative_to(Path(sys.prefix).resolve()):
        sys.exit(f"stoker was imported from {package}, not from {sys.prefix}")
    files = {
        str(file) for file in importlib.metadata.files("stoker") or [] if file.suffix != ".pyc"
    }
    check_files(Path(sys.argv[1]), files)
    if "--repaired" in sys.argv:
        check_libraries_are_bundled(package)
        check_licences(package.parent, files)


if __name__ == "__main__":
    main()
