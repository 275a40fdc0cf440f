"""One service, one stand-in and one of each browser serve all these tests."""

import pytest
from playwright.sync_api import expect

from tests.page.firefox import firefox
from tests.page.stand_in import standing_in
from tests.page.steps import visit
from tests.serving import CORPUS, chromium, make_store, serving

expect.set_options(timeout=30_000)

PROSE = (
    "We the people of the United States.\n" * 6
    + "Our family farms feed our nation and its future.\n" * 3
    + "The President and Congress receive a long-term plan.\n" * 3
    + "We must work.\nI don't know the peoples.\n"
)


@pytest.fixture(scope="package")
def site():
    """Another origin, which the service allows."""
    with standing_in(None) as site:
        yield site


@pytest.fixture(scope="package")
def service(tmp_path_factory, site):
    store = make_store(tmp_path_factory.mktemp("page"), CORPUS + PROSE)
    with serving(store, "--allow-origin", site.url) as service:
        yield service


@pytest.fixture(scope="package")
def shared_stand_in(service):
    with standing_in(service) as stand_in:
        yield stand_in


@pytest.fixture
def stand_in(shared_stand_in):
    yield shared_stand_in
    shared_stand_in.reset()


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def context(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        yield context


@pytest.fixture
def blank(context):
    """A new tab, in which no script may fail."""
    with context.new_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


@pytest.fixture
def page(blank, stand_in, service):
    """The service's page, with the token, by way of the stand-in."""
    return visit(blank, stand_in.url, service.token)


@pytest.fixture(scope="package", params=["chromium", "firefox"])
def tab(request, tmp_path_factory):
    """One tab in each browser, for the editing tests."""
    if request.param == "firefox":
        with firefox(tmp_path_factory.mktemp("firefox")) as tab:
            yield tab
    else:
        with request.getfixturevalue("context").new_page() as page:
            yield page
