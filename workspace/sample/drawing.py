"""Drawing a scene: a background colour, then shapes."""

import io
from typing import Any

from PIL import Image, ImageDraw, ImageFont

SIZE = (640, 480)
SCALE = 2  # drawn large and reduced, for smooth edges


def draw(scene: list[Any], format: str = "PNG", quality: int = 85) -> bytes:
    background, *shapes = scene
    image = Image.new("RGB", (SIZE[0] * SCALE, SIZE[1] * SCALE), background)
    pen = ImageDraw.Draw(image)
    for kind, colour, *rest in shapes:
        points = [value * SCALE for value in rest if not isinstance(value, str)]
        if kind == "text":
            pen.text((points[0], points[1]), rest[-1], colour, ImageFont.load_default(points[2]), anchor="mm")
        elif kind == "line":
            pen.line(points, colour, 8 * SCALE)
        else:
            {"box": pen.rectangle, "oval": pen.ellipse, "polygon": pen.polygon}[kind](points, colour)
    encoded = io.BytesIO()
    image.reduce(SCALE).save(encoded, format, quality=quality)
    return encoded.getvalue()
