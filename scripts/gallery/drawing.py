"""The gallery's inputs, and pictures of its results."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from stoker._drawing import levels, pictures

SIZE = (160, 120)


def scene(is_night: bool) -> Any:
    """A house, in which crops, turns and changes of colour are easy to see."""
    ramp = Image.linear_gradient("L").resize((640, 480))
    sky = ("#101040", "#604080") if is_night else ("#3070c0", "#d0e0e8")
    picture = ImageOps.colorize(ramp, *sky)
    draw = ImageDraw.Draw(picture)
    draw.ellipse((480, 40, 590, 150), "#e8e8d0" if is_night else "#f0c830")
    draw.ellipse((-200, 300, 440, 700), "#204830" if is_night else "#508c40")
    draw.ellipse((200, 340, 900, 760), "#183820" if is_night else "#3c7038")
    if not is_night:
        draw.rectangle((110, 220, 310, 380), "#e0d0b0")
        draw.polygon([(90, 220), (210, 120), (330, 220)], "#b03828")
        draw.rectangle((140, 290, 190, 380), "#604020")
        draw.rectangle((225, 255, 280, 310), "#4080b0")
    for x in (420, 520) if not is_night else (80, 200, 330):
        draw.rectangle((x - 8, 340, x + 8, 410), "#503018")
        draw.polygon([(x - 50, 350), (x, 200), (x + 50, 350)], "#185028")
    return np.asarray(picture.resize(SIZE, Image.Resampling.LANCZOS))


def sound() -> Any:
    """One second at 16 kHz: a wavering note with overtones, between silences."""
    time = np.arange(16000) / 16000
    phase = 2 * np.pi * np.cumsum(300 + 500 * time + 60 * np.sin(30 * time)) / 16000
    envelope = np.clip(1 - np.abs(time - 0.55) / 0.35, 0, 0.6)
    note = sum(np.sin(overtone * phase) / overtone for overtone in range(1, 8))
    noise = np.random.default_rng(0).normal(0, 0.002, time.shape)
    return (envelope * note + noise).astype(np.float32)


def picture_of(result: Any) -> Image.Image:
    """An image as it is, a matrix as a heat map, and a vector as a curve."""
    if result.ndim == 3:
        # Levels are not fitted, since that would hide what an operator does to them.
        return Image.fromarray(levels.UNCHANGED.pixels(result))
    if result.ndim == 2:
        return pictures.heat_map(result, SIZE)
    return pictures.curve(result, SIZE, levels.bounds(result, outliers=0))
