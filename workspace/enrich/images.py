"""Decoding images: is it whole, what is its fingerprint, and a small preview."""

import base64
import io
import warnings
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from workspace import limits
from workspace.enrich.misreading import misreading
from workspace.errors import WorkspaceError
from workspace.model import ImageFacts

# Pillow knows many more, some through outside programs; these are the ones that datasets hold.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
FINGERPRINT_SIDE = 32
PNG_DEPTH_BYTE = 24
PALE = 224  # of 255: a shade that is hard to see on white

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
_TOO_MANY_PIXELS = f"has more than the limit of {limits.IMAGE_PIXELS:,} pixels"


def inspect(content: bytes) -> tuple[ImageFacts, bytes]:
    """Decode an image. Its fingerprint is an upright 32x32 greyscale thumbnail, empty if it is broken."""
    size = len(content)
    if size > limits.IMAGE_BYTES:
        return ImageFacts(size, f"is larger than the limit of {limits.IMAGE_BYTES // limits.MEBIBYTE} MiB"), b""
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            width, height = image.size
            if width * height > limits.IMAGE_PIXELS:
                return ImageFacts(size, _TOO_MANY_PIXELS), b""
            # Cameras write MPO, which is a JPEG with further frames.
            kind = "JPEG" if image.format == "MPO" else str(image.format)
            # A JPEG decodes several times faster at an eighth of its size, and still fails if it is cut short.
            image.draft("L", (FINGERPRINT_SIDE, FINGERPRINT_SIDE))
            is_deep = _is_deep(image, content)
            visible = _visible(image, is_deep)
            grey, misread = visible.convert("L"), misreading(image, visible, is_deep)
    except Image.DecompressionBombError:
        return ImageFacts(size, _TOO_MANY_PIXELS), b""
    except UnidentifiedImageError:
        return ImageFacts(size, f"is not a {', '.join(FORMATS[:-1])} or {FORMATS[-1]} image"), b""
    except Exception as error:  # Pillow's decoders raise many kinds on damaged input.
        return ImageFacts(size, f"is damaged or cut short ({error})"), b""
    thumbnail = grey.resize((FINGERPRINT_SIDE, FINGERPRINT_SIDE), Image.Resampling.BILINEAR)
    darkest, lightest = cast(tuple[int, int], thumbnail.getextrema())
    return ImageFacts(size, "", kind, width, height, lightest - darkest, misread), thumbnail.tobytes()


def decoded(path: Path, side: int, resample: Image.Resampling = Image.Resampling.BILINEAR) -> Image.Image:
    """The image as a person is shown it, in RGB, fitted to a square of `side` pixels."""
    try:
        with path.open("rb") as file:
            header = file.read(PNG_DEPTH_BYTE + 1)
            image = Image.open(file, formats=FORMATS)
            scale = min(1, side / max(image.size))
            image.draft("RGB", (int(image.width * scale) or 1, int(image.height * scale) or 1))
            small = _visible(image, _is_deep(image, header)).convert("RGB")
    except OSError as error:
        raise WorkspaceError(f"{path} was lost or damaged in the home. Push its source again to repair it.") from error
    small.thumbnail((side, side), resample)
    return small


def preview(path: Path, side: int, quality: int = 70) -> bytes:
    """An upright JPEG that fits a square of `side` pixels."""
    encoded = io.BytesIO()
    decoded(path, side, Image.Resampling.BICUBIC).save(encoded, "JPEG", quality=quality)
    return encoded.getvalue()


def browser_ready(path: Path) -> tuple[bytes, str]:
    """An image's own bytes with their true media type, which its name often is not.

    Browsers do not show TIFF, and show a 16-bit image nearly black unless it uses all 16 bits. Those are converted.
    """
    content = path.read_bytes()
    with Image.open(io.BytesIO(content), formats=FORMATS) as image:
        kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
        needs_converting = kind == "tiff" or _is_deep(image, content)
    return (preview(path, 4096, 90), "image/jpeg") if needs_converting else (content, f"image/{kind}")


def data_url(content: bytes, kind: str = "JPEG") -> str:
    return f"data:image/{kind.lower()};base64,{base64.b64encode(content).decode()}"


def _is_deep(image: Image.Image, header: bytes) -> bool:
    """Whether it has more than 8 bits a channel. Pillow opens a colour PNG as 8 bits, so its header is asked."""
    if image.format == "PNG":
        return header[PNG_DEPTH_BYTE] == 16
    return image.mode.startswith(("I", "F"))


def _visible(image: Image.Image, is_deep: bool) -> Image.Image:
    """The image upright and in 8 bits, with nothing lost in the dark or against its ground."""
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return _stretched(np.asarray(image))
    if not image.has_transparency_data:
        return _stretched(np.asarray(image.convert("RGB"))) if is_deep else image
    drawing = image.convert("RGBA")
    shades = drawing.convert("L").histogram(drawing.getchannel("A"))
    is_pale = sum(shades[PALE:]) > sum(shades[:PALE])
    return Image.alpha_composite(Image.new("RGBA", image.size, "dimgrey" if is_pale else "white"), drawing)


def _stretched(values: NDArray[Any]) -> Image.Image:
    """From black to the brightest value, since a sensor of 10 or 12 bits fills only the bottom of a 16-bit range."""
    levels = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    levels -= min(levels.min(), 0)
    return Image.fromarray((levels * (255 / (levels.max() or 1))).round().astype(np.uint8))
