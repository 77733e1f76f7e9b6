import queue
import threading
import time

import numpy as np

from roomsight_core.streaming.latest_frame import LatestFrameWorker


def test_only_work_that_has_proved_quick_is_done_on_the_callers_thread():
    threads = queue.Queue()

    def work(seconds):
        time.sleep(seconds)
        threads.put(threading.current_thread())

    def on_the_spot(seconds):
        worker.offer(seconds)
        thread = threads.get(timeout=5)
        time.sleep(0.25)
        return thread is threading.current_thread()

    worker = LatestFrameWorker(work, quick=0.1)
    assert [on_the_spot(seconds) for seconds in (0, 0.15, 0, 0)] == [False, True, False, True]
    worker.stop()


def test_at_any_pace_items_are_done_one_at_a_time_in_order_or_counted_as_dropped():
    rng, done, busy, last = np.random.default_rng(0), [], threading.Lock(), threading.Event()
    lengths, pauses = rng.choice([0, 0, 0.004], (2, 200))

    def work(index):
        assert busy.acquire(blocking=False)
        time.sleep(lengths[index])
        done.append(index)
        busy.release()
        if index == len(lengths) - 1:
            last.set()

    worker, dropped = LatestFrameWorker(work, quick=0.002), 0
    for index, pause in enumerate(pauses):
        dropped += worker.offer(index)
        time.sleep(pause)
    assert last.wait(5)
    worker.stop()
    assert done == sorted(set(done)) and dropped and len(done) + dropped == len(lengths)
