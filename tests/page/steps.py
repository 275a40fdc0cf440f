"""What a user does on the service's own page, and what they see there."""

from playwright.sync_api import expect


def visit(page, url, token=None):
    page.goto(f"{url}/#token={token}" if token else url)
    expect(page.locator("#about")).to_contain_text("-grams")
    if token:
        expect(page.get_by_label("Learn as I type")).to_be_enabled()
    return page


def offered(page):
    return page.locator(".ngramdb-bar bdi:visible")


def write(page, text, first):
    page.locator("textarea").fill(text)
    expect(offered(page).first).to_have_text(first)


def type_keys(page, text):
    """Playwright would insert a tab character, and not press the key."""
    for at, piece in enumerate(text.split("\t")):
        if at:
            page.keyboard.press("Tab")
        page.keyboard.type(piece)


def holds(page, text):
    expect(page.locator("textarea")).to_have_value(text)


def check_health(page):
    """The page looks at the service when its tab is shown, which spares a test the wait for its next look."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
