# Written by scripts/generate. Do not edit.

from typing import Any, Literal
from stoker._argument_types import Bool, DType, Floats, Ints, Text
from stoker.tensors import TensorList
from stoker.types import DALIDataType, DALIImageType, DALIInterpType

from . import decoders as decoders

def equalize(
    images: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Equalizes the histogram of each channel of each frame, as OpenCV does. The darkest level becomes
    0 and the brightest 255, and a channel with one level is unchanged.

    Inputs:
        images: uint8, with the layout HW, HWC or CHW, or a sequence of such frames.
    """

def filter(
    data: Any,
    filter: Any,
    fill_value: Any = None,
    /,
    *,
    anchor: Ints | TensorList = [-1],
    border: Text = "reflect_101",
    mode: Text = "same",
    dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Correlates each channel of images, volumes or sequences with an array of weights.

    Inputs:
        data: Every axis but F and C is filtered.
        filter: The weights, with an axis for each filtered one. May be per frame.
        fill_value: One number for the border "constant", by default 0. May be per frame.

    Args:
        anchor (int or list of int, or a node): The index of the weight that lies over the output,
            for each axis or for all. -1 means the middle.
        border (str): What lies before `abc`: "reflect_101" (`cb`), "reflect_1001" (`ba`), "wrap"
            (`bc`), "clamp" (`aa`) or "constant".
        mode (str): "same" keeps the shape. "valid" keeps the places where all weights lie over the
            input, and ignores `anchor` and `border`.
        dtype (DALIDataType): The output's dtype. By default, the input's.
    """

def peek_image_shape(
    encoded: Any,
    /,
    *,
    adjust_orientation: Bool = True,
    dtype: DType | None = DALIDataType.INT64,
    image_type: DALIImageType | None = DALIImageType.RGB,
    type: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Reads the height, width and channel count of images without decoding them.

    This is the shape that `decoders.image` gives with `image_type` as its `output_type`.

    Inputs:
        encoded: The bytes of a JPEG, PNG, WebP, TIFF, GIF, BMP or PNM file, or of an AVIF or JPEG
            2000 file if the build has those. The format is told by content.

    Args:
        adjust_orientation (bool): Turn the image upright, as its EXIF tag says. Sizes and positions
            then refer to the upright image.
        dtype (DALIDataType): The output's dtype, of 32 or 64 bits.
        image_type (DALIImageType): The colour space whose channels are counted.
    """

def tensor_resize(
    data: Any,
    /,
    *,
    sizes: Floats | TensorList = None,
    scales: Floats | TensorList = None,
    size_rounding: Literal["round", "truncate", "ceil"] | None = "round",
    axes: Ints = None,
    axis_names: Text = None,
    mode: Literal["default", "stretch", "not_larger", "not_smaller"] | None = "default",
    max_size: Floats = None,
    subpixel_scale: Bool = True,
    alignment: Floats | TensorList = [0.5],
    roi_start: Floats | TensorList = None,
    roi_end: Floats | TensorList = None,
    roi_relative: Bool = False,
    interp_type: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    min_filter: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    mag_filter: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    antialias: Bool = True,
    dtype: DType | None = None,
    device: str | None = None,
    minibatch_size: object = None,
    temp_buffer_hint: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Resizes a tensor as `resize` does an image, whatever its layout. The axes that change must lie
    within three neighbouring ones. Lists have a value for each of `axes`, or one for all.

    Inputs:
        data: uint8, int16, uint16, float16, bfloat16 or float32.

    Args:
        sizes (float or list of float, or a node): The output's extents. Zero leaves one to `mode`,
            and a negative one flips its axis.
        scales (float or list of float, or a node): Instead of `sizes`, their ratios to the input's
            extents.
        size_rounding ("round" | "truncate" | "ceil"): How a size becomes whole. It is at least 1.
        axes (int or list of int): The axes to resize; by default all. The others never change.
            Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
        mode ("default" | "stretch" | "not_larger" | "not_smaller"): As in `resize`.
        max_size (float or list of float): As in `resize`.
        subpixel_scale (bool): When a size has to be rounded, keep the exact scale and adjust the
            region.
        alignment (float or list of float, or a node): The point that then stays in place, from 0 at
            the region's start to 1 at its end.
        roi_start (float or list of float, or a node): Where the region to resize starts.
        roi_end (float or list of float, or a node): Where it ends. An end before the start flips
            that axis.
        roi_relative (bool): Whether the region is in fractions of the input's extents.
        interp_type (DALIInterpType, or a node): The filter. Triangular is another name for linear.
        min_filter (DALIInterpType, or a node): Overrides `interp_type` on axes that shrink.
        mag_filter (DALIInterpType, or a node): Overrides `interp_type` on the other axes.
        antialias (bool): Widen the filter on axes that shrink, so that every input pixel counts. It
            has no effect on the nearest-neighbour filter.
        dtype (DALIDataType): The output's dtype: the input's, by default, or float32.

    Accepted and ignored: minibatch_size, temp_buffer_hint.
    """
