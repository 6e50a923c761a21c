"""Makes docs/dali-coverage.md: which of DALI's operators and other names Stoker has."""

import textwrap
from collections.abc import Iterable, Sequence

from stoker import _dali_names, _native, fn

_INTRODUCTION = """\
# DALI coverage

<!-- Written by scripts/generate. Do not edit. -->

{summary}

Each function of `fn` also has a class in [`ops`](older-api.md#operator-classes).
[Moving from DALI](from-dali.md) lists where results differ.

| In the GPU column | Meaning |
|---|---|
| yes | It runs on the GPU |
| mixed | With `device="mixed"` it takes host data, and its outputs are on the GPU |
| uploaded | With `device="gpu"` it runs on the CPU, and its outputs are uploaded |
| no | It takes and gives host data only |
"""


def gpu_support(name: str) -> str:
    if name not in _native.operator_names():  # It is written in Python, and moves data itself.
        return "uploaded"
    schema = _native.describe_operator(name)
    if schema["runs_on_gpu"]:
        return "yes"
    if schema["allows_mixed"]:
        return "mixed"
    return "uploaded" if schema["min_inputs"] == 0 else "no"


def _section(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join([f"## {title}", "", *lines, ""])


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))


def _old_names(name: str) -> list[str]:
    return [old for old, current in _dali_names.OLD_NAMES.items() if current == name]


def _by_advice(advice: dict[str, str]) -> list[tuple[str, str]]:
    groups: dict[str, list[str]] = {}
    for name, text in advice.items():
        groups.setdefault(text, []).append(name)
    return sorted((_names(names), text[0].upper() + text[1:]) for text, names in groups.items())


def make_page() -> str:
    own = fn._namespace.members.keys()
    shared = sorted(own & set(_dali_names.OPERATORS))
    missing = sorted(set(_dali_names.OPERATORS) - own)
    extra = sorted(own - {*_dali_names.OPERATORS, *_dali_names.OLD_NAMES})
    summary = (
        f"Stoker has {len(shared)} of the {len(_dali_names.OPERATORS)} operators of DALI "
        f"{_dali_names.VERSION}, not counting older names, and {len(extra)} of its own. All run on "
        "the CPU. Using a name that is missing raises an error with the alternative given here."
    )
    alternatives = {
        each: _dali_names.alternative(name)
        for name in missing
        for each in (name, *_old_names(name))
    }
    return "\n".join(
        [
            _INTRODUCTION.format(summary=textwrap.fill(summary, 100)),
            _section(
                "Operators that both have",
                ["`fn`", "`ops`", "GPU", "Older names"],
                [
                    (
                        f"`{n}`",
                        f"`{_dali_names.class_path(n)}`",
                        gpu_support(n),
                        _names(_old_names(n)),
                    )
                    for n in shared
                ],
            ),
            _section("Missing operators", ["`fn`", "Alternative"], _by_advice(alternatives)),
            _section(
                "Other missing names",
                ["Below `nvidia.dali`", "Alternative"],
                _by_advice(_dali_names.OTHER_ALTERNATIVES),
            ),
            _section(
                "Operators that only Stoker has",
                ["`fn`", "`ops`", "GPU"],
                [(f"`{n}`", f"`{_dali_names.class_path(n)}`", gpu_support(n)) for n in extra],
            ),
        ]
    )
