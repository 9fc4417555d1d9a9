"""A plugin that lets pydicom decode lossless JPEG and JPEG-LS, which archives often use, with imagecodecs."""

from __future__ import annotations

import importlib
from typing import Any

from pydicom import uid
from pydicom.pixels import get_decoder

_CODECS = {
    uid.JPEGExtended12Bit: "jpeg8_decode",
    uid.JPEGLossless: "jpeg8_decode",
    uid.JPEGLosslessSV1: "jpeg8_decode",
    uid.JPEGLSLossless: "jpegls_decode",
    uid.JPEGLSNearLossless: "jpegls_decode",
}


def is_available(syntax: str) -> bool:
    return syntax in _CODECS


def decode_frame(data: bytes, runner: Any) -> bytes:
    frame = getattr(importlib.import_module("imagecodecs"), _CODECS[runner.transfer_syntax])(data)
    runner.set_options(bits_allocated=8 * frame.itemsize, planar_configuration=0)
    return bytes(frame.tobytes())


def register() -> None:
    for syntax in _CODECS:
        get_decoder(syntax).add_plugin("medvox", (__name__, "decode_frame"))
