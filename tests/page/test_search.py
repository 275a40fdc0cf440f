"""The page's Search tab, and the bar's mode for a search box, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.page.steps import visit, write
from tests.serving import MARKUP, eventually, make_store, serving

BOX = """<!doctype html><form onsubmit="sent.push(field.value); return false">
<label>Find <input type="search" {attributes}></label><button>Go</button></form>
<script src="/static/suggest.js"></script>
<script>
  const field = document.querySelector("input"), sent = [];
  ngramdb.attach(field, {{ whole: true, token: "{token}" }});
</script>"""
ENTRIES = ["I want to go home.", "I want to get some tea.", "I want to see the harbour."]


def search(page, pattern):
    page.get_by_role("tab", name="Search").click()
    page.get_by_label("Find in the corpus").fill(pattern)
    page.keyboard.press("Enter")


def lines(page):
    return page.locator("#lines li")


def test_the_tab_counts_aligns_and_sorts(page):
    search(page, "want to *")
    expect(page.locator("#search-status")).to_have_text("11 matches.")
    expect(page.locator("#fills li")).to_have_text(["go 5", "get 3", "see 2", "sleep 1"])
    expect(lines(page).first).to_have_text("I want to go home. text")
    page.get_by_label("Sort by").select_option("after")
    expect(lines(page).first).to_have_text("I want to sleep. text")

    search(page, "the")
    expect(page.locator("#lines mark").first).to_have_text("The")
    assert len({mark.bounding_box()["x"] for mark in page.locator("#lines mark").all()}) == 1
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    for pattern, said in [("zebra", "No match."), ("* *", "Stars alone match everything")]:
        search(page, pattern)
        expect(page.locator("#search-status")).to_contain_text(said)
        expect(lines(page)).to_have_count(0)


@pytest.mark.parametrize(("text", "word", "count"), [("I want to ge", "get", 3), ("I wa", "want", 11)])
def test_a_count_opens_its_lines(page, text, word, count):
    write(page, text, word)
    page.locator("#evidence .count button").first.click()
    expect(page.get_by_label("Find in the corpus")).to_be_focused()
    expect(lines(page)).to_have_count(count)
    expect(page.locator("#lines mark").first).to_contain_text(word)


def test_a_count_from_a_store_that_is_mixed_in_has_no_lines(blank, service, tmp_path):
    with serving(make_store(tmp_path, "we sell kites\n"), "--mix", service.store) as mixed:
        page = visit(blank, mixed.url, mixed.token)
        for typed, word, has_lines in [("we sell k", "kites", True), ("we sell warm b", "bread", False)]:
            write(page, typed, word)
            assert page.locator("#evidence .count button").first.is_enabled() == has_lines


def test_a_late_search_never_overwrites_a_newer_one(page, stand_in):
    late = stand_in.hold("/v1/search", lambda body: body["pattern"] == "home")
    search(page, "home")
    with page.expect_event("requestfailed"):
        search(page, "bread")
    late.set()
    expect(page.locator("#lines mark")).to_have_text(["bread"])


def test_searching_waits_for_the_token(blank, service):
    page = visit(blank, service.url)
    search(page, "bread")
    expect(page.locator("#search-status")).to_contain_text("needs the service's token")
    page.get_by_label("Token").fill(service.token)
    page.keyboard.press("Enter")
    expect(lines(page)).to_have_count(1)


def test_markup_and_stars_stay_text_and_a_source_can_be_chosen(blank, tmp_path):
    store = make_store(tmp_path, f"see * {MARKUP}\nsee me {MARKUP}\n", tokens="whitespace", source="<b>")
    with serving(make_store(store.parent, "see you\n", source="other")) as service:
        page = visit(blank, service.url, service.token)
        write(page, "see * ", "<img")
        page.locator("#evidence .count button").first.click()
        expect(lines(page)).to_have_text([f"see * {MARKUP} <b>"])
        search(page, "see")
        expect(page.locator("#by-source li")).to_have_text(["<b> 2", "other 1"])
        page.get_by_label("Source").select_option("other")
        expect(lines(page)).to_have_text(["see you other"])
        assert page.evaluate("[document.images.length, window.hacked]") == [0, None]


@pytest.fixture
def box(blank, stand_in, service):
    def box(attributes="", token=service.token):
        stand_in.pages["/box"] = BOX.format(attributes=attributes, token=token)
        blank.goto(f"{stand_in.url}/box")
        field = blank.get_by_role("combobox", name="Find", exact=True)
        field.click()
        return field, blank.get_by_role("listbox").get_by_role("option")

    return box


def test_a_search_box_by_keyboard(blank, box):
    field, options = box()
    field.press_sequentially("i wnat")
    expect(options).to_have_text(ENTRIES)
    expect(field).to_have_attribute("aria-expanded", "true")
    for key, chosen in [("Down", 0), ("Up", None), ("Up", 2), ("Down", None), ("Down", 0), ("Down", 1)]:
        field.press(f"Arrow{key}")
        active = None if chosen is None else options.nth(chosen).get_attribute("id")
        assert field.get_attribute("aria-activedescendant") == active
    expect(blank.get_by_role("option", selected=True)).to_have_text(ENTRIES[1])
    field.press("Enter")
    assert blank.evaluate("sent") == [ENTRIES[1]]
    expect(field).to_have_attribute("aria-expanded", "false")
    field.press("Control+z")
    expect(field).to_have_value("i wnat")

    expect(options).to_have_count(3)
    field.press("Escape")
    expect(options).to_have_count(0)
    field.press("ArrowDown")
    expect(options).to_have_count(3)
    field.press("Enter")
    assert blank.evaluate("sent") == [ENTRIES[1], "i wnat"]
    field.press("ArrowDown")
    expect(options).to_have_count(3)
    field.press("Tab")
    expect(blank.get_by_role("button")).to_be_focused()
    expect(options).to_have_count(0)


def test_a_search_box_by_pointer_and_within_maxlength(blank, box):
    field, options = box('maxlength="23"')
    field.fill("i w")
    expect(options).to_have_text(ENTRIES[:2])
    assert options.first.bounding_box()["y"] > field.bounding_box()["y"]
    options.nth(1).click()
    assert blank.evaluate("sent") == [ENTRIES[1]]
    expect(field).to_be_focused()
    expect(options).to_have_count(0)


def test_a_search_box_asks_one_thing_at_a_time_and_shows_only_the_latest(blank, box, stand_in):
    field, options = box()
    late = stand_in.hold("/v1/complete", lambda body: body["text"] == "w")
    field.press_sequentially("we the")
    eventually(lambda: stand_in.bodies("/v1/complete"))
    late.set()
    expect(options).to_have_text(["We the people of the United States."])
    assert [body["text"] for body in stand_in.bodies("/v1/complete")] == ["w", "we the"]


def test_a_search_box_without_the_token_says_what_it_needs(blank, box):
    field, options = box(token="")
    field.fill("i")
    expect(blank.locator(".ngramdb-problem")).to_contain_text("--public-entries")
    expect(options).to_have_count(0)
