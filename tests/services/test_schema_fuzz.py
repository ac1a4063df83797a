"""Schemathesis against a real server on loopback. MEMEX_TEST_EXAMPLES=100 gives the long run."""

import os
import shutil
from contextlib import suppress
from unittest import SkipTest

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from memex import Library
from memex.models import Models
from tests.processes import serving

EXAMPLES = int(os.environ.get("MEMEX_TEST_EXAMPLES", 3))


def failures_of(operation, mode, headers):
    failures = []

    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(operation.as_strategy(generation_mode=mode))
    def send(case):
        answer = case.call(headers=headers, timeout=120)
        if answer.status_code == 500:
            failures.append(f"{operation.label}: {case.path_parameters} {case.query} {case.body!a}")
        assert answer.status_code not in (401, 403)

    with suppress(Unsatisfiable, SkipTest):  # a route without parameters cannot be called wrongly
        send()
    return failures[:1]


def test_no_request_gets_a_500(log, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMEX_MODELS", str(Models().cache))  # so that no request starts a download
    folder = shutil.copytree(log.library, tmp_path / "library")
    with serving(folder) as (_, address, token):
        headers = {"Authorization": f"Bearer {token}"}
        schema = schemathesis.openapi.from_url(f"{address}/api/openapi.json", headers=headers, timeout=120)
        schema.config.generation.update(with_security_parameters=False)
        operations = [found.ok() for found in schema.get_all_operations()]
        # What removes things, or keeps the server busy, comes last.
        operations.sort(key=lambda o: (o.path == "/api/enrich", o.method == "delete" or "forget" in o.path))
        # Working out wrong requests is slow, so they are left to the long run.
        modes = list(GenerationMode) if EXAMPLES > 3 else [GenerationMode.POSITIVE]
        assert [line for o in operations for mode in modes for line in failures_of(o, mode, headers)] == []
    with Library(folder) as library:
        assert library.check().problems == []
