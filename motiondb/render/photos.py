"""Photographs, read as upright sRGB frames."""

from __future__ import annotations

import io
import math
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from motiondb.errors import MotiondbError, warn
from motiondb.files import PathLike, unreadable
from motiondb.formats import colours
from motiondb.kernels import Bytes, Floats
from motiondb.render.sizes import MOST_PIXELS, check_size
from motiondb.stage.camera import DIAGONAL_MM, focal_of

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF")
_LENSES_MM = (4, 3000)  # equivalents outside these are mistakes
_UNITS_MM = {2: 25.4, 3: 10.0, 4: 1.0}  # of EXIF's FocalPlaneResolutionUnit
_LINEAR = colours.linear(np.arange(256, dtype=np.float32) / 255)


@dataclass(frozen=True, eq=False)
class Photo:
    """`frame` is (height, width, 4) and opaque. `focal_mm` takes its height as SENSOR_MM."""

    frame: Bytes
    focal_mm: float | None


def light_of(frame: Bytes) -> Floats:
    """(..., 3): the light that sRGB pixels stand for, with white as 1."""
    return _LINEAR[frame[..., :3]]


def open_file(path: PathLike) -> BinaryIO:
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise unreadable(Path(path), error) from None
    if not file.seekable() or not file.peek(1):
        cause = "the file is empty" if file.seekable() else "this is a stream, not a file"
        file.close()
        raise MotiondbError(f"{cause}. Save or copy it again.", path)
    return file


def read_photo(file: BinaryIO, path: PathLike) -> Photo | None:
    """None if it is no PNG, JPEG, WebP or TIFF."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow's, of size and of damaged EXIF
            image: Image.Image = Image.open(file, formats=_FORMATS)
            check_size(*image.size, path)
            image.load()
            equivalent_mm = _equivalent_mm(image)
            with suppress(Exception):
                image = ImageOps.exif_transpose(image)
            frame = np.array(_in_srgb(image, path).convert("RGBA"))
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        cause = f"it is far over the limit of {MOST_PIXELS} pixels a side."
        raise MotiondbError(f"{cause} Scale it down.", path) from None
    except MotiondbError:
        raise
    except Exception:  # Pillow's decoders raise many kinds
        raise MotiondbError("the picture is damaged or cut short. Save it again.", path) from None
    frame[..., 3] = 255
    return Photo(frame, equivalent_mm and focal_of(equivalent_mm, image.size))


def _equivalent_mm(image: Image) -> float | None:
    """The lens that would see as much across the diagonal of 35 mm film."""
    from PIL.ExifTags import IFD, Base

    with suppress(Exception):  # tags may be missing, or hold anything
        tags = image.getexif().get_ifd(IFD.Exif)
        if not (focal := float(tags.get(Base.FocalLengthIn35mmFilm, 0))):
            # The sensor's resolution refers to the picture as taken, which may since have shrunk.
            taken = math.hypot(tags[Base.ExifImageWidth], tags[Base.ExifImageHeight])
            unit = _UNITS_MM[tags.get(Base.FocalPlaneResolutionUnit, 2)]
            sensor = taken * unit / float(tags[Base.FocalPlaneXResolution])
            focal = float(tags[Base.FocalLength]) * DIAGONAL_MM / sensor
        if _LENSES_MM[0] <= focal <= _LENSES_MM[1]:
            return focal
    return None


def _in_srgb(image: Image, path: PathLike) -> Image:
    from PIL import Image

    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        white = 1 if image.mode == "F" else 2**16 - 1
        levels = np.clip(np.nan_to_num(np.asarray(image, np.float32)), 0, white)
        return Image.fromarray(np.rint(levels * (255 / white)).astype(np.uint8))
    if image.mode in ("RGB", "RGBA", "CMYK") and (profile := image.info.get("icc_profile")):
        try:
            from PIL import ImageCms

            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "srgb" not in ImageCms.getProfileDescription(source).lower():
                srgb = ImageCms.createProfile("sRGB")
                return ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
        except Exception:
            warn("its colour profile cannot be used, so its colours are taken as sRGB.", path)
    return image
