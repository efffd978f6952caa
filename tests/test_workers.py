import os
from functools import partial
from operator import methodcaller

import pytest

from forgetdb.support import workers


@pytest.fixture
def shouting(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_ALONE", 1e-9)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    return workers.Workers(partial(methodcaller, "upper"))


def results(pool, batches):
    return [*(made for batch in batches for made in pool.give(batch)), *pool.rest()]


def test_results_come_in_order_from_other_processes(shouting):
    assert shouting.give("a") == ["A"]
    shouting._work = None
    assert results(shouting, "bcdefg") == list("BCDEFG")


def test_a_worker_that_dies_loses_no_batch_and_hides_no_error(shouting):
    with pytest.raises(AttributeError):
        results(shouting, ["a", "b", 7])


def test_the_work_is_done_where_no_worker_can_start(shouting, monkeypatch):
    monkeypatch.setattr(workers, "_SERVE", "raise SystemExit")
    assert results(shouting, "abcdef") == list("ABCDEF")
