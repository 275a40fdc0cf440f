import json
import os
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2

import ngramdb
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.text.tokenisers import WORD

HARBOUR = """\
The ships lay in the harbour all night. We sell warm bread.
Dr. Okoye paid 3.50 for it. She left.
The men sell fish in the town (when they can), and the town pays $5 for it!
"We walk to the harbour," she said. The damn gulls follow the ships.
"""
METHODS = ("mle", "additive", "kneser-ney", "stupid-backoff")
#: More texts than are drawn side by side.
MANY = 70
COUNTS = (12, MANY)


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generating")

    def store(name, text, **options):
        (folder / f"{name}.txt").write_text(text, "utf-8")
        made = ngramdb.Store(folder / f"{name}.duckdb")
        made.ingest([folder / f"{name}.txt"], **options)
        return made

    draw, words = random.Random(1), list("abcde")
    while len(words) < 4000:  # each letter depends on the two before it
        words.append(draw.choice("abcde" + words[-1] * 2 + words[-2] * 4))
    return {
        "letters": store("letters", " ".join(words), tokens="whitespace"),
        **{tokens: store(tokens, HARBOUR, tokens=tokens) for tokens in ("word", "whitespace", "char")},
        "pruned": store("pruned", HARBOUR, min_count=2),
        "long": store("long", HARBOUR, order=12),
        "unigrams": store("unigrams", HARBOUR, order=1),
    }


def fits(seen, expected):
    """Pearson's test over rows of counts. `expected` gives each row's probabilities."""
    statistic = freedom = 0
    for context, counts in seen.items():
        shares = expected(context)
        assert set(counts) <= set(shares)
        means = {word: counts.total() * share / sum(shares.values()) for word, share in shares.items()}
        statistic += sum((counts[word] - mean) ** 2 / mean for word, mean in means.items())
        freedom += len(means) - 1
    return chi2.sf(statistic, freedom) > 0.001


def transitions(texts, depth):
    seen = {}
    for words in map(str.split, texts):
        for at in range(depth, len(words)):
            seen.setdefault(" ".join(words[at - depth : at]), Counter())[words[at]] += 1
    return seen


@pytest.mark.parametrize("order", [1, 2, 3, 4])
@pytest.mark.parametrize(("count", "length"), [(1, 30_000), (300, 100)])
def test_transitions_follow_the_stored_probabilities(build, order, count, length):
    draw, words = random.Random(order), list("abc")
    while len(words) < 2000:
        words.append(draw.choice("abcd" + words[-1] + words[-2] * 2 + words[-3] * 3))
    store = build(" ".join(words), tokens="whitespace")
    with duckdb.connect(store.path) as connection:  # no end, so that every step is a plain transition
        for n in range(1, 5):
            connection.execute(f"DELETE FROM ngrams_{n} WHERE next_word = '</s>'")
    rows = {}
    for context, word, seen in store.sql(f"FROM ngrams_{order}"):
        rows.setdefault(context, {})[word] = seen
    seen = transitions(store.generate(count=count, length=length, order=order, seed=7), order - 1)
    assert fits(seen, rows.get)
    assert not fits(seen, lambda context: rows[context] | {"a": rows[context].get("a", 1) * 1.15})


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("temperature", [0.6, 1, 2])
def test_each_method_draws_as_it_scores(stores, method, temperature):
    store = stores["letters"]
    scores = {each.word: each.score ** (1 / temperature) for each in store.predict("e d c", 9, method=method)}
    if method == "mle":
        scores = {w: n ** (1 / temperature) for w, n, *_ in store.sql("FROM transitions('e d c')")}
    texts = store.generate("e d c", length=1, count=4000, method=method, temperature=temperature, seed=3)
    seen = Counter(text.split()[-1] for text in texts)
    for each in (seen, scores):
        each.pop("a", None)  # it also comes when the record ends, as the first word of the next
    assert fits({"": seen}, lambda _: scores)


@pytest.mark.parametrize("method", METHODS)
def test_a_context_with_many_next_words(build, method):
    lines = [f"{'yz'[at % 2]} x w{n} ." for n in range(40) for at in range(1 + n % 5 * (n % 7))]
    store = build("\n".join(lines), tokens="whitespace", order=3)
    scores = {each.word: each.score for each in store.predict("y x", 99, method=method)}
    scores = {word: score for word, score in scores.items() if word[0] == "w"}
    texts = store.generate("y x", length=1, count=8000, method=method, seed=1)
    assert fits({"": Counter(text[4:] for text in texts if text[4] == "w")}, lambda _: scores)


def test_additive_reaches_unseen_transitions_rarely(stores):
    def others(method):
        texts = stores["word"].generate("warm", length=1, count=2000, method=method, seed=1)
        return 2000 - texts.count("warm bread")

    assert others("mle") == 0
    assert 130 < others("additive") < 230  # 0.1 / (1 + 0.1) of the draws


def test_a_character_chain_gives_its_distribution_back(build):
    phrase = "Iä! Iä! Cthulhu for president!"
    store = build("".join(random.Random(0).choices(phrase, k=200_000)), tokens="char", order=2)
    text = store.generate(length=10_000, seed=1)
    assert len(text) == 10_000
    assert fits({"": Counter(text)}, lambda _: Counter(phrase))
    firsts = store.generate(length=1, count=3000, seed=1)
    assert fits({"": Counter(firsts)}, lambda _: Counter(phrase))


@pytest.mark.parametrize("count", COUNTS)
def test_any_prompt_continues(build, count):
    store = build("We sell warm bread.")
    assert set(store.generate("warm", count=count)) == {"warm bread."}
    assert set(store.generate("we sell ", count=count)) == {"we sell warm bread."}
    assert set(store.generate(count=count)) == {"We sell warm bread."}
    assert set(store.generate("Warm bread.", count=count)) == {"Warm bread. We sell warm bread."}
    for text in store.generate("zebra", count=count, seed=1):
        assert re.fullmatch(r"zebra (we )?(sell )?(warm )?bread\.", text)


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize(("tokens", "order"), [("word", 4), ("whitespace", 4), ("char", 6)])
def test_a_sentence_does_not_end_at_a_title_or_in_a_number(build, tokens, order, count):
    store = build("Dr. Okoye paid 3.50 for it. She left.", tokens=tokens, order=order)
    assert set(store.generate("Dr", count=count) if tokens == "char" else store.generate(count=count)) == {
        "Dr. Okoye paid 3.50 for it."
    }


@pytest.mark.parametrize(
    "line",
    [
        "\"Go,\" she said (twice), and paid $5: 10% of the dogs' food. Why? NASA's iPhone—and/or not... yes!",
        "He said 'no' to me. \"Fine.\" Then [so] I left -- at last.",
        "猫が寝る。犬が走る。",
        "Кошка спит. Пёс лает.",
    ],
)
def test_words_are_written_as_prose(build, line):
    store = build(line, order=6)
    assert set(store.generate(length=len(WORD.split(line)), count=MANY)) == {line}


def test_a_quote_opened_by_the_prompt_is_closed(stores):
    assert (
        stores["word"].generate('"We walk', length=8, seed=1, top_k=1).startswith('"We walk to the harbour')
    )
    assert stores["word"].generate('"To the harbour,', length=3) == '"To the harbour," she said'


def test_literal_markers_come_out_as_text(build):
    line = "old price <s> 9 </s> and <unk> too"
    assert build(line, tokens="whitespace").generate() == line


@pytest.mark.parametrize("name", ["word", "whitespace", "char", "pruned", "long", "unigrams"])
@given(
    prompt=st.sampled_from(["", "the", "We sell ", "zebra", "She left.", "a\nthe", "\ud800"]),
    length=st.integers(7, 40),
    count=st.sampled_from([2, MANY]),
    method=st.sampled_from(METHODS[:1] * 3 + METHODS),
    shape=st.sampled_from([{}, {}, {"top_k": 1}, {"top_p": 0.5}, {"temperature": 0.01}, {"novel": True}]),
    containing=st.sampled_from([None, "harbour"]),
)
def test_the_length_is_exact_under_any_options(
    stores, name, prompt, length, count, method, shape, containing
):
    store = stores[name]
    split = store.predictor().index.tokeniser.split
    options = {"count": count, "method": method, "seed": length, "containing": containing, **shape}
    texts = store.generate(prompt, length=length, **options)
    assert texts == store.generate(prompt, length=length, **options)
    assert {len(split(text[len(prompt) :])) for text in texts} == {length}
    for text in texts + store.generate(prompt, **options | {"count": 2}):
        assert text.startswith(prompt) and text != prompt
        assert "s>" not in text and not re.search(r"\bdamn\b", text[len(prompt) :].lower())
        assert (containing or "") in text[len(prompt) :].lower()


def test_a_length_of_zero_is_the_prompt(stores):
    assert set(stores["word"].generate("the", length=0, count=MANY)) == {"the"}


def test_top_k_top_p_and_temperature(build):
    store = build("x a\n" * 5 + "x b\n" * 3 + "x c\n" * 2 + "x damn\n" * 9)

    def drawn(**options):
        return {text[2:] for text in store.generate("x", length=1, count=200, seed=1, **options)}

    assert drawn() == drawn(top_k=99) == drawn(top_p=0.81) == {"a", "b", "c"}
    assert drawn(top_k=2) == drawn(top_p=0.8) == {"a", "b"}
    assert drawn(top_k=1) == drawn(top_p=0.5) == drawn(temperature=0) == drawn(temperature=1e-9) == {"a"}
    assert drawn(top_k=1, filter="off") == {"damn"}
    texts = store.generate("x", length=1, count=5000, seed=1)
    assert fits({"": Counter(texts)}, lambda _: {"x a": 5, "x b": 3, "x c": 2})


def test_a_rare_word_is_reached_at_once(build):
    lines = [f"The {n} men sell {n + 1} fish." for n in range(3000)]
    store = build("\n".join([*lines, "It rained. Old boats rot in the quiet harbour each winter. So be it."]))
    assert store.generate(containing="Harbour") == "Old boats rot in the quiet harbour each winter."
    assert store.generate("Old boats", containing="quiet harbour").startswith("Old boats rot in the quiet h")
    assert store.generate("Yes.", containing="boats").startswith("Yes. Old boats rot")
    assert store.generate(containing="harbour", length=3) == "The quiet harbour"
    with pytest.raises(NgramdbError, match="never seen 'zebra'"):
        store.generate(containing="zebra")
    with pytest.raises(UsageError, match="give 2 or more"):
        store.generate(containing="quiet harbour", length=1)


@pytest.mark.parametrize(("tokens", "order"), [("word", 4), ("whitespace", 4), ("char", 8)])
def test_a_required_word_grows_to_its_whole_sentence(build, tokens, order):
    store = build("It rained. Dr. Okoye left the harbour early. So be it.", tokens=tokens, order=order)
    assert store.generate(containing="harbour") == "Dr. Okoye left the harbour early."


def test_characters_join_a_prompt_between_words(build):
    store = build("We want it all.\nA giant isle hides the harbour.", tokens="char", order=5)
    known = {"We", "want", "it", "all", "A", "giant", "isle", "hides", "the", "harbour"}
    for text in store.generate("We want", containing="harbour", count=20, seed=1):
        assert "harbour" in text and set(re.findall(r"\w+", text)) <= known


@pytest.mark.parametrize("containing", [None, "w30"])
@pytest.mark.parametrize("prompt", ["", "w1 w2 w3 w4 w5"])
def test_novel_text_copies_no_long_run(build, prompt, containing):
    store = build(" ".join(f"w{n}" for n in range(60)), tokens="whitespace")

    def longest(**options):
        texts = store.generate(prompt, length=50, count=30, seed=1, containing=containing, **options)
        steps = ([int(b[1:]) - int(a[1:]) == 1 for a, b in pairwise(text.split())] for text in texts)
        return 1 + max(len(run) for each in steps for run in bytes(each).split(b"\0"))

    assert longest(novel=True) <= 8 < longest()


def test_novel_characters(build):
    store = build(HARBOUR, tokens="char", order=9)
    for text in store.generate("The ", length=200, count=5, seed=1, novel=True):
        assert not any(text[at : at + 41] in HARBOUR for at in range(len(text) - 40))


@pytest.mark.parametrize("tokens", ["word", "whitespace", "char"])
def test_the_filter_holds_and_spares_the_prompt(build, tokens):
    store = build("the damn cat\nthe damnable dog\nthe red hen\n", tokens=tokens)

    def words(prompt="the ", **options):
        return set(" ".join(store.generate(prompt, count=MANY, seed=1, **options)).lower().split())

    assert "damn" in words(filter="off")
    assert "damnable" in words() and "damn" not in words() | words(length=4) | words(length=30)
    assert store.generate("the damn ", seed=1) == "the damn cat"
    store.block("red")
    assert "red" not in words()
    with pytest.raises(UsageError, match="--filter off"):
        store.generate(containing="red")


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("method", METHODS)
def test_tables_edited_by_hand(build, method, count):
    store = build("a b c\nb d\n", tokens="whitespace")
    with duckdb.connect(store.path) as connection:
        connection.execute("DELETE FROM ngrams_2 WHERE context = 'b'; DELETE FROM ngrams_4")
        connection.execute("INSERT INTO ngrams_4 VALUES ('x y z', 'q', 1000000000000)")
    assert set(store.generate("x y z", length=1, count=count, method=method, seed=1, top_k=1)) == {"x y z q"}
    for prompt in ("x", "x y", "x y z", "b"):
        for text in store.generate(prompt, length=9, count=count, method=method, seed=1):
            assert len(text.split()) == len(prompt.split()) + 9


@pytest.mark.parametrize("method", METHODS)
def test_a_store_with_nothing_to_say(build, method):
    for store in (build("damn"), ngramdb.open("empty.duckdb", create=True)):
        for count in COUNTS:
            with pytest.raises(NgramdbError, match="no word to go on with"):
                store.generate(count=count, method=method)


def test_a_chain_that_never_ends_a_sentence_is_cut(build):
    assert len(build("a a a a a a a a", order=2).generate(top_k=1).split()) == 1000


@pytest.mark.parametrize(
    "options",
    [
        *({"length": value} for value in (-1, 1.5, 10**9)),
        *({"count": value} for value in (0, True, 10**9)),
        *({"temperature": value} for value in (-1, float("nan"), float("inf"), "hot", None)),
        *({"top_p": value} for value in (0, 1.1, float("nan"))),
        *({"containing": value} for value in ("", " ", 3, "a" * 999)),
        {"length": 10**6, "count": 10**6},
        {"seed": -1},
        {"order": 5},
        {"order": 0},
        {"top_k": 0},
        {"method": "best"},
        {"novel": "no"},
        {"filter": "some"},
        {"text": None},
    ],
)
def test_wrong_options_are_refused(stores, options):
    with pytest.raises(UsageError, match=next(iter(options)).replace("_", "-")):
        stores["word"].generate(**options)


def test_seeds_and_threads(stores):
    def text(seed):
        return stores["letters"].generate(length=40, seed=seed)

    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(text, range(20))) == [text(seed) for seed in range(20)]
    assert len({text(seed) for seed in (1, 2, None, None)}) == 4
    texts = stores["letters"].generate(length=200, count=6000, seed=1)  # in several batches
    assert len(set(texts)) == 6000
    assert texts == stores["letters"].generate(length=200, count=6000, seed=1)


@pytest.mark.parametrize("name", ["word", "char", "letters"])
@pytest.mark.parametrize(
    "options",
    [{}, {"method": "kneser-ney", "temperature": 0.8}, {"novel": True, "top_k": 3}, {"min_words": 5}],
)
def test_a_seeds_nth_text_is_the_same_at_any_count(stores, name, options):
    options = {"seed": 5, "length": 30, **options}
    texts = stores[name].generate(count=MANY, **options)
    assert len(set(texts)) > 5
    assert stores[name].generate(**options) == texts[0]
    assert stores[name].generate(count=35, **options) == texts[:35]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_texts_drawn_ahead_are_never_repeated_or_stale(build):
    store = build(" ".join(random.Random(1).choices("abcdefgh", k=900)), order=2)
    texts = [store.generate(length=20) for _ in range(20)]
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(writing, store.generate(length=20).encode())
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    os.close(writing)
    with open(reading) as pipe:  # noqa: PTH123
        texts += [pipe.read(), store.generate(length=20)]
    assert len(set(texts)) == 22 and all(texts)
    assert len(store.generate(length=3).split()) == 3
    store.block("a")
    assert not any("a" in store.generate(length=20).lower() for _ in range(20))


def test_a_seed_gives_the_same_text_compiled_or_not(stores):
    assert (
        stores["letters"].generate(length=16, seed=2**63 - 1, method="kneser-ney")
        == "e b e e e e e e e e e d d d b c"
    )


@pytest.mark.parametrize(("tokens", "order"), [("word", 4), ("whitespace", 4), ("char", 9)])
def test_bounds_keep_whole_sentences(build, tokens, order):
    short, middling, long = "Go - now - please.", "We sell warm bread.", "All my ships lay in that harbour."
    store = build(f"{short}\n{middling}\n{long}\n", tokens=tokens, order=order)

    def drawn(**bounds):
        return set(store.generate("\n", count=40, seed=1, **bounds))

    assert drawn(min_words=4) == {"\n" + middling, "\n" + long}
    assert drawn(max_chars=20) == {"\n" + short, "\n" + middling}
    assert drawn(min_words=4, max_chars=20) == {"\n" + middling}


def test_bounds_that_cannot_be_met(build):
    store = build("猫が寝る。")
    assert store.generate(min_words=4) == "猫が寝る。"
    with pytest.raises(NgramdbError, match="meets --min-words 5; change the bounds"):
        store.generate(min_words=5)
    with pytest.raises(UsageError, match="the prompt counts too"):
        store.generate("猫が寝", max_chars=2)


def test_the_transition_table(build):
    store = build("x b\nx a\nx c\nx c\n")
    with duckdb.connect(store.path, read_only=True) as connection:
        assert connection.sql("FROM transitions('X')").fetchall() == [
            ("c", 2, 0.5, 0.5),
            ("a", 1, 0.25, 0.75),
            ("b", 1, 0.25, 1.0),
        ]
        assert connection.sql("FROM transitions('<s>')").fetchall() == [("x", 4, 1.0, 1.0)]
        assert connection.sql("FROM transitions('zebra')").fetchall() == []
    pruned = build("x b\nx a\nx c\nx c\n", min_count=2)
    assert pruned.sql("FROM transitions('x')").all() == [("c", 2, 1.0, 1.0)]


def test_the_command(build, cli):
    texts = build(HARBOUR).generate("the", length=5, count=3, seed=2, top_k=3)
    arguments = ("generate", "the", "--length", 5, "--count", 3, "--seed", 2, "--top-k", 3)
    assert cli(*arguments).stdout.splitlines() == texts
    assert json.loads(cli(*arguments, "--json").stdout) == {"text": texts[0], "texts": texts}
    assert "--order 9" in cli("generate", "--order", 9, status=2).stderr
