"""Writes a dataset for randaugment.py: JPEG files in a folder for each class."""

import argparse
import runpy
import shutil
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=384, help="how many pictures to draw")
    parser.add_argument("--photographs", type=Path, help="class folders to copy instead")
    options = parser.parse_args()
    if options.photographs:
        shutil.copytree(
            options.photographs, options.folder, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
    else:
        generate = runpy.run_path(str(Path(__file__).parent.parent / "pictures.py"))["generate"]
        generate(options.folder, options.count)


if __name__ == "__main__":
    main()
