"""What is unusual in a frame, given the other times that its view was seen."""

from memex.core import Core
from memex.index.kinds import PATCH
from memex.options import Filter
from memex.results import Change, Changes
from memex.search.gallery import Retriever
from memex.search.query import Subject
from memex.search.regions import peak_box, smooth
from memex.search.sight import Sight
from memex.search.usual import CHANGED, find_usual

_SHORTLIST = 100
_MOST_CHANGES = 5


def changes_in(core: Core, subject: Subject) -> Changes:
    sight = Sight(subject)
    if sight.blank:
        return Changes([], [], "The picture is blank.")
    patches, grid = sight.encoding.patches, sight.encoding.grid
    with core.store.database.reading() as connection:
        retriever = Retriever(core, connection, Filter())
        gallery = retriever.load(retriever.views(retriever.rank(PATCH, patches), _SHORTLIST))
    usual = find_usual(sight, gallery)
    if usual is None:
        return Changes([], [], "This view has not been seen before, so there is nothing to compare it with.")
    surprise, changes = usual.surprise.copy(), list[Change]()
    while surprise.max() >= CHANGED and len(changes) < _MOST_CHANGES:
        box, cells = peak_box(surprise, grid)
        changes.append(Change(box.rounded(), round(min(1.0, float(surprise.max())), 3)))
        surprise[smooth(cells, grid) > 0] = 0
    return Changes(changes, [row.id for row in usual.witnesses.rows])
