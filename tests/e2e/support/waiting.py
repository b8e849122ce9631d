"""Waiting for a state instead of sleeping, so that a loaded machine only makes tests slower."""

import time


def wait_until(condition, what, timeout=120):
    """Calls condition until it returns something true, and returns that."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)
    return result
