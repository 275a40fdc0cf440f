"""`complete --whole`: the commonest whole records that start as typed."""

from itertools import groupby
from typing import Any

from ngramdb.corpus.corpus import Corpus
from ngramdb.corpus.spacing import spaced, written
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import MAX_ENTRY
from ngramdb.text import private
from ngramdb.text.filter import key
from ngramdb.text.prose import is_wordlike
from ngramdb.text.tokenisers import MAX_TOKEN, WORD

#: Fewer characters than this are a typo away from too much.
_FORGIVEN_FROM = 4
#: The search ends once the filter has hidden this many entries.
_MOST_HIDDEN = 1_000
#: How many of the last tokens typed may yet turn out to be one, as `amazon . c` does.
_JOINED = 6
#: How many entries are remembered as they are written.
_REMEMBERED = 50_000


def complete(corpus: Corpus, allowed: AllowedForms, text: str, k: int, store: str) -> list[Suggestion]:
    """`store` is the name that the suggestions give."""
    typed = text.rpartition("\n")[2]
    if len(typed) > MAX_ENTRY * MAX_TOKEN:
        return []
    prefixes, entries = _prefixes(corpus, typed), corpus.entries
    ranges = [entries.keys.starting(prefix) for prefix in prefixes]
    is_unknown = all(first == stop for first, stop in ranges)
    if is_unknown and len(typed.strip()) >= _FORGIVEN_FROM and typed.isprintable():
        ranges = [each for prefix in prefixes for each in entries.one_typo_from(prefix)]
    heap: list[tuple[int, int, int, int]] = []
    total = reached = 0
    for first, stop in sorted(ranges):  # one may lie within another
        if stop > reached:
            entries.offer(heap, max(first, reached), stop)
            total += entries.count(max(first, reached), stop)
            reached = stop

    found: list[Suggestion] = []
    shown, hidden = _remembered(corpus, allowed), 0
    while heap and len(found) < k and hidden < _MOST_HIDDEN:
        entry = entries.take(heap)
        if (words := shown.get(entry)) is None:
            words = shown[entry] = _written(corpus, allowed, entry)
        if words:
            count = corpus.entries.count(entry, entry + 1)
            found.append(
                Suggestion(words, count / total, "", count, total, count / total, typed, "entry", store)
            )
        else:
            hidden += 1
    return found


def _prefixes(corpus: Corpus, typed: str) -> list[str]:
    """The ways in which an entry's words can start with some text."""
    if not corpus.tokeniser.is_spaced:
        return [typed]
    words = list(map(corpus.reader.fold, corpus.split(typed)))
    if not words or typed[-1].isspace():
        return ["".join(f"{word} " for word in words)]
    last = min(len(corpus.split(typed.rsplit(None, 1)[-1])), _JOINED) or 1
    return [" ".join([*words[:-joined], "".join(words[-joined:])]) for joined in range(1, last + 1)]


def _remembered(corpus: Corpus, allowed: AllowedForms) -> dict[int, str]:
    """The entries that this filter has judged. A change of its rules makes a new filter."""
    name = complete, allowed.filter.level
    kept: tuple[Any, dict[int, str]] | None = corpus.derived.get(name)
    if not kept or kept[0] is not allowed or len(kept[1]) > _REMEMBERED:
        kept = corpus.derived[name] = allowed, {}
    return kept[1]


def _written(corpus: Corpus, allowed: AllowedForms, entry: int) -> str:
    """An entry as it is usually written, or '' if any of it may not be offered."""
    words, tokeniser = corpus.entries.keys.get(entry), corpus.tokeniser
    stored = corpus.entry_forms.get(entry) or words
    is_verbatim = tokeniser.is_prose and stored.startswith(" ")
    if is_verbatim and " ".join(map(tokeniser.fold, forms := tokeniser.split(stored))) == words:
        text = stored.lstrip()
    else:  # the spacing is not known, or an unusual space, such as one that does not break, was lost
        stored = words if is_verbatim else stored
        forms = stored.split(" ") if tokeniser.is_spaced else list(stored)
        text = written(spaced(forms, tokeniser), tokeniser)
    count = corpus.entries.count(entry, entry + 1)
    # The filter knows words as the word tokeniser splits them, and addresses as they stand between spaces.
    tokens = forms if tokeniser.is_prose else WORD.split(text)
    return "" if _is_hidden(allowed, tokens, text.split(), count) else text


def _is_hidden(allowed: AllowedForms, tokens: list[str], pieces: list[str], count: int) -> bool:
    word_filter, dictionary = allowed.filter, allowed.dictionary
    if dictionary is not None and any(is_wordlike(form) and key(form) not in dictionary for form in tokens):
        return True
    if word_filter.level == "off":
        return False
    if any(word_filter.hides(form, count) for form in {*tokens, *pieces}):
        return True
    for at, form in enumerate(tokens):
        if word_filter.ends_phrase(form) and word_filter.blocks_after(tokens[:at], form):
            return True
    runs = (list(run) for is_number, run in groupby(tokens, private.is_part_of_number) if is_number)
    return any(private.is_long_number(run) and not word_filter.allows(" ".join(run)) for run in runs)
