# Written by scripts/generate. Do not edit.

from typing import Any
from stoker._argument_types import Bool

def select_masks(
    mask_ids: Any,
    polygons: Any,
    vertices: Any,
    /,
    *,
    reindex_masks: Bool = False,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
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
