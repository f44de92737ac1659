import os
import shutil

import pytest

from page.viewing import Viewer

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
WINDOW = {"width": 1366, "height": 768}


def lacking(cure):
    (pytest.fail if os.environ.get("INTEROP_PROF_TEST_NEEDS_BROWSER") else pytest.skip)(cure)


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, which other tests should not inherit."""
    if not (chromium := shutil.which("chromium")):
        lacking("needs `chromium` on PATH; on Debian, `apt-get install chromium`")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        lacking("needs Playwright; `make test` installs it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


class Tab:
    """A browser's tab, with all that its pages asked for and complained of."""

    def __init__(self, browser, **options):
        self.page = page = browser.new_context(viewport=WINDOW, offline=True, **options).new_page()
        self.opened, self.requested, self.complaints = set(), set(), []
        self.scheme = options.get("color_scheme", "light")
        page.set_default_timeout(15_000)
        page.on("request", lambda request: self.requested.add(request.url.partition("#")[0]))
        page.on("console", lambda message: self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(error.stack))
        page.on("dialog", lambda dialog: (self.complaints.append(dialog.message), dialog.dismiss()))

    def open(self, file, fragment):
        self.opened.add(file.as_uri())
        self.page.set_viewport_size(WINDOW)
        self.page.emulate_media(color_scheme=self.scheme)
        self.page.goto("about:blank")  # Or a change of fragment alone would keep the last test's page.
        self.page.goto(file.as_uri() + fragment)
        self.page.wait_for_selector("main")
        return Viewer(self.page)

    def faults(self):
        found, self.complaints = [*self.requested ^ self.opened, *self.complaints], []
        self.opened, self.requested = set(), set()
        return found


@pytest.fixture(scope="module")
def shared_tab(browser):
    """Opening a tab takes longer than most tests do."""
    return Tab(browser)


@pytest.fixture
def show(browser, shared_tab):
    """Opens a page. Every test fails if its page asks for anything else, or complains."""
    tabs = []

    def open_page(file, fragment="", **options):
        tabs.append(Tab(browser, **options) if options or shared_tab in tabs else shared_tab)
        return tabs[-1].open(file, fragment)

    yield open_page
    faults = [fault for tab in tabs for fault in tab.faults()]
    for tab in tabs:
        if tab is not shared_tab:
            tab.page.context.close()
    assert faults == []
