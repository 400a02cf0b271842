import pytest

from benchmarks.cards import NAMES, by_hand, on_library
from gameplay_tags.abilities import inspect_rules
from tests.vocabulary import ROOT


@pytest.mark.parametrize(("looks_ahead", "fights"), [(False, 60), (True, 8)])
def test_the_card_battle_as_data_is_the_one_written_by_hand(registry, looks_ahead, fights):
    registry.register(NAMES)
    for seed in range(fights):
        expected = by_hand.run(by_hand.Fight, seed, looks_ahead)
        assert by_hand.run(on_library.Fight, seed, looks_ahead) == expected, seed


def test_check_is_quiet_about_the_card_battle():
    assert inspect_rules((ROOT / "benchmarks/cards/rules.toml").read_bytes()).problems == []
