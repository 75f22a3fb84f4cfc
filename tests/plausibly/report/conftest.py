"""The report, opened from disk in real browsers."""

import csv
import io
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.plausibly.report.firefox import firefox

SETTLE = """async () => {
    do await new Promise((done) => setTimeout(done, 40));
    while (document.body.dataset.shown === undefined);
}"""
CLICK = """([selector, text]) =>
    [...document.querySelectorAll(selector)].find((node) => node.textContent.includes(text))
        .click()"""
FILL = """([name, value]) => {
    const box = Object.assign(document.getElementsByName(name)[0], { value });
    for (const kind of ["input", "change"]) box.dispatchEvent(new Event(kind));
}"""
# Keeps what the page would save, as not every browser under test may write files.
SAVE = """() => {
    let saved;
    URL.createObjectURL = (file) => { saved = file; return "blob:"; };
    HTMLAnchorElement.prototype.click = function () {
        document.body.dataset.saved = this.download;
        delete HTMLAnchorElement.prototype.click;
    };
    document.querySelector(".save").click();
    return saved.text();
}"""
BACK = """() => new Promise((done) => {
    addEventListener("hashchange", () => done(), { once: true });
    history.back();
})"""
# Opens each address in turn, and returns how many rows its list has.
COUNT = """async (addresses) => {
    const counts = [];
    for (const address of addresses) {
        location.hash = address;
        while (document.body.dataset.shown !== location.hash) await new Promise(setTimeout);
        counts.push(parseInt(document.querySelector(".found").textContent.replaceAll(",", "")));
    }
    return counts;
}"""


class Report:
    """A report in a browser."""

    def __init__(self, project, page):
        self.project, self.page = project, page
        self.path = project.folder / "report.html"

    def write(self, *options):
        self.project.ok("report", *options)
        return self.open("")

    def open(self, address):
        """Load it afresh, as a colleague would."""
        self.page.goto("about:blank")
        self.page.goto(self.path.as_uri() + address)
        return self.do("() => {}")

    def do(self, function, argument=None):
        self.page.evaluate(function, argument)
        self.page.evaluate(SETTLE)
        return self

    def go(self, address):
        return self.do("(address) => { location.hash = address; }", address)

    def back(self):
        return self.do(BACK)

    def count_rows(self, addresses):
        return self.page.evaluate(COUNT, addresses)

    def click(self, selector, text=""):
        return self.do(CLICK, [selector, text])

    def fill(self, name, value):
        return self.do(FILL, [name, value])

    def select(self, selector, of="node.textContent"):
        return self.page.evaluate(
            f"(all) => [...document.querySelectorAll(all)].map((node) => {of})", selector
        )

    def text(self, selector="main"):
        return self.select(selector, "node.innerText")[0].strip()

    def rows(self, table=".list"):
        return self.select(
            f"#view {table} tbody tr", "[...node.cells].map((cell) => cell.textContent)"
        )

    def saved(self):
        """Return the rows of the list's CSV file."""
        return list(csv.DictReader(io.StringIO(self.page.evaluate(SAVE), newline="")))

    @property
    def saved_name(self):
        return self.page.evaluate("() => document.body.dataset.saved")

    @property
    def verdicts(self):
        """The failed and missing checks that the open page shows."""
        return " ".join(self.select("#view .verdicts li"))

    @property
    def address(self):
        return self.page.evaluate("() => location.hash")

    @property
    def menu(self):
        return self.select("#menu a", "node.hash")

    @property
    def width(self):
        return self.page.evaluate("() => document.documentElement.scrollWidth")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


def without_preload():
    """Return the environment for a browser, which has an allocator of its own."""
    return {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}


# For a module only, since Playwright keeps an event loop running that Prefect's tests can't have.
@pytest.fixture(scope="module")
def _chromium():
    path = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, env=without_preload())


@pytest.fixture(scope="module")
def _firefox(tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    with firefox(program("firefox-esr", "firefox"), profile, without_preload()) as browser:
        yield browser


@pytest.fixture
def in_chromium(_chromium):
    with _chromium.new_page() as page:
        faults = []
        page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        yield page, faults


@pytest.fixture
def in_firefox(_firefox):
    with _firefox.new_page() as page:
        yield page, page.faults


@pytest.fixture
def report(project, request):
    """It must log no error, and ask for nothing but itself."""
    page, faults = request.getfixturevalue(f"in_{getattr(request, 'param', 'chromium')}")
    yield Report(project, page)
    assert faults == []


@pytest.fixture
def shown(project, demo, report):
    """The demo's report. Use it in the xdist group demo."""
    (project.folder / "demo.duckdb").rename(project.db)
    (project.folder / "demo-report.html").rename(report.path)
    return report.open("")


@pytest.fixture(scope="session")
def _pages():
    return {}


@pytest.fixture
def reported(made_once, report, _pages):
    """Opens the report of the warehouse that `make(project)` leaves, and makes each only once."""

    def show(make):
        made_once(make)
        if make not in _pages:
            _pages[make] = report.write().path.read_bytes()
        report.path.write_bytes(_pages[make])
        return report.open("")

    return show


in_both_browsers = pytest.mark.parametrize("report", ["chromium", "firefox"], indirect=True)


def column(project, query):
    return [value for (value,) in project.sql(query)]
