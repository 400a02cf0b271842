"""Running callbacks: listeners, their failures, and ``defer``."""

from gameplay_tags.callbacks.dispatch import defer, essential, notify, open_rounds, this_thread
from gameplay_tags.callbacks.failures import Failures, catch, catch_failures, run_all
from gameplay_tags.callbacks.subscriptions import (
    Call,
    Listeners,
    Subscription,
    check_callable,
    enter_or_exit,
    is_async,
)

__all__ = [
    "Call",
    "Failures",
    "Listeners",
    "Subscription",
    "catch",
    "catch_failures",
    "check_callable",
    "defer",
    "enter_or_exit",
    "essential",
    "is_async",
    "notify",
    "open_rounds",
    "run_all",
    "this_thread",
]
