"""Learning from the page: each finished line once, and no claim of what did not happen."""

import pytest
from playwright.sync_api import expect

import ngramdb
from tests.page.stand_in import bad_gateway, hang_up, lose_reply
from tests.page.steps import check_health, holds, offered, type_keys, write


@pytest.fixture
def store(service):
    store = ngramdb.Store(service.store)
    yield store
    store.forget(all=True)


@pytest.fixture
def learning(page, store):
    page.get_by_label("Learn as I type").check()
    page.locator("textarea").focus()
    return page


def finish(page, line):
    """Lines are sent in order, so all earlier ones have been dealt with once this one has."""
    with page.expect_response(lambda reply: line in (reply.request.post_data or "") and "learn" in reply.url):
        page.keyboard.type(f"{line}\n")
    expect(page.get_by_role("status")).to_contain_text("Learned")


def test_learning_is_off_until_switched_on(page, store):
    page.keyboard.type("not this\n")
    page.get_by_label("Learn as I type").check()
    page.locator("textarea").focus()
    finish(page, "my pin is zq81kx")
    assert store.learned() == ["my pin is zq81kx"]
    write(page, "my pin is zq", "zq81kx")
    page.get_by_label("Forget a learned word").fill("my pin is zq81kx")
    page.keyboard.press("Enter")
    expect(offered(page).get_by_text("zq81kx")).to_have_count(0)
    assert store.learned() == []


def test_each_finished_line_is_learned_once(learning, store, stand_in):
    keyboard = learning.keyboard
    keyboard.type("Brandywine")
    for key in ("ArrowLeft", "ArrowLeft", "Enter", "Backspace", "End", "Enter", "Backspace", "Enter"):
        keyboard.press(key)
    learning.evaluate("navigator.clipboard.writeText('one pasted\\ntwo pasted\\nthree')")
    for key in ("Control+v", "Control+z", "Control+Shift+z", "Control+End", "Enter"):
        keyboard.press(key)
    late = stand_in.hold("/v1/edits")
    type_keys(learning, "We the peo\t\n")
    late.set()
    holds(learning, "Brandywine\none pasted\ntwo pasted\nthree\nWe the people\n")
    finish(learning, "last")
    assert store.learned() == ["Brandywine", "one pasted", "two pasted", "three", "We the people", "last"]


@pytest.mark.parametrize("fault", [hang_up, bad_gateway, lose_reply])
def test_a_line_is_sent_again_until_it_is_stored(learning, store, stand_in, fault):
    finish(learning, "first")
    stand_in.on("/v1/learn", fault)
    learning.keyboard.type("second\n")
    expect(learning.locator("#unlearned")).to_contain_text("Not learned yet: 1 line")
    expect(learning.get_by_role("status")).to_be_empty()
    write(learning, "I want to ", "go")
    assert len(stand_in.bodies("/v1/learn")) < 8  # it waits between tries
    stand_in.mend()
    learning.reload()
    expect(learning.get_by_role("status")).to_have_text("Learned that line.")
    expect(learning.locator("#unlearned")).to_be_hidden()
    assert store.learned() == ["first", "second"]


def test_a_line_waits_for_a_new_token(learning, store, stand_in, service):
    stand_in.on(
        "/",
        lambda handler: (
            "authorization" in handler.headers
            and handler.headers.replace_header("authorization", "Bearer old")
        ),
    )
    learning.keyboard.type("held back\n")
    expect(learning.locator("#unlearned")).to_contain_text("needs the service's token")
    stand_in.mend()
    learning.get_by_label("Token").fill(service.token)
    learning.keyboard.press("Enter")
    expect(learning.get_by_role("status")).to_have_text("Learned that line.")
    assert store.learned() == ["held back"]


def test_a_line_past_the_limit_gets_a_lasting_notice(learning, store):
    learning.locator("textarea").fill("long " * 2001)
    learning.keyboard.press("Enter")
    finish(learning, "short")
    check_health(learning)
    expect(learning.locator("#unlearned")).to_contain_text("up to 10,000 characters")
    learning.get_by_role("button", name="Discard").click()
    expect(learning.locator("#unlearned")).to_be_hidden()
    assert store.learned() == ["short"]


def test_what_was_learned_is_listed_and_can_all_be_forgotten(page, store):
    phrases = [f"<b>phrase</b> {number}" for number in range(60)]
    store.learn("\n".join(phrases))
    page.get_by_text("What was learned").click()
    listed = page.locator("#learned-list li:visible")
    expect(listed).to_have_text(phrases[:9:-1])
    page.get_by_role("button", name="Show more").click()
    expect(listed).to_have_count(60)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Forget all").click()
    expect(page.locator("#learned-count")).to_have_text("Nothing has been learned.")
    assert store.learned() == []
