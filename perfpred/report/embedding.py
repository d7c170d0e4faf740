"""Put a figure on a page, at a size at which its text can be read."""

import base64
import io
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.text import Text

DPI = 190
LEGIBLE = 10.5
"""The height, in CSS pixels, below which no text in a picture is shown; it scrolls instead."""

PHONE = 3.5
"""A figure this many inches wide fits any screen."""


class Picture(NamedTuple):
    """An image as a data address, the words around it, and the least width to show it at."""

    address: str
    title: str
    caption: str
    pixels: int


def embed(figure: Figure, *, narrow: bool = False) -> Picture:
    """The figure, which gives up its title and caption so that the page can wrap them."""
    title, caption = figure.get_suptitle(), figure.get_supxlabel()
    width, height = figure.get_size_inches()
    for words in figure.suptitle(""), figure.supxlabel(""):
        words.set(visible=False, in_layout=False)
    height -= 0.4 + 0.16 * len(caption.splitlines())
    figure.set_size_inches(*((PHONE, 0.85 * height) if narrow else (width, height)))
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=DPI, metadata={"Software": None})
    points = min(t.get_fontsize() for t in figure.findobj(Text) if t.get_visible() and t.get_text())
    address = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
    pixels = round(72 * figure.get_figwidth() * LEGIBLE / float(points))
    return Picture(address, title, caption.replace("\n", " "), pixels)
