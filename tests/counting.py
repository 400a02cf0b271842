"""Counting calls, to show that work does not grow, with no clock involved."""

import cProfile
import gc


def calls_in(action):
    # A collection runs the callbacks of weak references, and the profile would count those too.
    gc.disable()
    try:
        with cProfile.Profile() as profile:
            action()
    finally:
        gc.enable()
    return sum(entry.callcount for entry in profile.getstats())
