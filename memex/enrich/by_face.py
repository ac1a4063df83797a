"""Search by a face."""

import cv2
import numpy as np
from sqlalchemy import Connection

from memex.arrays import Floats, Pixels
from memex.catalog.enrichment import faces, groups
from memex.catalog.frames import FrameRow, passes
from memex.core import Core
from memex.enrich.experts import Experts
from memex.enrich.faces import LONGEST_SIDE, SAME_PERSON, Detection, FaceModel
from memex.enrich.neighbours import cosine_score, embedded, nearest, shortlist_size
from memex.enrich.people import box_of
from memex.enrich.vectors import unit_vectors
from memex.index.kinds import FACE
from memex.options import Box, SearchOptions
from memex.results import Match
from memex.search.found import CONFIDENT, Found
from memex.search.query import Subject
from memex.vision.features import crop
from memex.vision.signatures import to_bits

_WHOLE = Box(0, 0, 1, 1)
_GLANCE_SIDE = 320
_FILLS = 0.08  # of the query's area; the box leaves out hair and neck, so this is a portrait
_LEAST_CERTAINTY = -0.5  # when the user says that there is a face
_SPREAD = 0.02


class QueryFace:
    """Looks for the face that a query asks about, with the margin around it that the detector needs."""

    def __init__(self, core: Core, subject: Subject) -> None:
        self.model: FaceModel = Experts.of(core).faces
        left, top, right, bottom = region = subject.region or _WHOLE
        across, down = (right - left) / 4, (bottom - top) / 4
        self._around = np.array([left - across, top - down, right + across, bottom + down])
        inside = np.clip(self._around, 0, 1)
        whole = subject.picture(LONGEST_SIDE) if subject.region else subject.pixels
        overhang = np.abs(self._around - inside) * (whole.shape[1::-1] * 2)
        west, north, east, south = overhang.round().astype(int).tolist()
        self._pixels: Pixels = np.asarray(
            cv2.copyMakeBorder(crop(whole, Box(*inside)), north, south, west, east, cv2.BORDER_REPLICATE)
        )
        self._region = region

    def filling(self) -> Detection | None:
        face = self._choose(self.model.detect(self._pixels, 1.5 * _GLANCE_SIDE / max(self._pixels.shape)))
        return face if face and _area(self.box(face)) >= _FILLS * _area(self._region) else None

    def likeliest(self) -> Detection | None:
        scale = max(1.5, 1.5 * _GLANCE_SIDE / max(self._pixels.shape))
        found = self.model.detect(self._pixels, scale, _LEAST_CERTAINTY)
        return self._choose([face for face in found if face.certainty >= 0]) or self._choose(found)

    def box(self, face: Detection) -> Box:
        """As fractions of the whole query."""
        origin, size = self._around[:2], self._around[2:] - self._around[:2]
        corners = np.reshape(face.box(self._pixels), (2, 2)) * size + origin
        return Box(*np.clip(corners.ravel(), 0, 1)).rounded()

    def vector(self, face: Detection) -> Floats:
        return self.model.describe(self._pixels, face)

    def _choose(self, found: list[Detection]) -> Detection | None:
        """The one that is largest and nearest to the middle."""

        def off_centre(face: Detection) -> float:
            # The region is the middle two thirds, so this is 1 at its edge.
            return float(np.abs(np.reshape(face.box(self._pixels), (2, 2)).mean(axis=0) - 0.5).max() * 3)

        inside = [face for face in found if off_centre(face) < 1]
        return max(
            inside, key=lambda face: (face.edges[2] - face.edges[0]) * (1.2 - off_centre(face)), default=None
        )


def _area(box: Box) -> float:
    return (box.right - box.left) * (box.bottom - box.top)


def find_by_face(core: Core, asked: QueryFace, face: Detection, options: SearchOptions) -> list[Found]:
    vector, snapshot, size = asked.vector(face), core.index.snapshot(), shortlist_size(options)
    signature = to_bits(asked.model.projection.apply(vector))
    with core.store.database.reading() as connection:
        rows = nearest(snapshot, connection, FACE, signature, options.filter, size)
        if not rows:
            return []
        named = _named_person(connection, rows, vector)
        if named is not None:
            theirs = embedded(FACE).where(faces.c.person == named, passes(connection, options.filter))
            rows += connection.execute(theirs.order_by(faces.c.frame.desc()).limit(size))
    scores = cosine_score(unit_vectors(row.vector for row in rows) @ vector, SAME_PERSON, _SPREAD)
    if named is not None:
        # The user vouches for a person with a name, also across years that the model cannot bridge.
        scores = np.where(
            [row.person == named for row in rows], np.maximum(scores, CONFIDENT + scores / 10), scores
        )
    best = {rows[at].id: at for at in np.argsort(scores)}
    return [_found(rows[at], float(scores[at]), asked.box(face)) for at in best.values()]


def _found(row: FrameRow, score: float, asked: Box) -> Found:
    return Found(
        row, score, "person", box_of(row), explain=lambda: [Match(asked, box_of(row), round(score, 3))]
    )


def _named_person(connection: Connection, rows: list[FrameRow], vector: Floats) -> int | None:
    cosines = unit_vectors(row.vector for row in rows) @ vector
    if cosines.max() < SAME_PERSON:
        return None
    named = groups.select().filter_by(id=rows[int(cosines.argmax())].person).where(groups.c.name.is_not(None))
    return connection.scalar(named)
