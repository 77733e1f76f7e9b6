import threading

import pytest

from drone_collector_ros.store.journal import Journal
from squares import FRAMES, ByColour


@pytest.fixture
def in_step(monkeypatch):
    """Tracking waits after its second sample until refining has reached that one."""
    reached, add, propagate, faults = threading.Event(), Journal.add, ByColour.propagate, []
    calls = []

    def waiting(self, frame, index, *rest):
        assert index < 2 or reached.wait(30)
        return add(self, frame, index, *rest)

    def counted(self, rgb, hint):
        calls.append(hint)
        if len(calls) == 2:
            reached.set()
            if faults:
                raise faults.pop()
        return propagate(self, rgb, hint)

    monkeypatch.setattr(Journal, "add", waiting)
    monkeypatch.setattr(ByColour, "propagate", counted)
    return calls, faults


def test_each_sample_is_refined_once_beginning_while_tracking_goes_on(label, in_step):
    calls, _ = in_step
    assert label("green", "pea").kept == len(calls) == FRAMES


def test_an_error_in_the_background_stops_refining_and_loses_nothing(label, in_step):
    calls, faults = in_step
    faults.append(OSError("no space"))
    with pytest.raises(Exception, match="no space"):
        label("green", "pea")
    assert len(calls) == 2
    assert label("green", "pea").kept == FRAMES
