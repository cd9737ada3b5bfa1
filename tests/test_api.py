import random

import pytest

import arena


def test_every_public_name_loads():
    assert [getattr(arena, name) for name in arena.__all__].count(None) == 0
    assert dir(arena) == sorted(arena.__all__)


def test_play_game_repeats_and_leaves_the_caller_s_random_numbers_alone():
    def moves(seed):
        return [move["move"] for move in arena.play_game("pili-pili", ["random", "greedy"], seed)["moves"]]

    before = random.getstate()
    assert moves(1) == moves(1) != moves(2)
    assert random.getstate() == before


def test_play_game_deals_as_new_game_does_and_views_gives_what_was_seen():
    seen = []

    def spy(view):
        seen.append(view)
        return view.legal[0]

    record = arena.play_game("steal-the-pile", [spy, "greedy"], seed=5)
    assert seen[0] == arena.new_game("steal-the-pile", 2, seed=5).view(0)
    assert list(arena.views(record, 0)) == seen
    assert record["seats"] == ["spy", "greedy"]


def test_a_trusted_function_s_mistake_is_raised():
    with pytest.raises(ValueError, match="seat 0 returned None"):
        arena.play_game("pili-pili", [lambda view: None, "random"])


@pytest.mark.slow
def test_the_functions_give_what_the_commands_print(desk, capsys):
    ada = desk.write("ada.py")
    standings = arena.run_tournament(
        [ada, "random"], game="pili-pili", players=[2, 3], deals=2, name="spring"
    )
    assert capsys.readouterr() == ("", "")
    assert standings == arena.read_standings() == arena.resume_tournament() == desk("standings --json").json
    assert list(arena.read_games("spring", bot="ada")) == desk.games(timings=True)
    assert not (desk.folder / "results/site").exists()
    duel = arena.run_duel(ada, "greedy", players=2, seed=1, max_deals=3)
    assert duel == desk("duel ada.py greedy --players 2 --seed 1 --max-deals 3 --json").json


def test_mistakes_raise_arena_error(desk):
    with pytest.raises(arena.ArenaError, match="no database"):
        arena.read_standings()
    with pytest.raises(arena.ArenaError, match="13"):
        arena.run_tournament(players=13)
