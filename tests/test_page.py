"""The page and its suggestion bar, in Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

import ngramdb
from tests.serving import CORPUS, MARKUP, chromium, eventually, make_store, serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(make_store(tmp_path_factory.mktemp("page"))) as service:
        yield service


@pytest.fixture
def blank(browser):
    with browser.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


@pytest.fixture
def page(blank, service):
    return visit(blank, service)


def visit(page, service):
    page.goto(service.link)
    expect(page.locator("#about")).to_contain_text("4-grams")
    if service.token:
        expect(page.get_by_label("Learn as I type")).to_be_enabled()
    return page


def offered(page):
    return page.locator(".ngramdb-bar bdi")


def write(page, text, first):
    page.locator("textarea").fill(text)
    expect(offered(page).first).to_have_text(first)


def holds(page, text):
    expect(page.locator("textarea")).to_have_value(text)


def hold_back(page, is_held):
    """Keep some requests from the service until the test lets each go on.

    Call it before the visit: on a page that is open already, a route takes a moment to apply.
    """
    held = []

    def decide(route):
        held.append(route) if is_held(route.request.post_data_json) else route.fallback()

    def next_held():
        eventually(lambda: page.wait_for_timeout(10) or held, 30)  # only Playwright's waits deliver routes
        return held.pop(0)

    page.route("**/v1/complete", decide)
    return next_held


def test_pick_by_tab_number_and_click(page):
    page.keyboard.type("I wa")
    page.keyboard.press("Tab")
    holds(page, "I want ")
    offered(page).get_by_text("to", exact=True).click()
    expect(offered(page).nth(1)).to_have_text("get")
    expect(page.locator("#evidence tr").nth(1).locator("td")).to_contain_text(
        ["i want to", "3", "11", "0.273"]
    )
    page.keyboard.press("Alt+2")
    holds(page, "I want to get ")
    expect(page.locator("#saved")).to_have_text(str(2 + 2 + 3))
    page.keyboard.type(".")
    holds(page, "I want to get.")


def test_editing_in_the_middle_and_undo(page):
    page.locator("textarea").fill("I want to gxyz home")
    for _ in "xyz home":
        page.keyboard.press("ArrowLeft")
    expect(offered(page)).to_have_text(["go", "get"])
    page.keyboard.press("Tab")
    holds(page, "I want to go home")
    page.keyboard.press("Control+z")
    holds(page, "I want to gxyz home")


def test_an_input_method_keeps_its_keys_and_its_text(page):
    write(page, "The ", "café")
    session = page.context.new_cdp_session(page)
    compose = {"text": "ca", "selectionStart": 2, "selectionEnd": 2}
    session.send("Input.imeSetComposition", compose)
    expect(offered(page)).to_have_text(["café"])
    page.keyboard.press("Alt+1")
    session.send("Input.insertText", {"text": "猫 "})
    holds(page, "The 猫 ")
    session.send("Input.imeSetComposition", compose)
    expect(offered(page)).to_have_text(["café"])
    offered(page).click()
    holds(page, "The 猫 café ")


def test_a_late_reply_never_overwrites_a_newer_one(blank, service):
    next_held = hold_back(blank, lambda body: body["text"] == "I want to ")
    page = visit(blank, service)
    page.locator("textarea").fill("I want to ")
    late = next_held()
    write(page, "We sell warm ", "bread")
    with page.expect_event("requestfinished"):
        late.continue_()
    page.wait_for_timeout(100)
    assert offered(page).first.inner_text() == page.locator("#evidence bdi").first.inner_text() == "bread"


def test_tab_ahead_of_the_reply_takes_the_word_for_the_text_as_it_is(blank, service):
    next_held = hold_back(blank, lambda body: body["text"] == "I want to s")
    page = visit(blank, service)
    write(page, "I want to ", "go")
    page.keyboard.press("s")
    page.keyboard.press("Tab")
    next_held().continue_()
    holds(page, "I want to see ")


def test_keyboard_alone_and_screen_reader(page):
    write(page, "I want to ", "go")
    expect(page.locator(".ngramdb-speech[aria-live=polite]")).to_contain_text("1 go, 2 get")
    for key in ("Escape", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="go", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    holds(page, "I want to go ")
    for key in ("Shift+Tab", "ArrowRight", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_label("Start with")).to_be_focused()
    page.keyboard.type("We sell\n")
    expect(page.get_by_role("listitem").first).to_contain_text("We sell warm bread in London.")
    assert page.evaluate(
        "[...document.querySelectorAll('input,select,textarea')].every(e => e.labels.length)"
    )


def test_learning_is_off_until_switched_on(page, service):
    store = ngramdb.Store(service.store)
    page.keyboard.type("not this\n")
    page.get_by_label("Learn as I type").check()
    page.get_by_label("Your text").press_sequentially("my pin is zq81kx\n")
    expect(page.get_by_role("status")).to_contain_text("Learned")
    assert store.learned() == ["my pin is zq81kx"]
    write(page, "my pin is zq", "zq81kx")
    page.get_by_label("Forget a learned word").fill("my pin is zq81kx")
    page.keyboard.press("Enter")
    expect(offered(page)).to_have_count(0)
    assert store.learned() == []


def test_method_and_filter_apply(page, service):
    ngramdb.Store(service.store).block("tea")
    page.locator("textarea").fill("get some ")
    page.get_by_label("Method").select_option("mle")
    expect(page.locator("#ranking")).to_contain_text("MLE")
    expect(offered(page).first).not_to_have_text("tea")
    page.get_by_label("Filter").select_option("off")
    expect(offered(page).first).to_have_text("tea")


def test_it_fits_a_phone_and_loads_nothing_from_elsewhere(page, service):
    page.set_viewport_size({"width": 320, "height": 640})
    write(page, "I want to ", "go")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    loaded = page.evaluate("performance.getEntriesByType('resource').map(each => each.name)")
    assert {name.startswith(service.url) for name in loaded} == {True}


def test_markup_in_a_corpus_stays_text(blank, tmp_path):
    whole = MARKUP.replace(" ", "/")  # one token
    with serving(make_store(tmp_path, f"see {whole} {MARKUP} end\n", tokens="whitespace")) as service:
        page = visit(blank, service)
        write(page, "see ", whole)
        page.keyboard.press("Tab")
        expect(page.locator("#evidence .context").first).to_contain_text(whole)
        page.get_by_role("tab", name="Generate").click()
        page.get_by_role("button", name="Generate").click()
        expect(page.get_by_role("listitem").first).to_contain_text(MARKUP)
        assert page.evaluate("[document.images.length, window.hacked]") == [0, None]


def test_two_lines_attach_the_bar_on_a_named_site_and_on_no_other(blank, service, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{site.server_port}"

        def embed(name, url):
            (tmp_path / name).write_text(
                f'<textarea></textarea><script src="{url}/static/suggest.js"></script>'
                '<script>ngramdb.attach(document.querySelector("textarea"))</script>'
            )
            blank.goto(f"{origin}/{name}")

        with serving(service.store, "--allow-origin", origin) as welcoming:
            embed("named.html", welcoming.url)
            write(blank, "I want to ", "go")
            blank.keyboard.press("Tab")
            holds(blank, "I want to go ")
        embed("unnamed.html", service.url)
        assert (
            blank.evaluate("ngramdb.call('v1/predict?text=i').then(() => 'read', () => 'refused')")
            == "refused"
        )
        site.shutdown()


def test_the_links_token_leaves_the_address_bar_and_outlasts_a_reload(page, service):
    assert page.url == f"{service.url}/"
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("Token accepted")


def test_the_token_unlocks_learning(blank, service):
    with serving(service.store, "--token", "s3cret") as guarded:
        page = visit(blank, guarded)
        expect(page.get_by_label("Learn as I type")).to_be_disabled()
        page.get_by_label("Token").fill("s3cret")
        page.keyboard.press("Enter")
        expect(page.get_by_label("Learn as I type")).to_be_enabled()


def test_meaning_refines_the_answer_without_moving_a_word_in_reach(blank, tmp_path):
    text = "The dog was thirsty, so I filled his bowl with "
    things = "".join(f"A bowl with {each}.\n" * 4 for each in ("maps", "nails", "songs", "taxes", "bricks"))
    store = make_store(tmp_path, CORPUS + things + "Cold water.\nHot water.\n")
    ngramdb.Store(store).learn("his bowl with zq81kx\n" * 9)
    with serving(store, "--semantic", "--token", "s3cret") as service:
        assert "zq81kx" in service.words(
            text, semantic=True, k=50, headers={"authorization": "Bearer s3cret"}
        )
        assert "zq81kx" not in service.words(text, semantic=True, k=50)
        plain = service.words(text)
        assert "water" not in plain

        next_held = hold_back(blank, lambda body: body.get("semantic") and body["text"] == text)
        page = visit(blank, service)
        page.locator("textarea").fill(text)
        refinement = next_held()
        expect(offered(page)).to_have_text(plain)
        offered(page).nth(1).hover()
        places = [each.bounding_box() for each in offered(page).all()]
        refinement.continue_()
        expect(page.locator("#changed")).to_contain_text("“water”")
        assert offered(page).all_inner_texts()[:5] == plain
        assert [each.bounding_box() for each in offered(page).all()[:5]] == places
        expect(page.locator(".ngramdb-meaning", has_text="water")).to_be_visible()

        page.get_by_label("Use meaning").uncheck()
        expect(offered(page)).to_have_text(plain)
        expect(page.locator("#changed")).to_be_empty()
