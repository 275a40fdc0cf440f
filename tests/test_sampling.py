from pathlib import Path

import pytest

import ngramdb
from ngramdb.ingest import sample
from tests.oracle import tables

NUMBERED = "".join(f"w{at}\n" for at in range(3000))


def words(store):
    return set(store.sql("SELECT next_word FROM ngrams_1 WHERE next_word <> '</s>'").scalars())


def test_samples_nest_and_follow_the_rate_and_the_seed(build):
    small, large = words(build(NUMBERED, sample=0.1)), words(build(NUMBERED, sample=0.3))
    assert small < large
    assert (len(small), len(large)) == pytest.approx((300, 900), rel=0.15)
    assert len(large & words(build(NUMBERED, sample=0.3, seed=1))) == pytest.approx(270, rel=0.2)


def test_threads_line_ends_and_blank_lines_do_not_change_a_sample(build):
    plain = build(NUMBERED, sample=0.3)
    assert tables(build(NUMBERED.replace("\n", "\r\n \r\n"), sample=0.3, memory="500MB")) == tables(plain)


def test_repeated_lines_are_drawn_one_by_one(build):
    assert build("same\n" * 3000, sample=0.3).info()["sources"][0]["records"] == pytest.approx(900, rel=0.1)


def test_one_long_record_is_sampled_in_stretches(build, monkeypatch):
    monkeypatch.setattr(sample, "STRETCH", 10)
    kept = words(build(NUMBERED.replace("\n", " "), sample=0.3))
    stretches = {int(word[1:]) // 10 for word in kept}
    assert len(kept) == 10 * len(stretches) == pytest.approx(900, rel=0.25)


def test_rates_come_from_the_config_unless_a_flag_overrides_them():
    for name in "ab":
        Path(f"{name}.txt").write_text(NUMBERED)
    Path("ngramdb.toml").write_text(
        'sample = 0.2\n[sources.a]\npath = "a.txt"\n[sources.b]\npath = "b.txt"\nsample = 0.5'
    )
    store = ngramdb.open(create=True)
    assert [source["sample"] for source in store.ingest()["sources"]] == [0.2, 0.5]
    assert [source["sample"] for source in store.ingest(sample=0.1)["sources"]] == [0.1, 0.1]
