"""The inverted lists score as the formula does, however the entries are split, merged and dropped."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memex.catalog.database import write_setting
from memex.index.inverted import InvertedIndex, _within_budget
from memex.index.kinds import PATCH, Entries
from memex.index.upkeep import Upkeep, learn_vocabulary
from memex.storage.store import Store
from memex.vision.vocabulary import Vocabulary


def distances(rows, columns):
    return np.bitwise_count(rows[:, None] ^ columns[None]).sum(axis=2)


def clustered(random, count, prototypes):
    noise = np.packbits(random.random((count, 256)) < random.uniform(0, 0.25, (count, 1)), axis=1)
    return prototypes[random.integers(len(prototypes), size=count)] ^ noise


def plain_scores(frames, query, vocabulary, probes, rarity):
    looked_in = vocabulary.nearest(query, probes)
    closeness = {}
    for owner, signatures in frames.items():
        reachable = (looked_in[:, :, None] == vocabulary.assign(signatures)).any(axis=1)
        nearest = np.where(reachable, distances(query, signatures), 999).min(axis=1)
        closeness[owner] = np.where(nearest < PATCH.radius, (1 - nearest / PATCH.radius) ** 2, 0)
    holders = np.maximum(np.sum([each > 0 for each in closeness.values()], axis=0), 1)
    idf = np.log1p(len(frames) / holders) / holders**rarity
    return {owner: float(each @ idf) for owner, each in closeness.items() if each.any()}


@settings(max_examples=15)
@given(
    st.integers(0, 2**32), st.lists(st.sampled_from(["add", "add", "merge", "drop", "relearn"]), max_size=8)
)
def test_scores_equal_the_formula(seed, steps):
    random = np.random.default_rng(seed)
    prototypes = random.integers(0, 256, (30, 32), np.uint8)
    frames, vocabulary, last = {}, Vocabulary.single_word(32), 0
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr("memex.index.upkeep._BRANCHES", ((100, 4),))
        store = Store(Path(folder))
        index = InvertedIndex(store)
        upkeep = Upkeep(index)
        for step in ["add", *steps]:
            if step == "add":
                new = {last + n + 1: clustered(random, random.integers(1, 40), prototypes) for n in range(6)}
                frames, last = frames | new, max(new)
                with store.writing() as connection:
                    write_setting(connection, "fingerprint", "test")
                    index.add(connection, PATCH, Entries.join([Entries.of(*f) for f in new.items()]), "test")
            elif step == "drop" and len(frames) > 2:
                gone = random.choice(list(frames), 2, replace=False)
                upkeep.drop(PATCH, gone)
                frames = {owner: kept for owner, kept in frames.items() if owner not in gone}
            elif step != "drop":
                if step == "relearn":
                    entries = Entries.join([Entries.of(*frame) for frame in frames.items()])
                    _, vocabulary = learn_vocabulary(index, PATCH, [entries], len(entries))
                upkeep.rewrite(PATCH, upkeep._rows(PATCH))
            query = clustered(random, 20, prototypes)
            rarity = random.choice([0, 0.7])
            ids, scores = index.snapshot().scores(replace(PATCH, rarity=rarity, probes=3), query)
            assert dict(zip(ids.tolist(), scores.tolist(), strict=True)) == pytest.approx(
                plain_scores(frames, query, vocabulary, 3, rarity), rel=1e-4
            )
            assert (np.diff(scores) <= 0).all()
        store.close()


def test_words_are_the_nearest_leaf_of_the_nearest_branch():
    random = np.random.default_rng(0)
    signatures = clustered(random, 3000, random.integers(0, 256, (60, 32), np.uint8))
    vocabulary = Vocabulary.learn(signatures, 8)
    branch = distances(signatures, vocabulary.centres[:, 0]).argmin(axis=1)
    leaf = np.bitwise_count(signatures[:, None] ^ vocabulary.centres[branch, 1:]).sum(axis=2).argmin(axis=1)
    assert (vocabulary.assign(signatures) == 8 * branch + leaf).all()
    assert (vocabulary.nearest(signatures, 5)[:, 0] == 8 * branch + leaf).all()
    assert len(set((8 * branch + leaf).tolist())) > 30


def test_the_budget_drops_long_lists_first():
    words, lengths = np.array([[1], [2], [3]]), np.array([[10], [5000], [20]])
    assert _within_budget(words, lengths, 100).tolist() == [[1], [-1], [3]]
