"""The slow, plain twins that the fast code is tested against."""

from collections import Counter, defaultdict

from hypothesis import strategies as st

from ngramdb.text.tokenisers import TOKENISERS

WORDS = [
    "a",
    "b",
    "c",
    "the",
    "The",
    "tea",
    "don’t",
    "café",
    "猫",
    "3.50",
    "end.",
    ",",
    "<s>",
    "</s>",
    "\\<s>",
]
lines = st.lists(st.sampled_from(WORDS), min_size=1, max_size=9).map(" ".join)
min_counts = st.lists(st.integers(1, 4), min_size=1, max_size=4).map(sorted)
corpora = st.lists(lines, min_size=1, max_size=25).map("\n".join)


def grams(text, order, tokens="word"):
    """Every n-gram up to the order, as a tuple of words."""
    tokeniser, counts = TOKENISERS[tokens], Counter()
    for line in filter(str.strip, text.split("\n")):
        words = ["<s>", *map(tokeniser.fold, tokeniser.split(line)), "</s>"]
        for n in range(1, order + 1):
            counts.update(zip(*(words[at:] for at in range(n)), strict=False))
    del counts["<s>",]
    return counts


def expected_tables(text, order, tokens="word", min_count=1):
    context = TOKENISERS[tokens].context
    counts = grams(text, order, tokens).items()
    least = min_count if isinstance(min_count, list) else [min_count]
    return [
        sorted(
            (context(gram[:-1]), gram[-1], count)
            for gram, count in counts
            if len(gram) == n and count >= least[:n][-1]
        )
        for n in range(1, order + 1)
    ]


def tables(store):
    """The rows of each count table, as they are stored."""
    return [[tuple(row) for row in store.sql(f"FROM {name}")] for name in store.info()["rows"]]


def index_body(store):
    index = store.predictor().index
    return index.data[: index.footer["body"]], {**index.footer, "stamp": None}


class KneserNey:
    """Interpolated modified Kneser-Ney, straight from its definition."""

    def __init__(self, text, order):
        counts = grams(text, order)
        before = Counter(gram[1:] for gram in counts if len(gram) > 1)
        self.following = defaultdict(dict)
        for gram, count in counts.items():
            self.following[gram[:-1]][gram[-1]] = (
                count if len(gram) == order or gram[0] == "<s>" else before[gram]
            )
        self.words = sorted(self.following[()])
        self.discounts = [self.estimated_discounts(depth) for depth in range(order)]

    def estimated_discounts(self, depth):
        """Chen and Goodman's equation 26, or the fixed ones where it gives none that can be used."""
        rows = (counts for context, counts in self.following.items() if len(context) == depth)
        n = Counter(count for counts in rows for count in counts.values())
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            one, two, more = 1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]
            if min(one, two, more) > 0 and max(one, two - one, more - two) < 1:
                return [0, one, two, more]
        return [0, 0.5, 1, 1.5]

    def probability(self, context, word):
        lower = self.probability(context[1:], word) if context else 1 / (len(self.words) + 1)
        weights = self.following.get(context)
        if not weights:
            return lower
        discounted = {
            each: weight - self.discounts[len(context)][min(weight, 3)] for each, weight in weights.items()
        }
        total = sum(weights.values())
        return (discounted.get(word, 0) + (total - sum(discounted.values())) * lower) / total


def zipf_text(seed, lines=400, words=300):
    """Text with contexts wide enough to need the index's stored rankings."""
    import random

    chance = random.Random(seed)
    names = [f"w{at}" for at in range(words)]
    weights = [1 / (at + 1) for at in range(words)]
    return "\n".join(" ".join(chance.choices(names, weights, k=chance.randint(1, 30))) for _ in range(lines))
