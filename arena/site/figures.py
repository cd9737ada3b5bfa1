"""Each game's own figures, as panels of a bot's page."""

from markupsafe import Markup

from arena.analysis.profiles import Profile
from arena.engine.registry import GAMES
from arena.site.render import render
from arena.text import counted


def figure_panels(profile: Profile, sampling_step: int, root: str) -> Markup:
    """One for each game that has figures. `root` leads from the page to the site's folder."""
    sample = f", in an even sample of one deal in {sampling_step}" if sampling_step > 1 else ""
    panels = []
    for name, played in profile.counted_games.items():
        game, games = GAMES[name], f"{counted(played, 'game')} that it played without a fault{sample}"
        if figures := game.presenter.figures(profile.figures[name], played, games):
            panels.append(render("figures/panel.html", game=game, figures=figures, root=root))
    return Markup("".join(panels))
