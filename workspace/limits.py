"""Sizes past which input is refused. docs/operations.md lists them for users."""

MEBIBYTE = 2**20

IMAGE_BYTES = 50 * MEBIBYTE
IMAGE_PIXELS = 80_000_000
IMAGES_IN_ROW = 50
ROW_CHARACTERS = 100 * MEBIBYTE  # in a text file, where a row can hold its image in base64
TEXT_CHARACTERS = 2_000_000
JSON_DEPTH = 32
REQUEST_BYTES = 256 * MEBIBYTE
SIGNED_OUT_REQUEST_BYTES = 64 * 1024
SEARCH_TERMS = 200
DOWNLOAD_SECONDS = 60
