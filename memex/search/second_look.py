"""Checks the best sighting of a thing close up. At a few patches wide, one blue label is like any other."""

import numpy as np

from memex.arrays import Floats
from memex.errors import NotFoundError
from memex.search.query import Subject
from memex.search.sight import Sight
from memex.search.things import Sightings
from memex.search.views import sum_patches
from memex.vision.encoder import LONGEST_SIDE
from memex.vision.features import crop

_GRID = (8, 8)
_PADDING = 0.05
_SAME_THING = 0.29
# Gains: from which a sighting is worth the look, and from which it is confident once one has passed.
_PROMISING, _CONFIDENT = 0.10, 0.145
_NEARLY_AS_GOOD, _NOT_QUITE = 0.85, 0.95


def evidence_of(seen: Sightings, sight: Sight) -> Floats:
    """The gains as evidence. The look decides where the bar lies, and leaves their order alone."""
    gains = np.where(seen.gallery.records == sight.record, 0, seen.gains)
    best, bar = int(gains.argmax()), _CONFIDENT
    if gains[best] >= _PROMISING:
        alike = _close_up_likeness(seen, best, sight) / _SAME_THING
        if alike >= 1:
            bar = min(bar, _NEARLY_AS_GOOD * gains[best])
        else:
            bar = max(bar, gains[best] / (_NOT_QUITE * np.sqrt(max(alike, 0.1))))
    return np.asarray(seen.gains / bar, np.float32)


def _close_up_likeness(seen: Sightings, frame: int, sight: Sight) -> float:
    core, (start, end) = sight.subject.core, np.reshape(seen.box(frame), (2, 2))
    try:
        picture = Subject(core, int(seen.gallery.rows[frame].id)).picture(LONGEST_SIDE)
    except NotFoundError:  # it has been forgotten meanwhile
        return 0.0
    margin = _PADDING * (end - start)
    close_up = crop(picture, np.clip([*(start - margin), *(end + margin)], 0, 1).tolist())
    ours, theirs = (core.encoder().patch_vectors(pixels, _GRID) for pixels in (sight.small, close_up))
    return float(sum_patches((ours @ theirs.T).max(axis=1), _GRID))
