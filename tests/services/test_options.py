from datetime import date, datetime

import numpy as np
import pytest

from memex.errors import InputError
from memex.options import Filter, SearchOptions


@pytest.mark.parametrize("moment", [2024, "2024", date(2024, 1, 1), np.datetime64("2024-01-01T00:00")])
def test_a_moment_may_be_of_any_usual_type(moment):
    assert Filter.parse(after=moment).after == datetime(2024, 1, 1)


@pytest.mark.parametrize("filters", [{"hours": (9, 17)}, {"weekdays": ["mon"]}, {"before": object()}])
def test_a_filter_of_the_wrong_type_is_an_input_error(filters):
    with pytest.raises(InputError):
        Filter.parse(**filters)


@pytest.mark.parametrize("limit", [None, 2.5, "10"])
def test_a_limit_is_a_whole_number(limit):
    with pytest.raises(InputError, match="limit"):
        SearchOptions(limit=limit)
