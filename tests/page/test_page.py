"""The service's page, in Chromium: typing, settings, generating and layout."""

import pytest
from playwright.sync_api import expect

import ngramdb
from tests.page.steps import check_health, holds, offered, type_keys, visit, write
from tests.serving import CORPUS, MARKUP, bearer, eventually, make_store, serving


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
    expect(offered(page)).to_contain_text(["go", "get"])
    offered(page).get_by_text("go", exact=True).click()
    holds(page, "I want to go home")
    page.keyboard.press("Control+z")
    holds(page, "I want to gxyz home")


def test_an_input_method_keeps_its_keys_and_its_text(page):
    write(page, "The ", "President")
    session = page.context.new_cdp_session(page)
    compose = {"text": "ca", "selectionStart": 2, "selectionEnd": 2}
    session.send("Input.imeSetComposition", compose)
    expect(offered(page).first).to_have_text("café")
    page.keyboard.press("Alt+1")
    session.send("Input.insertText", {"text": "猫 "})
    holds(page, "The 猫 ")
    session.send("Input.imeSetComposition", compose)
    expect(offered(page).first).to_have_text("café")
    offered(page).first.click()
    holds(page, "The 猫 café ")


def test_a_late_reply_never_overwrites_a_newer_one_and_stale_words_go(page, stand_in):
    write(page, "We the ", "people")
    late = stand_in.hold("/v1/edits", lambda body: body["text"] == "I want to ")
    page.locator("textarea").fill("I want to ")
    expect(page.locator("#evidence tr:visible")).to_have_count(0)
    expect(offered(page)).to_have_count(0)
    write(page, "We sell warm ", "bread")
    with page.expect_event("requestfinished", lambda request: "I want to" in (request.post_data or "")):
        late.set()
    page.wait_for_timeout(100)
    assert offered(page).first.inner_text() == page.locator("#evidence bdi").first.inner_text() == "bread"


def test_only_picks_that_are_still_in_the_text_save_keystrokes(page):
    page.keyboard.type("We the peo")
    for _ in range(3):
        page.keyboard.press("Tab")
        expect(page.locator("#saved")).to_have_text("3")
        page.keyboard.press("Control+z")
        holds(page, "We the peo")
        expect(page.locator("#saved")).to_have_text("0")


def test_the_page_leaves_undo_as_in_a_plain_field(page):
    page.keyboard.type("I")
    for key, first in [(" ", "want"), ("s", "see"), ("l", "sleep")]:
        page.keyboard.type(key)
        expect(page.locator("#evidence bdi:visible")).to_contain_text([first])
    page.keyboard.press("Control+z")
    holds(page, "")


def test_a_reload_keeps_the_draft_the_settings_and_the_token(page, stand_in):
    assert page.url == f"{stand_in.url}/"
    type_keys(page, "We the peo\t")
    holds(page, "We the people ")
    page.get_by_label("Method").select_option("mle")
    page.get_by_label("Filter").select_option("off")
    page.get_by_label("Learn as I type").check()
    page.get_by_role("tab", name="Generate").click()
    page.get_by_label("Seed").fill("7")
    page.reload()
    expect(page.get_by_label("Seed")).to_have_value("7")
    page.get_by_role("tab", name="Type").click()
    holds(page, "We the people ")
    expect(page.locator("#saved")).to_have_text("3")
    expect(page.locator("#ranking")).to_contain_text("MLE")
    expect(page.get_by_label("Filter")).to_have_value("off")
    expect(page.get_by_label("Learn as I type")).to_be_checked()
    expect(page.get_by_role("button", name="Forget", exact=True)).to_be_enabled()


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


def test_method_and_filter_apply(page, service):
    ngramdb.Store(service.store).block("tea")
    page.locator("textarea").fill("get some ")
    page.get_by_label("Method").select_option("mle")
    expect(page.locator("#ranking")).to_contain_text("MLE")
    expect(page.locator("#learning-help")).to_contain_text("this method ignores them")
    expect(offered(page).first).not_to_have_text("tea")
    page.get_by_label("Filter").select_option("off")
    expect(offered(page).first).to_have_text("tea")
    ngramdb.Store(service.store).allow("tea")  # the other tests share this store


def test_mixed_stores_are_named_and_ranked_by_kneser_ney_alone(blank, service, tmp_path):
    with serving(make_store(tmp_path, "get some gruel"), "--mix", service.store) as mixed:
        page = visit(blank, mixed.url, mixed.token)
        page.locator("textarea").fill("get some gr")
        expect(page.locator("#evidence .kind").first).to_have_text("from ngrams")
        expect(page.get_by_label("Method")).to_be_disabled()


def test_it_fits_a_phone_and_loads_nothing_from_elsewhere(page, stand_in):
    page.set_viewport_size({"width": 320, "height": 640})
    write(page, "I want to ", "go")
    expect(page.locator("#evidence .ratio").first).to_be_visible()
    expect(page.get_by_role("status")).to_be_in_viewport()
    expect(page.locator("#legend")).to_contain_text("<s> marks the start of a line")
    measure = """(row) => [...row.querySelectorAll(".number")].map((cell) => {
      cell.textContent = { count: "1,234,567", total: "12,345,678", ratio: "3.0e-5" }[cell.classList[1]];
      const range = new Range();
      range.selectNodeContents(cell);
      return range.getBoundingClientRect().toJSON();
    })"""
    count, total, ratio = page.locator("#evidence tr").first.evaluate(measure)
    assert min(total["left"] - count["right"], ratio["left"] - total["right"]) >= 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    loaded = page.evaluate("performance.getEntriesByType('resource').map(each => each.name)")
    assert {name.startswith(stand_in.url) for name in loaded} == {True}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_selected_tab_is_the_lighter_one(page, scheme):
    page.emulate_media(color_scheme=scheme)
    lightness = "(each) => getComputedStyle(each).backgroundColor.match(/\\d+/g).reduce((a, b) => +a + +b)"
    selected, around = page.get_by_role("tab", selected=True), page.get_by_role("tablist")
    assert selected.evaluate(lightness) > around.evaluate(lightness)


def test_generating_is_busy_can_be_cancelled_and_fails_in_the_pages_words(page, stand_in):
    page.get_by_role("tab", name="Generate").click()
    generate, texts = page.get_by_role("button", name="Generate"), page.locator("#generated li")
    status = page.locator("#generate-status")
    page.get_by_label("Seed").fill(str(2**53 + 1))
    generate.click()
    expect(texts).to_have_count(3)
    assert stand_in.bodies("/v1/generate")[0]["seed"] == 2**53 + 1

    stand_in.hold("/v1/generate", lambda body: "containing" not in body)
    generate.click()
    expect(status).to_have_text("Generating…")
    expect(texts).to_have_count(0)
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Cancel").click()
    expect(status).to_have_text("Cancelled.")

    page.get_by_label("Containing").fill("zebra")
    generate.click()
    expect(status).to_have_text("The store has never seen 'zebra'; give “Containing” a word of the corpus.")
    page.get_by_label("Seed").fill("9" * 19)
    generate.click()
    expect(status).to_contain_text("“Seed” should be less than")


def test_markup_in_a_corpus_stays_text(blank, tmp_path):
    whole = MARKUP.replace(" ", "/")  # one token
    with serving(make_store(tmp_path, f"see {whole} {MARKUP} end\n", tokens="whitespace")) as service:
        page = visit(blank, service.url)
        write(page, "see ", whole)
        page.keyboard.press("Tab")
        expect(page.locator("#evidence .context").first).to_contain_text(whole)
        page.get_by_role("tab", name="Generate").click()
        page.get_by_role("button", name="Generate").click()
        expect(page.get_by_role("listitem").first).to_contain_text(MARKUP)
        assert page.evaluate("[document.images.length, window.hacked]") == [0, None]


def test_the_token_unlocks_learning_and_weaker_filters(blank, service):
    page = visit(blank, service.url)
    expect(page.get_by_label("Learn as I type")).to_be_disabled()
    expect(page.get_by_role("option", name="Off", exact=True)).to_be_disabled()
    for token, said in [
        (f"“{service.token}”", "curly quote"),
        ("guess", "not this"),
        (service.token, "accepted"),
    ]:
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("#token-help")).to_contain_text(said)
        expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_label("Learn as I type")).to_be_enabled()
    expect(page.get_by_role("option", name="Off", exact=True)).to_be_enabled()


def test_meaning_refines_the_answer_without_moving_a_word_in_reach(blank, stand_in, tmp_path):
    text = "The dog was thirsty, so I filled his bowl with "
    things = "".join(f"A bowl with {each}.\n" * 4 for each in ("maps", "nails", "songs", "taxes", "bricks"))
    store = make_store(tmp_path, CORPUS + things + "Cold water.\nHot water.\n")
    ngramdb.Store(store).learn("his bowl with zq81kx\n" * 9)
    with serving(store, "--semantic", "--token", "s3cret") as service:
        assert "zq81kx" in service.words(text, semantic=True, k=50, headers=bearer("s3cret"))
        assert "zq81kx" not in service.words(text, semantic=True, k=50)
        plain = service.words(text)
        assert "water" not in plain

        stand_in.service = service
        refinement = stand_in.hold("/v1/edits", lambda body: body["semantic"] and body["text"] == text)
        page = visit(blank, stand_in.url)
        page.locator("textarea").fill(text)
        eventually(lambda: any(each["semantic"] and each["text"] for each in stand_in.bodies("/v1/edits")))
        expect(offered(page)).to_have_text(plain)
        offered(page).nth(1).hover()
        places = [each.bounding_box() for each in offered(page).all()]
        refinement.set()
        expect(page.locator("#changed")).to_contain_text("“water”")
        assert offered(page).all_inner_texts()[:5] == plain
        assert [each.bounding_box() for each in offered(page).all()[:5]] == places
        expect(page.locator(".ngramdb-meaning", has_text="water")).to_be_visible()

        page.get_by_label("Use meaning").uncheck()
        expect(offered(page)).to_have_text(plain)
        expect(page.locator("#changed")).to_be_empty()

        page.get_by_label("Use meaning").check()
        stand_in.service = stand_in.home  # as after a restart with no model
    check_health(page)
    expect(page.get_by_label("Use meaning")).to_be_disabled()
    write(page, "I want to ", "go")
    expect(page.get_by_role("alert")).to_have_count(0)
