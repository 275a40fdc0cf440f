"""An ingest on a real Dask cluster gives what a local one gives, or fails clearly and changes nothing."""

import gzip
import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import fsspec
import psutil
import pytest
import s3fs

import ngramdb
from ngramdb import NgramdbError
from ngramdb.ingest import read
from ngramdb.jobs.cluster import connect, executor, shared
from ngramdb.permissions import Readers
from tests.cluster_parts import Dask, free_port, prose, s3_server, tables

TEXT = prose(4500)
SAMPLED = {"sample": 0.6, "seed": 7}


@pytest.fixture(scope="module")
def s3_environment():
    with s3_server() as environment:
        yield environment


@pytest.fixture(scope="module")
def dask(tmp_path_factory, s3_environment):
    with Dask(tmp_path_factory.mktemp("dask"), s3_environment) as dask:
        dask.add_workers(2)
        yield dask


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr(read, "SHARE", 50_000)
    monkeypatch.setattr(read, "BLOCK", 20_000)
    monkeypatch.setattr(connect, "_SMALLEST_PART", 1000)


def ingested(name, path="text.txt", progress=None, **options):
    if not Path("text.txt").exists():
        Path("text.txt").write_text(TEXT, "utf-8")
    store = ngramdb.Store(f"{name}.duckdb", progress=progress)
    store.ingest(path, **options)
    return store


def leftovers():
    return [path for path in Path().rglob(".*") if path.suffix != ".lock"]


@pytest.mark.parametrize(
    "options", [SAMPLED, {"min_count": 3, "order": 3}, {"tokens": "char", "order": 5, **SAMPLED}]
)
def test_tables_equal_those_of_a_local_ingest(dask, options, request):
    expected = tables(ingested("local", **options))
    request.getfixturevalue("small_tasks")
    steps = {}
    store = ingested(
        "spread", progress=lambda stage, done, _: steps.update({stage: done}), cluster=dask.address, **options
    )
    assert tables(store) == expected
    assert min(steps[stage] for stage in ("read", "tokenise", "partition", "count")) >= 4
    assert not leftovers()


def test_weights_and_lists_count_as_they_do_locally(dask, request):
    ingested("listed", order=3).export("listed.parquet")
    rows = (f"{line}\t{1 + at % 7}\n" for at, line in enumerate(TEXT.splitlines()[:1500]))
    Path("rows.tsv").write_text("text\tcount\n" + "".join(rows), "utf-8")
    paths, options = ["text.txt", "rows.tsv", "listed.parquet"], {"min_count": 3, **SAMPLED}
    expected = ingested("local", paths, **options)
    request.getfixturevalue("small_tasks")
    assert tables(ingested("spread", paths, cluster=dask.address, **options)) == tables(expected)
    ingested("unused", paths, cluster=dask.address, parquet="set", **options)
    written = duckdb.sql("FROM 'set/ngrams_3/*.parquet'").fetchall()
    assert sorted(written) == sorted(tables(expected)["ngrams_3"])
    assert not leftovers()


def test_sources_are_added_and_removed(dask, build):
    store = build("red fox runs\n")
    before = tables(store)
    Path("more.txt").write_text("red hen sits\n")
    store.ingest("more.txt", cluster=dask.address)
    assert {each.word for each in store.predict("red", k=2)} == {"fox", "hen"}
    store.remove("more", cluster=dask.address)
    assert tables(store) == before


def test_a_killed_worker_costs_no_counts(dask, small_tasks):
    killed = []

    def kill(stage, done, total):
        if stage == "partition" and done == 1:
            assert total > 8  # some tasks are in flight, and more are to come
            killed.append(dask.processes[-1])
            killed[0].kill()

    try:
        store = ingested("spread", progress=kill, cluster=dask.address, **SAMPLED)
        assert killed[0].wait() < 0
        assert tables(store) == tables(ingested("local", **SAMPLED))
        assert not leftovers()
    finally:
        dask.add_workers(len(killed))


@pytest.mark.parametrize(
    "options", [SAMPLED, {"min_count": [2, 2, 3]}, {"min_count": [1, 2]}, {"tokens": "char"}, {"order": 1}]
)
def test_a_data_set_holds_the_rows_of_the_tables(dask, small_tasks, options):
    expected = tables(ingested("local", **options))
    ingested("unused", cluster=dask.address, parquet="counts", **options)
    rows = json.loads(Path("counts/_ngramdb.json").read_text())["rows"]
    assert list(rows) == [name for name in expected if name.startswith("ngrams_")]
    for name, size in rows.items():
        found = duckdb.connect().sql(f"FROM 'counts/{name}/*.parquet'")
        assert found.columns == ["context", "next_word", "count"]
        assert found.fetchall() == expected[name] and size == len(expected[name])
    assert not Path("unused.duckdb").exists() and not leftovers()


def test_parts_are_even_although_one_word_starts_half_of_the_ngrams(dask, small_tasks):
    Path("text.txt").write_text("".join(f"the a{n} the b{n} the c{n} the d{n}\n" for n in range(15_000)))
    ingested("unused", cluster=dask.address, parquet="counts", order=2)
    query = "SELECT sum(count), bool_or(context = 'the') FROM 'counts/ngrams_2/*.parquet' GROUP BY filename"
    sizes, have_the = zip(*duckdb.connect().sql(query).fetchall(), strict=True)
    assert sum(have_the) >= 3 and max(sizes) < 2 * sum(sizes) / len(sizes)


def test_a_data_set_overwrites_nothing_and_a_failed_one_is_removed(cli):
    Path("a.txt").write_text("one\n")
    assert "ngrams_4/*.parquet" in cli("ingest", "a.txt", "--parquet", "counts").stdout
    assert "not empty" in cli("ingest", "a.txt", "--parquet", "counts", status=1).stderr
    assert duckdb.connect().sql("FROM 'counts/ngrams_4/*.parquet'").fetchall() == []
    with pytest.raises(NgramdbError, match="lower --min-count"):
        ingested("unused", "a.txt", parquet="failed", min_count=5)
    assert not Path("failed").exists()


def test_s3_holds_the_text_the_scratch_space_and_a_data_set(dask, s3_environment, small_tasks, monkeypatch):
    for name, value in s3_environment.items():
        monkeypatch.setenv(name, value)
    s3 = s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
    s3.mkdir("bucket")
    half = TEXT.index("\n", len(TEXT) // 2) + 1
    s3.pipe({"bucket/text/a.txt": TEXT[:half].encode(), "bucket/text/.hidden": b"never read"})
    s3.pipe("bucket/text/b.txt.gz", gzip.compress(TEXT[half:].encode()))
    options = {"order": 2, **SAMPLED}
    expected = tables(ingested("local", **options))
    url, with_keys = "s3://bucket/text", "s3://dummy:hush/hush@bucket/text"

    fetched = ingested("fetched", with_keys, **options)
    assert tables(fetched) == expected and b"hush" not in fetched.path.read_bytes()
    for name in ("10:00@utc.txt", "a::b.txt"):
        s3.pipe_file(f"bucket/t/{name}", b"one")
        assert ingested(name, f"s3://bucket/t/{name}").info()["sources"][0]["path"] == f"s3://bucket/t/{name}"
    options |= {"cluster": dask.address, "scratch": "s3://bucket/scratch"}
    store = ingested("spread", url, **options)
    assert tables(store) == expected
    assert store.info()["sources"][0]["path"] == "s3://bucket/text"
    ingested("unused", "s3://bucket/text/[ab]*", parquet="s3://bucket/counts", **options)
    s3.get("bucket/counts", "counts", recursive=True)
    assert duckdb.connect().sql("FROM 'counts/ngrams_2/*.parquet'").fetchall() == expected["ngrams_2"]
    assert s3.find("bucket/scratch") == []

    s3.pipe("bucket/text/c.txt", b"caf\xe9 au lait")
    with pytest.raises(NgramdbError, match=r"^s3://bucket/text/c\.txt is not utf-8"):
        ingested("spread", url, **options)
    with pytest.raises(NgramdbError, match=r"^cannot write to s3://absent/"):
        ingested("spread", url, **options | {"scratch": "s3://absent/scratch"})
    assert tables(store) == expected and s3.find("bucket/scratch") == []


def test_a_local_cluster_listens_on_loopback_only_and_is_stopped():
    known = set(psutil.Process().children())
    listeners, workers = set(), set()

    def look(stage, done, _):
        if stage == "count":
            workers.update(set(psutil.Process().children()) - known)
            sockets = (each for process in (psutil.Process(), *workers) for each in process.net_connections())
            listeners.update(each.laddr.ip for each in sockets if each.status == "LISTEN")

    assert tables(ingested("spread", progress=look, cluster="local")) == tables(ingested("local"))
    assert listeners == {"127.0.0.1"}
    assert workers and not any(each.is_running() for each in workers) and not leftovers()


def refused(build, match, **options):
    store = build("red fox runs\n")
    before = store.path.read_bytes()
    with pytest.raises(NgramdbError, match=match) as caught:
        ingested(store.path.stem, **options)
    assert store.path.read_bytes() == before and not leftovers()
    assert "\n" not in str(caught.value) and "hush" not in str(caught.value)


def test_keys_are_not_sent_to_workers_unencrypted(dask, s3_environment, build, monkeypatch):
    for name, value in s3_environment.items():
        monkeypatch.setenv(name, value)
    remedy, url = "unencrypted; run the cluster on tls://.*AWS_SECRET_ACCESS_KEY", "s3://dummy:hush@keys/a"
    for option in ("path", "scratch"):
        refused(build, remedy, cluster=dask.address, **{option: url})
    s3fs.S3FileSystem(skip_instance_cache=True).mkdir("keys")
    refused(build, remedy, cluster=dask.address.removeprefix("tcp://"), parquet=url)
    monkeypatch.setitem(fsspec.config.conf, "s3", {"key": "dummy", "secret": "hush"})
    refused(build, remedy, cluster=dask.address, path="s3://keys/a")


def test_a_wrong_address_is_refused(build, monkeypatch):
    monkeypatch.setattr(executor, "ANSWER_WAIT", 0.3)
    closed = f"127.0.0.1:{free_port()}"
    refused(build, f"cannot reach the Dask scheduler at tcp://{closed}", cluster=f"tcp://{closed}")
    refused(build, "takes no credentials", cluster=f"tcp://me:hush@{closed}")
    refused(build, "give local, off, or an address", cluster=f"nonsense://{closed}")


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs a path that differs between processes")
def test_workers_must_see_the_text_and_the_scratch_space(dask, build):
    own = "/proc/self/cwd"
    refused(build, "on the worker .* same on every machine", path=f"{own}/text.txt", cluster=dask.address)
    refused(build, "on the worker .* give --scratch", scratch=own, cluster=dask.address)
    refused(build, "on the worker .* give --parquet", parquet=f"{own}/counts", cluster=dask.address)


def test_a_cluster_that_cannot_work_is_reported(tmp_path_factory, build, small_tasks, monkeypatch):
    monkeypatch.setattr(executor, "FIRST_WORKER_WAIT", 0.2)
    monkeypatch.setattr(executor, "NEXT_WORKER_WAIT", 0.5)
    monkeypatch.setattr(executor, "ANSWER_WAIT", 2)
    folder = tmp_path_factory.mktemp("other")
    (folder / "old/ngramdb-0.0.1.dist-info").mkdir(parents=True)
    (folder / "old/ngramdb-0.0.1.dist-info/METADATA").write_text("Name: ngramdb\nVersion: 0.0.1\n")

    def killing(process):
        return lambda stage, done, _: stage == "tokenise" and done == 1 and process.kill()

    with Dask(folder) as dask:
        refused(build, "no workers", cluster=dask.address)
        (old,) = dask.add_workers(1, PYTHONPATH=str(folder / "old"))
        refused(build, r"has ngramdb 0\.0\.1, but the client has", cluster=dask.address)
        old.kill()
        old.wait()
        (last,) = dask.add_workers(1)
        refused(build, "no workers", cluster=dask.address, progress=killing(last))
        dask.add_workers(1)
        refused(build, "lost touch", cluster=dask.address, progress=killing(dask.scheduler))


def test_parts_fit_the_tightest_worker():
    roomy, tight = (64 * 10**9, 8), (4 * 10**9, 4)
    sizes = [
        connect.cluster_budget(limits, 0).part_size(10**10, 4)
        for limits in ([roomy], [roomy, tight], [tight])
    ]
    assert sizes[0] > sizes[1] == sizes[2]
    assert connect.cluster_budget([roomy] * 32, 0).part_size(10**10, 4) * 4 * 256 <= 10**10
    with pytest.raises(NgramdbError, match="--memory-limit 2375MB"):
        connect.cluster_budget([(0, 8)], 10**9)


def test_a_file_being_written_again_is_never_seen_in_part(tmp_path):
    folder, data = shared.SharedScratch(str(tmp_path)), os.urandom(1 << 20)
    folder.write("run", data)
    with ThreadPoolExecutor(2) as pool:
        writes = [pool.submit(folder.write, "run", data) for _ in range(50)]
        assert all(folder.read("run") == data for _ in range(200))
    assert not any(each.exception() for each in writes) and folder.names() == ["run"]


@pytest.mark.parametrize(
    ("above", "text", "expected"),
    [(0o755, 0o644, 0o700), (0o1777, 0o644, 0o700), (0o775, 0o640, 0o770), (0o775, 0o600, 0o700)],
)
def test_scratch_space_is_private_and_a_killed_runs_is_cleared(tmp_path, above, text, expected):
    Path("text.txt").touch(text)
    readers = Readers.of([Path("text.txt")], tmp_path)
    tmp_path.chmod(above)
    killed = shared.scratch(str(tmp_path), tmp_path / "store")
    left = Path(killed.__enter__().root)
    with shared.scratch(str(tmp_path), tmp_path / "store", readers) as scratch:
        assert not left.exists()
        assert stat.S_IMODE(Path(scratch.root).parent.stat().st_mode) & 0o777 == expected
    assert not leftovers()
