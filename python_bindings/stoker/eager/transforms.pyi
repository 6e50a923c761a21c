# Written by scripts/generate. Do not edit.

from typing import Any
from stoker._argument_types import Array, Bool, Float, Floats, Int
from stoker.tensors import TensorList

def combine(
    transforms: Any,
    /,
    *more: Any,
    reverse_order: Bool = False,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Returns the matrix that applies each of the given transforms in turn.

    Inputs:
        transforms: Matrices of shape (n, n + 1), or sequences of them.

    Args:
        reverse_order (bool): Apply the last one first.
    """

def crop(
    transform: Any = None,
    /,
    *,
    from_start: Floats | TensorList = [0],
    from_end: Floats | TensorList = [1],
    to_start: Floats | TensorList = [0],
    to_end: Floats | TensorList = [1],
    absolute: Bool = False,
    reverse_order: Bool = False,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Returns the matrix that maps one box onto another, for `warp_affine` or `coord_transform`.
    Corners are (x, y, ...), or one value for all coordinates.

    Inputs:
        transform: A matrix of shape (n, n + 1), or a sequence of them, to apply first.

    Args:
        from_start (float or list of float, or a node): The corner that goes to `to_start`.
        from_end (float or list of float, or a node): The corner that goes to `to_end`.
        to_start (float or list of float, or a node): Where `from_start` goes.
        to_end (float or list of float, or a node): Where `from_end` goes.
        absolute (bool): Swap a start that lies after its end, so that nothing is mirrored.
        reverse_order (bool): Apply the input last.
    """

def rotation(
    transform: Any = None,
    /,
    *,
    angle: Float | TensorList,
    axis: Floats | TensorList = None,
    center: Floats | TensorList = None,
    reverse_order: Bool = False,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Returns the matrix of a rotation, for `warp_affine` or `coord_transform`.

    Inputs:
        transform: A matrix of shape (n, n + 1), or a sequence of them, to apply first.

    Args:
        angle (float, or a node): In degrees, from the x axis towards the y axis, or about `axis` by
            the right-hand rule.
        axis (float or list of float, or a node): A direction (x, y, z) of any length. It makes the
            transform three-dimensional.
        center (float or list of float, or a node): The point that stays in place; by default the
            origin.
        reverse_order (bool): Apply the input last.
    """

def scale(
    transform: Any = None,
    /,
    *,
    scale: Floats | TensorList,
    center: Floats | TensorList = None,
    ndim: Int = None,
    reverse_order: Bool = False,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Returns the matrix of a scaling, for `warp_affine` or `coord_transform`.

    Inputs:
        transform: A matrix of shape (n, n + 1), or a sequence of them, to apply first.

    Args:
        scale (float or list of float, or a node): A factor for each coordinate, as (x, y, ...), or
            one for all.
        center (float or list of float, or a node): The point that stays in place; by default the
            origin.
        ndim (int): The number of coordinates, if no list and no input tells it.
        reverse_order (bool): Apply the input last.
    """

def shear(
    transform: Any = None,
    /,
    *,
    shear: Array | TensorList = None,
    angles: Array | TensorList = None,
    center: Floats | TensorList = None,
    reverse_order: Bool = False,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Returns the matrix of a shear, for `warp_affine` or `coord_transform`.

    Inputs:
        transform: A matrix of shape (n, n + 1), or a sequence of them, to apply first.

    Args:
        shear (array, or a node): The matrix's entries off the diagonal, row by row: (xy, yx), or
            (xy, xz, yx, yz, zx, zy). xy is what x gains for each unit of y.
        angles (array, or a node): Instead of `shear`, the angles whose tangents it holds, from -90
            to 90 degrees.
        center (float or list of float, or a node): The point that stays in place; by default the
            origin.
        reverse_order (bool): Apply the input last.
    """

def translation(
    transform: Any = None,
    /,
    *,
    offset: Floats | TensorList,
    reverse_order: Bool = False,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Returns the matrix of a translation, for `warp_affine` or `coord_transform`.

    Inputs:
        transform: A matrix of shape (n, n + 1), or a sequence of them, to apply first.

    Args:
        offset (float or list of float, or a node): What is added to each coordinate, as (x, y,
            ...).
        reverse_order (bool): Apply the input last.
    """
