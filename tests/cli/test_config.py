import pytest

CONFIG = """\
name = "spring"
bots = ["entries", "greedy"]
game = ["Pili Pili"]
players = "2-3"
deals = 1
format = "swiss"
move-time = 0.5
db = "out/arena.db"
no-site = true
option = { missions = "standard", limit = 2 }
"""


def enter(desk, config):
    desk.write("event/entries/ada.py")
    desk.write("event/spring.toml", config)
    return "run --config event/spring.toml"


def test_paths_are_relative_to_the_config_and_flags_win(desk):
    desk(f"{enter(desk, CONFIG)} --players 4 --option limit=1")
    games = desk.games("spring --db event/out/arena.db")
    assert {(game["game"], len(game["seats"])) for game in games} == {("pili-pili", 4)}
    assert games[0]["options"] == {"missions": "standard", "limit": 1}
    assert set(games[0]["seats"]) == {"ada", "greedy", None}
    assert '"move_time": 0.5' in desk.sql("SELECT limits FROM tournament", db="event/out/arena.db")[0][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "saved",
    [
        CONFIG.replace("\n", "\r\n").encode("utf-8-sig"),
        CONFIG.encode("utf-16"),
        CONFIG.replace("Pili Pili", "pili_pili").replace("move-time", "Move_Time"),
        CONFIG.replace('["Pili Pili"]', '"PILI-PILI"').replace('"2-3"', "[2, 3]"),
    ],
    ids=["bom and crlf", "utf-16", "underscores", "one game and a list of counts"],
)
def test_a_config_as_people_save_it_works_like_a_clean_one(desk, saved):
    def plan(config):
        return desk(f"{enter(desk, config)} --dry-run").out.partition("estimated")[0]

    assert plan(saved) == plan(CONFIG)
    assert "Pili Pili for 3" in plan(saved)


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("player = 3", "Did you mean 'players'"),
        ('seed = "x"', "configs get published"),
        ('deals = "many"', "deals must be a whole number"),
        ("private = 3", "true or false"),
        ("name = ", "not valid TOML"),
        ("move-time = 1\nmove_time = 2", "twice"),
        (b'name = "\xea\xf3\xe1\xee\xea"', "not UTF-8"),
        ('db = "~nobody-here/a.db"', "home folder"),
        pytest.param("deals = " + "9" * 5000, "thousands of digits", id="long number"),
        pytest.param("a" + ".a" * 20_000 + " = 1", "dotted parts", id="dotted key"),
        pytest.param("x = { " + '"a" . ' * 20_000 + "a = 1 }", "dotted parts", id="dotted key in a table"),
        pytest.param("game = " + "[" * 5000, "nested too deeply", id="nested"),
        pytest.param(b"#" * (2 << 20), "larger than 1 MB", id="huge"),
    ],
)
def test_a_bad_config_is_refused_by_name(desk, config, words):
    desk.refuses(enter(desk, config), 2, "spring.toml", words)
