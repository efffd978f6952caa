from pathlib import Path

import forgetdb
from forgetdb.client.forget_calls import ForgetCalls
from tests.released.surface import surface

RELEASED = set((Path(__file__).parent / "fixtures" / "surface.txt").read_text().splitlines())


def test_nothing_that_was_released_is_gone():
    assert sorted(RELEASED - surface()) == []


def test_a_removal_is_noticed(monkeypatch):
    monkeypatch.setattr(ForgetCalls, "allow", lambda self, source=None, name=None: None)
    monkeypatch.setattr(forgetdb, "__all__", forgetdb.__all__[1:])
    assert RELEASED - surface() >= {"LMLM", "ForgetDB.allow(name) at 1"}
