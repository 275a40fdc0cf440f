"""Plain text as it comes: containers, encodings, the unit rule, and records that span blocks."""

import bz2
import gzip
import lzma
import random
import sys
import textwrap
import unicodedata
import zipfile
from itertools import count
from pathlib import Path
from pydoc_data.topics import topics

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramdb
from ngramdb.ingest import read, sample
from ngramdb.ingest.inputs import units

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TEXT = "We won't go to the café.\nIt is a long way\nSee you there!\n"
_numbers = count()


def tables(store):
    with duckdb.connect(store.path, read_only=True) as connection:
        return [sorted(connection.sql(f"FROM ngrams_{n}").fetchall()) for n in (1, 2)]


def ingested(*paths, **options):
    store = ngramdb.Store(f"store{next(_numbers)}.duckdb")
    store.ingest(paths, order=2, **options)
    return store


def of(content, name=None, **options):
    path = Path(name or f"text{next(_numbers)}.txt")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return ingested(path, **options)


def unit(store):
    return store.info()["sources"][0]["unit"]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "plain.txt"
    path.write_text(TEXT, "utf-8")
    store = ngramdb.Store(path.with_suffix(".duckdb"))
    store.ingest([path], order=2)
    return tables(store)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd)])
def test_compressed_files(expected, suffix, module):
    packed = module.compress(TEXT[:25].encode()) + module.compress(TEXT[25:].encode())
    assert tables(of(packed, f"a.txt.{suffix}")) == expected
    with pytest.raises(ngramdb.NgramdbError, match=f"cannot read cut.txt.{suffix}"):
        of(packed[:-9], f"cut.txt.{suffix}")


def test_a_zip_gives_each_member_but_the_hidden(expected):
    first, rest = TEXT.split("\n", 1)
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("final/", "")
        archive.writestr("final/a.txt", first)
        archive.writestr("final/b.txt.gz", gzip.compress(rest.encode()))
        archive.writestr("__MACOSX/final/._a.txt", b"\xff\0\5")
    assert tables(ingested("a.zip")) == expected


def test_folders_globs_and_stdin(expected, cli):
    Path("in/deep").mkdir(parents=True)
    for name, line in zip(("a.txt", "b.txt", "deep/c.txt"), TEXT.splitlines(), strict=True):
        Path("in", name).write_text(line, "utf-8")
    Path("in/.hidden.txt").write_text("not corpus")
    assert tables(ingested("in/**/*.txt")) == expected
    inside = ngramdb.Store("in/ngrams.duckdb")
    inside.ingest(["in"], order=2)
    inside.learn("not corpus either")
    inside.ingest(["in"])
    assert tables(inside) == expected
    cli("ingest", "-", "--order", 2, input=TEXT)
    assert tables(ngramdb.open("ngrams.duckdb")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r").rstrip(),
        "\n \n" + TEXT.replace("\n", "\n\n\t\n"),
        TEXT.replace(" long", "\0 long").replace("you ", "you\x1a") + "\x1a",
        unicodedata.normalize("NFD", TEXT.replace(" ", "\xa0").replace("'", "’")),
    ],
    ids=["mark", "crlf", "cr", "blank lines", "nul and ctrl-z", "typography"],
)
def test_what_changes_nothing(expected, text):
    assert tables(of(text)) == expected


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "windows-1252"])
def test_other_encodings_are_refused_until_named(expected, encoding):
    with pytest.raises(ngramdb.NgramdbError, match=r"old\.txt is not utf-8 text.*--encoding"):
        of(TEXT.encode(encoding), "old.txt")
    assert tables(of(TEXT.encode(encoding), encoding=encoding)) == expected


@pytest.mark.parametrize("named", ["utf-8", "windows-1252"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_decides(expected, monkeypatch, encoding, named):
    monkeypatch.setattr(read, "SHARE", 30)
    assert tables(of(("\ufeff" + TEXT).encode(encoding), encoding=named)) == expected


@pytest.mark.parametrize("encoding", ["utf-32", "gb18030"])
def test_any_of_pythons_codecs_can_be_named(expected, encoding):
    assert tables(of(TEXT.encode(encoding), encoding=encoding)) == expected


def test_one_run_names_every_unreadable_file_and_its_remedy_garbles_none(monkeypatch):
    monkeypatch.setattr(read, "BLOCK", 200)
    Path("books").mkdir()
    for number in range(20):
        Path(f"books/{number}.txt").write_text(TEXT, "latin-1" if number in (3, 17) else "utf-8")
    Path("books/cut.txt.gz").write_bytes(gzip.compress(TEXT.encode())[:-9])
    with zipfile.ZipFile("books/more.zip", "w") as archive:
        for name in "ab":
            archive.writestr(f"{name}.txt", TEXT.encode("latin-1"))
    store = ngramdb.Store("books.duckdb")
    with pytest.raises(ngramdb.NgramdbError, match=r"^5 files cannot be read") as caught:
        store.ingest("books")
    assert "books/cut.txt.gz, which is damaged" in str(caught.value)
    assert (
        "books/17.txt, books/3.txt, a.txt in books/more.zip, b.txt in books/more.zip are not utf-8"
    ) in str(caught.value)
    store.ingest("books", exclude=["3.txt", "17.txt", "*.zip", "*.gz"])
    store.ingest(["books/3.txt", "books/17.txt", "books/more.zip"], source="old", encoding="windows-1252")
    assert ("", "café", 22) in tables(store)[0]


def test_strip_cuts_lines_before_they_are_joined(expected):
    chat = "".join(f"[04/01/2027, 09:1{at}] Ann: {line}\n" for at, line in enumerate(TEXT.splitlines()))
    assert tables(of(chat, strip=r"^\[.*?\] \p{L}+: ")) == expected
    paged = of("one two\nPage 7\nthree\n\nfour", strip=r"^Page \d+$", unit="paragraph")
    assert tables(paged) == tables(of("one two three\nfour"))
    with pytest.raises(ngramdb.UsageError, match="regular expression"):
        of(TEXT, strip="(")


@pytest.mark.parametrize(
    "content",
    [b"\x89PNG\r\n\x1a\n\0\0", "just ascii here".encode("utf-16-le"), b"fine\n" * 99_999 + b"\xff"],
    ids=["picture", "unmarked utf-16", "late"],
)
def test_binary_files_are_refused_by_name(content):
    with pytest.raises(ngramdb.NgramdbError, match=r"odd\.bin is not utf-8 text"):
        of(content, "odd.bin")


def test_control_bytes_separate_words():
    words = {word: n for _, word, n in tables(of(b"one\x1atwo\nthree\ngood\x00 day\nbye\n"))[0]}
    assert words == {"one": 1, "two": 1, "three": 1, "good": 1, "day": 1, "bye": 1, "</s>": 4}


def test_apostrophes_scripts_and_quotes_in_queries():
    store = of("we won’t go\nКошка спит. Пёс лает.\ni don't know\nза" + "и\u0306ка спит")
    assert store.complete("we won'")[0].word == store.complete("we won’")[0].word == "won't"
    assert store.predict("Пе\u0308с")[0].word == store.predict("пёс")[0].word == "лает"
    assert store.complete("спит зай")[0].word == "зайка"
    assert store.predict("i don't")[0].word == "know"
    assert store.predict("'); drop table ngrams_2; --")
    assert ("we", "won't", 1) in tables(store)[1]


def test_a_long_token_is_cut():
    assert {word for _, word, _ in tables(of("x" * 600))[0]} == {"x" * 256, "x" * 88, "</s>"}


def chatter(lines, seed=0):
    """Posts of up to 140 characters, most with no full stop."""
    chance = random.Random(seed)
    words = topics["assignment"].split()
    starts = (chance.randrange(len(words) - 30) for _ in range(lines))
    return [" ".join(words[at : at + chance.randint(2, 28)])[:140] for at in starts]


def test_real_wrapped_prose_counts_as_unwrapped():
    wrapped = topics["execmodel"]  # Python's manual, as its authors wrapped it
    unwrapped = "\n".join(" ".join(part.split()) for part in wrapped.split("\n\n"))
    store = of(wrapped.replace("\n", "\r\n"))
    assert unit(store) == "paragraph"
    assert tables(store) == tables(of(unwrapped))
    assert unit(of(wrapped, unit="line")) == "line"


@pytest.mark.parametrize("width", [40, 60, 72, 80, 120])
def test_any_usual_width_is_found(width):
    parts = topics["execmodel"].split("\n\n")
    assert units.detect("\n\n".join(textwrap.fill(part, width) for part in parts)) == "paragraph"


@pytest.mark.parametrize("blank", [0, 0.01, 0.2, 1])
def test_posts_with_stray_blank_lines_are_lines(blank):
    chance = random.Random(1)
    assert (
        units.detect("".join(post + "\n" * (1 + (chance.random() < blank)) for post in chatter(500)))
        == "line"
    )


def test_even_lines_with_one_stray_blank_are_lines():
    lines = ["we went down to the harbour to see the boats\n"] * 200
    assert units.detect("".join([*lines, "\n", *lines])) == "line"


def test_the_summary_names_the_unit_and_the_flag_overrides_it(cli):
    Path("a.txt").write_text("one two\nthree\n\nfour\n")
    assert "paragraph" in cli("ingest", "a.txt", "--unit", "paragraph", "--order", 2).stdout
    assert ("two", "three", 1) in tables(ngramdb.open("ngrams.duckdb"))[1]


@given(st.lists(st.text("ab \n\t", max_size=6), max_size=12))
def test_unwrapping_does_not_depend_on_the_chunks(chunks):
    assert "".join(units.unwrap(chunks)) == "".join(units.unwrap(["".join(chunks)]))


@pytest.mark.parametrize("rate", [1.0, 0.5])
@pytest.mark.parametrize("kind", ["line", "paragraph"])
def test_records_that_span_blocks_and_shares(monkeypatch, kind, rate):
    posts = chatter(60)
    posts[7] = "déjà vu " + " ".join(chatter(4 * sample.STRETCH // 15, seed=2))
    posts[30] = "far" + " " * 9000 + "apart"
    text = "\r\n\r\n".join(textwrap.fill(post) if kind == "paragraph" else post for post in posts)
    whole = of(text, sample=rate, unit=kind)
    monkeypatch.setattr(read, "BLOCK", 3000)
    monkeypatch.setattr(read, "SHARE", 2000)
    pieces = of(text, sample=rate, unit=kind)
    assert tables(pieces) == tables(whole)
    assert pieces.info()["sources"][0]["records"] == whole.info()["sources"][0]["records"]


def test_a_full_disk_is_not_blamed_on_the_input(monkeypatch):
    from ngramdb.jobs.scratch import Scratch

    monkeypatch.setattr(Scratch, "write", lambda _, name, data: Path("/dev/full").write_bytes(data))
    for name in ("a.txt", "a.csv"):
        with pytest.raises(ngramdb.NgramdbError, match="free space") as caught:
            of(TEXT, name)
        assert name not in str(caught.value)
