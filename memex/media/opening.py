"""Choose a file's decoder by its content, and turn whatever goes wrong into a plain reason."""

import io
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Protocol, runtime_checkable

from memex.errors import MemexError, UnreadableMediaError
from memex.media.embedded import Metadata
from memex.media.kinds import HEAD_BYTES, media_type
from memex.media.pixels import Picture
from memex.media.raw import Raw, tiff_is_raw
from memex.media.sidecars import narrative_orientation
from memex.media.stills import PLUGINS, Still

if TYPE_CHECKING:
    from memex.media.video import Video

STILL_MEGABYTES = 1000


@runtime_checkable
class Photo(Protocol):
    metadata: Metadata
    orientation: int | None  # as EXIF numbers them; None when the file does not say

    def picture(self, longest_side: int, orientation: int) -> Picture: ...


@contextmanager
def open_media(source: Path | bytes) -> Iterator[Photo | Video]:
    """Read a file's headers. Failures in the `with` block count as the file's too."""
    with plain_reasons(), _open_file(source) as file:
        head = file.read(HEAD_BYTES)
        kind = media_type(head)
        if kind is None:
            raise UnreadableMediaError("not an image or video of a known format" if head else "empty file")
        mime = kind[0]
        if mime.startswith("video/"):
            from memex.media.video import Video  # FFmpeg is slow to load

            file.seek(0)
            with closing(Video(file, mime)) as video:
                yield video
        else:
            yield _open_photo(file, mime)


def upright_picture(photo: Photo, path: Path | None, longest_side: int) -> Picture:
    return photo.picture(longest_side, photo.orientation or (narrative_orientation(path) if path else 1))


@contextmanager
def plain_reasons() -> Iterator[None]:
    try:
        yield
    except MemexError:
        raise
    except Exception as error:  # decoders raise nearly every kind for a damaged file
        raise UnreadableMediaError(_reason(error)) from error


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "not enough memory to decode the file"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    detail = str(getattr(error, "strerror", None) or error).strip() or type(error).__name__
    return "the file is truncated" if "truncated" in detail.lower() else f"damaged or incomplete: {detail}"


def _open_file(source: Path | bytes) -> IO[bytes]:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    mode = source.stat().st_mode
    if not stat.S_ISREG(mode):  # opening a pipe would wait for ever
        raise UnreadableMediaError("a folder, not a file" if stat.S_ISDIR(mode) else "not a regular file")
    return source.open("rb")


def _open_photo(file: IO[bytes], mime: str) -> Photo:
    if file.seek(0, io.SEEK_END) > STILL_MEGABYTES * 1_000_000:
        raise UnreadableMediaError(f"past the limit of {STILL_MEGABYTES} MB for a photo")
    file.seek(0)
    if mime == "image/heic":
        from memex.media.heif import Heif  # libheif is slow to load

        return Heif(file)
    if mime not in PLUGINS or (mime == "image/tiff" and tiff_is_raw(file)):
        return Raw(file, mime)
    return Still(file, mime)
