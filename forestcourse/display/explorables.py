"""Figures with sliders. Python draws every frame; the page only chooses which one to show."""

import json
from collections.abc import Callable, Iterable, Mapping
from html import escape
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.transforms import Bbox

from forestcourse.display.figures import image_tag
from forestcourse.display.markup import asset, inline, publish

FRAME_DPI = 125
MAX_FRAMES = 60  # about a megabyte of page, and a few seconds to draw
# In an untrusted notebook JupyterLab drops scripts, style sheets and attributes that have no value.
HIDDEN = ' hidden="hidden"'
ASLEEP = '<p class="asleep"><em>Run this cell again to use the slider.</em></p>'


def explore(
    draw: Callable[..., str],
    controls: Mapping[str, Iterable[Any]],
    *,
    alt: str,
    start: Mapping[str, Any] | None = None,
    **subplots: Any,
) -> None:
    """Display a figure with one slider for each of `controls`, a label and its values.

    `draw(ax, *values)` draws one setting on fresh axes and returns its caption. `start` gives the
    values shown first, and in print. Other keywords, such as `ncols`, go to `plt.subplots`.
    """
    values = {label: list(options) for label, options in controls.items()}
    first = _first_setting(values, start or {})
    settings = list(product(*(range(len(options)) for options in values.values())))
    if not 2 <= len(settings) <= MAX_FRAMES:
        raise ValueError(f"An explorable has 2 to {MAX_FRAMES} frames, not {len(settings)}.")

    images = {}
    captions = {}
    layout: list[Bbox] = []
    for setting in sorted(settings, key=lambda setting: setting != first):
        chosen = [options[at] for options, at in zip(values.values(), setting, strict=True)]
        images[setting], captions[setting], layout = _frame(draw, chosen, alt, layout, subplots)

    def one_visible(parts: Mapping[tuple[int, ...], str]) -> str:
        return "".join(f"<div{HIDDEN * (each != first)}>{parts[each]}</div>" for each in settings)

    sliders = "".join(map(_slider, values, values.values(), first))
    publish(
        f"<style>{asset('explorable.css')}</style>"
        '<div class="course-explorable">'
        f'<div class="frames">{one_visible(images)}</div>'
        f'<div class="sliders">{sliders}</div>'
        f'<div class="captions" aria-live="polite">{one_visible(captions)}</div>'
        f"{ASLEEP}</div><script>{asset('explorable.js')}</script>",
        f"[Explorable figure, drawn when the cell runs: {alt}]",
    )


def _first_setting(values: Mapping[str, list[Any]], start: Mapping[str, Any]) -> tuple[int, ...]:
    for label, value in start.items():
        if value not in values.get(label, []):
            raise ValueError(f"Cannot start at {value!r}: no control {label!r} has that value.")
    return tuple(
        options.index(start[label]) if label in start else 0 for label, options in values.items()
    )


def _frame(
    draw: Callable[..., str],
    chosen: list[Any],
    alt: str,
    layout: list[Bbox],
    subplots: Mapping[str, Any],
) -> tuple[str, str, list[Bbox]]:
    """The image, the caption and where the axes lie.

    Reusing the first frame's `layout` keeps the axes still, and halves the time to draw.
    """
    figure, axes = plt.subplots(**subplots)
    try:
        if layout:
            figure.set_layout_engine("none")
        for ax, box in zip(figure.axes, layout, strict=False):
            ax.set_position(box)
        caption = draw(axes, *chosen)
        if not isinstance(caption, str):
            raise TypeError(f"draw must return the frame's caption as a string, not {caption!r}.")
        for ax, box in zip(figure.axes, layout, strict=False):  # again, for colour bars and twins
            ax.set_position(box)
        image = image_tag(figure, alt, FRAME_DPI, lossless=False)
    finally:
        plt.close(figure)
    return image, inline(caption), layout or [ax.get_position(original=True) for ax in figure.axes]


def _slider(label: str, options: list[Any], first: int) -> str:
    names = [f"{value:g}" if isinstance(value, float) else str(value) for value in options]
    shown = escape(names[first])
    return (
        f'<label>{inline(label)}: <b aria-hidden="true">{shown}</b> '
        f'<input type="range" min="0" max="{len(names) - 1}" value="{first}" autocomplete="off" '
        f'aria-valuetext="{shown}" data-names="{escape(json.dumps(names))}"></label>'
    )
