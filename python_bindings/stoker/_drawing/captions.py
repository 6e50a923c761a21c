"""The words under a sample's pictures."""

from typing import Any

import numpy as np

from .._text import brief, counted
from .outputs import Array
from .roles import Role

_MOST_VALUES = 6


def class_name(role: Role, number: int) -> str:
    names = role.output.facts.class_names
    return (names[number] if 0 <= number < len(names) else "") or str(number)


def label(role: Role, index: int) -> str:
    sample = role.samples[index].ravel()
    if sample.dtype.kind == "f" and sample.size > 1:
        return _weights(role, sample)
    if sample.dtype.kind == "f":
        return _numbers(sample)
    names = [class_name(role, int(number)) for number in sample[:_MOST_VALUES].tolist()]
    return ", ".join([*names, "..."] if sample.size > _MOST_VALUES else names)


def values(role: Role, index: int) -> str:
    sample, name = role.samples[index], role.output.name
    if role.output.holds_objects:
        text = sample if isinstance(sample, str) else brief(sample)
    elif sample.dtype == np.uint8 and sample.ndim == 1 and sample.size > 1:
        text = _as_text(sample)
    else:
        text = _numbers(sample) if sample.ndim < 2 else f"{sample.dtype}{list(sample.shape)}"
    return f"{f'output {name}' if name.isdigit() else name}: {text}"


def _weights(role: Role, weights: Array) -> str:
    """The two heaviest classes, which are those that were mixed. Smoothing is left out."""
    heaviest = np.argsort(-weights, kind="stable")[:2].tolist()
    shown = [at for at in heaviest if at == heaviest[0] or weights[at] > weights.min() + 0.005]
    if len(shown) == 1 and weights[shown[0]] == 1:
        return class_name(role, shown[0])
    return " + ".join(f"{weights[at]:.2f} {class_name(role, at)}" for at in shown)


def _numbers(sample: Array) -> str:
    def spell(number: Any) -> str:
        return f"{number:.6g}" if isinstance(number, float) else str(number)

    text = ", ".join(map(spell, sample.ravel()[:_MOST_VALUES].tolist()))
    if sample.size == 1:
        return text
    return f"[{text}]" if sample.size <= _MOST_VALUES else f"[{text}, ...] ({sample.size:,})"


def _as_text(sample: Array) -> str:
    """Bytes are a name or a transcript if they are printable, and may be padded with zeros."""
    text = sample[:1000].tobytes().rstrip(b"\0").decode(errors="replace")
    # The cut may have split the last character.
    if text and "\ufffd" not in text[:-1] and "".join(text.split()).isprintable():
        return text
    return _numbers(sample) if sample.size <= _MOST_VALUES else counted(sample.size, "byte")
