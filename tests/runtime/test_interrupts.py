"""Ctrl-C ends work on threads, wherever it falls."""

import os
import signal
import sys
import threading
import time
from contextlib import closing
from itertools import count

import pytest

from exactpma.runtime.budget import Deadline
from exactpma.runtime.children import call_in_child
from exactpma.runtime.threads import in_threads, share_out
from exactpma.runtime.workers import run_tasks


def nap(task):
    time.sleep(0.0005)


def by_run_tasks():
    tasks = iter(range(3))
    with closing(run_tasks(nap, lambda: next(tasks, None), Deadline(), local="threads", workers=2)) as done:
        list(done)


def by_in_threads():
    with closing(in_threads(nap, range(3), 2)) as done:
        list(done)


def by_share_out():
    share_out(nap, range(3), 2, lambda: None)


def interrupt(work, step):
    """Send Ctrl-C at this step of the work, and say whether it was reached and whether it was raised."""
    steps = count()

    def profile(frame, event, argument):
        # Python looks for signals on entering a function and on coming back from C.
        if event in ("call", "c_return") and next(steps) == step:
            signal.raise_signal(signal.SIGINT)

    raised = False
    try:
        sys.setprofile(profile)
        work()
        sys.setprofile(None)
    except KeyboardInterrupt:
        raised = True
    return next(steps) > step, raised


def interrupt_at_each_step(work):
    """How many interrupts were raised, and the first step, if any, that left a thread waiting."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stderr = open(os.devnull, "w")  # noqa: SIM115 (an interrupt in a finaliser is only printed)
    raised = 0
    for step in count():
        before = set(threading.enumerate())
        reached, was_raised = interrupt(work, step)
        raised += was_raised
        for thread in set(threading.enumerate()) - before:
            thread.join(10)
            if thread.is_alive() and not thread.daemon:
                return raised, step
        if not reached:
            return raised, None


@pytest.mark.parametrize("work", [by_run_tasks, by_in_threads, by_share_out])
def test_no_thread_outlives_ctrl_c(work):
    # In a child, since a thread that waits for ever would keep the tests from ending.
    raised, stuck_at = call_in_child(interrupt_at_each_step, work, what="the test", seconds=200)
    assert stuck_at is None
    assert raised > 30
