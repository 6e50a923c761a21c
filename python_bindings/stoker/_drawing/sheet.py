"""Lays samples out in a grid."""

from collections.abc import Callable, Sequence

from PIL import Image, ImageDraw

from .._errors import ArgumentError
from . import cells, lettering, pictures
from .roles import Role

_MARGIN = 12
_GAP = 10
_PANEL_GAP = 4
_TITLE_SIZE, _DETAIL_SIZE = 13, 11
_LEADING = 4
_DARK, _GREY = "#1c1e21", "#6b7280"
_NARROWEST_CELL = 96
_MOST_PIXELS = 80_000_000


def draw(
    roles: Sequence[Role],
    side: int,
    width: int = 1440,
    columns: int | None = None,
    progress: Callable[[int], None] = lambda _: None,
) -> Image.Image:
    """All samples, row by row. At least one role must be a picture.

    Args:
        side: The longer side of each image, in pixels.
        width: What the sheet's width should not pass, unless `columns` is given.
        progress: Is told how many samples have been drawn.
    """
    count = len(roles[0].samples)
    drawn: list[cells.Cell] = []
    area = 0
    for index in range(count):
        drawn.append(cells.draw(roles, index, side))
        area += sum(panel.width * panel.height for panel in drawn[-1].panels if panel)
        _check_area(area * count // (index + 1) if index == 0 else area)
        progress(index + 1)

    # Each output has the same place in every cell.
    slots = [_slot(panels, side) for panels in zip(*(cell.panels for cell in drawn), strict=True)]
    panels_height = max(height for _, height in slots)
    cell_width = sum(slot_width + _PANEL_GAP for slot_width, _ in slots) - _PANEL_GAP
    words_height = max(_words_height(cell) for cell in drawn)
    if words_height:
        cell_width = max(cell_width, _NARROWEST_CELL)
    pitch = (cell_width + _GAP, panels_height + words_height + _GAP)
    columns = min(columns or _even_columns(count, (width - _MARGIN) // pitch[0]), count)
    rows = -(-count // columns)
    size = (columns * pitch[0] + 2 * _MARGIN - _GAP, rows * pitch[1] + 2 * _MARGIN - _GAP)
    _check_area(size[0] * size[1])

    sheet = Image.new("RGB", size, "white")
    for index, cell in enumerate(drawn):
        row, column = divmod(index, columns)
        left, top = _MARGIN + column * pitch[0], _MARGIN + row * pitch[1]
        _paste_panels(sheet, cell, roles, slots, (left, top))
        _write_words(sheet, cell, (left, top + panels_height), cell_width)
    return sheet


def _check_area(pixels: int) -> None:
    if pixels > _MOST_PIXELS:
        raise ArgumentError(
            f"the sheet would have more than {_MOST_PIXELS:,} pixels; draw fewer samples, or "
            "smaller ones"
        )


def _slot(panels: Sequence[Image.Image | None], side: int) -> pictures.Size:
    sizes = [panel.size for panel in panels if panel is not None] or [(side, side)]
    return max(width for width, _ in sizes), max(height for _, height in sizes)


def _even_columns(count: int, most: int) -> int:
    """As many as fit, or a few less if that fills the last row."""
    most = max(most, 1)
    return next((n for n in range(most, most * 2 // 3, -1) if count % n == 0), most)


def _lines(cell: cells.Cell) -> list[tuple[str, int, str]]:
    titles = [(text, _TITLE_SIZE, _DARK) for text in cell.titles]
    return titles + [(text, _DETAIL_SIZE, _GREY) for text in cell.details]


def _words_height(cell: cells.Cell) -> int:
    return sum(size + _LEADING for _, size, _ in _lines(cell))


def _paste_panels(
    sheet: Image.Image,
    cell: cells.Cell,
    roles: Sequence[Role],
    slots: Sequence[pictures.Size],
    corner: tuple[int, int],
) -> None:
    left, top = corner
    pictured = (role for role in roles if role.is_picture)
    for panel, role, (width, height) in zip(cell.panels, pictured, slots, strict=True):
        sheet.paste(pictures.PAPER, (left, top, left + width, top + height))
        if panel is None:
            text, font = lettering.fit("empty", _DETAIL_SIZE, width)
            ImageDraw.Draw(sheet).text((left + _LEADING, top + _LEADING), text, _GREY, font)
        else:
            # Sounds start together.
            indent = (width - panel.width) // 2 if role.kind in ("image", "mask") else 0
            sheet.paste(panel, (left + indent, top + (height - panel.height) // 2))
        left += width + _PANEL_GAP


def _write_words(sheet: Image.Image, cell: cells.Cell, corner: tuple[int, int], width: int) -> None:
    left, top = corner
    for text, size, colour in _lines(cell):
        shown, font = lettering.fit(text, size, width)
        ImageDraw.Draw(sheet).text((left, top + _LEADING // 2), shown, colour, font)
        top += size + _LEADING
