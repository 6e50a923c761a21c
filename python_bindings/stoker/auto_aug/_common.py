"""What the policies share."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .. import _options, fn
from .._enums import DALIDataType
from .._errors import ArgumentError, suggestion
from .._graph import DataNode
from . import augmentations as a
from .core import Augmentation


def seed_for(purpose: str, seed: int | None) -> int | None:
    """Operators with one seed draw the same numbers, so each draw gets its own."""
    if (given := _options.seed(seed)) is None:
        return None
    return int.from_bytes(hashlib.sha256(f"{purpose} {given}".encode()).digest()[:7], "little")


def draw_index(count: int, purpose: str, seed: int | None, shape: Any = None) -> DataNode:
    index: DataNode = fn.random.uniform(
        values=list(range(count)),
        dtype=DALIDataType.INT32,
        shape=shape,
        seed=seed_for(purpose, seed),
    )
    return index


def check_suite(suite: Sequence[Any], arguments: Mapping[str, Any]) -> None:
    """Each of the arguments must be some augmentation's."""
    if not suite or not all(isinstance(one, Augmentation) for one in suite):
        raise ArgumentError(
            f"expected a list of functions with the decorator @augmentation, but got {suite!r:.200}"
        )
    unused = set(arguments).difference(*(one._arguments_among(arguments) for one in suite))
    if unused:
        raise ArgumentError(f"no augmentation has the argument '{min(unused)}'; leave it out")


def image_arguments(suite: Iterable[Augmentation], **arguments: Any) -> dict[str, Any]:
    """Those of a built-in policy's arguments that its augmentations have a use for."""
    return {k: v for one in suite for k, v in one._arguments_among(arguments).items()}


def without(suite: list[Augmentation], excluded: Iterable[str] | None) -> list[Augmentation]:
    names = [str(one.name) for one in suite]
    unwanted = [excluded] if isinstance(excluded, str) else list(excluded or ())
    for name in unwanted:
        if name not in names:
            hint = suggestion(str(name), names) or f"; it has {', '.join(names)}"
            raise ArgumentError(f"'excluded' has {name!r}, but the policy does not{hint}")
    return [one for one in suite if one.name not in unwanted]


def translations(
    use_shape: bool, absolute: Any, relative: Any, defaults: tuple[float, float]
) -> list[Augmentation]:
    """Along x and y. Each limit is a number or (height, width), and `defaults` has one of each."""
    if use_shape and absolute is not None:
        raise ArgumentError("with the images' shape, give 'max_translate_rel' and not '_abs'")
    if not use_shape and relative is not None:
        raise ArgumentError("'max_translate_rel' needs the images' shape; or give '_abs'")
    limit = relative if use_shape else absolute
    limit = defaults[use_shape] if limit is None else limit
    height, width = limit if isinstance(limit, list | tuple) else (limit, limit)
    x, y = (
        (a.translate_x, a.translate_y)
        if use_shape
        else (a.translate_x_no_shape, a.translate_y_no_shape)
    )
    return [x.augmentation((0, width)), y.augmentation((0, height))]


def rising_enhancements() -> list[Augmentation]:
    """Brightness, contrast, colour and sharpness as factors from 0.1 to 1.9, never negated."""
    factors = (0.1, 1.9)
    return [
        *(one.augmentation(factors, False, None) for one in (a.brightness, a.contrast, a.color)),
        a.sharpness.augmentation(factors, False, a.sharpness_kernel_shifted),
    ]
