"""HEIC photos."""

from typing import IO

import numpy as np
import pillow_heif

from memex.media.embedded import Metadata, parse_exif
from memex.media.pixels import Picture, check_size, from_image, from_samples
from memex.media.stills import PHONE_MEGAPIXELS


class Heif:
    orientation: int | None = 1  # libheif turns the pixels; the EXIF tag only repeats what it did

    def __init__(self, file: IO[bytes]) -> None:
        self._heif = pillow_heif.open_heif(file, convert_hdr_to_8bit=True)
        check_size(self._heif.size, PHONE_MEGAPIXELS)
        self.metadata = Metadata.gather(parse_exif(self._heif.info.get("exif") or b""), self._heif.info)

    def picture(self, longest_side: int, orientation: int) -> Picture:
        if self._heif.mode != "RGB":
            image = self._heif.to_pillow()
            return from_image(image, image.size, longest_side, orientation)
        samples = np.asarray(self._heif)  # the decoder's own buffer: a copy of 200 MP would be 800 MB
        profile = self._heif.info.get("icc_profile")
        return from_samples(samples, self._heif.size, longest_side, orientation, profile)
