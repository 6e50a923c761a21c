"""The gallery's inputs, and pictures of its results."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageOps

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
        pixels = np.clip(result, 0, 255).astype(np.uint8)
        return Image.fromarray(np.repeat(pixels, 3 // pixels.shape[2], axis=2))
    levels = (result - result.min()) / np.ptp(result)
    if result.ndim == 2:
        grey = Image.fromarray((255 * levels[::-1]).astype(np.uint8))
        return ImageOps.colorize(
            grey.resize(SIZE, Image.Resampling.BOX), "#100828", "#f8f0a0", "#c03868"
        )
    width, height = 4 * SIZE[0], 4 * SIZE[1]
    points = zip(np.linspace(0, width, len(levels)), (0.95 - 0.9 * levels) * height, strict=True)
    picture = Image.new("RGB", (width, height), "white")
    ImageDraw.Draw(picture).line(list(points), "#204080", 2)
    return picture.resize(SIZE, Image.Resampling.LANCZOS)
