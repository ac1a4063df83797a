from tests.ingest.conftest import inline_workers, photos  # noqa: F401
