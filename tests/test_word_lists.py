import gzip
import re
from pathlib import Path

import pytest

import ngramdb
from ngramdb.errors import NgramdbError
from tests.test_exporting import zipf


def read(path="words.combined"):
    """The header, and each word's fields and next words, cut as the keyboards' compiler cuts them."""
    first, *lines = Path(path).read_text("utf-8").splitlines()
    assert re.fullmatch(r"dictionary=[^:]+(:[^=]+=[^:]+)*", first)
    header, words = dict(field.split("=") for field in first.split(",")), {}
    for line in lines:
        assert re.match(" word=|  bigram=", line)
        fields = dict(field.split("=") for field in line.strip().split(","))
        fields["f"] = int(fields["f"])
        assert 0 <= fields["f"] <= 255
        if "word" in fields:
            assert fields["word"] not in words
            entry = words[fields.pop("word")] = fields
            entry["next"] = {}
        else:
            entry["next"][fields["bigram"]] = fields["f"]
    for entry in words.values():
        assert all(0 < words[word]["f"] <= frequency for word, frequency in entry["next"].items())
    return header, words


def test_a_list_has_words_in_their_usual_form_with_their_next_words(build, cli):
    build("We live in London.\n" * 6 + "So we live in hope, once.\n" * 2 + "a rarity")
    cli("export", "words.combined")
    header, words = read()
    assert (header["dictionary"], header["locale"]) == ("main:en_us", "en_US")
    assert {"description", "date"} < header.keys() and int(header["version"]) > 18
    assert list(words)[:4] == ["in", "live", "we", "London"] and len(words) == 7
    # Of 57 tokens, 8 are `in`: 255 + 15 ln(8 / 57) = 226. Then 6 / 8 is 251, and 2 / 8 is 234.
    assert words["in"] == {"f": 226, "next": {"London": 251, "hope": 234}}


def test_the_locale_names_the_dictionary(build):
    build("schöne Grüße\n" * 2, order=1).export("words.combined.gz", locale="de-AT")
    Path("words.combined").write_bytes(gzip.decompress(Path("words.combined.gz").read_bytes()))
    header, words = read()
    assert (header["dictionary"], header["locale"]) == ("main:de_at", "de_AT")
    assert header["REQUIRES_GERMAN_UMLAUT_PROCESSING"] == "1"
    assert words.keys() == {"schöne", "Grüße"}


def test_filtered_words_are_marked_and_never_offered_next(build):
    store = build("oh shit\noh turnip\noh dear\noh my\n" * 3)
    store.block("turnip")
    store.block("oh my")
    store.export("words.combined")
    words = read()[1]
    marked = {word: entry["f"] for word, entry in words.items() if entry.get("possibly_offensive") == "true"}
    assert (marked, list(words["oh"]["next"])) == ({"shit": 0}, ["dear"])
    assert "turnip" not in words
    store.export("words.combined", filter="off")
    assert len(read()[1]["oh"]["next"]) == 4


def test_what_is_private_or_would_break_the_format_is_left_out(build):
    store = build(f"see jo@example.org a,f=255 x=y 12 ... {'z' * 48} <s>\n" * 3, tokens="whitespace")
    store.export("words.combined")
    assert read()[1].keys() == {"see", "<s>"}
    store.export("words.combined", keep_private=True)
    assert "jo@example.org" in read()[1]


def test_misspellings_rank_last_and_a_dictionary_leaves_them_out(build):
    build("it is definitely so\n" * 3000 + "it is definitelly so\n" * 2).export("words.combined")
    words = read()[1]
    assert (words["definitelly"]["f"], list(words["is"]["next"])) == (1, ["definitely"])
    Path("known.txt").write_text("it\nso")
    Path("ngramdb.toml").write_text('dictionary = ["known.txt"]')
    ngramdb.open().export("words.combined")
    assert read()[1].keys() == {"it", "so"}


def test_a_list_fills_its_size_with_the_commonest_lines(build):
    store = build("\n".join(zipf(1, 3000)))
    for size in (1000, 4000, 9000):
        assert 0.95 * size <= store.export("words.combined", size=size)["bytes"] <= size
        words = read()[1]
        assert list(words)[:3] == ["w0", "w1", "w2"] and next(iter(words["w1"]["next"])) == "w0"


def test_a_char_store_has_no_words(build):
    with pytest.raises(NgramdbError, match="--tokens word"):
        build("aa bb", tokens="char").export("words.combined")
