"""The fields of a dataset that Argilla exported, changed only where our pages would not show them."""

import html as entities
import io
import json
from collections.abc import Mapping
from typing import Any

from PIL import Image, ImageDraw

from workspace.display import html
from workspace.display.html import ShownImage
from workspace.enrich.images import data_url
from workspace.model import Json

IMAGE_HEIGHT = 300
SIGN_SIZE = 640, 64


def field(value: Any, settings: Json, linked: Mapping[str, ShownImage]) -> Any:
    """A field's value, with our own copy of each image in `linked` in place of its outside address."""
    if settings.get("type") == "custom":
        shown = [image for name, image in linked.items() if _mentions(value, name)]
        return html.stack([html.gallery(shown, IMAGE_HEIGHT), _data(value)])
    if settings.get("type") == "image":
        return _address(linked[value]) if value in linked else value
    if not settings.get("use_markdown") or not linked:
        return value
    if isinstance(value, list):
        return [message | {"content": _relinked(message["content"], linked)} for message in value]
    return _relinked(value, linked)


def _mentions(value: Any, address: str) -> bool:
    return address in entities.unescape(json.dumps(value, ensure_ascii=False))


def _data(value: Any) -> str:
    """Any JSON value, as a panel for each of its parts."""
    if isinstance(value, dict):
        return html.stack(html.panel(str(key), _data(part)) for key, part in value.items())
    if isinstance(value, list):
        return html.stack(map(_data, value))
    if isinstance(value, str) and value.startswith("data:image/"):
        return html.gallery([ShownImage(html.escape(value))], IMAGE_HEIGHT)
    return html.text(value if isinstance(value, str) else json.dumps(value))


def _relinked(markup: str, linked: Mapping[str, ShownImage]) -> str:
    # The longest first, since one address can be the start of another.
    for name in sorted(linked, key=len, reverse=True):
        address = _address(linked[name])
        markup = markup.replace(name, address).replace(entities.escape(name), address)
    return markup


def _address(image: ShownImage) -> str:
    """Where there is no image, a picture of the words that say why, so that nobody answers without noticing."""
    if image.url:
        return image.url
    sign = Image.new("RGB", SIGN_SIZE, "#fbeedb")
    ImageDraw.Draw(sign).text((16, 20), image.problem, "black", font_size=18)
    encoded = io.BytesIO()
    sign.save(encoded, "PNG")
    return data_url(encoded.getvalue(), "PNG")
