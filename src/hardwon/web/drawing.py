"""The geometry of the graph around one node, for a wide screen and for a narrow one."""

import textwrap
from typing import NamedTuple

from hardwon.model.text import one_line
from hardwon.operations.browsing.knowledge import Neighbour, Node

_BOX_WIDTH, _BOX_HEIGHT = 210, 64
_ROW, _GAP, _MARGIN = 78, 170, 4
_LINE_CHARS = 26
_UPRIGHT_ROW, _INDENT = 96, 64


class Box(NamedTuple):
    node: Node
    x: float
    y: float
    lines: list[str]
    width: int = _BOX_WIDTH
    height: int = _BOX_HEIGHT


class Arrow(NamedTuple):
    path: str
    label: str
    x: float
    y: float
    anchor: str


class Picture(NamedTuple):
    width: int
    height: int
    centre: Box
    boxes: list[Box]
    arrows: list[Arrow]


def sideways(node: Node, neighbours: list[Neighbour]) -> Picture:
    """Lay out the graph for a wide screen: sources to the left of the node, and targets to its right."""
    sources, targets = _sides(neighbours)
    height = _ROW * max(len(sources), len(targets), 1)
    stride = _BOX_WIDTH + _GAP
    centre = _box(node, _MARGIN + stride * bool(sources), height / 2)
    boxes, arrows = [], []
    for side, x in ((sources, _MARGIN), (targets, centre.x + stride)):
        for n, neighbour in enumerate(side):
            box = _box(neighbour.node, x, height / 2 + _ROW * (n - (len(side) - 1) / 2))
            boxes.append(box)
            arrows.append(_arrow(centre, box, neighbour))
    width = 2 * _MARGIN + _BOX_WIDTH + stride * (bool(sources) + bool(targets))
    return Picture(width, height, centre, boxes, arrows)


def upright(node: Node, neighbours: list[Neighbour]) -> Picture:
    """Lay out the graph for a narrow screen: sources above the node, and targets below it."""
    sources, targets = _sides(neighbours)
    centre = _box(node, _MARGIN, _UPRIGHT_ROW * (len(sources) + 0.5))
    x, stem = _MARGIN + _INDENT, _MARGIN + _INDENT / 2
    boxes, arrows = [], []
    for n, neighbour in enumerate(sources + targets):
        middle = _UPRIGHT_ROW * (n + (n >= len(sources)) + 0.5)
        boxes.append(box := _box(neighbour.node, x, middle))
        if neighbour.direction == "in":
            path = f"M{x},{middle} H{stem + 12} Q{stem},{middle} {stem},{middle + 12} V{centre.y}"
            label = box.y + _BOX_HEIGHT + 15
        else:
            path = f"M{stem},{centre.y + _BOX_HEIGHT} V{middle - 12} Q{stem},{middle} {stem + 12},{middle} H{x}"
            label = box.y - 6
        arrows.append(Arrow(path, neighbour.relation, stem + 10, label, "start"))
    return Picture(x + _BOX_WIDTH + _MARGIN, _UPRIGHT_ROW * (len(neighbours) + 1), centre, boxes, arrows)


def _sides(neighbours: list[Neighbour]) -> tuple[list[Neighbour], list[Neighbour]]:
    sources = [neighbour for neighbour in neighbours if neighbour.direction == "in"]
    return sources, [neighbour for neighbour in neighbours if neighbour.direction == "out"]


def _box(node: Node, x: float, middle: float) -> Box:
    name = one_line(node.name.replace("`", ""))
    if "/" in name and " " not in name:
        # Paths differ at their ends.
        end = name if len(name) <= 2 * _LINE_CHARS else "…" + name[1 - 2 * _LINE_CHARS :]
        lines = list(filter(None, (end[:_LINE_CHARS], end[_LINE_CHARS:])))
    else:
        lines = textwrap.wrap(name[: 4 * _LINE_CHARS], _LINE_CHARS, max_lines=2, placeholder="…")
    return Box(node, x, middle - _BOX_HEIGHT / 2, lines)


def _arrow(centre: Box, box: Box, neighbour: Neighbour) -> Arrow:
    """Return an arrow that runs level beside the neighbour, where its label stands, and bends beside the centre."""
    outgoing = neighbour.direction == "out"
    start, end = (centre, box) if outgoing else (box, centre)
    x1, y1, x2, y2 = start.x + _BOX_WIDTH, start.y + _BOX_HEIGHT / 2, end.x, end.y + _BOX_HEIGHT / 2
    bend = x1 + _GAP * (0.22 if outgoing else 0.72)
    if outgoing:
        path = f"M{x1},{y1} C{bend},{y1} {bend - 20},{y2} {bend + 30},{y2} H{x2}"
        return Arrow(path, neighbour.relation, x2 - 14, y2 - 7, "end")
    path = f"M{x1},{y1} H{bend - 20} C{bend + 20},{y1} {bend},{y2} {x2 - 12},{y2} H{x2}"
    return Arrow(path, neighbour.relation, x1 + 8, y1 - 7, "start")
