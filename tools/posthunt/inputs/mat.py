"""A picture of a table's mat, read as how much light of each colour each part of it reflects."""

import warnings
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageOps

from posthunt.errors import BadInput

LIMIT_BYTES = 20_000_000
LIMIT_PIXELS = 25_000_000
_KEPT_PIXELS = 2500  # along the longer side: about one for each mm of a usual table
_OBLONG = 1.1  # from this ratio of its sides on, a shape has a long way and a short one


def check_mat(path: Path, place_mm: tuple[float, float, float, float]) -> None:
    """It must open, and lie the same way round as its place: least x and y, most x and y."""
    across, down = read_mat(path).size
    along_x, along_y = place_mm[2] - place_mm[0], place_mm[3] - place_mm[1]
    least, most = sorted((across / down, along_x / along_y))
    if least < 1 / _OBLONG and most > _OBLONG:
        lies, should = ("portrait", "landscape") if down > across else ("landscape", "portrait")
        raise BadInput(
            f"is {lies}, and would be stretched over a {should} {along_x:g} by {along_y:g} mm; "
            "rotate it so that x runs to the right, or give its own place as image_mm"
        )


def read_mat(path: Path) -> Image.Image:
    """The picture in RGB, upright, with white where it is transparent."""
    try:
        status = path.stat()
        if status.st_size > LIMIT_BYTES:
            raise BadInput(f"larger than the limit of {LIMIT_BYTES // 1_000_000} MB")
        return _decode(path, status.st_mtime_ns)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise _too_many_pixels() from error
    except (OSError, ValueError, SyntaxError) as error:  # Pillow raises all three for a damaged file
        raise BadInput(getattr(error, "strerror", None) or "not a whole PNG or JPEG picture") from error


def _too_many_pixels() -> BadInput:
    return BadInput(f"more than the limit of {LIMIT_PIXELS // 1_000_000} million pixels; scale it down")


@lru_cache(maxsize=2)  # a campaign asks once for each run
def _decode(path: Path, _changed_ns: int) -> Image.Image:
    with (
        warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
        Image.open(path, formats=("PNG", "JPEG")) as file,
    ):
        if file.width * file.height > LIMIT_PIXELS:  # known from the header alone
            raise _too_many_pixels()
        picture = ImageOps.exif_transpose(file)
    if picture.mode == "I;16":  # convert() would clip these greys, not scale them
        picture = picture.point(lambda grey: grey / 256).convert("L")
    picture = picture.convert("RGBA")
    picture.thumbnail((_KEPT_PIXELS, _KEPT_PIXELS))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
