"""The answers of `search`, `top` and `overlap`, by reading every record. It shares no code with them."""

import math
from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True)
class Record:
    source: str
    forms: tuple
    weight: int = 1

    @property
    def words(self):
        return ["<s>", *(form.lower() for form in self.forms), "</s>"]


def is_word(word):
    return word.isalnum()


def fits(term, word, punctuation):
    if term == "*":
        return is_word(word) or (punctuation and word not in ("<s>", "</s>"))
    return word.startswith(term[:-1]) if term.endswith("*") else word == term


def matches(records, terms, punctuation=False):
    """Each record that holds the terms, with their place among its `words`."""
    return [
        (record, at)
        for record in records
        for at in range(len(record.words) - len(terms) + 1)
        if all(fits(term, word, punctuation) for term, word in zip(terms, record.words[at:], strict=False))
    ]


def total(pairs):
    counts = Counter()
    for key, weight in pairs:
        counts[key] += weight
    return counts


def ngrams(records, n, punctuation=False, markers=False):
    def is_counted(word):
        return markers if word in ("<s>", "</s>") else punctuation or is_word(word)

    grams = (
        (record.words[at : at + n], record.weight)
        for record in records
        for at in range(n == 1, len(record.words) - n + 1)
    )
    return total((" ".join(gram), weight) for gram, weight in grams if all(map(is_counted, gram)))


def near(records, word, window):
    """The count of each other word that stands within the window of this one."""
    return total(
        (other, record.weight)
        for record in records
        for at, other in enumerate(record.words)
        if is_word(other) and other != word and word in record.words[max(0, at - window) : at + window + 1]
    )


def log_likelihood(a, b, size_a, size_b):
    """By the entropies of a table's cells, rows and columns."""

    def entropy(*counts):
        return -sum(count * math.log(count / sum(counts)) for count in counts if count)

    cells = entropy(a, b, size_a - a, size_b - b)
    return 2 * (entropy(size_a, size_b) + entropy(a + b, size_a + size_b - a - b) - cells)


def longest_run(records, words):
    """The length, the start and the source of the first longest run of some words that a record holds."""
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            if found := matches(records, words[start : start + length]):
                return length, start, found[0][0].source
    return 0, 0, None


def entries(records, typed):
    """The records seen twice or more that start as typed, with their counts: commonest first."""
    counts = total((" ".join(record.words[1:-1]), record.weight) for record in records)
    repeated = sorted((-count, entry) for entry, count in counts.items() if count > 1)
    return [(entry, -count) for count, entry in repeated if entry.startswith(typed)]


def typos(text, letters):
    """Each text that is one typo from this one."""
    cuts = [(text[:at], text[at:]) for at in range(len(text))]
    return {
        *(head + tail[1:] for head, tail in cuts),
        *(head + tail[1:2] + tail[0] + tail[2:] for head, tail in cuts),
        *(head + letter + tail[skip:] for head, tail in cuts for letter in letters for skip in (0, 1)),
    }
