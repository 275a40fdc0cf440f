"""Outages, restarts, other sites, and a real nginx in front."""

import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx
from playwright.sync_api import expect

from tests.page.stand_in import hang_up
from tests.page.steps import check_health, holds, offered, type_keys, visit, write
from tests.serving import bearer, eventually, make_store, program, serving

NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    server {{
        listen 127.0.0.1:{port};
        location /kept/ {{ proxy_pass {service}/; proxy_set_header Host $http_host; }}
        location /rewritten/ {{ proxy_pass {service}/; }}
    }}
}}"""
#: Browsers take any name below `localhost` for loopback. The service does not.
NAME = "words.localhost"


def test_the_page_outlasts_an_outage_and_follows_a_restart(page, stand_in, tmp_path):
    stand_in.on("/", hang_up)
    page.keyboard.type("we mu")
    check_health(page)
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator("#evidence tr:visible")).to_have_count(0)
    type_keys(page, "\tst pick a ")
    holds(page, "we must pick a ")
    expect(page.get_by_label("Method")).to_have_value("kneser-ney")

    with serving(make_store(tmp_path, "pick a plum\n", order=2), "--filter", "slurs") as restarted:
        stand_in.service = restarted
        stand_in.mend()
        expect(page.locator("#about")).to_contain_text("2-grams")
        expect(offered(page).first).to_have_text("plum")
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(page.get_by_label("Filter")).to_have_value("slurs")
        expect(page.get_by_label("Learn as I type")).to_be_disabled()
        expect(page.locator("#token-help")).to_contain_text("latest launch")
        restarted.store.unlink()
        expect(page.locator("#index")).to_contain_text("stale")


def test_a_request_that_hangs_has_a_time_limit(page, stand_in):
    stand_in.hold("/v1/edits")
    page.keyboard.type("x")
    expect(page.get_by_role("alert")).to_contain_text("did not answer within 5 seconds")


def test_two_lines_attach_the_bar_on_a_named_site_and_another_is_told_the_remedy(
    blank, service, site, stand_in
):
    site.pages["/form"] = stand_in.pages["/form"] = (
        f'<textarea></textarea><script src="{service.url}/static/suggest.js"></script>'
        '<script>ngramdb.attach(document.querySelector("textarea"), {k: 2})</script>'
    )
    blank.goto(f"{site.url}/form")
    expect(blank.locator(".ngramdb-bar")).to_be_attached()
    write(blank, "I want to ", "go")
    expect(offered(blank)).to_have_count(2)
    blank.keyboard.press("Tab")
    holds(blank, "I want to go ")
    blank.goto(f"{stand_in.url}/form")
    expect(blank.locator(".ngramdb-bar")).to_contain_text(f"--allow-origin {stand_in.url}")


@contextmanager
def nginx(folder, service):
    """Yields a client, which calls nginx by the public name."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX.format(port=port, service=service.url))
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}", headers={"host": f"{NAME}:{port}"}, timeout=90, trust_env=False
    )

    def answers():
        assert process.poll() is None, (folder / "nginx.log").read_text()
        with suppress(httpx.ConnectError):
            return client.get("/kept/healthz")

    with client, subprocess.Popen(command) as process:
        try:
            eventually(answers)
            yield client
        finally:
            process.terminate()


def test_behind_nginx_without_allow_host(service, tmp_path):
    with nginx(tmp_path, service) as proxy:
        refused = proxy.get("/kept/v1/predict?text=i")
        assert refused.status_code == 403
        assert "--allow-host" in refused.json()["detail"]
        # With the Host rewritten, callers look local. That earns them no trust.
        assert proxy.get("/rewritten/v1/predict?text=i").json()["suggestions"][0]["word"] == "want"
        assert proxy.get("/rewritten/v1/learned").status_code == 401
        assert proxy.post("/rewritten/v1/forget", json={"all": True}).status_code == 401
        assert proxy.get("/rewritten/v1/learned", headers=bearer(service.token)).status_code == 200


def test_behind_nginx_with_allow_host(blank, service, tmp_path):
    with serving(service.store, "--allow-host", NAME) as named, nginx(tmp_path, named) as proxy:
        assert proxy.get("/kept/v1/learned").status_code == 401
        assert proxy.get("/kept/healthz", headers={"host": "other.localhost"}).status_code == 403
        page = visit(blank, f"http://{proxy.headers['host']}/kept", named.token)
        type_keys(page, "We the peo\t")
        holds(page, "We the people ")
        named.process.terminate()
        expect(page.get_by_role("alert")).to_contain_text("status 502; check that ngramdb serve is running")
