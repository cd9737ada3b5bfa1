import pytest

# Typed over and over, one of these is always a legal answer.
GUESSES = "\n".join(["oops", "", "A", "j", "Q", "K", *map(str, range(57))]) + "\n"


@pytest.mark.parametrize(("game", "shown"), [("steal-the-pile", "Open piles:"), ("Pili_Pili", "Mission: ")])
def test_a_person_plays_to_the_end_despite_slips(desk, game, shown):
    out = desk(f"play {game} --players 3 --seat 1 --seed 1", typed=GUESSES * 200).out
    for text in (shown, "Your hand:", "That is not one of the choices", "counter 2", "Place"):
        assert text in out


@pytest.mark.slow
def test_leaving_the_table(desk):
    assert "Place" not in desk("play pili-pili --against random", typed="quit\n").out
    assert "The input ended" in desk("play pili-pili --against random", 1).err


def test_help_at_the_table_costs_no_move(desk):
    out = desk("play pili-pili --seed 1 --players 2", typed="help\ntable\nhint\nrules\nquit\n").out
    assert out.count("Your hand:") == 2 and out.count("Bid (") == 5 and "not one of" not in out
    assert "to leave" in out and "The stand-in would choose" in out and "The 40 Missions" in out
