"""Resuming, reuse, workers, and the index of vectors."""

import sys

import numpy as np
import pytest
from sqlalchemy import select

from memex.catalog.enrichment import descriptions, faces
from memex.enrich.examining import examine
from memex.enrich.experts import Experts
from memex.enrich.extras import require
from memex.enrich.neighbours import _ranked_records
from memex.errors import ModelError
from memex.index.kinds import FACE, Entries
from memex.vision.signatures import hamming
from tests.enrich.faces import with_badge
from tests.scenes import save, scene


def test_a_stopped_run_keeps_its_work_and_the_next_does_the_rest(filled, badges):
    def stop(stage, done, total):
        if stage == "Enriching" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        filled.enrich(people=True, workers=0, progress=stop)
    done = filled.coverage()["people"].done
    assert 0 < done < 12
    assert filled.enrich(workers=0).people == 12 - done
    assert filled.enrich(workers=0).people == 0


def test_a_filter_chooses_what_is_enriched(filled, badges):
    assert filled.enrich(people=True, workers=0, after="2024-03-05").people == 6


def test_a_frame_whose_file_is_away_waits_for_it(library, badges, tmp_path):
    path = save(with_badge(scene(0), 0), tmp_path / "photos")
    library.ingest(path)
    path.rename(tmp_path / "away")
    report = library.enrich(people=True, workers=0)
    assert (report.people, report.unread, report.skipped[0].path) == (0, 1, path)
    (tmp_path / "away").rename(path)
    assert library.enrich(workers=0).faces == 1


def test_work_is_reused_across_noise_but_not_across_a_small_change(library, badges, tmp_path):
    still = with_badge(scene(0), 0)
    noisy = np.uint8(np.clip(still + np.random.default_rng(0).normal(0, 1, still.shape), 0, 255))
    marked = still.copy()
    marked[300:303, 400:403] ^= 128
    for minute, pixels in enumerate((marked, noisy, still)):
        save(pixels, tmp_path / "photos", minute)
    library.ingest(tmp_path / "photos")
    report = library.enrich(people=True, workers=0)
    assert (report.reused, report.faces) == (1, 3)


def test_a_frame_that_is_forgotten_while_it_is_examined_leaves_nothing(
    library, badges, tmp_path, monkeypatch
):
    def examine_and_forget(experts, tasks):
        outcomes = examine(experts, tasks)
        library.forget([tasks[0].frame])
        return outcomes

    library.ingest(save(with_badge(scene(0), 0), tmp_path / "photos"))
    monkeypatch.setattr("memex.enrich.pools.examine", examine_and_forget)
    assert library.enrich(people=True, workers=0).faces == 0
    with library.core.store.database.reading() as connection:
        assert not connection.execute(select(faces)).all()
    assert library.check().ok


def test_a_missing_extra_gives_the_line_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(ModelError, match=r'pip install "\.\[ocr\]"'):
        require("rapidocr", "ocr")


def test_dask_workers_store_what_the_model_gives_here(filled):
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        report = filled.enrich(text=True, scheduler=cluster.scheduler_address, before="2024-03-04 10:00")
    with filled.core.store.database.reading() as connection:
        frame, vector, _ = connection.execute(select(descriptions)).first()
    stored = np.frombuffer(vector, np.int8).astype(float)
    assert report.text == 2
    assert stored @ Experts(None, None).siglip.picture(filled.picture(frame)) > 0.999 * np.linalg.norm(stored)


def test_a_small_share_of_the_index_holds_the_nearest(filled):
    random = np.random.default_rng(0)
    centres = random.random((200, 8 * FACE.signature_bytes)) < 0.5
    signatures = np.packbits(np.repeat(centres, 60, axis=0) ^ (random.random((12_000, 512)) < 0.15), axis=1)
    with filled.core.store.writing() as connection:
        filled.core.index.add(connection, FACE, Entries(np.arange(12_000), signatures), "test")
    filled.core.tidy()
    snapshot, shares = filled.core.index.snapshot(), []
    for query in np.packbits(centres[:20], axis=1):
        ranked = _ranked_records(snapshot, FACE, query[None], 1000, None)
        assert len(ranked) < 1500
        shares.append(np.isin(np.argsort(hamming(query[None], signatures)[0])[:60], ranked[:60]).mean())
    assert np.mean(shares) > 0.9
