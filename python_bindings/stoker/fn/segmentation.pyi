# Written by scripts/generate. Do not edit.

from typing import Any, Literal
from stoker._argument_types import Bool, Float, Floats, Input, Int, Ints
from stoker.pipeline import DataNode

def random_mask_pixel(
    mask: Input,
    /,
    *,
    foreground: Bool | DataNode = False,
    threshold: Float | DataNode = 0,
    value: Int | DataNode = None,
    seed: Int = None,
    name: str | None = None,
    device: str | None = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
) -> DataNode | Any:
    """Picks an element of a mask uniformly, and gives its index on every axis, as int64.

    Inputs:
        mask: Any dtype and layout, with at least one element.

    Args:
        foreground (bool, or a node): Pick among the foreground, if there is any.
        threshold (float, or a node): Elements above this are the foreground.
        value (int, or a node): Elements equal to this are the foreground instead.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.
    """

def random_object_bbox(
    mask: Input,
    /,
    *,
    foreground_prob: Float | DataNode = 1,
    threshold: Ints | DataNode = None,
    k_largest: Int = None,
    ignore_class: Bool = False,
    format: Literal["anchor_shape", "start_end", "box"] | None = "anchor_shape",
    output_class: Bool = False,
    background: Int | DataNode = None,
    classes: Ints | DataNode = None,
    class_weights: Floats | DataNode = None,
    seed: Int = None,
    name: str | None = None,
    device: str | None = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
    cache_objects: object = None,
) -> DataNode | Any:
    """Picks a class of a mask and then one of its objects, and gives that object's bounding box, as
    int32. With no object to pick, it gives the whole mask's.

    An object is the elements of one label that are joined by steps along the axes.

    Inputs:
        mask: Integers or bools, with at least one axis.

    Args:
        foreground_prob (float, or a node): The chance of picking an object at all.
        threshold (int or list of int, or a node): The least extent of an object's box, for all axes
            or for each.
        k_largest (int): Pick among so many of the class's largest boxes.
        ignore_class (bool): Pick among all objects alike, without picking a class first.
        format ("anchor_shape" | "start_end" | "box"): Give a start and a shape, a start and an end,
            or both in one.
        output_class (bool): Add an output with the label.
        background (int, or a node): The label of no object. By default 0, or if that is in
            `classes`, one less than their least.
        classes (int or list of int, or a node): The labels to pick from. By default, all in the
            mask.
        class_weights (float or list of float, or a node): The relative chance of each of `classes`,
            or without those, of the labels from 0 up that are not the background.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Returns:
        start: On every axis. With the format "box", the end follows it.
        shape: Or the end, as `format` says. The format "box" leaves it out.
        label: The object's, or else the background's, with `output_class`.

    Accepted and ignored: cache_objects.
    """

def select_masks(
    mask_ids: Input,
    polygons: Input,
    vertices: Input,
    /,
    *,
    reindex_masks: Bool = False,
    name: str | None = None,
    device: str | None = None,
    seed: Int = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
) -> list[DataNode] | Any:
    """Keeps the polygons of some masks, in the order of `mask_ids`. The polygons and vertices are as
    `readers.coco` gives them.

    Inputs:
        mask_ids: A list of integers without repeats, such as the indices from `random_bbox_crop`.
        polygons: Integers, with a row for each: its mask, and the start and end of its vertices.
        vertices: Any dtype, with a row for each.

    Args:
        reindex_masks (bool): Number the masks by their places in `mask_ids`.

    Returns:
        polygons: Those of the masks, with their new starts and ends, as int32.
        vertices: Theirs.
    """
