"""Writes a graph and its stages in Graphviz's language."""

import html
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._graph import describe_spec
from .._text import shortened

if TYPE_CHECKING:
    from .._native import GraphDescription, NodeDescription

#: A node's number, and which of its outputs.
_Edge = tuple[int, int]

#: For each kind of stage, its title, and the colours of its area and of its outline.
STAGES = {
    "samples": ("CPU, sample by sample", "#e4effb", "#5b8fc7"),
    "batch": ("CPU, the whole batch", "#fdf0dc", "#d19a3e"),
    "python": ("Python", "#f0e7fa", "#9a73c7"),
    "gpu": ("GPU", "#e3f4e1", "#5ba455"),
}
_TITLES = {"_subscript": "subscript", "_to_cpu": "download", "_to_gpu": "upload"}
_GREY = "#606770"
_MOST_ARGUMENTS = 5


def write(graph: "GraphDescription", show_tensors: bool, use_colors: bool) -> str:
    return _Writer(graph, show_tensors, use_colors).text()


def title(node: "NodeDescription") -> str:
    operator = node["operator"]
    if operator == "_arithmetic":
        return str(node["constants"]["op"])
    return _TITLES.get(operator, operator.lstrip("_"))


def _label(heading: str, details: Iterable[str] = ()) -> str:
    lines = [f"<B>{_escaped(heading)}</B>"]
    lines += [f'<FONT POINT-SIZE="9" COLOR="{_GREY}">{_escaped(line)}</FONT>' for line in details]
    cells = "".join(f"<TR><TD>{line}</TD></TR>" for line in lines)
    return f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{cells}</TABLE>>'


def _escaped(text: str) -> str:
    """Graphviz reads markup, and then gives a meaning to backslashes too."""
    return html.escape(shortened(text, 56) or " ").replace("\\", "\\\\")


def _spell(value: Any) -> str:
    if isinstance(value, str):
        return f'"{shortened(value, 36)}"'
    array = np.asarray(value)
    if array.size > 4:
        return f"[{array.size:,} values]"
    numbers = [f"{n:.4g}" if isinstance(n, float) else str(n) for n in array.ravel().tolist()]
    return numbers[0] if array.ndim == 0 else f"[{', '.join(numbers)}]"


class _Writer:
    def __init__(self, graph: "GraphDescription", show_tensors: bool, use_colors: bool) -> None:
        self._graph = graph
        self._nodes = graph["nodes"]
        self._show_tensors = show_tensors
        self._use_colors = use_colors
        stages = graph["stages"] or []
        self._fused = {n for _, runs in stages for run in runs if len(run) > 1 for n in run}
        # An expression would be mostly constants, so their values stand in the nodes that use them.
        used = {number for node in self._nodes for number, _ in node["inputs"]}
        self._inlined = {n for n in used if self._nodes[n]["operator"] == "constant"}
        self._inlined -= {number for number, _ in graph["outputs"]}
        self._lines: list[str] = []

    def text(self) -> str:
        self._lines = [
            "digraph pipeline {",
            'graph [fontname="Helvetica", fontsize=11, labeljust=l, nodesep=0.25, ranksep=0.3]',
            'node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", '
            f'fillcolor=white, color="{_GREY}", height=0.3, margin="0.12,0.05"]',
            f'edge [fontname="Helvetica", fontsize=9, color="{_GREY}", arrowsize=0.7]',
        ]
        outside = set(range(len(self._nodes)))
        for at, (kind, runs) in enumerate(self._graph["stages"] or []):
            numbers = sorted(number for run in runs for number in run)
            outside -= set(numbers)
            self._add_stage(at, kind, numbers)
        self._add_nodes(sorted(outside), 0)
        for number in range(len(self._nodes)):
            self._add_edges(number)
        for at, edge in enumerate(self._graph["outputs"]):
            spec = self._nodes[edge[0]]["specs"][edge[1]]
            label = _label(f"output {at}", [describe_spec(spec)] if spec else [])
            self._lines.append(f'output{at} [label={label}, style=filled, fillcolor="#eceef1"]')
            self._lines.append(f"{self._tail(edge)} -> output{at}")
        return "\n".join([*self._lines, "}\n"])

    def _add_stage(self, at: int, kind: str, numbers: Sequence[int]) -> None:
        name, area, outline = STAGES[kind]
        colours = f'bgcolor="{area}", color="{outline}"' if self._use_colors else f'color="{_GREY}"'
        self._lines.append(f"subgraph cluster_stage{at} {{")
        self._lines.append(f'graph [label="Stage {at}: {name}", style=rounded, {colours}]')
        self._add_nodes(numbers, 0)
        self._lines.append("}")

    def _add_nodes(self, numbers: Sequence[int], depth: int) -> None:
        """Adds nodes that share their first `depth` branches, with a frame around each further."""
        by_branch: dict[_Edge, list[int]] = {}
        for number in numbers:
            if number in self._inlined:
                continue
            if len(branches := self._branches(number)) > depth:
                by_branch.setdefault(branches[depth], []).append(number)
            else:
                self._add_node(number)
        for (decider, side), inside in by_branch.items():
            place = os.path.basename(self._nodes[decider]["origin"])
            label = _label("else" if side else "then", [place] if place else [])
            self._lines.append(f"subgraph cluster_branch{len(self._lines)} {{")
            self._lines.append(f'graph [label={label}, style="rounded,dashed"]')
            self._add_nodes(inside, depth + 1)
            self._lines.append("}")

    def _branches(self, number: int) -> list[_Edge]:
        """Those that the node is in, outermost first."""
        branches: list[_Edge] = []
        while (guard := self._nodes[number]["guard"]) is not None:
            branches.insert(0, guard)
            number = guard[0]
        return branches

    def _add_node(self, number: int) -> None:
        node = self._nodes[number]
        arguments = [f"{name} = {text}" for name, text in self._arguments(node)]
        if len(arguments) > _MOST_ARGUMENTS:
            arguments[_MOST_ARGUMENTS - 1 :] = [f"and {len(arguments) - _MOST_ARGUMENTS + 1} more"]
        # Python sources are given names that begin so.
        name = "" if node["name"].startswith("__") else node["name"]
        place = os.path.basename(node["origin"]) + (", fused" if number in self._fused else "")
        details = filter(None, [name and f'"{name}"', *arguments, place])
        self._lines.append(f"node{number} [label={_label(title(node), details)}]")
        for output, spec in enumerate(node["specs"] if self._show_tensors else []):
            text = _escaped(describe_spec(spec) if spec else "not known yet")
            self._lines.append(
                f"value{number}_{output} [label=<{text}>, shape=plain, style=solid, fontsize=9]"
            )
            self._lines.append(f"node{number} -> value{number}_{output} [arrowhead=none]")

    def _arguments(self, node: "NodeDescription") -> list[tuple[str, str]]:
        own = {} if node["operator"] == "_arithmetic" else node["constants"]
        if node["operator"] == "external_source":  # It passes on its defaults too.
            own = {name: value for name, value in own.items() if _spell(value) != "False"}
        arguments = [(name, _spell(value)) for name, value in own.items() if name[0] != "_"]
        for at, (name, (source, _)) in enumerate(self._inputs(node)):
            if source in self._inlined:
                constants = self._nodes[source]["constants"]
                value: Any = next(
                    (constants[k] for k in ("value", "fdata", "idata") if k in constants), []
                )
                arguments.append((name or f"input {at}", _spell(value)))
        return arguments

    @staticmethod
    def _inputs(node: "NodeDescription") -> list[tuple[str, _Edge]]:
        """Each with its name if it is an argument."""
        names = node["per_sample_arguments"]
        positional = [""] * (len(node["inputs"]) - len(names))
        return list(zip([*positional, *names], node["inputs"], strict=True))

    def _add_edges(self, number: int) -> None:
        for name, edge in self._inputs(self._nodes[number]):
            if edge[0] not in self._inlined:
                style = f" [style=dashed, label=< {_escaped(name)}>]" if name else ""
                self._lines.append(f"{self._tail(edge)} -> node{number}{style}")

    def _tail(self, edge: _Edge) -> str:
        return f"value{edge[0]}_{edge[1]}" if self._show_tensors else f"node{edge[0]}"
