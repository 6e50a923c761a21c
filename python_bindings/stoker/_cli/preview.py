"""`stoker preview`: draws some of a pipeline's samples on one sheet."""

import argparse
import math
import os

from .._errors import ArgumentError
from ._output import Result
from ._parser import positive_integer
from ._target import Target

SUMMARY = "draw augmented samples with their labels, boxes, masks or spectrograms"

_KINDS = (
    *("image", "bgr", "mask", "xyxy", "xywh", "cxcywh", "points"),
    *("spectrogram", "waveform", "label", "values", "hidden"),
)
_FORMATS = {"": "PNG", ".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_MOST_SAMPLES = 1024
_SIZES = range(16, 2049)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        metavar="FILE",
        default="preview.png",
        help="the PNG or JPEG file to write (default: preview.png)",
    )
    add("--count", metavar="N", type=positive_integer, default=24, help="samples (default: 24)")
    add(
        "--columns",
        metavar="N",
        type=positive_integer,
        help="samples in a row (default: what fits a screen)",
    )
    add(
        "--size",
        metavar="PIXELS",
        type=positive_integer,
        default=224,
        help="the longer side of each image (default: 224)",
    )
    add = parser.add_argument_group("where the guess is wrong (outputs count from 0)").add_argument
    add(
        "--as",
        metavar="OUTPUT=KIND",
        dest="kinds",
        type=_kind,
        action="append",
        default=[],
        help=f"what an output is: {', '.join(_KINDS)}; may be repeated",
    )
    add(
        "--layout",
        metavar="OUTPUT=AXES",
        dest="layouts",
        type=_for_output,
        action="append",
        default=[],
        help="an output's axes, such as CHW, DHWC, FCHW or tf; may be repeated",
    )
    add("--mean", metavar="M,M,M", type=_numbers, help="what was subtracted from the images")
    add("--std", metavar="S,S,S", type=_numbers, help="what they were then divided by")


def run(target: Target, arguments: argparse.Namespace) -> Result:
    if arguments.count > _MOST_SAMPLES:
        raise ArgumentError(f"--count is {arguments.count}; give at most {_MOST_SAMPLES}")
    if arguments.size not in _SIZES:
        raise ArgumentError(f"--size is {arguments.size}; give {_SIZES[0]} to {_SIZES[-1]} pixels")
    file_format = _checked_format(arguments.out)

    from . import _preview_sheet

    return _preview_sheet.make(target, arguments, file_format)


def _checked_format(out: str) -> str:
    """Finds the usual mistakes before the pipeline has taken its time."""
    folder = os.path.dirname(out) or "."
    if not out or os.path.isdir(out):
        raise ArgumentError(f'--out is "{out}", which is no file; give a name such as sheet.png')
    if not os.path.isdir(folder):
        raise ArgumentError(f'there is no folder "{folder}" for --out; make it first')
    if (extension := os.path.splitext(out)[1].lower()) not in _FORMATS:
        raise ArgumentError(f'--out ends in "{extension}"; give a name that ends in .png or .jpg')
    return _FORMATS[extension]


def _for_output(text: str) -> tuple[int, str]:
    number, _, value = text.partition("=")
    if not (number.isascii() and number.isdigit() and len(number) < 9 and value):
        raise argparse.ArgumentTypeError(f"give an output's number, = and a value, not {text!r}")
    return int(number), value


def _kind(text: str) -> tuple[int, str]:
    number, kind = _for_output(text)
    if kind not in _KINDS:
        raise argparse.ArgumentTypeError(f"{kind!r} is not one of {', '.join(_KINDS)}")
    return number, kind


def _numbers(text: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise argparse.ArgumentTypeError(
            f"give one number, or one for each channel with commas between, not {text!r}"
        )
    return numbers
