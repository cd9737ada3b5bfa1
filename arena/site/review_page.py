"""A review in HTML: as part of a page, or as one file with the replays of its worst moves."""

from collections.abc import Callable

from markupsafe import Markup

from arena.analysis.review import text as review_text
from arena.analysis.review.text import Row
from arena.site.render import inlined, render


def review_section(
    review: Row,
    watch: Callable[[Row], str | None] | None = None,
    replay: Callable[[Row], str] | None = None,
) -> Markup:
    """Panels for a page that has site.css and tables.css.

    For a row of `worst`, `watch` gives a link to its replay, or `replay` gives a whole page to embed.
    """
    return Markup(render("review/panels.html", review=review, text=review_text, watch=watch, replay=replay))


def review_page(review: Row, replay: Callable[[Row], str]) -> str:
    styles = inlined("site.css", "tables.css")
    panels = review_section(review, replay=replay)
    return render("review/page.html", bot=review["bot"], styles=styles, panels=panels)
