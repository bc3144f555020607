"""Fits each kind of panel into its box on a still, and draws it."""

from collections.abc import Sequence

import numpy as np

from kernelscope.view.playback import State
from kernelscope.view.scene import NO_CELL, Mark, Outline, Panel, Strip
from kernelscope.view.sheet import Rect, Sheet

_LARGEST_CELL = 40
_MOST_OWNERS = 4
_MOST_LABELLED_BLOCKS = 16
_LABEL_LINE = 14
_ALIGNMENT = 16


class GridPlace:
    def __init__(self, panel: Panel, box: Rect, owners: Sequence[int]) -> None:
        self._panel, self._box = panel, box
        blocks, rows, columns = panel.shape
        shown = list(owners[:_MOST_OWNERS] if panel.kind == "lanes" else range(blocks))
        self._is_labelled = len(shown) <= _MOST_LABELLED_BLOCKS
        aspect = panel.cell_aspect
        left = 12 + 6.5 * max(map(len, panel.row_labels), default=0)
        area = Rect(box.x + left, box.y + 40, box.width - left - 7, box.height - 47)
        gap = 8 if self._is_labelled else 1
        footer = _LABEL_LINE if panel.block_labels and self._is_labelled else 0

        def cell_size(across: int) -> float:
            wide = ((area.width + gap) / across - gap) / (columns * aspect)
            tall = ((area.height + gap) / -(-len(shown) // across) - gap - footer) / rows
            return min(wide, tall, _LARGEST_CELL)

        self._across = across = max(range(1, len(shown) + 1), key=cell_size)
        size = max(cell_size(across), 0.01)
        width, height = columns * aspect * size, rows * size
        step_x, step_y = width + gap, height + footer + gap
        x = area.x + (area.width + gap - across * step_x) / 2
        y = area.y + (area.height + gap - -(-len(shown) // across) * step_y) / 2
        self._blocks = {
            block: Rect(x + slot % across * step_x, y + slot // across * step_y, width, height)
            for slot, block in enumerate(shown)
        }

    def rect_of(self, cell: int, rows: int = 1, columns: int = 1) -> Rect | None:
        if not self._panel.holds(cell):
            return None
        block, row, column = self._panel.position(cell)
        if (rect := self._blocks.get(block)) is None:
            return None
        height, width = rect.height / self._panel.shape[1], rect.width / self._panel.shape[2]
        return Rect(rect.x + column * width, rect.y + row * height, columns * width, rows * height)

    def rect_of_mark(self, mark: Mark) -> Rect | None:
        return self.rect_of(mark.cell, mark.rows, mark.columns)

    def draw(self, sheet: Sheet, state: State) -> None:
        panel = self._panel
        sheet.card(self._box, panel.title, panel.note)
        values, roles = state.of(panel)
        for slot, (block, rect) in enumerate(self._blocks.items()):
            sheet.cells(rect, values[block], roles[block], panel.scale, panel.bits)
            downs, acrosses = (
                np.arange(start or every, size, every) / size
                if every * room / size >= 4
                else np.empty(0)
                for start, every, size, room in zip(
                    panel.rules_from, panel.rules, panel.shape[1:], rect[:1:-1], strict=True
                )
            )
            sheet.rule(rect, downs, acrosses, sheet.theme.muted, 0.8)
            if self._is_labelled:
                self._label(sheet, block, slot, rect)

    def _label(self, sheet: Sheet, block: int, slot: int, rect: Rect) -> None:
        panel = self._panel
        _, rows, columns = panel.shape
        if panel.block_labels and rect.width >= 34:
            sheet.text(panel.block_labels[block], rect.middle[0], rect.y + rect.height + 9)
        if slot % self._across == 0:
            for row in range(0, len(panel.row_labels), int(np.ceil(13 * rows / rect.height))):
                y = rect.y + (row + 0.5) * rect.height / rows
                sheet.text(panel.row_labels[row], rect.x - 5, y, align="right")
        if slot >= self._across:
            return
        room = 4 + 6 * max(map(len, panel.column_labels), default=0)
        for column in range(0, len(panel.column_labels), int(np.ceil(room * columns / rect.width))):
            x = rect.x + (column + 0.5) * rect.width / columns
            sheet.text(panel.column_labels[column], x, rect.y - 8)
        x = rect.x
        for name, bits in () if panel.column_labels else panel.bit_fields:
            width = rect.width / columns * bits / panel.bits
            sheet.text(name, x + width / 2, rect.y - 8)
            x += width


class StripPlace:
    def __init__(self, strip: Strip, box: Rect, marks: Sequence[Mark]) -> None:
        self._strip, self._box = strip, box
        touched = [span for mark in marks if (span := self._elements(mark))] or [range(1)]
        low, high = min(span.start for span in touched), max(span.stop for span in touched)
        room = box.width - 18
        self._cell_width = float(np.clip(room / (high - low + 2), 3, 23))
        length = min(strip.length, int(room // self._cell_width))
        left = int(np.clip(low - max(1, (length - high + low) // 2), 0, strip.length - length))
        self._shown = range(left, left + length)

    def rect_of_mark(self, mark: Mark) -> Rect | None:
        span = self._elements(mark)
        return self._rect(span) if span and {span[0], span[-1]} <= set(self._shown) else None

    def draw(self, sheet: Sheet, state: State) -> None:
        strip, size = self._strip, self._strip.panel.element_bytes
        sheet.card(self._box, strip.title, f"{strip.length * size:,} bytes")
        cells = strip.panel.cells_at(np.array(self._shown))
        values = np.where(cells == NO_CELL, np.nan, state.values[cells])
        roles = np.where(cells == NO_CELL, strip.gap, state.roles[cells])
        sheet.cells(self._rect(self._shown), values[None], roles[None], strip.panel.scale)
        label_every = _ALIGNMENT * int(np.ceil(56 * size / _ALIGNMENT / self._cell_width))
        ticks = []
        for element in self._shown:
            x, y, _, height = self._rect(range(element, element + 1))
            if element * size % _ALIGNMENT == 0:
                ticks.append(np.array([(x, y + height), (x, y + height + 6)]))
            if element * size % label_every == 0:
                sheet.text(str(element * size), x + 3, y + height + 9, align="left")
            if element >= strip.start and (element - strip.start) % strip.pitch == 0:
                ticks.append(np.array([(x - 3, y - 4), (x, y), (x + 3, y - 4)]))
        sheet.lines(ticks, sheet.theme.muted, 0.8)

    def _elements(self, mark: Mark) -> range | None:
        panel = self._strip.panel
        if mark.outline > Outline.STORE or not panel.holds(mark.cell):
            return None
        assert panel.addresses is not None
        block, row, column = panel.position(mark.cell)
        marked = panel.addresses[block, row : row + mark.rows, column : column + mark.columns]
        return range(marked.min(), marked.max() + 1)

    def _rect(self, elements: range) -> Rect:
        x = self._box.x + 9 + (elements.start - self._shown.start) * self._cell_width
        height = float(np.clip(self._box.height - 43, 8, 26))
        return Rect(x, self._box.y + 26, len(elements) * self._cell_width, height)
