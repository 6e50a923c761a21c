# Written by scripts/generate. Do not edit.
"""Every stateless operator, run at once: `eager.resize(image, size=[64, 64])`.

An input is one sample: an array of NumPy, of Stoker or of any library with DLPack or
`__cuda_array_interface__`, with any strides. A `TensorList` or a list of arrays is a batch, and
gives a `TensorList`. Otherwise the result is of the first array's kind if that is NumPy's,
PyTorch's or CuPy's, and else a `Tensor`. A channels-last input gives a channels-last result.

A call runs where its inputs are. Plain numbers, lists and scalars follow the others. On a GPU it
behaves as if it were queued on the stream of the arrays' library, or on the default stream for
Stoker's own. If that stream is not known, the call waits for its result.

Beside the operator's arguments, each function takes `layout`, which names the input's axes unless
the operator has an argument of that name, and `out`, which receives the result. Python's operators
are `add`, `sub` and so on, and `eager.math` has the functions of `stoker.math`.
"""

from typing import Any, Literal
from stoker._argument_types import Array, Bool, DType, Float, Floats, Int, Ints, Text
from stoker._namespaces import Namespace
from stoker.tensors import TensorList
from stoker.types import DALIDataType, DALIImageType, DALIInterpType

from . import decoders as decoders
from . import experimental as experimental
from . import io as io
from . import math as math
from . import reductions as reductions
from . import segmentation as segmentation
from . import transforms as transforms

_namespace: Namespace

def add(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'add', as Python's operator does it on nodes."""

def audio_resample(
    audio: Any,
    /,
    *,
    in_rate: Float | TensorList = None,
    out_rate: Float | TensorList = None,
    scale: Float | TensorList = None,
    out_length: Int | TensorList = None,
    dtype: DType | None = None,
    quality: Float = 50,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Changes the sample rate of audio, removing the frequencies that would alias.

    Give `in_rate` and `out_rate`, or `scale`, or `out_length`. Lengths are rounded up.

    Inputs:
        audio: Of shape (frames,) or (frames, channels).

    Args:
        in_rate (float, or a node): The input's sample rate.
        out_rate (float, or a node): The output's sample rate, in the same unit.
        scale (float, or a node): The output's sample rate divided by the input's.
        out_length (int, or a node): The output's number of frames.
        dtype (DALIDataType): The output's dtype. By default, the input's. Full scale stays full
            scale: -1 to 1 for floats, and the whole range for integers.
        quality (float): From 0 to 100: resampling keeps frequencies up to 65% of the lower Nyquist
            frequency at 0, 91% at 50 and 98% at 100. It never aliases.
    """

def bb_flip(
    boxes: Any,
    /,
    *,
    ltrb: Bool = False,
    horizontal: Bool | TensorList = True,
    vertical: Bool | TensorList = False,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Mirrors boxes, as `flip` does their image.

    Inputs:
        boxes: Float32, with 4 numbers for each box, relative to the image's size.

    Args:
        ltrb (bool): A box is its left, top, right and bottom, rather than its left, top, width and
            height.
        horizontal (bool, or a node): Swap left and right.
        vertical (bool, or a node): Swap top and bottom.
    """

def bbox_paste(
    boxes: Any,
    /,
    *,
    ltrb: Bool = False,
    ratio: Float | TensorList,
    paste_x: Float | TensorList = 0.5,
    paste_y: Float | TensorList = 0.5,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Moves boxes to where `paste` puts their image on a larger canvas.

    Inputs:
        boxes: Float32, with 4 numbers for each box, relative to the image's size.

    Args:
        ltrb (bool): A box is its left, top, right and bottom, rather than its left, top, width and
            height.
        ratio (float, or a node): The canvas's sides over the image's. At least 1.
        paste_x (float, or a node): Where the image is, from 0 (left) to 1 (right).
        paste_y (float, or a node): Where the image is, from 0 (top) to 1 (bottom).
    """

def bbox_rotate(
    boxes: Any,
    labels: Any = None,
    /,
    *,
    angle: Float | TensorList,
    input_shape: Ints | TensorList,
    shape_layout: Text = "HW",
    bbox_layout: Text = "xyXY",
    bbox_normalized: Bool = True,
    keep_size: Bool = False,
    size: Floats | TensorList = None,
    mode: Literal["expand", "fixed", "halfway"] | None = "expand",
    remove_threshold: Float = 0.1,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Moves boxes as `rotate` moves their image, and clips them to its output.

    Inputs:
        boxes: float32, of shape (boxes, 4).
        labels: One row for each box. Without them there is one output.

    Args:
        angle (float, or a node): As given to `rotate`.
        input_shape (int or list of int, or a node): The image's shape before it is rotated.
        shape_layout (str): Names the first entries of `input_shape`.
        bbox_layout (str): "xyXY" for two corners, or "xyWH" for a corner and a size.
        bbox_normalized (bool): Whether boxes are in fractions of the image, not pixels.
        keep_size (bool): As given to `rotate`.
        size (float or list of float, or a node): As given to `rotate`.
        mode ("expand" | "fixed" | "halfway"): "expand" encloses the rotated box. "fixed" keeps its
            sides, swapped if it is turned nearer to 90 degrees than to 0. "halfway" takes the mean
            of the two.
        remove_threshold (float): A box is dropped if clipping leaves less than this share of its
            area, or if it has no area.

    Returns:
        boxes: Those that are kept, in the same format, relative to the rotated image.
        labels: Their labels.
    """

def bitwise_and(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'bitwise_and', as Python's operator does it on nodes."""

def bitwise_or(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'bitwise_or', as Python's operator does it on nodes."""

def bitwise_xor(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'bitwise_xor', as Python's operator does it on nodes."""

def box_encoder(
    boxes: Any,
    labels: Any,
    /,
    *,
    anchors: Array,
    criteria: Float = 0.5,
    offset: Bool = False,
    scale: Float = 1,
    means: Floats = [0, 0, 0, 0],
    stds: Floats = [1, 1, 1, 1],
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Matches boxes to a detector's anchors, as in SSD.

    Each anchor takes the box that it overlaps most, if by more than `criteria`. Each box then takes
    its best anchor, however little they overlap. The last wins a tie.

    Inputs:
        boxes: Float32: the left, top, right and bottom of each, in rows or in one list.
        labels: Int32, one for each box.

    Args:
        anchors (array): The left, top, right and bottom of each, in one list or in rows.
        criteria (float): The intersection over union that a match must exceed, from 0 to 1.
        offset (bool): Give the centre's distance from the anchor's, in anchor sizes, and the
            logarithm of the size over the anchor's. An anchor with no box then has zeros.
        scale (float): Multiplies boxes and anchors before the offsets are taken.
        means (float or list of float): Subtracted from the four offsets.
        stds (float or list of float): Then divide the four offsets.

    Returns:
        boxes: For each anchor, the centre's x and y, the width and the height of its box, or else
            its own.
        labels: For each anchor, its box's label, or else 0.
    """

def brightness(
    images: Any,
    /,
    *,
    brightness: Float | TensorList = 1,
    brightness_shift: Float | TensorList = 0,
    dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Turns each element `x` into `brightness * x + brightness_shift * white`.

    Inputs:
        images: Any layout. A sequence may have arguments for each frame.

    Args:
        brightness (float, or a node): The factor of brightness.
        brightness_shift (float, or a node): Is added last, in units of white: the output dtype's
            largest integer, or 1.0.
        dtype (DALIDataType): The output's dtype, by default the input's. Values are not rescaled to
            suit it.
    """

def brightness_contrast(
    images: Any,
    /,
    *,
    brightness: Float | TensorList = 1,
    brightness_shift: Float | TensorList = 0,
    contrast: Float | TensorList = 1,
    contrast_center: Float | TensorList = None,
    dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Applies `contrast` and then `brightness` in one pass, and rounds once.

    Inputs:
        images: Any layout. A sequence may have arguments for each frame.

    Args:
        brightness (float, or a node): The factor of brightness.
        brightness_shift (float, or a node): Is added last, in units of white: the output dtype's
            largest integer, or 1.0.
        contrast (float, or a node): The factor of contrast. 0 gives a flat image.
        contrast_center (float, or a node): The level that contrast leaves alone. By default it is
            the middle of the input dtype's positive range: 128 for uint8, and 0.5 for floats.
        dtype (DALIDataType): The output's dtype, by default the input's. Values are not rescaled to
            suit it.
    """

def cast(
    data: Any,
    /,
    *,
    dtype: DType | None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Converts to another dtype. To an integer, it rounds half away from zero and saturates, and NaN
    gives 0. To bool, anything but zero is true.

    Inputs:
        data: Any dtype and layout.

    Args:
        dtype (DALIDataType): The output's dtype.
    """

def cast_like(
    data: Any,
    dtype_like: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Converts to the dtype of another input, as `cast` does.

    Inputs:
        data: Any dtype and layout.
        dtype_like: Has the output's dtype.
    """

def cat(
    data: Any,
    /,
    *more: Any,
    axis: Int = None,
    axis_name: Text = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Joins the inputs along an axis that they have. The output has the layout of the first input that
    has one.

    Inputs:
        data: Tensors of one dtype, whose shapes are equal on all other axes.

    Args:
        axis (int): A negative one counts from the last. By default, 0.
        axis_name (str): `axis` as a letter of the layout.
    """

def color_space_conversion(
    images: Any,
    /,
    *,
    image_type: DALIImageType | None,
    output_type: DALIImageType | None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Converts between RGB, BGR, GRAY and YCbCr, as ITU-R BT.601 defines them. Y runs from 16 to 235,
    and GRAY from 0 to 255.

    Inputs:
        images: uint8, with the channels on the last axis. GRAY has one.

    Args:
        image_type (DALIImageType): The input's colour space.
        output_type (DALIImageType): The output's colour space.
    """

def color_twist(
    images: Any,
    /,
    *,
    hue: Float | TensorList = 0,
    saturation: Float | TensorList = 1,
    contrast: Float | TensorList = 1,
    brightness: Float | TensorList = 1,
    dtype: DType | None = None,
    device: str | None = None,
    image_type: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Changes hue and saturation, then contrast, then brightness, and rounds once.

    Inputs:
        images: RGB, on the last axis. A sequence may have arguments for each frame.

    Args:
        hue (float, or a node): How far to turn the hue, in degrees.
        saturation (float, or a node): The factor of saturation. 0 gives grey.
        contrast (float, or a node): Multiplies the distance from 128, or from 0.5 if the input has
            floats.
        brightness (float, or a node): Multiplies every channel.
        dtype (DALIDataType): The output's dtype: by default the input's, but uint8 in `hsv`. Values
            are not rescaled to suit it.

    Accepted and ignored: image_type.
    """

def constant(
    *,
    value: Array = None,
    idata: Array = None,
    fdata: Array = None,
    dtype: DType | None = None,
    shape: Ints = None,
    layout: Text = "",
    device: str | None = None,
    out: Any = None,
) -> Any:
    """Yields the same tensor for every sample.

    Args:
        value (array): A number, a list or an array.
        idata (array): In place of `value`, a flat list of int32.
        fdata (array): In place of `value`, a flat list of float32.
        dtype (DALIDataType): The output's dtype. By default, the value's.
        shape (int or list of int): The output's shape. A single number fills it.
        layout (str): Names for the axes.
    """

def contrast(
    images: Any,
    /,
    *,
    contrast: Float | TensorList = 1,
    contrast_center: Float | TensorList = None,
    dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Multiplies each element's distance from `contrast_center` by `contrast`.

    Inputs:
        images: Any layout. A sequence may have arguments for each frame.

    Args:
        contrast (float, or a node): The factor of contrast. 0 gives a flat image.
        contrast_center (float, or a node): The level that contrast leaves alone. By default it is
            the middle of the input dtype's positive range: 128 for uint8, and 0.5 for floats.
        dtype (DALIDataType): The output's dtype, by default the input's. Values are not rescaled to
            suit it.
    """

def coord_flip(
    points: Any,
    /,
    *,
    flip_x: Bool | TensorList = True,
    flip_y: Bool | TensorList = False,
    flip_z: Bool | TensorList = False,
    center_x: Float | TensorList = 0.5,
    center_y: Float | TensorList = 0.5,
    center_z: Float | TensorList = 0.5,
    layout: Text = "",
    device: str | None = None,
    out: Any = None,
) -> Any:
    """Mirrors points: a coordinate c that is flipped becomes 2 * center - c.

    Inputs:
        points: float32. The last axis holds one, two or three coordinates.

    Args:
        flip_x (bool, or a node): Flip the horizontal coordinate.
        flip_y (bool, or a node): Flip the vertical one, if the points have it.
        flip_z (bool, or a node): Flip the depth, if the points have it.
        center_x (float, or a node): The x that stays in place.
        center_y (float, or a node): The y that stays in place.
        center_z (float, or a node): The z that stays in place.
        layout (str): The order of the coordinates; by default "xyz". Spare letters are ignored.
    """

def coord_transform(
    points: Any,
    /,
    *,
    M: Array | TensorList = None,
    T: Floats | TensorList = None,
    MT: Array | TensorList = None,
    dtype: DType | None = DALIDataType.FLOAT,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Replaces each point p with M p + T, computed in float32. If an argument has a value for each
    frame and the input is no sequence, the output gains an axis of frames.

    Inputs:
        points: The last axis holds from 1 to 6 coordinates, or a pixel's channels.

    Args:
        M (array, or a node): A matrix with a row for each output coordinate, or its values in a
            list, or a single factor. By default the identity.
        T (float or list of float, or a node): An offset for each output coordinate, or one for all.
        MT (array, or a node): Instead of `M` and `T`, a matrix with `T` as its last column, such as
            `transforms` return.
        dtype (DALIDataType): The output's dtype.
    """

def copy(
    data: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Copies each sample into memory of its own.

    Inputs:
        data: Any tensor.
    """

def crop(
    images: Any,
    /,
    *,
    crop: Floats | TensorList = None,
    crop_d: Float | TensorList = 0,
    crop_h: Float | TensorList = 0,
    crop_w: Float | TensorList = 0,
    crop_pos_x: Float | TensorList = 0.5,
    crop_pos_y: Float | TensorList = 0.5,
    crop_pos_z: Float | TensorList = 0.5,
    rounding: Literal["round", "truncate", "even"] | None = "round",
    out_of_bounds_policy: Literal["error", "pad", "trim_to_shape"] | None = "error",
    fill_values: Floats = [0],
    dtype: DType | None = None,
    output_dtype: DType | None = None,
    device: str | None = None,
    image_type: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Cuts a window out of each image, volume or sequence.

    Inputs:
        images: Any layout with the axes H and W. Without one, channels come last.

    Args:
        crop (float or list of float, or a node): The window's size, as (height, width) or (depth,
            height, width). Fractions are dropped, and a size below 1 keeps the whole axis.
        crop_d (float, or a node): The window's depth, or its number of frames. Needs `crop_h` and
            `crop_w`.
        crop_h (float, or a node): The window's height. With `crop_w`, it replaces `crop`.
        crop_w (float, or a node): The window's width. With `crop_h`, it replaces `crop`.
        crop_pos_x (float, or a node): Where the window lies, from 0 (at the left edge) to 1 (at the
            right edge).
        crop_pos_y (float, or a node): Likewise, from the top to the bottom.
        crop_pos_z (float, or a node): Likewise, from the first plane to the last.
        rounding ("round" | "truncate" | "even"): How the window's corner becomes whole. "round"
            takes halves away from zero, and "even" to the even neighbour, as torchvision's
            CenterCrop does.
        out_of_bounds_policy ("error" | "pad" | "trim_to_shape"): Whether a window larger than the
            image is an error, is padded, or is cut to fit.
        fill_values (float or list of float): What the "pad" policy writes, as it is: one value, or
            one per channel. The output's dtype must be able to hold it.
        dtype (DALIDataType): The output's dtype. By default, the input's. Values are rounded and
            saturated.

    Accepted and ignored: image_type.
    """

def crop_mirror_normalize(
    images: Any,
    /,
    *,
    crop: Floats | TensorList = None,
    crop_d: Float | TensorList = 0,
    crop_h: Float | TensorList = 0,
    crop_w: Float | TensorList = 0,
    crop_pos_x: Float | TensorList = 0.5,
    crop_pos_y: Float | TensorList = 0.5,
    crop_pos_z: Float | TensorList = 0.5,
    rounding: Literal["round", "truncate", "even"] | None = "round",
    out_of_bounds_policy: Literal["error", "pad", "trim_to_shape"] | None = "error",
    fill_values: Floats = [0],
    mirror: Bool | TensorList = False,
    mean: Floats | TensorList = [0],
    std: Floats | TensorList = [1],
    scale: Float = 1,
    shift: Float = 0,
    dtype: DType | None = DALIDataType.FLOAT,
    output_layout: Text = "CHW",
    pad_output: Bool = False,
    output_dtype: DType | None = None,
    device: str | None = None,
    image_type: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Crops, mirrors, normalizes and reorders the axes in one pass. Each element becomes `scale *
    (element - mean) / std + shift`, computed in float32.

    Inputs:
        images: Any layout with the axes H and W. Without one, channels come last.

    Args:
        crop (float or list of float, or a node): The window's size, as (height, width) or (depth,
            height, width). Fractions are dropped, and a size below 1 keeps the whole axis.
        crop_d (float, or a node): The window's depth, or its number of frames. Needs `crop_h` and
            `crop_w`.
        crop_h (float, or a node): The window's height. With `crop_w`, it replaces `crop`.
        crop_w (float, or a node): The window's width. With `crop_h`, it replaces `crop`.
        crop_pos_x (float, or a node): Where the window lies, from 0 (at the left edge) to 1 (at the
            right edge).
        crop_pos_y (float, or a node): Likewise, from the top to the bottom.
        crop_pos_z (float, or a node): Likewise, from the first plane to the last.
        rounding ("round" | "truncate" | "even"): How the window's corner becomes whole. "round"
            takes halves away from zero, and "even" to the even neighbour, as torchvision's
            CenterCrop does.
        out_of_bounds_policy ("error" | "pad" | "trim_to_shape"): Whether a window larger than the
            image is an error, is padded, or is cut to fit.
        fill_values (float or list of float): What the "pad" policy writes, as it is: one value, or
            one per channel. The output's dtype must be able to hold it.
        mirror (bool, or a node): Swap the window's left and right.
        mean (float or list of float, or a node): What to subtract: one value, or one per channel.
        std (float or list of float, or a node): What to divide by: one value, or one per channel.
        scale (float): Multiplies the normalized values.
        shift (float): Is added last.
        dtype (DALIDataType): float32, or a dtype of 8 or 16 bits. Integers are rounded and
            saturated.
        output_layout (str): The input's axes in any order. An empty layout keeps their order.
        pad_output (bool): Add channels up to a power of two. They hold 0, or with the "pad" policy,
            `fill_values`.

    Accepted and ignored: image_type.
    """

def div(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'div', as Python's operator does it on nodes."""

def element_extract(
    sequences: Any,
    /,
    *,
    element_map: Ints,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Returns chosen frames of each sequence, one output for each, without copying them.

    Inputs:
        sequences: The first axis is F, or has no name. The outputs do not have it.

    Args:
        element_map (int or list of int): The index of each output's frame, from 0.
    """

def eq(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'eq', as Python's operator does it on nodes."""

def erase(
    data: Any,
    /,
    *,
    anchor: Array | TensorList = None,
    shape: Array | TensorList = None,
    fill_value: Array | TensorList = None,
    normalized_anchor: Bool = None,
    normalized_shape: Bool = None,
    normalized: Bool = None,
    centered_anchor: Bool = False,
    axes: Ints = None,
    axis_names: Text = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Fills boxes with a colour. They may overlap, and reach outside the data.

    Inputs:
        data: Any dtype and layout.

    Args:
        anchor (array, or a node): Where each box starts: a number for each axis, box by box.
        shape (array, or a node): The boxes' extents, in the order of `anchor`.
        fill_value (array, or a node): One number, or one for each channel, which the dtype must
            hold. Integer dtypes drop fractions. By default, 0.
        normalized_anchor (bool): `anchor` is in shares of the data's extents.
        normalized_shape (bool): `shape` is in shares of the data's extents.
        normalized (bool): Both are.
        centered_anchor (bool): `anchor` is each box's centre.
        axes (int or list of int): The axes that the boxes are given on; they span the others. By
            default, all but C. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
    """

def expand_dims(
    data: Any,
    /,
    *,
    axes: Ints,
    new_axis_names: Text = "",
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Inserts axes of extent 1, without copying any element.

    Inputs:
        data: Any dtype and layout.

    Args:
        axes (int or list of int): Where the new axes are in the output, negative ones counting from
            its last.
        new_axis_names (str): A letter for each of `axes`. Without them, the output has no layout.
    """

def flip(
    images: Any,
    /,
    *,
    horizontal: Bool | TensorList = True,
    vertical: Bool | TensorList = False,
    depthwise: Bool | TensorList = False,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Mirrors images, volumes or sequences.

    Inputs:
        images: Any layout with the axes H and W. Without one, four axes are "FHWC".

    Args:
        horizontal (bool, or a node): Swap left and right.
        vertical (bool, or a node): Swap top and bottom.
        depthwise (bool, or a node): Swap front and back, if the layout has the axis D.
    """

def floordiv(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'floordiv', as Python's operator does it on nodes."""

def full(
    fill_value: Any,
    /,
    *,
    shape: Ints | TensorList = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Makes a tensor by repeating a value.

    Inputs:
        fill_value: Broadcasts to `shape`, and has the output's dtype.

    Args:
        shape (int or list of int, or a node): The output's shape. By default, that of a scalar.
    """

def full_like(
    data_like: Any,
    fill_value: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Repeats a value in the shape and dtype of the input.

    Inputs:
        data_like: Has the output's shape and dtype. Its layout is not passed on.
        fill_value: Broadcasts to that shape. It is rounded to the dtype, and must fit.
    """

def gaussian_blur(
    data: Any,
    /,
    *,
    sigma: Floats | TensorList = [0],
    window_size: Ints | TensorList = [0],
    dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Blurs with a Gaussian, reflecting the data at its borders.

    Inputs:
        data: Signals, images, volumes or sequences. Every axis but F and C is blurred.

    Args:
        sigma (float or list of float, or a node): The standard deviation, for each axis or for all.
            0 means 0.15 * `window_size` + 0.35.
        window_size (int or list of int, or a node): The odd number of weights, for each axis or for
            all. 0 means 2 * ceil(3 * `sigma`) + 1.
        dtype (DALIDataType): The output's dtype. By default, the input's.
    """

def ge(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'ge', as Python's operator does it on nodes."""

def get_property(
    data: Any,
    /,
    *,
    key: Text,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Gives a fact about each sample, as the bytes of a text.

    Inputs:
        data: Any dtype and layout.

    Args:
        key (str): "source_info", for the file or record that the sample came from, or "layout". The
            text is empty if the sample has none.
    """

def grid_mask(
    images: Any,
    /,
    *,
    tile: Int | TensorList = 100,
    ratio: Float | TensorList = 0.5,
    angle: Float | TensorList = 0,
    shift_x: Float | TensorList = 0,
    shift_y: Float | TensorList = 0,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Zeroes a regular grid of squares, as in GridMask (Chen et al., 2020).

    Inputs:
        images: W must follow H. In a layout with neither, they are the first two axes.

    Args:
        tile (int, or a node): The pixels from one square's start to the next one's.
        ratio (float, or a node): A square's side over `tile`.
        angle (float, or a node): Turns the grid anticlockwise about the first pixel, in radians.
        shift_x (float, or a node): Moves the grid along its turned rows, in pixels.
        shift_y (float, or a node): Moves the grid along its turned columns, in pixels.
    """

def gt(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'gt', as Python's operator does it on nodes."""

def hsv(
    images: Any,
    /,
    *,
    hue: Float | TensorList = 0,
    saturation: Float | TensorList = 1,
    value: Float | TensorList = 1,
    dtype: DType | None = DALIDataType.UINT8,
    device: str | None = None,
    image_type: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Changes hue, saturation and value with one matrix, which approximates HSV in YIQ space. The
    output is uint8 by default, whatever the input is.

    Inputs:
        images: RGB, on the last axis. A sequence may have arguments for each frame.

    Args:
        hue (float, or a node): How far to turn the hue, in degrees.
        saturation (float, or a node): The factor of saturation. 0 gives grey.
        value (float, or a node): Multiplies every channel.
        dtype (DALIDataType): The output's dtype: by default the input's, but uint8 in `hsv`. Values
            are not rescaled to suit it.

    Accepted and ignored: image_type.
    """

def hue(
    images: Any,
    /,
    *,
    hue: Float | TensorList = 0,
    dtype: DType | None = None,
    device: str | None = None,
    image_type: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Turns colours about the grey axis, in YIQ space.

    Inputs:
        images: RGB, on the last axis. A sequence may have arguments for each frame.

    Args:
        hue (float, or a node): How far to turn the hue, in degrees.
        dtype (DALIDataType): The output's dtype: by default the input's, but uint8 in `hsv`. Values
            are not rescaled to suit it.

    Accepted and ignored: image_type.
    """

def invert(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'invert', as Python's operator does it on nodes."""

def jpeg_compression_distortion(
    images: Any,
    /,
    *,
    quality: Int | TensorList = 50,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Gives the pixels that libjpeg would after encoding an image, with 4:2:0 chroma, and decoding it
    again.

    Inputs:
        images: uint8 RGB, as "HWC" or "FHWC".

    Args:
        quality (int, or a node): From 1, the worst, to 100. Others are clamped. It may be given for
            each frame.
    """

def laplacian(
    data: Any,
    /,
    *,
    window_size: Ints | TensorList = [3],
    smoothing_size: Ints | TensorList = None,
    scale: Floats | TensorList = [1],
    normalized_kernel: Bool = False,
    dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Adds up the second derivatives along all axes, each smoothed along the others.

    Inputs:
        data: Signals, images, volumes or sequences. Every axis but F and C counts.

    Args:
        window_size (int or list of int, or a node): The odd number of weights of a derivative, from
            3 to 31, for each axis or for all.
        smoothing_size (int or list of int, or a node): The odd number of weights that smooth along
            an axis, from 1 to 31, for each axis or for all. By default, the `window_size` of the
            derivative that is smoothed.
        scale (float or list of float, or a node): A factor for each derivative, or for all.
        normalized_kernel (bool): In place of `scale`, use the factors that make the derivatives of
            a quadratic exact.
        dtype (DALIDataType): The output's dtype. By default, the input's, which may cut off
            negative values.
    """

def le(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'le', as Python's operator does it on nodes."""

def lookup_table(
    data: Any,
    /,
    *,
    keys: Ints = None,
    values: Array = None,
    default_value: Array = None,
    dtype: DType | None = DALIDataType.FLOAT,
    output_dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Replaces each element by its value in a table.

    Inputs:
        data: Integers, in any layout.

    Args:
        keys (int or list of int): Numbers from 0 to 65535. Of a repeated key, the last counts.
        values (array): One for each key.
        default_value (array): The value for elements that are not keys. By default, 0.
        dtype (DALIDataType): The output's dtype. The values are rounded to it, and must fit.
    """

def lt(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'lt', as Python's operator does it on nodes."""

def mel_filter_bank(
    spectrogram: Any,
    /,
    *,
    nfilter: Int = 128,
    sample_rate: Float = 44100,
    freq_low: Float = 0,
    freq_high: Float = 0,
    mel_formula: Literal["slaney", "htk"] | None = "slaney",
    normalize: Bool = True,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Sums a spectrogram's bins under triangles that are evenly spaced in mels.

    Inputs:
        spectrogram: float32, with bins from 0 Hz to half the sample rate on the axis "f". Without a
            layout that is the last but one, or the only one.

    Args:
        nfilter (int): The number of triangles.
        sample_rate (float): The audio's, in Hz.
        freq_low (float): Where the first triangle starts, in Hz.
        freq_high (float): Where the last one ends, in Hz. With 0, at half the sample rate.
        mel_formula ("slaney" | "htk"): "slaney" is linear up to 1 kHz and logarithmic above, as in
            librosa. "htk" is 2595 log10(1 + f / 700).
        normalize (bool): Give each triangle an area of 1, rather than a height of 1.
    """

def mfcc(
    mel: Any,
    /,
    *,
    n_mfcc: Int = 20,
    dct_type: Int = 2,
    normalize: Bool = False,
    lifter: Float = 0,
    axis: Int = 0,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Gives cepstral coefficients: the first terms of a discrete cosine transform.

    It takes no logarithm, so apply `to_decibels` first.

    Inputs:
        mel: A mel spectrogram, as float32.

    Args:
        n_mfcc (int): How many to give, if there are as many bands.
        dct_type (int): 1, 2, 3 or 4. Without `normalize`, results are half of `scipy.fft.dct`'s.
        normalize (bool): Make the transform orthonormal. Not for type 1.
        lifter (float): Unless it is 0, coefficient k is scaled by 1 + lifter / 2 * sin(pi * (k + 1)
            / lifter).
        axis (int): The axis of the bands.
    """

def mod(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'mod', as Python's operator does it on nodes."""

def mul(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'mul', as Python's operator does it on nodes."""

def multi_paste(
    images: Any,
    /,
    *more: Any,
    in_ids: Ints | TensorList = None,
    output_size: Ints | TensorList = None,
    dtype: DType | None = None,
    in_anchors: Array | TensorList = None,
    in_anchors_rel: Array | TensorList = None,
    shapes: Array | TensorList = None,
    shapes_rel: Array | TensorList = None,
    out_anchors: Array | TensorList = None,
    out_anchors_rel: Array | TensorList = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Puts regions of several images on a canvas of zeros, later ones on top.

    Inputs:
        images: "HWC" or "FHWC". Without `in_ids`, each input gives one region.

    Args:
        in_ids (int or list of int, or a node): For each region, the index in the only input's batch
            of the image that it is from.
        output_size (int or list of int, or a node): The canvas's height and width. By default the
            images', which must be equal. A third value is ignored, so an image's shape serves.
        dtype (DALIDataType): The output's dtype. By default, the input's.
        in_anchors (array, or a node): Where each region starts in its source, as rows of (y, x). By
            default, at 0.
        in_anchors_rel (array, or a node): `in_anchors` as shares of the source's size, rounded
            down.
        shapes (array, or a node): Each region's size, as rows of (height, width). By default, the
            rest of its source.
        shapes_rel (array, or a node): `shapes` as shares of the source's size, rounded up.
        out_anchors (array, or a node): Where each region starts on the canvas, as rows of (y, x).
            By default, at 0.
        out_anchors_rel (array, or a node): `out_anchors` as shares of the canvas's size, rounded
            down.
    """

def ne(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'ne', as Python's operator does it on nodes."""

def neg(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'neg', as Python's operator does it on nodes."""

def nonsilent_region(
    audio: Any,
    /,
    *,
    cutoff_db: Float | TensorList = -60,
    reference_power: Float | TensorList = 0,
    window_length: Int = 2048,
    device: str | None = None,
    reset_interval: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Finds what lies between a clip's leading and trailing silence, for `slice`.

    It runs from the start of the first window that is loud enough to the end of the last, and is
    empty if there is none. A clip with a NaN or an infinity is kept whole, as is one of zeros
    without `reference_power`.

    Inputs:
        audio: One channel, of any dtype.

    Args:
        cutoff_db (float, or a node): The least power of a window that is not silent, in decibels
            over the reference.
        reference_power (float, or a node): The mean square that counts as 0 dB. With 0, that of the
            clip's loudest window.
        window_length (int): How many elements power is averaged over, or all of a shorter clip.

    Returns:
        begin: The index of its first element, as an int32 scalar.
        length: Its number of elements, likewise.

    Accepted and ignored: reset_interval.
    """

def normalize(
    input: Any,
    /,
    *,
    axes: Ints = None,
    axis_names: Text = None,
    batch: Bool = False,
    mean: Array | TensorList = None,
    stddev: Array | TensorList = None,
    ddof: Int = 0,
    epsilon: Float = 0,
    scale: Float = 1,
    shift: Float = 0,
    dtype: DType | None = DALIDataType.FLOAT,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Makes each element `scale * (element - mean) / stddev + shift`, or `shift` where the deviation
    is 0. Statistics that are not given are computed, in float64.

    Inputs:
        input: Any tensor.

    Args:
        axes (int or list of int): The axes that the statistics are taken over. By default, all
            along which no given `mean` or `stddev` varies. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
        batch (bool): Take the statistics over all samples, whose other axes must then agree.
        mean (array, or a node): A number, or a tensor that broadcasts to the input or has just the
            axes that are not in `axes`. A computed deviation is taken about it.
        stddev (array, or a node): The standard deviation, in the forms of `mean`.
        ddof (int): A computed variance divides by the number of elements less this, and is 0 if
            none are left.
        epsilon (float): Is added to the variance, computed or given.
        scale (float): Multiplies the normalized values.
        shift (float): Is added last.
        dtype (DALIDataType): Of the output. Integers are rounded and saturated.
    """

def one_hot(
    labels: Any,
    /,
    *,
    num_classes: Int,
    axis: Int = None,
    axis_name: Text = "",
    dtype: DType | None = DALIDataType.FLOAT,
    on_value: Array = None,
    off_value: Array = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Adds an axis of classes, along which each label marks its own.

    Inputs:
        labels: Whole numbers from 0 to `num_classes` - 1, of any dtype.

    Args:
        num_classes (int): The extent of the new axis.
        axis (int): Where the new axis is in the output, negative counting from its last. By default
            it is last, and the only one if every sample is known to be one label.
        axis_name (str): A letter for the new axis. Without it, the output has no layout.
        dtype (DALIDataType): The output's dtype, which must hold both values.
        on_value (array): The value for a label's class. By default, 1.
        off_value (array): The value for the other classes. By default, 0.
    """

def ones(
    *,
    shape: Ints | TensorList = None,
    dtype: DType | None = DALIDataType.INT32,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Makes a tensor of ones.

    Args:
        shape (int or list of int, or a node): The output's shape. By default, that of a scalar.
        dtype (DALIDataType): The output's dtype.
    """

def ones_like(
    data_like: Any,
    /,
    *,
    dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Makes ones in the shape of the input.

    Inputs:
        data_like: Has the output's shape. Its layout is not passed on.

    Args:
        dtype (DALIDataType): The output's dtype. By default, the input's.
    """

def pad(
    data: Any,
    /,
    *,
    axes: Ints | TensorList = None,
    axis_names: Text = None,
    shape: Ints | TensorList = None,
    align: Ints | TensorList = None,
    pad_width: Ints | TensorList = None,
    mode: Literal["constant", "reflect", "symmetric", "edge", "wrap"] | None = "constant",
    fill_value: Array | TensorList = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Pads samples at the end to the size of the batch's largest, or by given widths on either side.

    Inputs:
        data: Any dtype and layout, which the output keeps.

    Args:
        axes (int or list of int, or a node): The axes to pad, negative ones counting from the last.
            By default, all.
        axis_names (str): `axes` as letters of the layout.
        shape (int or list of int, or a node): The least extent of each padded axis, or one for all.
            -1, the default, means the batch's largest.
        align (int or list of int, or a node): A number that each padded extent is then rounded up
            to a multiple of, or one for all.
        pad_width (int or list of int, or a node): In place of `shape` and `align`, how much to add:
            [before0, after0, before1, ...]. Unless axes are named, it covers all of them or, if the
            layout has C, all but C, F and N.
        mode ("constant" | "reflect" | "symmetric" | "edge" | "wrap"): What the new elements are, as
            in `numpy.pad`.
        fill_value (array, or a node): The new elements in the mode "constant", which the dtype must
            hold. By default, 0.
    """

def pad_sequence(
    sequences: Any,
    /,
    *,
    max_length: Int = None,
    truncation_side: Literal["left", "right"] | None = "right",
    padding_side: Literal["left", "right"] | None = "right",
    fill_value: Array = None,
    align: Int = None,
    length: Int = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Truncates and pads sequences to one length, by default that of the batch's longest.

    Inputs:
        sequences: Any dtype. The first axis is the sequence, and the others are kept.

    Args:
        max_length (int): Longer sequences are truncated to this. By default, none is.
        truncation_side ("left" | "right"): The end that loses elements: "left" keeps the last ones.
        padding_side ("left" | "right"): The end that gains elements.
        fill_value (array): The new elements, which the dtype must hold. By default, 0.
        align (int): A number that the padded length is rounded up to a multiple of, even past
            `max_length`.
        length (int): The padded length of every batch. A sequence that is longer after truncation
            is an error.

    Returns:
        padded: The sequences, with the input's dtype and layout.
        lengths: An int64 scalar: the length after truncation, without padding.
        original_lengths: An int64 scalar: the length before truncation.
    """

def paste(
    images: Any,
    /,
    *,
    ratio: Float | TensorList,
    fill_value: Array | TensorList = None,
    paste_x: Float | TensorList = 0.5,
    paste_y: Float | TensorList = 0.5,
    min_canvas_size: Float | TensorList = 0,
    device: str | None = None,
    n_channels: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Puts each image on a larger canvas of one colour.

    Inputs:
        images: Any layout with the axes H and W.

    Args:
        ratio (float, or a node): The canvas's height and width over the image's. At least 1.
        fill_value (array, or a node): One number, or one for each channel, which the dtype must
            hold. Integer dtypes drop fractions. By default, 0.
        paste_x (float, or a node): From 0, at the left edge, to 1, at the right.
        paste_y (float, or a node): From 0, at the top, to 1, at the bottom.
        min_canvas_size (float, or a node): The canvas's least height and width.

    Accepted and ignored: n_channels.
    """

def peek_image_shape(
    encoded: Any,
    /,
    *,
    adjust_orientation: Bool = True,
    dtype: DType | None = DALIDataType.INT64,
    image_type: DALIImageType | None = DALIImageType.ANY_DATA,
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

def per_frame(
    data: Any,
    /,
    *,
    replace: Bool = False,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Names the first axis F, without copying any element. As an argument of an operator on sequences,
    the result then gives each frame its own value.

    Inputs:
        data: At least one axis. Without a layout, the other axes are named *.

    Args:
        replace (bool): Rename a first axis that has another name.
    """

def permute_batch(
    data: Any,
    /,
    *,
    indices: Ints | TensorList,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Replaces each sample by a copy of the one at an index of its batch.

    Inputs:
        data: Any tensor.

    Args:
        indices (int or list of int, or a node): A list with an index for each sample of the batch,
            or a node of scalars such as `batch_permutation` gives. An index may repeat.
    """

def pos(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'pos', as Python's operator does it on nodes."""

def pow(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'pow', as Python's operator does it on nodes."""

def power_spectrum(
    signals: Any,
    /,
    *,
    nfft: Int = None,
    axis: Int = -1,
    power: Int = 2,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Gives the spectrum of each signal along an axis, with no window.

    Inputs:
        signals: float32.

    Args:
        nfft (int): The length that signals are padded or cut to, which gives `nfft // 2 + 1` bins.
            By default, their own.
        axis (int): The axis of time, which becomes that of frequency.
        power (int): 1 for magnitudes, or 2 for their squares.
    """

def preemphasis_filter(
    audio: Any,
    /,
    *,
    preemph_coeff: Float | TensorList = 0.97,
    border: Literal["zero", "clamp", "reflect"] | None = "clamp",
    dtype: DType | None = DALIDataType.FLOAT,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Strengthens high frequencies, by taking from each element a multiple of the one before it.

    Inputs:
        audio: Of any dtype. All its elements are one signal, so downmix it first.

    Args:
        preemph_coeff (float, or a node): The multiple.
        border ("zero" | "clamp" | "reflect"): What stands before the first element: zero, itself
            for "clamp", or the second for "reflect".
        dtype (DALIDataType): The output's dtype. Values are not rescaled to suit it.
    """

def reinterpret(
    data: Any,
    shape_input: Any = None,
    /,
    *,
    shape: Ints | TensorList = None,
    rel_shape: Floats | TensorList = None,
    src_dims: Ints | TensorList = None,
    layout: Text = None,
    dtype: DType | None = None,
    device: str | None = None,
    out: Any = None,
) -> Any:
    """Gives the same bytes another dtype, shape or layout. They are copied only if they are not
    aligned for the new dtype.

    Inputs:
        data: Any dtype and layout.
        shape_input: In place of the argument `shape`.

    Args:
        shape (int or list of int, or a node): The new extents. One may be negative, and is then
            whatever keeps the size.
        rel_shape (float or list of float, or a node): In place of `shape`, a factor for each of the
            input's extents, or for each that `src_dims` lists. The products round to nearest. One
            may be negative, as in `shape`.
        src_dims (int or list of int, or a node): For each new axis, the input's axis whose extent
            it takes, or -1 for the extent 1. No element moves.
        layout (str): Names for the new axes. By default the input's, if there are as many.
        dtype (DALIDataType): The output's dtype. Without a new shape, the last axis is resized to
            suit it.
    """

def reshape(
    data: Any,
    shape_input: Any = None,
    /,
    *,
    shape: Ints | TensorList = None,
    rel_shape: Floats | TensorList = None,
    src_dims: Ints | TensorList = None,
    layout: Text = None,
    device: str | None = None,
    out: Any = None,
) -> Any:
    """Gives the same elements another shape or layout, without copying them.

    Inputs:
        data: Any dtype and layout.
        shape_input: In place of the argument `shape`.

    Args:
        shape (int or list of int, or a node): The new extents. One may be negative, and is then
            whatever keeps the size.
        rel_shape (float or list of float, or a node): In place of `shape`, a factor for each of the
            input's extents, or for each that `src_dims` lists. The products round to nearest. One
            may be negative, as in `shape`.
        src_dims (int or list of int, or a node): For each new axis, the input's axis whose extent
            it takes, or -1 for the extent 1. No element moves.
        layout (str): Names for the new axes. By default the input's, if there are as many.
    """

def resize(
    images: Any,
    /,
    *,
    size: Floats | TensorList = None,
    resize_x: Float | TensorList = 0,
    resize_y: Float | TensorList = 0,
    resize_z: Float | TensorList = 0,
    resize_shorter: Float | TensorList = 0,
    resize_longer: Float | TensorList = 0,
    mode: Literal["default", "stretch", "not_larger", "not_smaller"] | None = "default",
    max_size: Floats = None,
    subpixel_scale: Bool = True,
    size_rounding: Literal["round", "truncate", "ceil"] | None = "round",
    roi_start: Floats | TensorList = None,
    roi_end: Floats | TensorList = None,
    roi_relative: Bool = False,
    interp_type: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    min_filter: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    mag_filter: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    antialias: Bool = True,
    dtype: DType | None = None,
    save_attrs: Bool = False,
    device: str | None = None,
    minibatch_size: object = None,
    temp_buffer_hint: object = None,
    image_type: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Resizes images or volumes. Pixel centres are at half-integers, edge pixels repeat, and sizes are
    rounded half up.

    Inputs:
        images: uint8, int16, uint16, float16, bfloat16 or float32, in a layout with the axes HW or
            DHW, such as HWC, CHW, FHWC or CDHW.

    Args:
        size (float or list of float, or a node): The output's (height, width) or (depth, height,
            width), or one value for all. Zero leaves an extent to `mode`, and a negative one flips
            its axis.
        resize_x (float, or a node): The width, as in `size`, which it replaces.
        resize_y (float, or a node): The height, likewise.
        resize_z (float, or a node): The depth, likewise. It has no effect on flat images.
        resize_shorter (float, or a node): The length of the shortest side, with the aspect ratio
            kept.
        resize_longer (float, or a node): The length of the longest side, with the aspect ratio
            kept.
        mode ("default" | "stretch" | "not_larger" | "not_smaller"): "default" scales missing
            extents by the mean scale of the given ones, and "stretch" leaves them. "not_larger" and
            "not_smaller" keep the aspect ratio, and fit inside the size or cover it.
        max_size (float or list of float): A limit on each extent, or one for all. It overrides the
            size asked for, and keeps the aspect ratio if `mode` does.
        subpixel_scale (bool): When an extent has to be rounded, keep the exact scale and adjust the
            region about its centre, rather than adjust the scale.
        size_rounding ("round" | "truncate" | "ceil"): "truncate" rounds extents down and adjusts
            the scale, as torchvision does. "ceil" rounds them up likewise.
        roi_start (float or list of float, or a node): Where the region to resize starts, on the
            axes of `size`. Outside the image, edge pixels repeat.
        roi_end (float or list of float, or a node): Where it ends. An end before the start flips
            that axis.
        roi_relative (bool): Whether the region is in fractions of the image, not pixels.
        interp_type (DALIInterpType, or a node): The filter. Triangular is another name for linear.
        min_filter (DALIInterpType, or a node): Overrides `interp_type` on axes that shrink.
        mag_filter (DALIInterpType, or a node): Overrides `interp_type` on the other axes.
        antialias (bool): Widen the filter on axes that shrink, so that every input pixel counts. It
            has no effect on the nearest-neighbour filter.
        dtype (DALIDataType): The output's dtype: the input's, by default, or float32.
        save_attrs (bool): Also return the input's extents on the resized axes, as int32.

    Accepted and ignored: minibatch_size, temp_buffer_hint, image_type.
    """

def resize_crop_mirror(
    images: Any,
    /,
    *,
    size: Floats | TensorList = None,
    resize_x: Float | TensorList = 0,
    resize_y: Float | TensorList = 0,
    resize_z: Float | TensorList = 0,
    resize_shorter: Float | TensorList = 0,
    resize_longer: Float | TensorList = 0,
    mode: Literal["default", "stretch", "not_larger", "not_smaller"] | None = "default",
    max_size: Floats = None,
    subpixel_scale: Bool = True,
    size_rounding: Literal["round", "truncate", "ceil"] | None = "round",
    roi_start: Floats | TensorList = None,
    roi_end: Floats | TensorList = None,
    roi_relative: Bool = False,
    interp_type: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    min_filter: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    mag_filter: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    antialias: Bool = True,
    dtype: DType | None = None,
    crop: Floats | TensorList = None,
    crop_d: Float | TensorList = 0,
    crop_h: Float | TensorList = 0,
    crop_w: Float | TensorList = 0,
    crop_pos_x: Float | TensorList = 0.5,
    crop_pos_y: Float | TensorList = 0.5,
    crop_pos_z: Float | TensorList = 0.5,
    rounding: Literal["round", "truncate", "even"] | None = "round",
    mirror: Int | TensorList = 0,
    device: str | None = None,
    minibatch_size: object = None,
    temp_buffer_hint: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Resizes, crops and flips in one resampling. Where the window is larger than the resized image,
    edge pixels repeat.

    Inputs:
        images: uint8, int16, uint16, float16, bfloat16 or float32, in a layout with the axes HW or
            DHW, such as HWC, CHW, FHWC or CDHW.

    Args:
        size (float or list of float, or a node): The output's (height, width) or (depth, height,
            width), or one value for all. Zero leaves an extent to `mode`, and a negative one flips
            its axis.
        resize_x (float, or a node): The width, as in `size`, which it replaces.
        resize_y (float, or a node): The height, likewise.
        resize_z (float, or a node): The depth, likewise. It has no effect on flat images.
        resize_shorter (float, or a node): The length of the shortest side, with the aspect ratio
            kept.
        resize_longer (float, or a node): The length of the longest side, with the aspect ratio
            kept.
        mode ("default" | "stretch" | "not_larger" | "not_smaller"): "default" scales missing
            extents by the mean scale of the given ones, and "stretch" leaves them. "not_larger" and
            "not_smaller" keep the aspect ratio, and fit inside the size or cover it.
        max_size (float or list of float): A limit on each extent, or one for all. It overrides the
            size asked for, and keeps the aspect ratio if `mode` does.
        subpixel_scale (bool): When an extent has to be rounded, keep the exact scale and adjust the
            region about its centre, rather than adjust the scale.
        size_rounding ("round" | "truncate" | "ceil"): "truncate" rounds extents down and adjusts
            the scale, as torchvision does. "ceil" rounds them up likewise.
        roi_start (float or list of float, or a node): Where the region to resize starts, on the
            axes of `size`. Outside the image, edge pixels repeat.
        roi_end (float or list of float, or a node): Where it ends. An end before the start flips
            that axis.
        roi_relative (bool): Whether the region is in fractions of the image, not pixels.
        interp_type (DALIInterpType, or a node): The filter. Triangular is another name for linear.
        min_filter (DALIInterpType, or a node): Overrides `interp_type` on axes that shrink.
        mag_filter (DALIInterpType, or a node): Overrides `interp_type` on the other axes.
        antialias (bool): Widen the filter on axes that shrink, so that every input pixel counts. It
            has no effect on the nearest-neighbour filter.
        dtype (DALIDataType): The output's dtype: the input's, by default, or float32.
        crop (float or list of float, or a node): The window's size, as (height, width) or (depth,
            height, width). Fractions are dropped, and a size below 1 keeps the whole axis.
        crop_d (float, or a node): The window's depth, or its number of frames. Needs `crop_h` and
            `crop_w`.
        crop_h (float, or a node): The window's height. With `crop_w`, it replaces `crop`.
        crop_w (float, or a node): The window's width. With `crop_h`, it replaces `crop`.
        crop_pos_x (float, or a node): Where the window lies, from 0 (at the left edge) to 1 (at the
            right edge).
        crop_pos_y (float, or a node): Likewise, from the top to the bottom.
        crop_pos_z (float, or a node): Likewise, from the first plane to the last.
        rounding ("round" | "truncate" | "even"): How the window's corner becomes whole. "round"
            takes halves away from zero, and "even" to the even neighbour, as torchvision's
            CenterCrop does.
        mirror (int, or a node): The sum of 1 to swap left and right, 2 for top and bottom, and 4
            for the front and back of a volume.

    Accepted and ignored: minibatch_size, temp_buffer_hint.
    """

def rotate(
    images: Any,
    /,
    *,
    size: Floats | TensorList = None,
    fill_value: Float | TensorList = None,
    interp_type: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    dtype: DType | None = None,
    angle: Float | TensorList,
    axis: Floats | TensorList = None,
    keep_size: Bool = False,
    output_dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Rotates images or volumes about their centre. By default the output is just large enough for all
    of the input, in every frame.

    Inputs:
        images: Any dtype, in a layout that ends in HW or DHW, or in those and channels, such as
            HWC, CHW, FHWC or DHWC.

    Args:
        size (float or list of float, or a node): The output's (height, width) or (depth, height,
            width). A constant is rounded, and a node is rounded down.
        fill_value (float, or a node): The value outside the input, which linear interpolation
            converts to the output's dtype and then to the input's. Without one, the edge repeats.
        interp_type (DALIInterpType, or a node): Nearest or linear.
        dtype (DALIDataType): The output's dtype; by default the input's.
        angle (float, or a node): In degrees: anticlockwise as an image is shown, and for a volume,
            about `axis` by the right-hand rule. It may have a value for each frame.
        axis (float or list of float, or a node): A direction (x, y, z) of any length, which volumes
            need and images ignore. It may have a value for each frame.
        keep_size (bool): Keep the input's size, unless `size` is given.
    """

def saturation(
    images: Any,
    /,
    *,
    saturation: Float | TensorList = 1,
    dtype: DType | None = None,
    device: str | None = None,
    image_type: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Scales each colour's distance from grey, in YIQ space.

    Inputs:
        images: RGB, on the last axis. A sequence may have arguments for each frame.

    Args:
        saturation (float, or a node): The factor of saturation. 0 gives grey.
        dtype (DALIDataType): The output's dtype: by default the input's, but uint8 in `hsv`. Values
            are not rescaled to suit it.

    Accepted and ignored: image_type.
    """

def sequence_rearrange(
    sequences: Any,
    /,
    *,
    new_order: Ints | TensorList,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Reorders, repeats or drops the frames of each sequence.

    Inputs:
        sequences: The first axis is F, or has no name.

    Args:
        new_order (int or list of int, or a node): For each frame of the output, its index in the
            input, from 0.
    """

def shapes(
    data: Any,
    /,
    *,
    dtype: DType | None = DALIDataType.INT64,
    type: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Gives each sample's extents, as a list.

    Inputs:
        data: Any dtype and layout.

    Args:
        dtype (DALIDataType): The output's dtype, which must hold the extents.
    """

def slice(
    data: Any,
    anchor: Any = None,
    shape_: Any = None,
    /,
    *,
    start: Ints | TensorList = None,
    rel_start: Floats | TensorList = None,
    end: Ints | TensorList = None,
    rel_end: Floats | TensorList = None,
    shape: Ints | TensorList = None,
    rel_shape: Floats | TensorList = None,
    axes: Ints | TensorList = None,
    axis_names: Text = None,
    normalized_anchor: Bool = True,
    normalized_shape: Bool = True,
    out_of_bounds_policy: Literal["error", "pad", "trim_to_shape"] | None = "error",
    fill_values: Floats = [0],
    dtype: DType | None = None,
    output_dtype: DType | None = None,
    device: str | None = None,
    image_type: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Cuts a box out of each sample. Negative coordinates lie before the start; to count from the end,
    or to take steps, use a subscript such as `x[2:-3, ::2]`.

    Inputs:
        data: Any tensor.
        anchor: Where the slice starts, in place of the named arguments.
        shape: The slice's size. It goes with `anchor`.

    Args:
        start (int or list of int, or a node): The first index on each sliced axis. By default, 0.
        rel_start (float or list of float, or a node): `start` as a fraction of the extent.
        end (int or list of int, or a node): The index after the last one. By default, the extent.
        rel_end (float or list of float, or a node): `end` as a fraction of the extent.
        shape (int or list of int, or a node): The slice's size, in place of `end`.
        rel_shape (float or list of float, or a node): `shape` as a fraction of the extent.
        axes (int or list of int, or a node): The axes that the coordinates are for, negative ones
            counting from the last. Empty means all. By default W then H. Without a layout, two to
            four axes are "HW", "HWC" or "DHWC", and the default for more is [1, 0].
        axis_names (str): `axes` as letters of the layout.
        normalized_anchor (bool): Whether a floating-point `anchor` input holds fractions of the
            extent.
        normalized_shape (bool): Whether a floating-point `shape` input holds fractions of the
            extent.
        out_of_bounds_policy ("error" | "pad" | "trim_to_shape"): Whether a slice that reaches
            outside the input is an error, is padded, or is cut to fit.
        fill_values (float or list of float): What the "pad" policy writes: one value, or one per
            channel of the output. Without a layout, channels come last. The output's dtype must be
            able to hold it.
        dtype (DALIDataType): The output's dtype. By default, the input's. Values are rounded and
            saturated.

    Accepted and ignored: image_type.
    """

def spectrogram(
    audio: Any,
    /,
    *,
    nfft: Int = None,
    window_length: Float = 512,
    window_step: Float = 256,
    window_fn: Floats = None,
    power: Int = 2,
    center_windows: Bool = True,
    reflect_padding: Bool = True,
    layout: Text = "ft",
    device: str | None = None,
    out: Any = None,
) -> Any:
    """Cuts audio into overlapping frames, and gives the spectrum of each.

    An empty clip has no frames, and any other at least one.

    Inputs:
        audio: One channel of float32, of shape (n,), (n, 1) or (1, n).

    Args:
        nfft (int): The length that frames are padded to, which gives `nfft // 2 + 1` bins. By
            default, `window_length`.
        window_length (float): The number of elements in a frame, rounded down.
        window_step (float): The distance from one frame to the next, rounded down.
        window_fn (float or list of float): A weight for each element of a frame. By default, a Hann
            window sampled at n + 0.5.
        power (int): 1 for magnitudes, or 2 for their squares.
        center_windows (bool): Centre frames on the multiples of `window_step`. Otherwise they start
            there, and stop at the end of the clip.
        reflect_padding (bool): Whether centred frames see the clip mirrored beyond its ends, rather
            than silence.
        layout (str): "ft" for (bins, frames), or "tf" for (frames, bins).
    """

def squeeze(
    data: Any,
    /,
    *,
    axes: Ints = None,
    axis_names: Text = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Removes axes of extent 1, without copying any element.

    Inputs:
        data: Any dtype and layout.

    Args:
        axes (int or list of int): The axes to remove. A sample that stays empty may lose longer
            ones. Negative axes count from the last.
        axis_names (str): `axes` as letters of the layout.
    """

def stack(
    data: Any,
    /,
    *more: Any,
    axis: Int = 0,
    axis_name: Text = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Joins the inputs along a new axis.

    Inputs:
        data: Tensors of one dtype and shape.

    Args:
        axis (int): The new axis' place in the output. A negative one counts from the last.
        axis_name (str): The new axis' letter. Without it, the output has no layout.
    """

def sub(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The elementwise operation 'sub', as Python's operator does it on nodes."""

def to_decibels(
    magnitudes: Any,
    /,
    *,
    multiplier: Float = 10,
    reference: Float | TensorList = 0,
    cutoff_db: Float = -200,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Gives `multiplier * log10(x / reference)`, but no less than `cutoff_db`.

    Zero, negative numbers and NaN count as a ratio of 1.4e-45, the least that float32 holds, and so
    usually give `cutoff_db`.

    Inputs:
        magnitudes: float32, of any shape.

    Args:
        multiplier (float): 10 for powers, or 20 for amplitudes.
        reference (float, or a node): What counts as 0 dB. With 0, the sample's largest element.
        cutoff_db (float): The result for the smallest ratios.
    """

def transpose(
    data: Any,
    /,
    *,
    perm: Ints = None,
    transpose_layout: Bool = True,
    output_layout: Text = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Reorders the axes, so that the output's axis `i` is the input's axis `perm[i]`.

    Inputs:
        data: Any tensor.

    Args:
        perm (int or list of int): Each of the input's axes once, negative ones counting from the
            last. By default, they are reversed.
        transpose_layout (bool): Whether the layout's letters move with their axes, or stay as they
            are.
        output_layout (str): The output's layout, whatever `transpose_layout` says.
    """

def warp_affine(
    images: Any,
    mtx: Any = None,
    /,
    *,
    size: Floats | TensorList = None,
    fill_value: Float | TensorList = None,
    interp_type: DALIInterpType | None | TensorList = DALIInterpType.INTERP_LINEAR,
    dtype: DType | None = None,
    matrix: Array | TensorList = None,
    inverse_map: Bool = True,
    output_dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Applies an affine transform to images or volumes. Points are (x, y) or (x, y, z), with the
    origin at the corner of the first pixel. The output has the input's size by default.

    Inputs:
        images: Any dtype, in a layout that ends in HW or DHW, or in those and channels, such as
            HWC, CHW, FHWC or DHWC.
        mtx: Instead of `matrix`. If it is on a GPU, it is downloaded.

    Args:
        size (float or list of float, or a node): The output's (height, width) or (depth, height,
            width). A constant is rounded, and a node is rounded down.
        fill_value (float, or a node): The value outside the input, which linear interpolation
            converts to the output's dtype and then to the input's. Without one, the edge repeats.
        interp_type (DALIInterpType, or a node): Nearest or linear.
        dtype (DALIDataType): The output's dtype; by default the input's.
        matrix (array, or a node): Of shape (2, 3), or (3, 4) for volumes, or those values in a
            list. It may have a value for each frame.
        inverse_map (bool): Whether the matrix takes points of the output to the input, and not the
            reverse.
    """

def zeros(
    *,
    shape: Ints | TensorList = None,
    dtype: DType | None = DALIDataType.INT32,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Makes a tensor of zeros.

    Args:
        shape (int or list of int, or a node): The output's shape. By default, that of a scalar.
        dtype (DALIDataType): The output's dtype.
    """

def zeros_like(
    data_like: Any,
    /,
    *,
    dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Makes zeros in the shape of the input.

    Inputs:
        data_like: Has the output's shape. Its layout is not passed on.

    Args:
        dtype (DALIDataType): The output's dtype. By default, the input's.
    """
