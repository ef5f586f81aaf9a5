"""Draws the comparison with other tracers as SVG."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape

WIDTH = 680
BARS_START = 170
LONGEST_BAR = 430
ROW = 24
FONT = 'font-family="sans-serif" font-size="13"'
OURS, THEIRS = "#1f6fb2", "#a7adb5"


@dataclass
class Panel:
    title: str
    floor_name: str
    ratios: dict[str, float]


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{more}>{escape(words)}</text>'


def draw(panels: list[Panel]) -> str:
    """Each panel has a scale of its own, which starts at zero."""
    parts = []
    y = 4
    for panel in panels:
        y += ROW
        title = f"{panel.title}: cost as a multiple of {panel.floor_name}"
        parts.append(text(16, y, title, ' font-weight="bold"'))
        for name, ratio in panel.ratios.items():
            y += ROW
            length = LONGEST_BAR * ratio / max(panel.ratios.values())
            colour = OURS if name == "papitrace" else THEIRS
            box = f'x="{BARS_START}" y="{y - 14}" width="{length:.0f}" height="18"'
            parts += [
                text(BARS_START - 10, y, name, ' text-anchor="end"'),
                f'<rect {box} fill="{colour}"/>',
                text(BARS_START + length + 8, y, f"{ratio:.3g}"),
            ]
        y += ROW // 2
    size = f'width="{WIDTH}" height="{y + 8}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} {FONT}>',
            f'<rect {size} fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )
