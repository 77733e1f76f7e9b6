import time
from types import SimpleNamespace

import pytest

from roomsight_core.inference import tuning
from roomsight_core.types.errors import InputError


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Makes a `Tuned` on eight cores, whose graphs take given times on a made-up clock."""
    clock, compiled = SimpleNamespace(now=0.0), []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(tuning, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    monkeypatch.setattr(tuning.os, "sched_getaffinity", lambda _: range(8))
    files = {name: tmp_path / name for name in ("int8", "float")}
    for path in files.values():
        path.touch()

    def make(cost, threads=0):
        def runtime(path, count):
            if not path.exists():
                raise InputError("missing")
            compiled.append((path.name, count))

            def call(inputs):
                clock.now += cost(path.name, count)
                return path.name, inputs

            return call

        compiled.clear()
        monkeypatch.setattr(tuning, "OpenVino", runtime)
        return tuning.Tuned(files, threads)

    make.compiled, make.files, make.clock = compiled, files, clock
    return make


def settle(tuned, between=lambda: None):
    """Each answer is to its own call, and from the graph that is said to be in use."""
    number = 0
    while tuned._turns.gi_frame:
        assert tuned(number := number + 1) == (tuned.choice.graph, number)
        between()
        time.sleep(0)
    return tuned.choice.graph, tuned.choice.threads


def test_threads_are_added_while_they_pay(machine):
    assert settle(machine(lambda _, threads: 0.001 / min(threads, 4.4))) == ("int8", 4)
    assert settle(machine(lambda *_: 0.001)) == ("int8", 1)


def test_a_model_that_mostly_waits_for_a_camera_keeps_to_one_thread(machine):
    def wait():
        machine.clock.now += 1 / 30

    assert settle(machine(lambda _, threads: 0.002 / threads), wait) == ("int8", 1)


def test_a_short_job_and_given_threads_get_no_trial_of_threads(machine):
    tuned = machine(lambda _, threads: 0.001 / threads, threads=2)
    for number in range(tuning.SETTLING_CALLS):
        tuned(number)
    assert machine.compiled == [("int8", 2)]
    assert settle(tuned) == ("int8", 2)


def test_a_quicker_float_graph_takes_over_and_is_remembered(machine):
    def cost(graph, _):
        return {"int8": 0.2, "float": 0.1}[graph]

    assert settle(machine(cost)) == ("float", 1)
    assert settle(machine(cost, 1)) == ("float", 1) and machine.compiled == [("float", 1)]

    machine.files["float"].unlink()
    assert settle(machine(cost)) == ("int8", 1)


def test_a_missing_rival_or_an_unwritable_cache_does_no_harm(machine, tmp_path):
    (tmp_path / "cache").touch()
    assert settle(machine(lambda *_: 0.1)) == ("int8", 1)
    machine.files["float"].unlink()
    assert settle(machine(lambda *_: 0.1)) == ("int8", 1)
