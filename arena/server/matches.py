"""Taking a request for a match, and telling how a match went. Here it is only stored, and never played."""

import secrets
from dataclasses import replace
from datetime import datetime
from math import sqrt
from statistics import fmean, variance
from typing import Any

from arena.errors import UsageError
from arena.runner.match import OWN, RIVAL
from arena.scoring.plain import critical_value, variance_floor
from arena.server.answers import Refusal, too_many
from arena.server.competition import Competition
from arena.server.match_queue import earlier_match, narrowed
from arena.server.policy import Policy
from arena.server.rivals import find_rival, own_version
from arena.server.uploads import Parcel, refuse_wasm, require_link
from arena.store import matches
from arena.store.database import Database
from arena.store.links import Holder
from arena.store.matches import MATCHES_KEPT, Match
from arena.store.versions import Author

_MOST_OPEN = 3  # for each author
_MOST_SEED_CHARS = 200
_NO_RESULT = dict.fromkeys(
    ("share", "low", "high", "first_fault", "traceback", "output", "problem"), None
) | {
    "games": 0,
    "deals": 0,
    "faults": 0,
    "rival_faults": 0,
    "cut_short": False,
    "divisions": [],
    "replays": [],
}


async def ask_for_match(competition: Competition, author: Holder, parcel: Parcel) -> Match:
    """Store the request. The same one from a form that was sent twice is stored once."""
    policy, rules = competition.policy, competition.rules
    if problem := policy.why_no_matches():
        raise Refusal(403, problem)
    if parcel.version is not None:  # the editor's form sends its code whichever is to play
        parcel = replace(parcel, file=None, content=None, code=None)
    elif parcel.content is None and "code" in parcel.fields:
        raise Refusal(400, "The editor is empty.")
    refuse_wasm(policy, parcel)

    def write(database: Database) -> Match:
        require_link(database, author)
        kept, (draft, digest) = matches.matches_of(database, author.id), parcel.read()
        match = Match(author_id=author.id, received_at=parcel.received_at, seed="")
        match.file, match.digest, match.typed = parcel.file, digest, parcel.code is not None
        if draft is None:
            current = database.session.get_one(Author, author.id).current
            match.version = own_version(
                database, author, current if parcel.version is None else parcel.version
            )
        fields = parcel.fields
        if (again := parcel.number("again")) is not None:
            fields = _terms_of(database, find_match(database, author, again))
        rival = find_rival(database, policy, author, rules["game"], fields.get("rival", ""))
        match.house, match.rival_id, match.rival_version = rival
        match.game, match.players, match.seed = _read_terms(rules, fields)
        if kept and _is_repeat(match, kept[0], parcel.number("seen")):
            return kept[0]
        _require_quota(database, policy, author, parcel.received_at, kept)
        match.seed = match.seed or secrets.token_hex(8)
        return matches.add_match(database, match, draft)

    return await competition.writer.write(write)


def _terms_of(database: Database, match: Match) -> dict[str, str]:
    """The fields that ask for the same rival and the same deals."""
    rival = rival_as_asked(database, match)
    return {"rival": rival, "game": match.game or "", "players": match.players or "", "seed": match.seed}


def _read_terms(rules: dict[str, Any], fields: dict[str, str]) -> tuple[str | None, str | None, str]:
    """The card games and player counts in a standard form, None for all the ladder's, and any seed."""
    try:
        contests = narrowed(rules, fields.get("game", "").strip(), fields.get("players", "").strip()).contests
    except UsageError as error:
        raise Refusal(400, str(error)) from None
    if len(seed := fields.get("seed", "")) > _MOST_SEED_CHARS or not seed.isprintable():
        raise Refusal(400, f"A seed is printable text of at most {_MOST_SEED_CHARS} characters.")
    games = ",".join(contest.game.name for contest in contests)
    players = ",".join(map(str, sorted({count for contest in contests for count in contest.players})))
    return games if fields.get("game") else None, players if fields.get("players") else None, seed


def _is_repeat(match: Match, latest: Match, seen: int | None) -> bool:
    """Whether it is the latest again, from a page that had not yet shown that one's end.

    `seen` is the number of the last match that had ended when the page was drawn.
    """

    def terms(it: Match) -> object:
        return it.digest, it.version, it.rival, it.game, it.players

    is_same = terms(match) == terms(latest) and match.seed in ("", latest.seed)
    return is_same and seen is not None and seen < latest.number


def _require_quota(
    database: Database, policy: Policy, author: Holder, now: datetime, kept: list[Match]
) -> None:
    if not matches_left(database, policy, author.id, now):
        raise too_many(
            f"You have used today's {policy.matches_per_day:,} matches."
            f" The next day starts at midnight ({policy.zone}).",
            policy.day_of(now)[1].timestamp() - now.timestamp(),
        )
    if sum(each.is_open for each in kept) >= _MOST_OPEN:
        raise too_many(f"You have {_MOST_OPEN} matches under way. Wait for one to end.", 5)


def matches_left(database: Database, policy: Policy, author_id: int, moment: datetime) -> int:
    return max(0, policy.matches_per_day - matches.count_since(database, author_id, policy.day_of(moment)[0]))


def find_match(database: Database, author: Holder, number: int) -> Match:
    for match in matches.matches_of(database, author.id):
        if match.number == number:
            return match
    raise Refusal(404, f"You have no match {number}. Only your latest {MATCHES_KEPT} are kept.")


def _name(database: Database, author_id: int | None) -> str:
    """An author's name as it is now."""
    row = database.sql.execute("SELECT name FROM author WHERE id = ?", (author_id,)).fetchone()
    return str(row[0]) if row else "a former author"


def rival_name(database: Database, match: Match) -> str:
    return match.house or _name(database, match.rival_id) + (
        f"@{match.rival_version}" if match.rival_version else ""
    )


def rival_as_asked(database: Database, match: Match) -> str:
    """The name that asks for the same rival again."""
    house, author_id, own_version = match.rival
    return house or (f"@{own_version}" if own_version else _name(database, author_id))


def _bot_name(database: Database, match: Match) -> str:
    return _name(database, match.author_id) + (f"@{match.version}" if match.version else " (draft)")


def match_dict(database: Database, match: Match) -> dict[str, Any]:
    """A match as `GET /api/matches/N` gives it."""
    result = _NO_RESULT | (match.result or {})
    earlier = earlier_match(database, match) if match.status == "finished" else None
    return {
        "match": match.number,
        "received_at": match.received_at.isoformat(timespec="milliseconds"),
        "status": match.status,
        "bot": _bot_name(database, match),
        "rival": rival_name(database, match),
        "seed": match.seed,
        **{key: result[key] for key in _NO_RESULT},
        "change": earlier and _change(match, earlier),
    }


def _change(match: Match, earlier: Match) -> dict[str, Any] | None:
    """The gain in share since an earlier match, on the deals that both played, with its 95% interval."""
    assert match.result and earlier.result
    now, before = match.result["shares"], earlier.result["shares"]
    if not (gains := [share - before[deal] for deal, share in now.items() if deal in before]):
        return None
    count, gain = len(gains), fmean(gains)
    spread = max(variance(gains) / count if count > 1 else 0, variance_floor(count))
    reach = critical_value(count) * sqrt(spread)
    return {
        "since": earlier.number,
        "gain": gain,
        "low": max(-1.0, gain - reach),
        "high": min(1.0, gain + reach),
        "same_rival": match.rival_version == earlier.rival_version,
    }


def games_of_match(database: Database, match: Match, id: int | None = None) -> list[dict[str, Any]]:
    """Its kept games, or the one with that id, as exports under today's names."""
    own, rival = _bot_name(database, match), rival_name(database, match)
    names = {OWN: own, RIVAL: f"{rival} (rival)" if rival == own else rival, None: None}
    return [
        game | {"tournament": f"match-{match.number}", "seats": [names[bot] for bot in game["seats"]]}
        for game in matches.read_games(database, match, id)
    ]
