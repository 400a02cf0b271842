"""A user who sends the events that Panda3D sends for the mouse and the keyboard."""

import pytest
from direct.gui import DirectGuiGlobals as DGG
from panda3d import core

import panda_integration as pgt
from tests.vocabulary import STUNNED


class User:
    def __init__(self, base, step):
        self.base, self.step, self.editor = base, step, pgt.enable_editor()
        base.messenger.send("f9")
        self.window = self.editor._window
        self.manager, self.inspector, self.problems = self.window.tabs.values()

    def send(self, event, widget, control=False):
        self.base.messenger.send(event + widget.guiId, [Held() if control else None])
        self.step()

    def click(self, button, control=False):
        assert not button.frame.is_hidden()
        self.send(DGG.B1CLICK, button.frame, control)

    def type(self, field, text):
        assert core.PGItem.get_focus_item() == field.entry.guiItem
        field.entry.guiItem.set_wtext(text)
        self.send(DGG.TYPE, field.entry)

    def key(self, field, key, control=False):
        self.send(DGG.ACCEPT if key == "enter" else f"press-{key}-", field.entry, control)

    def rows(self, listing):
        return [row for row in listing.rows if not row.button.frame.is_hidden()]

    def read(self, listing):
        return [f"{row.label.text} | {row.detail.text}".rstrip(" |") for row in self.rows(listing)]

    def row(self, listing, text):
        return next(row for row in self.rows(listing) if row.label.text.startswith(text))

    def choose(self, name):
        self.type(self.manager.picker.search, name)

    def answer(self, tab, button, text=None):
        self.click(tab.buttons[button])
        if text is not None:
            self.type(tab.prompt.field, text)
        self.click(tab.prompt.ok)

    def add_to_actors(self, text):
        self.click(self.inspector.buttons["Add tag"])
        self.type(self.inspector.picker.search, text)
        self.key(self.inspector.picker.search, "enter")


class Held:
    """Python cannot construct a MouseWatcherParameter, so this carries the modifier keys."""

    def get_modifier_buttons(self):
        buttons = core.ModifierButtons()
        buttons.add_button(core.KeyboardButton.control())
        buttons.button_down(core.KeyboardButton.control())
        return buttons


@pytest.fixture
def user(game, showbase, step):
    game.define(STUNNED, "State.Dead", "Team.Enemy", "Team.Player")
    game("add", "Debug.Secret", "--hidden")
    game.write("items.csv", "Tag,DevComment\nItem.Key,Opens doors\n")
    game.write("pyproject.toml", '[tool.gameplay-tags]\nsources = ["items.csv"]')
    pgt.install(showbase, project=game.root)
    return User(showbase, step)


@pytest.fixture
def orcs(user):
    level = user.base.render.attach_new_node("level")
    nodes = [level.attach_new_node(name) for name in ("grunt", "chief")]
    for node in nodes:
        pgt.set_persistent_tags(node, "Team.Enemy")
    user.click(user.window.buttons["Actors"])
    return nodes
