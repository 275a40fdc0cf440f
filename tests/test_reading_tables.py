"""JSON Lines, CSV, TSV and Parquet: every row is read, or the file is refused with the reason."""

import csv
import gzip
import io
import json
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import ngramdb
from ngramdb.ingest.inputs import decoding, formats
from ngramdb.ingest.inputs.archives import Member
from ngramdb.ingest.inputs.formats import columns
from ngramdb.ingest.sources import Request
from tests.test_reading import ingested, of, tables, unit

TEXTS = ["Hello, old friend", 'She said "no"; he left', "#monday at the café"]
ROWS = [{"id": at, "label": "pos", "text": text} for at, text in enumerate(TEXTS)]


def pages(binary, kind, **options):
    member = Member(binary, f"a.{kind}" if kind else "pipe", "the file")
    return formats.records(member, "auto", Request("a", "a", [], **options))[1]


def read(content, kind, **options):
    binary = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    text = "".join(pages(binary, kind, **options))
    return [line for line in text.split("\n") if line]


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def as_jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def as_parquet(rows):
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), sink, row_group_size=2)
    return sink.getvalue()


FILES = {
    "csv": as_csv(ROWS).encode(),
    "tsv": as_csv(ROWS, "\t").encode(),
    "jsonl": as_jsonl(ROWS).encode(),
    "parquet": as_parquet(ROWS),
}


def test_each_format_plain_compressed_and_zipped():
    Path("in").mkdir()
    with zipfile.ZipFile("in/all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for suffix, content in FILES.items():
            Path(f"in/a.{suffix}").write_bytes(content)
            Path(f"in/a.{suffix}.gz").write_bytes(gzip.compress(content))
            archive.writestr(f"a.{suffix.upper()}", content)
    store = ingested("in")
    assert unit(store) == "row"
    assert tables(store) == tables(of("\n".join(TEXTS * 12)))


@pytest.mark.parametrize("kind", FILES)
def test_field_names_a_column_and_a_wrong_one_lists_them(kind):
    assert read(FILES[kind], kind, field="LABEL") == ["pos"] * 3
    assert read(FILES[kind], None, field="text") == TEXTS
    with pytest.raises(ngramdb.NgramdbError, match=r"no text column 'body'.*'label', 'text'"):
        read(FILES[kind], kind, field="body")


def test_a_table_on_stdin(cli):
    cli("ingest", "-", "--field", "text", "--order", 2, input=as_jsonl(ROWS))
    assert tables(ngramdb.open("ngrams.duckdb")) == tables(of("\n".join(TEXTS)))


@pytest.mark.parametrize(("kind", "write"), [("csv", as_csv), ("jsonl", as_jsonl), ("parquet", as_parquet)])
def test_two_columns_of_text_need_field(kind, write):
    with pytest.raises(ngramdb.NgramdbError, match=r"\('text', 'author'\); name it with --field"):
        read(write([row | {"author": "Ann Lee"} for row in ROWS]), kind)


AB = ["a b", "c d"]
DELIMITED = {
    "semicolons": ("csv", "id;text\n1;a, b\n2;c, d\n", ["a, b", "c, d"]),
    "tabs in a csv": ("csv", "id\ttext\n1\ta b\n2\tc d\n", AB),
    "title": ("csv", "My export\n\nid,remark\n1,a b\n2,c d\n", AB),
    "padded title": ("csv", "My export,\n,\nid,text\n1,a b\n2,c d\n,\n", AB),
    "excel hint": ("csv", "sep=;\nid;text\n1;a b\n2;c d\n", AB),
    "unnamed index": ("csv", ",remark\n0,a b\n1,c d\n", AB),
    "names alone": ("csv", "kind,remark\nham,a b\nspam,c d\n", AB),
    "no header": ("csv", "1,a b\n2,c d\n", AB),
    "no header or numbers": ("tsv", "ham\ta b\nspam\tc d\n", AB),
    "loose commas": (
        "csv",
        "id,text\n1,a b\n2,c, d\n3,e, f, g\n4,h, i\n",
        ["a b", "c, d", "e, f, g", "h, i"],
    ),
    "short and long rows": ("csv", "id,text,n\n1,a b\n2,c d,3,,\n3\n", AB),
    "one column": ("csv", "text\na, b\nc d\ne, f, g\n", ["a, b", "c d", "e, f, g"]),
    "one column, all commas": ("csv", "text\na, b\nc, d\n", ["a, b", "c, d"]),
    "one column, no header": ("csv", "a, b\nhello\nc d\n", ["a, b", "hello", "c d"]),
    "one column under a title": ("csv", "My export\n\ntext\na b\nc d\n", AB),
    "one column under comments": ("csv", "# From: me\n# To: you\ntext\na b\nc d\n", AB),
    "one column in a fence": ("csv", "```csv\ntext\na b\nc d\n```\n", AB),
    "one column and an empty one": ("csv", "text,\na b,\nc d,\n", AB),
    "one column of words": ("csv", "phone\nmessage\nletter\n", ["phone", "message", "letter"]),
    "one column, quoted": ("csv", 'text\n"a, b"\n"c\nd"\n', ["a, b", "c d"]),
    "one column of speech": ("csv", 'text\n"Go," he said\nc d\n', ['"Go," he said', "c d"]),
    "stray quotes": ("tsv", 'id\ttext\n1\t"a b\n2\tc d\n3\te f"\n', ['"a b', "c d", 'e f"']),
    "quoted tsv": ("tsv", 'id\ttext\n1\t"a\nb"\n2\tc d\n', AB),
    "apostrophes": ("csv", "id,text\n1,'tis so\n2,c d\n3,the dogs'\n", ["'tis so", "c d", "the dogs'"]),
    "hashes": ("csv", "text,id\n#a b,1\nc d,2\n", ["#a b", "c d"]),
    "numbers": ("csv", "id,text\n1,007\n2,1.50\n", ["007", "1.50"]),
    "null words": ("csv", "id,text\n1,NULL\n2,NA\n3,true\n", ["NULL", "NA", "true"]),
    "mark and ctrl-z": ("csv", '\ufeff"text",id\r\na b,1\rc d,2\r\n\x1a', AB),
    "tabs and a stray quote": (
        "csv",
        '1\teng\tThe bus was late.\n2\teng\tIt is here now.\n3\teng\t"Stop" is all he said.\n'
        "4\teng\tThe rain stopped.",
        ["The bus was late.", "It is here now.", '"Stop" is all he said.', "The rain stopped."],
    ),
    "tabs and whole quotes": ("tsv", '1\t"Go on."\n2\tHe said "no"\n', ['"Go on."', 'He said "no"']),
    "decimal commas": (
        "csv",
        "See you at the café;4,5\nIt was good;3,5\n",
        ["See you at the café", "It was good"],
    ),
    "bars and commas": ("csv", "1|a, b\n2|c, d\n", ["a, b", "c, d"]),
    "one column under a hint": ("csv", "sep=;\ntext\na, b\nc d\n", ["a, b", "c d"]),
    "no header under a hint": ("csv", "sep=;\na,b c\nd,e f\n", ["a,b c", "d,e f"]),
    "sentences with a comma each": (
        "csv",
        "Hello, old friend\nWell, yes",
        ["Hello, old friend", "Well, yes"],
    ),
    "spaces after commas": ("csv", "kind, remark\nham, a b\nspam, c d\n", [" a b", " c d"]),
    "groups over names": ("csv", "About,,Answer\nid,stars,remark\n1,4,a b\n2,5,c d\n", AB),
    "questions under names": ("csv", "Q1,Q2\nYour age,What did you think of it all?\n31,a b\n45,c d\n", AB),
    "two rows of names": ("csv", "Post,Post\nkind,text\nham,a b\nspam,c d\n", AB),
    "a missing number is no header": ("csv", "stars,text\nn/a,a b\n4,c d\n", AB),
    "joined files": ("csv", "id,text\n1,a b\nid,text\n2,c d\n", AB),
    "markup": (
        "csv",
        "text,id\nA slow start.<br /><br />Tea &amp; cake.,1\nIt&#39;s <3 at ?a&copy=1 &notaword;,2\n",
        ["A slow start. Tea & cake.", "It's <3 at ?a&copy=1 &notaword;"],
    ),
    "nul": ("csv", "id,text\n1,a;\0b\n2,c d\n", ["a;\0b", "c d"]),
    "header alone": ("csv", "id,text\n", []),
}


@pytest.mark.parametrize(("kind", "content", "texts"), DELIMITED.values(), ids=DELIMITED)
def test_delimited_files(kind, content, texts):
    assert read(content, kind) == texts


LEIPZIG = '1\tThe bus was late.\n2\t"Stop, he said.\n3\tIt is here, now.\n'
SENTENCES = ["The bus was late.", '"Stop, he said.', "It is here, now."]


@pytest.mark.parametrize("kind", ["txt", "dat", None])
def test_field_applies_whatever_the_suffix(kind):
    assert read(LEIPZIG, kind, field="2") == SENTENCES
    assert read(FILES["csv"], kind, field="text") == read(FILES["jsonl"], kind, field="text") == TEXTS
    with pytest.raises(ngramdb.NgramdbError, match="no text column 'body'"):
        read(FILES["tsv"], kind, field="body")


def test_prose_beside_tables_stays_prose():
    prose = ["It was late, and dark.", "text", "We left; they stayed, for a while.", "The end"]
    assert read("\n".join(prose), "txt", field="text") == prose


def test_the_delimiter_and_the_header_can_be_given(cli):
    assert read("1:a b\n2:c d\n", "txt", delimiter=":") == AB
    assert read("a,b c\nd,e f\n", "csv", delimiter="tab") == ["a,b c", "d,e f"]
    assert read("Remark\na b\nc d\n", "csv", header=True) == AB
    Path("a.csv").write_text("ham:thanks\nspam:a b\n")
    cli("ingest", "a.csv", "--delimiter", ":", "--no-header", "--order", 2)
    assert tables(ngramdb.open("ngrams.duckdb")) == tables(of("thanks\na b"))
    with pytest.raises(ngramdb.UsageError, match="one character"):
        ingested("a.csv", delimiter="::")


def test_strip_cuts_each_line_of_a_cell():
    assert read('id,text\n1,"> old\nRT a b"\n2,RT c d\n', "csv", strip="^(RT |>.*)") == AB


def test_a_parquet_folder_is_read_without_its_summaries():
    Path("set").mkdir()
    Path("set/part-0.parquet").write_bytes(FILES["parquet"])
    for name in ("_common_metadata", "_metadata"):
        pq.write_metadata(pa.Table.from_pylist(ROWS).schema, f"set/{name}")
    assert tables(ingested("set")) == tables(of("\n".join(TEXTS)))


def test_columns_with_no_names_go_by_number():
    assert read("a b,c d\ne f,g h\n", "csv", field="2") == ["c d", "g h"]
    assert read("Remark\na, b\nc, d\n", "csv", field="remark") == ["a, b", "c, d"]


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("csv", "text,id\na b,1\nc, d,2\ne f,3\n", "line 3 of the file has 3 cells"),
        ("csv", "id,text\n" + "1,a b\n" * 2000 + "rest of it\n", "line 2002 of the file has 1 cells"),
        ("csv", 'id,text\n1,a b\n2,"c d\n3,e f\n', "stray quote between lines 3 and 4"),
        ("jsonl", '{"text": "a b"}\n\n{"text": "c\n', "line 3 of the file is not JSON"),
        ("jsonl", '{"text": "a b"}\n' * columns.SAMPLE + '{"full": "c d"}', "'text', 'full'.*--field"),
    ],
    ids=["long row", "short row", "open quote", "cut json", "late field"],
)
def test_rows_that_cannot_be_placed_are_refused(kind, content, message):
    with pytest.raises(ngramdb.NgramdbError, match=message):
        read(content, kind)


def test_a_damaged_table_is_refused_by_name():
    with pytest.raises(ngramdb.NgramdbError, match=r"cannot read a\.parquet"):
        of(FILES["parquet"][:-20], "a.parquet")


@pytest.mark.parametrize(("kind", "write"), [("jsonl", as_jsonl), ("parquet", as_parquet)])
def test_nested_fields(kind, write):
    rows = [{"id": 1, "turns": [{"role": "user", "say": text} for text in AB]}, {"id": 2, "turns": None}]
    assert read(write(rows), kind) == read(write(rows), kind, field="turns.say") == AB


def test_json_as_it_comes():
    assert read('{"id": 1}\n' * 3000 + '{"text": "a b"}', "jsonl", field="text") == ["a b"]
    assert read('{"text": 1.50}\n{"text": null}\n{"text": "007", "n": NaN}', "jsonl") == ["1.50", "007"]
    assert read('\ufeff{"text": "a\\nb"}\r\n\r\n{"text": "c\\ud83dd"}', "jsonl") == AB
    assert read('"a b"\n"c d"\n', "jsonl") == read('```json\n// mine\n"a b"\n"c d"\n```', "jsonl") == AB
    assert read(json.dumps(ROWS, indent=2), "jsonl") == TEXTS
    assert read(json.dumps(ROWS, indent=2), "json") == read(json.dumps(ROWS), "json") == TEXTS


@pytest.mark.parametrize("encoding", ["utf-16-le", "windows-1252"])
def test_encodings(encoding):
    assert read(as_csv(ROWS).encode(encoding), "csv", encoding=encoding) == TEXTS
    with pytest.raises(ngramdb.NgramdbError, match=r"a\.csv is not utf-8 text.*--encoding"):
        of(as_csv(ROWS).encode(encoding), "a.csv")


def test_a_row_has_a_limit(monkeypatch):
    assert read(f"id,text\n1,{'a b ' * 100_000}\n", "csv") == ["a b " * 100_000]
    monkeypatch.setattr(decoding, "MAX_LINE", 100)
    with pytest.raises(ngramdb.NgramdbError, match="row of over 100 characters"):
        read(as_jsonl([{"text": "a b " * 50}]), "jsonl")


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_rows_stream(kind):
    binary = io.BytesIO((as_csv if kind == "csv" else as_jsonl)(ROWS * 30_000).encode())
    assert next(pages(binary, kind)).startswith(TEXTS[0])
    assert binary.tell() < len(binary.getvalue()) / 4


@settings(max_examples=60)
@given(st.lists(st.text("ab ,;\t|\"'\n#1", max_size=9), min_size=1, max_size=6), st.sampled_from(",;\t"))
@example(["\tb\n"], "\t")
def test_whatever_a_csv_writer_wrote_comes_back(texts, delimiter):
    rows = [{"id": at, "text": f"a {text}b", "n": 0} for at, text in enumerate(texts)]
    found = read(as_csv(rows, delimiter), "tsv" if delimiter == "\t" else "csv", field="text")
    assert [text.split() for text in found] == [row["text"].split() for row in rows]
