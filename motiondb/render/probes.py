"""Reading light probes: Radiance, OpenEXR and ordinary panoramas."""

from __future__ import annotations

import re
import struct
from pathlib import Path

import numpy as np

from motiondb.errors import MotiondbError, warn
from motiondb.files import PathLike, read_bytes
from motiondb.kernels import Floats
from motiondb.render.ffmpeg import import_av
from motiondb.render.panorama import directions
from motiondb.render.photos import light_of, open_file, read_photo
from motiondb.render.sizes import MOST_PIXELS, check_size

MOST_RADIANCE = 1e30  # sums of more would overflow
_DAMAGED = "the probe is damaged, cut short or of an odd kind. Save it again as RGB .hdr or .exr."
_HEADER_BYTES = 2**16
_RADIANCE_SIZE = re.compile(rb"\r?\n\r?\n([-+])([XY]) +(\d{1,9}) +([-+])([XY]) +(\d{1,9}) *\r?\n")
_EXR_MAGIC = b"v/1\x01"
_EXR_WINDOW = re.compile(rb"(?:data|display)Window\0box2i\0\x10\0\0\0(.{16})", re.DOTALL)


def read_probe(path: PathLike) -> Floats:
    """(height, width, 3), float32: linear radiance, laid out as `directions` says.

    The file is a 2:1 panorama. Its pixels cannot tell a square angular map from a mirror ball,
    so one of those needs "angular" or "ball" in its name. Both look along -Z.
    """
    with open_file(path) as file:
        head = file.read(_HEADER_BYTES)
        photo = None
        if head.startswith(b"#?"):
            pixels = _read_radiance(head, path)
        elif head.startswith(_EXR_MAGIC):
            pixels = _read_exr(head, path)
        elif photo := read_photo(file, path):
            pixels = light_of(photo.frame)
        else:
            remedy = "Give a Radiance .hdr or an OpenEXR file, or a 2:1 picture."
            raise MotiondbError(f"this is no light probe of a known kind. {remedy}", path)
    if not (finite := np.isfinite(pixels)).all():
        # A sun overflows half floats, so infinity is bright rather than missing.
        warn("some values are not finite. Infinite ones count as its brightest, others as 0.", path)
        pixels = np.nan_to_num(pixels, posinf=pixels.max(where=finite, initial=0), neginf=0)
    probe = _equirectangular(np.clip(pixels, 0, MOST_RADIANCE), path)
    if not probe.any():
        raise MotiondbError("the probe is black all over. Give one with some light.", path)
    if photo:
        warn("an ordinary picture clips its lights, so shadows will be weak. Use an .hdr.", path)
    return np.ascontiguousarray(probe, np.float32)


def _read_radiance(head: bytes, path: PathLike) -> Floats:
    if not (found := _RADIANCE_SIZE.search(head)) or found[2] == found[5]:
        raise MotiondbError("the Radiance header gives no size. Save it again.", path)
    if b"32-bit_rle_xyze" in head[: found.start()]:
        raise MotiondbError("its colours are XYZ. Save it as RGB.", path)
    lines, length = int(found[3]), int(found[6])
    check_size(length, lines, path)
    # FFmpeg knows one spelling of the header, and ignores the order of the pixels.
    header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % (lines, length)
    data = header + read_bytes(path)[found.end() :]
    pixels = _decoded("hdr", data, path)
    # Nor does it say when the data runs out. If it did, more data makes a difference.
    if not np.array_equal(pixels[-1], _decoded("hdr", data + b"\x85" * 512, path)[-1]):
        raise MotiondbError(_DAMAGED, path)
    signs = {found[2]: found[1], found[5]: found[4]}
    pixels = pixels if found[2] == b"Y" else pixels.swapaxes(0, 1)
    return pixels[:: 1 if signs[b"Y"] == b"-" else -1, :: 1 if signs[b"X"] == b"+" else -1]


def _read_exr(head: bytes, path: PathLike) -> Floats:
    for window in _EXR_WINDOW.findall(head):
        left, top, right, bottom = struct.unpack("<4i", window)
        check_size(right - left + 1, bottom - top + 1, path)
    if _cut_short(data := read_bytes(path)):
        raise MotiondbError(_DAMAGED, path)
    return _decoded("exr", data, path)


def _cut_short(exr: bytes) -> bool:
    """Whether the last block of pixels is missing or partial. FFmpeg would leave it black."""
    try:
        tiled, several_parts = exr[5] & 0x02, exr[5] & 0x10
        at = 8
        while exr[at]:  # an attribute: its name, type, length and value
            at = exr.index(0, exr.index(0, at) + 1) + 1
            at += 4 + struct.unpack_from("<I", exr, at)[0]
        if several_parts:
            return False
        at, first, last = at + 1, len(exr), 0
        while at < first:  # the table of blocks ends where the first of them begins
            (offset,) = struct.unpack_from("<Q", exr, at)
            at, first, last = at + 8, min(first, offset), max(last, offset)
        last += 16 if tiled else 4
        return last + 4 + struct.unpack_from("<I", exr, last)[0] > len(exr)
    except (IndexError, ValueError, OverflowError, struct.error):
        return True


def _decoded(codec: str, data: bytes, path: PathLike) -> Floats:
    """By the decoder alone, which has no way to open anything."""
    av = import_av("reading an HDR probe", path)
    decoder = av.CodecContext.create(codec, "r")
    decoder.options = {"max_pixels": str(MOST_PIXELS**2), "err_detect": "explode"}
    decoder.thread_count = 1
    try:
        (frame,) = decoder.decode(av.Packet(data))
    except (av.FFmpegError, ValueError):
        raise MotiondbError(_DAMAGED, path) from None
    if not (kind := re.fullmatch(r"(gbr|gray|ya)a?p?f(16|32)le", frame.format.name)):
        raise MotiondbError("its pixels are whole numbers. Save it with floats.", path)
    # PyAV makes no arrays of half floats, and FFmpeg's converter would clip them to 1.
    planes = [
        np.frombuffer(plane, f"<f{int(kind[2]) // 8}").reshape(frame.height, -1)
        for plane in frame.planes
    ]
    if kind[1] == "ya":
        planes = [planes[0][:, ::2]]
    order = (2, 0, 1) if kind[1] == "gbr" else (0, 0, 0)
    return np.stack([planes[each][:, : frame.width] for each in order], -1, dtype=np.float32)


def _equirectangular(pixels: Floats, path: PathLike) -> Floats:
    height, width = pixels.shape[:2]
    if abs(width / height - 2) < 0.05:
        return pixels
    if abs(width / height - 1) > 0.02:
        cause = f"it is {width}x{height}, but a panorama of the whole sphere is 2:1."
        raise MotiondbError(f"{cause} Give an equirectangular one.", path)
    words = set(re.findall("angular|ball", Path(path).stem.lower()))
    if len(words) != 1:
        cause = "a square probe may be an angular map or a mirror ball."
        remedy = "Put 'angular' or 'ball' in its name, or give a 2:1 panorama."
        raise MotiondbError(f"{cause} {remedy}", path)
    return _unwrapped(pixels, "ball" in words)


def _unwrapped(disc: Floats, ball: bool) -> Floats:
    """The middle of an angular map is what lies ahead, and that of a ball what lies behind."""
    from scipy.ndimage import map_coordinates

    height, width = disc.shape[:2]
    rows = min(height, 2048)
    x, y, z = np.moveaxis(directions(rows, 2 * rows), -1, 0)
    radius = np.sqrt((1 - z) / 2) if ball else np.arccos(-z) / np.pi
    # The rim's own pixels are partly background.
    scale = np.minimum(radius, max(1 - 3 / height, 0)) / np.maximum(np.hypot(x, y), 1e-12)
    places = (1 - y * scale) * height / 2 - 0.5, (1 + x * scale) * width / 2 - 0.5
    channels = np.moveaxis(disc, -1, 0)
    return np.stack([map_coordinates(c, places, order=1, mode="nearest") for c in channels], -1)
