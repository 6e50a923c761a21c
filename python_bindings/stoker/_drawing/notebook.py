"""The HTML that a notebook shows for a tensor, a batch or a pipeline.

Each function gives None if there is nothing to draw, and the notebook then shows the `repr`.
"""

import base64
import html
import io
import subprocess
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _arrays, _native, _objects, _tensor
from .._batch import Batch
from .._errors import Error
from .._tensor_list import TensorList
from .._text import counted, printable
from . import dot, lineage, sheet
from .outputs import Output
from .roles import assign

if TYPE_CHECKING:
    from .._native import GraphDescription

# A notebook stores its pictures, so they are few and small.
_MOST_SAMPLES = 12
_SIDE, _SINGLE_SIDE, _WIDTH = 144, 320, 960
_MOST_NODES = 400
_GRAPHVIZ_SECONDS = 10


def of_tensor(tensor: _tensor.Tensor) -> str | None:
    layout = tensor.layout()
    if layout == _objects.LAYOUT:
        return None
    values = np.asarray(tensor.as_cpu())
    if layout.startswith("N"):
        output = Output("", list(values[:_MOST_SAMPLES]), layout[1:])
        return _of_outputs(tensor, [output], len(values))
    return _of_outputs(tensor, [Output("", [values], layout, [tensor.source_info()])], 1)


def of_tensor_list(batch: TensorList) -> str | None:
    if batch.layout() == _objects.LAYOUT:
        return None
    output = Output("")
    output.take(batch, _MOST_SAMPLES)
    return _of_outputs(batch, [output], len(batch))


def of_batch(batch: Batch) -> str | None:
    # After a map over its leaves, a batch may hold anything.
    indices, valid = _on_host(batch._batch_indices), _on_host(batch._batch_valid)
    if indices is None or valid is None or indices.ndim != 1 or valid.shape != indices.shape:
        return None
    facts = {}
    if (origin := batch._batch_origin) is not None:
        graph = _native.describe_graph(origin.definition, None, False)
        found = lineage.facts_of_outputs(graph, origin.class_names)
        facts = dict(zip(origin.names, found, strict=True))
    outputs = []
    for name, value in vars(batch).items():
        output = _field(name, value, batch.size)
        if output is not None:
            output.facts = facts.get(name, output.facts)
            outputs.append(output)
    if outputs:
        pairs = zip(indices[:_MOST_SAMPLES].tolist(), valid.tolist(), strict=False)
        outputs[0].sources = [f"index {at}" if is_valid else "padding" for at, is_valid in pairs]
    return _of_outputs(batch, outputs, batch.size)


def of_pipeline(pipeline: object, graph: "GraphDescription") -> str:
    svg = _render(graph) if len(graph["nodes"]) <= _MOST_NODES else None
    body = _stage_table(graph) if svg is None else _image("image/svg+xml", svg, "The graph")
    notes = [] if graph["stages"] else ["Its stages are shown once it is built."]
    return _page(pipeline, body, notes)


def _field(name: str, value: Any, size: int) -> Output | None:
    """None for what the program has added to a batch that is not a value for each sample."""
    if isinstance(value, list):
        if len(value) != size:
            return None
        arrays = [_on_host(sample) for sample in value[:_MOST_SAMPLES]]
        if any(array is None for array in arrays):
            return Output(name, value[:_MOST_SAMPLES], _objects.LAYOUT)
        return Output(name, arrays)
    array = _on_host(value)
    if array is None or array.shape[:1] != (size,):
        return None
    return Output(name, [array[at, ...] for at in range(min(size, _MOST_SAMPLES))])


def _on_host(value: Any) -> Any:
    if not _arrays.is_array(value):
        return None
    try:
        return np.asarray(_tensor.wrap(_arrays.borrow(value)).as_cpu())
    except Error:
        # JAX does not share an array that is spread over devices, but can gather it.
        return np.asarray(value) if hasattr(value, "sharding") else None


def _of_outputs(shown: object, outputs: Sequence[Output], total: int) -> str | None:
    if not outputs or total == 0:
        return None
    roles = assign(outputs)
    if not any(role.is_picture for role in roles):
        return None
    count = len(outputs[0].samples)
    picture = sheet.draw(roles, _SINGLE_SIDE if total == 1 else _SIDE, _WIDTH)
    file = io.BytesIO()
    picture.save(file, "PNG")
    notes = [f"The first {count} of {counted(total, 'sample')}."] if count < total else []
    notes += [f"{role.output.name} {role.describe()}".lstrip() for role in roles if role.notes]
    return _page(shown, _image("image/png", file.getvalue(), counted(count, "sample")), notes)


def _render(graph: "GraphDescription") -> bytes | None:
    """None without Graphviz, or if that takes too long."""
    source = dot.write(graph, show_tensors=False, use_colors=True).encode()
    try:
        return subprocess.run(
            ["dot", "-Tsvg"],
            input=source,
            capture_output=True,
            check=True,
            timeout=_GRAPHVIZ_SECONDS,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def _stage_table(graph: "GraphDescription") -> str:
    nodes = graph["nodes"]
    rows = [
        (f"Stage {at}: {dot.STAGES[kind][0]}", [number for run in runs for number in run])
        for at, (kind, runs) in enumerate(graph["stages"] or [])
    ]
    staged = {number for _, numbers in rows for number in numbers}
    if rest := [number for number in range(len(nodes)) if number not in staged]:
        rows.insert(0, ("Inputs" if rows else "Operators", rest))
    lines = []
    for heading, numbers in rows:
        titles = [dot.title(nodes[number]) for number in numbers[:_MOST_NODES]]
        text = _escaped(", ".join([*titles, "..."] if len(numbers) > _MOST_NODES else titles))
        lines.append(f'<tr><th>{heading}</th><td style="text-align: left">{text}</td></tr>')
    return f"<table>{''.join(lines)}</table>"


def _image(media_type: str, data: bytes, description: str) -> str:
    """As an image, an SVG drawing stays apart from the notebook's page."""
    source = f"data:{media_type};base64,{base64.b64encode(data).decode()}"
    return f'<img src="{source}" alt="{description}" style="max-width: 100%"/>'


def _page(shown: object, body: str, notes: Sequence[str]) -> str:
    lines = "".join(f"<div><small>{_escaped(note)}</small></div>" for note in notes)
    heading = f'<pre style="white-space: pre-wrap">{_escaped(repr(shown))}</pre>'
    # The classes keep MathJax from reading a name with dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{body}{lines}</div>'


def _escaped(text: str) -> str:
    return html.escape(printable(text))
