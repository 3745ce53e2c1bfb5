"""Rankings of the models, put into the words of a verdict."""

import re

from grader.evidence.text.prose.names import MODEL, models_in
from grader.evidence.text.prose.patterns import ERROR, SCORE, any_of, has

# With any other word before it, a ranking may be by speed or by simplicity.
_PLAIN_WORD = any_of(
    r"rank\w*|order\w*|leaderboard|final|results?|performance|conclusion|summary|verdict",
    r"so|in|of|on|by|from|to|is|was|are|best|worst|test|set|terms|based|short|all|four|three",
)
_PLAIN = rf"(?:(?:{_PLAIN_WORD}|{SCORE}|{ERROR}|[:,()|])(?: |$))*"
_RANKS = any_of(r"rank\w*|leaderboard|(?:best to worst|worst to best)")
_SCORED = rf"{MODEL}(?: [\d.,]+)?"
_CHAIN = re.compile(rf"({_PLAIN})({_SCORED}(?: (?:[<>=] )+{_SCORED})+)(?=$| ,| because| since| as)")
_LIST = re.compile(rf"({_PLAIN})({MODEL}(?: ,(?: then)? {MODEL})+|@\w+\+[\w+]+)$")
_ITEM = re.compile(rf"(?:(\d) \| )?({MODEL})(?: [^@]*)?")


def in_words(text: str, before: str) -> str:
    """A simplified sentence, with "A > B" or "Ranking: A, B" written out. `before` precedes it."""
    if chain := _CHAIN.match(text):
        lead, signs = chain[1] or before, set(re.findall("[<>]", chain[2]))
        is_error = has(ERROR, lead) and not has(SCORE, lead)
        # A bare "<" is as often about errors as about scores.
        is_clear = signs == {">"} or (signs == {"<"} and has(f"{SCORE}|{ERROR}", lead))
        if is_clear and (chain[1] or not before.endswith(":") or re.fullmatch(_PLAIN, before)):
            places = [models_in(place) for place in re.split("[<>]", chain[2]) if "@" in place]
            return _verdict(places, reverse=is_error == (">" in signs)) + text[chain.end() :]
    elif (listed := _LIST.match(text)) and has(_RANKS, listed[1]):
        places = [[family] for family in models_in(listed[2])]
        return _verdict(places, reverse="worst to best" in listed[1])
    return text


def opens_ranking(text: str) -> bool:
    """Whether a simplified line heads a list or a table that starts with the best model."""
    return bool(re.fullmatch(_PLAIN, text)) and has(_RANKS, text) and "worst to" not in text


def item_in_words(text: str, place: int) -> str | None:
    """A line of such a list as a verdict, or None if it is none. It may give its own place."""
    item = _ITEM.fullmatch(text)
    if item is None:
        return None
    return f"{item[2]} is {'best' if int(item[1] or place) == 1 else 'behind'}"


def _verdict(places: list[list[str]], *, reverse: bool) -> str:
    first, *rest = places[::-1] if reverse else places
    winners, losers = "+".join(first), "+".join(family for place in rest for family in place)
    beats = f"@{winners} beats @{losers}"
    return f"@{winners} is best , {beats}" if "+" in losers else beats
