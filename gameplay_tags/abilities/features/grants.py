"""``grants``: the tags that an effect holds."""

from __future__ import annotations

from collections import Counter

from gameplay_tags.abilities.definitions import Effect
from gameplay_tags.abilities.lifecycle import Application, Feature
from gameplay_tags.counts import Change
from gameplay_tags.tag import request_all


class Grants(Feature):
    fields = ("grants",)

    def __init__(self, effect: Effect) -> None:
        self.one_stack = Change(dict(Counter(request_all(effect.grants.names))))

    def switched_on(self, active: Application) -> None:
        if (stacks := active.stacks) == 1:
            active.hold(self.one_stack)
        else:
            active.hold(Change({tag: n * stacks for tag, n in self.one_stack.exact.items()}))

    changed = switched_on

    def switched_off(self, active: Application) -> None:
        active.let_go()
