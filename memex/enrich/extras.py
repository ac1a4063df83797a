"""Heavy dependencies are extras, imported when they are first needed."""

import importlib
from typing import Any

from memex.errors import ModelError


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ModelError(
            f"This needs the {extra} extra ({error}). In the folder of memex's source, run: "
            f'pip install ".[{extra}]"'
        ) from error
