"""Writes every file that is made from the operators' schemas."""

from pathlib import Path

import dali_coverage
import operator_reference
import operator_stubs

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "python_bindings" / "stoker"


def wanted() -> dict[Path, str]:
    return {
        ROOT / "docs" / "dali-coverage.md": dali_coverage.make_page(),
        **{ROOT / "docs" / name: text for name, text in operator_reference.make_pages().items()},
        **{PACKAGE / name: text for name, text in operator_stubs.make_stubs().items()},
    }


def present() -> dict[Path, str]:
    paths = [
        *(ROOT / "docs" / name for name in ("dali-coverage.md", "operators.md")),
        *ROOT.glob("docs/operators/*.md"),
        *(path for name in ("fn", "eager", "ops") for path in (PACKAGE / name).rglob("*.pyi")),
    ]
    return {path: path.read_text(encoding="utf-8") for path in paths if path.exists()}


def main() -> None:
    old, new = present(), wanted()
    for path in sorted(old.keys() - new.keys()):
        path.unlink()
        print("Removed", path.relative_to(ROOT))
    for path, text in new.items():
        if old.get(path) != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            print("Wrote", path.relative_to(ROOT))


if __name__ == "__main__":
    main()
