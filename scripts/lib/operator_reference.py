"""Makes docs/operators.md, and a page under docs/operators/ for each group of operators."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from inspect import Parameter as Kind

from dali_coverage import gpu_support
from operator_catalog import Operator, Parameter, operators

from stoker import _dali_names, eager

_HEADING = "<!-- Written by scripts/generate. Do not edit. -->"
_UNGROUPED = "general"
_INTRODUCTION = f"""\
# Operator reference

{_HEADING}

Each of these {{count}} operators is a function of `stoker.fn` and a class of
[`stoker.ops`](older-api.md#operator-classes). Those marked so are also in
[`stoker.eager`](eager.md). `help(fn.resize)` and an editor's completion give the same text.

- Inputs go by position, and may be nodes or constants. A list of nodes applies the operator to
  each, with the same random numbers.
- Arguments go by keyword, and None stands for the default. One whose type ends in "or a node" may
  differ for each sample.
- Every operator also takes `name`; `device` ("cpu", "gpu" or "mixed", by default that of its
  inputs); and `preserve`, which runs it even if no output needs it. `bytes_per_sample_hint`, and
  `seed` where nothing is random, are accepted and ignored.
- [DALI coverage](dali-coverage.md) explains the GPU column. [Tensor operators](tensor-operators.md)
  has arithmetic, subscripts and `stoker.math`.

The package has type stubs for all three modules, so type checkers report a misspelt operator or
argument. They do not know a plugin's operators, whose calls need `# type: ignore[attr-defined]`.
"""


def make_pages() -> dict[str, str]:
    """The text of each page, by its path under docs/."""
    every = operators()
    groups: dict[str, list[Operator]] = {_UNGROUPED: []}
    for op in every:
        groups.setdefault(op.path.partition(".")[0] if "." in op.path else _UNGROUPED, []).append(
            op
        )
    index = [_INTRODUCTION.format(count=len(every)).rstrip()]
    pages = {}
    for group, members in groups.items():
        page = f"operators/{group}.md"
        pages[page] = _join(_page(group, members))
        rows = [_index_row(op, page) for op in members]
        index += [f"## {_title(group)}", _table(["Operator", "Does", "GPU", "Eager"], rows)]
    return {"operators.md": _join(index), **pages}


def _title(group: str) -> str:
    return "General" if group == _UNGROUPED else f"`fn.{group}`"


def _index_row(op: Operator, page: str) -> list[str]:
    first_sentence = re.split(r"(?<=\.) (?=[A-Z`])", op.paragraphs[0])[0]
    return [
        f"[`{op.path}`]({page}#{op.path.replace('.', '')})",
        first_sentence,
        gpu_support(op.path),
        "yes" if op.path in eager._namespace.members else "",
    ]


def _page(group: str, members: list[Operator]) -> Iterator[str]:
    yield from [f"# {_title(group)} operators", _HEADING]
    yield "[The index](../operators.md) lists all operators, and the arguments that all take."
    shared = []
    if group == "readers":
        first, *others = map(_arguments, members)
        shared = [p for p in first if all(p in other for other in others)]
        yield from ["## Arguments of every reader", _argument_table(shared)]
    for op in members:
        yield from _section(op, shared)


def _section(op: Operator, shared: list[Parameter]) -> Iterator[str]:
    yield f"## `{op.path}`"
    yield from (_paragraph(_escaped(paragraph)) for paragraph in op.paragraphs)
    if inputs := [p for p in op.parameters if _is_input(p)]:
        yield _table(["Input", "Meaning"], map(_input_row, inputs))
    if arguments := [p for p in _arguments(op) if p not in shared]:
        yield _argument_table(arguments)
    if op.outputs:
        yield _table(["Output", "Meaning"], [[f"`{name}`", doc] for name, doc in op.outputs])

    notes = ["It has [the arguments of every reader](#arguments-of-every-reader)."] * bool(shared)
    notes += [f"`{older}` is an older name of `{current}`." for older, current in op.aliases]
    if op.hints:
        notes.append(f"Accepted and ignored: {', '.join(f'`{name}`' for name in op.hints)}.")
    yield _paragraph(" ".join([*notes, f"Its class is `ops.{_dali_names.class_path(op.path)}`."]))


def _is_input(p: Parameter) -> bool:
    return p.kind in (Kind.POSITIONAL_ONLY, Kind.VAR_POSITIONAL)


def _input_row(p: Parameter) -> list[str]:
    if p.kind == Kind.VAR_POSITIONAL:
        return [f"`*{p.name}`", p.doc or "Any further inputs."]
    return [f"`{p.name}`" + (", optional" if p.default else ""), p.doc]


def _arguments(op: Operator) -> list[Parameter]:
    return [p for p in op.parameters if p.doc and not _is_input(p)]


def _argument_table(arguments: list[Parameter]) -> str:
    rows = [
        [f"`{p.name}`", p.type_name, f"`{p.default}`" if p.default else "required", p.doc]
        for p in arguments
    ]
    return _table(["Argument", "Type", "Default", "Meaning"], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [[_escaped(cell).replace("|", "\\|") for cell in row] for row in (header, *rows)]
    lines = [f"| {' | '.join(row)} |" for row in cells]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _escaped(text: str) -> str:
    """Descriptions are plain text, but for what they have between backticks."""
    return re.sub(r"(`[^`]*`)|[*<\\]", lambda found: found[1] or f"\\{found[0]}", text)


def _paragraph(text: str) -> str:
    # A line that began with an arithmetic sign would become a list or a quotation.
    glued = re.sub(r" (?=[-+>#]|\d+[.)] )", "\0", text)
    lines = textwrap.fill(glued, 100, break_long_words=False, break_on_hyphens=False)
    return lines.replace("\0", " ")


def _join(blocks: Iterable[str]) -> str:
    return "\n\n".join(blocks) + "\n"
