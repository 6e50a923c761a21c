"""Learns what an output is from the operators that made it."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _native
from .outputs import Array, Facts, Output

if TYPE_CHECKING:
    from .._native import GraphDescription, NodeDescription
    from .._pipeline import Pipeline

#: A node's number, the node, and which of its outputs.
_Step = tuple[int, "NodeDescription", int]

#: These move or mix values, and leave them in their unit.
_KEEP_THE_UNIT = frozenset(
    """
    _merge _subscript _to_cpu _to_gpu cast cast_like copy crop cutmix erase expand_dims flip
    gaussian_blur grid_mask mixup multi_paste pad paste permute_batch random_erasing
    random_resized_crop reinterpret reshape resize resize_crop_mirror rotate slice squeeze transpose
    warp_affine
    """.split()  # noqa: SIM905
)
#: How the names begin of those that give another kind of thing than they take.
_MAKE_SOMETHING_ELSE = tuple(
    """
    _python_function full_like get_property nonsilent_region ones_like peek_image_shape random.
    random_crop_generator reductions. roi_random_crop segmentation.random shapes transforms.
    zeros_like
    """.split()  # noqa: SIM905
)
#: For each output of these, the input that it goes on from. Of other operators, only the first
#: output goes on, from the first input.
_INPUTS_BY_OUTPUT = {
    "bbox_rotate": {0: 0, 1: 1},
    "box_encoder": {0: 0, 1: 1},
    "cutmix": {0: 0, 1: 1},
    "mixup": {0: 0, 1: 1},
    "random_bbox_crop": {2: 0, 3: 1},
    "segmentation.select_masks": {0: 1, 1: 2},
    "ssd_random_crop": {0: 0, 1: 1, 2: 2},
}
_BOX_LAYOUTS = {"xyXY": "xyxy", "xyWH": "xywh"}


def outputs_of(pipe: "Pipeline") -> list[Output]:
    """Each output of the pipeline, which this builds, as yet without samples."""
    built, definition = pipe._build(), pipe._defined()
    graph = _native.describe_graph(definition, built, False)
    found = facts_of_outputs(graph, _native.class_names_by_node(definition, built))
    return [Output(str(number), facts=facts) for number, facts in enumerate(found)]


def facts_of_outputs(
    graph: "GraphDescription", class_names: Mapping[int, list[str]]
) -> list[Facts]:
    """`class_names` has those of the readers, by their numbers in the graph."""
    lines = [list(_ancestry(graph, *edge)) for edge in graph["outputs"]]
    return [_facts(line, class_names) for line in lines]


def _ancestry(graph: "GraphDescription", number: int, output: int) -> Iterator[_Step]:
    """The step that made a value, then those that made its earlier forms."""
    nodes = graph["nodes"]
    while True:
        node = nodes[number]
        yield number, node, output
        operator, inputs = _name(node), node["inputs"]
        inputs = inputs[: len(inputs) - len(node["per_sample_arguments"])]
        position = _INPUTS_BY_OUTPUT.get(operator, {0: 0}).get(output, len(inputs))
        if position >= len(inputs) or operator.startswith(_MAKE_SOMETHING_ELSE):
            return
        number, output = inputs[position]
        if operator == "_arithmetic":  # Its data may be any operand.
            number, output = max(inputs, key=lambda edge: _rank(graph, *edge))


def _name(node: "NodeDescription") -> str:
    return node["operator"].removeprefix("experimental.")


def _rank(graph: "GraphDescription", number: int, output: int) -> float:
    spec = graph["nodes"][number]["specs"][output]
    return np.inf if spec is None else len(spec[1])


def _facts(line: list[_Step], class_names: Mapping[int, list[str]]) -> Facts:
    facts = Facts(is_bgr=_is_bgr(line))
    keeps_unit = True
    for number, node, output in line:
        operator = _name(node)
        if keeps_unit and operator in ("crop_mirror_normalize", "normalize"):
            facts.normalization = _normalization(node)
        if operator == "box_encoder" and output == 0:
            facts.has_anchors = True
            if _constant(node, "offset", False):
                facts.note = "offsets from anchors cannot be drawn; try without offset=True"
                facts.kind = facts.kind or "hidden"
        facts.kind = facts.kind or _kind(node, output)
        if keeps_unit and (operator != "readers.coco" or output == 2):
            facts.class_names = class_names.get(number, [])
        passes_labels = output > 0 or operator == "one_hot"
        keeps_unit &= operator in _KEEP_THE_UNIT or passes_labels
    return facts


def _kind(node: "NodeDescription", output: int) -> str | None:
    match _name(node), output:
        case "spectrogram" | "mel_filter_bank" | "mfcc" | "spec_augment", _:
            return "spectrogram"
        case ("decoders.audio" | "readers.nemo_asr" | "audio_resample", 0):
            return "waveform"
        case "box_encoder", 0:
            return "cxcywh"
        case "ssd_random_crop", 1:
            return "xyxy"
        case ("readers.coco", 1) | ("bb_flip" | "bbox_paste", 0):
            return "xyxy" if _constant(node, "ltrb", False) else "xywh"
        case ("random_bbox_crop", 2) | ("bbox_rotate", 0):
            default = "xyXY" if _constant(node, "ltrb", True) else "xyWH"
            return _BOX_LAYOUTS.get(_constant(node, "bbox_layout", default), "values")
        case "readers.coco", 3 if _constant(node, "pixelwise_masks", False):
            return "mask"
        case ("readers.coco", 2) | ("readers.file" | "readers.mxnet", 1):
            return "label"
        case operator, 0 if operator.startswith("decoders.image"):
            return "image"
        case operator, _ if operator in ("shapes", "peek_image_shape", "get_property"):
            return "values"
    return None


def _is_bgr(line: list[_Step]) -> bool:
    for _, node, _ in line:
        if _name(node).startswith(("decoders.image", "color_space_conversion")):
            return bool(_constant(node, "output_type", "") == "bgr")
    return False


def _normalization(node: "NodeDescription") -> tuple[Array, Array] | None:
    """None if the mean and the deviation are not constants."""
    is_fused = node["operator"] == "crop_mirror_normalize"
    names = ("mean", "std" if is_fused else "stddev", "scale", "shift")
    if set(names) & set(node["per_sample_arguments"]):
        return None
    if not is_fused and not set(names[:2]) <= node["constants"].keys():
        return None
    mean, deviation, scale, shift = (
        np.ravel(_constant(node, name, default)).astype(np.float64)
        for name, default in zip(names, (0, 1, 1, 0), strict=True)
    )
    if not scale.all():
        return None
    return mean - shift * deviation / scale, deviation / scale


def _constant(node: "NodeDescription", name: str, default: Any) -> Any:
    value = node["constants"].get(name, default)
    return value if isinstance(value, str | int) else np.asarray(value)
