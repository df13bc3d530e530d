"""What happens to a picture on its way from one dataset to another."""

import random
from collections.abc import Callable

from PIL import Image, ImageOps

from harness.inputs import encoded

rng = random.Random(0)


def cropped(photo: Image.Image) -> Image.Image:
    """Up to a tenth of the width and of the height, from anywhere."""
    lost = [rng.uniform(0.03, 0.1) * side for side in photo.size]
    left, top = (rng.uniform(0, amount) for amount in lost)
    return photo.crop((left, top, photo.width - lost[0] + left, photo.height - lost[1] + top))


CHANGES: list[Callable[[Image.Image], bytes]] = [
    lambda photo: encoded(photo.reduce(rng.choice((2, 3)))),
    lambda photo: encoded(photo, quality=20),
    lambda photo: encoded(cropped(photo)),
    lambda photo: encoded(ImageOps.mirror(photo)),
    lambda photo: encoded(photo.convert("L")),
    lambda photo: encoded(ImageOps.mirror(cropped(photo)).reduce(2).convert("L"), quality=50),
]
