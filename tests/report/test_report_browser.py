import os

import pytest
from sample_history import worked
from world import NO_PYTHON

pytestmark = pytest.mark.browser

FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
HOSTILE = [
    "<script>document.title = 'ran'</script>",
    "</script></style></summary><img src=absent.png onerror=\"document.title = 'ran'\">",
    '" autofocus onfocus="document.title = 1" x="',
    "<a href=\"javascript:document.title = 'ran'\">here</a> [there](javascript:void(0))",
    "{{ 7 * 7 }} {% raw %} &lt;b&gt; <svg onload=document.title=1>",
]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ["SELF_IMPROVE_TEST_CHROMIUM"], args=FLAGS)


@pytest.fixture
def opened(browser, user):
    """Whatever a test does, the page must ask for nothing and log nothing."""
    file, requests, complaints, contexts = user.home / "report.html", [], [], []

    def open_it(*arguments, **options):
        user.run("report", file, *arguments)
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.goto(file.as_uri())
        page.complaints = complaints
        return page

    yield open_it
    for context in contexts:
        context.close()
    assert set(requests) == {file.as_uri()} and not complaints


def notes(user, *summaries, scope="global"):
    form = "## [LRN-20260101-{:03}] insight\n\n### Summary\n{}\n\n### Metadata\n- Scope: {}\n\n"
    user.write("LEARNINGS.md", "".join(form.format(at, text, scope) for at, text in enumerate(summaries, 1)))


def visible(page):
    return page.locator(".lesson:visible").count()


def test_hostile_text_stays_text(user, opened):
    notes(user, *HOSTILE, "Run safe\u202ehs.live now", scope=f"project:{HOSTILE[2]}")
    user.run("config", "auto_apply", "false")
    user.write("self-improve.md", f"</pre>{HOSTILE[0]}\n", user.rules.parent)
    user.fails(3, "python '<img src=absent.png>'", NO_PYTHON, "python3 '<img src=absent.png>'")
    user.run("reflect")
    page = opened("--all")
    text = page.locator("main").text_content()
    assert all(it in text for it in HOSTILE) and "safe[U+202E]hs.live" in text and "\u202e" not in text
    assert HOSTILE[0] in page.locator("pre").first.text_content()
    assert "<img src=absent.png>" in page.locator(".evidence").text_content()
    assert page.locator("script").count() == 1
    assert page.locator("img, [onfocus], [onload], [onerror], a:not([href^='#'])").count() == 0
    page.get_by_label("Scope").select_option(HOSTILE[2])
    assert visible(page) == 6 and page.title().startswith("All projects")


def test_the_policy_stops_a_script_that_got_in(opened):
    page = opened()
    with page.expect_console_message():
        page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran=1'}))")
    assert page.evaluate("window.ran") is None and "Content Security Policy" in page.complaints.pop()


def test_search_and_filters_reach_every_lesson(user, opened):
    notes(user, *(f"Service number{number}x has its own queue" for number in range(40)))
    user.stumbles(3)
    page = opened()
    assert visible(page) == 25
    page.get_by_role("button", name="Show more").click()
    assert visible(page) == 41
    for words, found in {"QUEUE number39x": 1, "app.py": 1, "queue": 25, "nowhere at all": 0}.items():
        page.get_by_role("searchbox").fill(words)
        assert visible(page) == found
    assert page.get_by_text("No lesson matches").is_visible() and page.get_by_role("status").inner_text() == "0 of 41"
    page.locator(".repeats a").click()
    assert page.locator(".lesson[open] .evidence").is_visible()
    page.get_by_label("Outcome").select_option("recurred")
    assert visible(page) == 1


@pytest.mark.parametrize("preferred", ["light", "dark"])
def test_the_theme_follows_the_system_until_the_keyboard_changes_it(opened, preferred):
    page = opened(color_scheme=preferred)

    def is_dark():
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert page.locator("#theme").get_attribute("aria-pressed") == str(int(red) < 128).lower()
        return int(red) < 128

    assert is_dark() == (preferred == "dark")
    for key in ["Tab"] * 4 + ["Enter"]:
        page.keyboard.press(key)
    assert is_dark() != (preferred == "dark")


def test_it_reads_without_javascript(user, opened):
    notes(user, *(f"Note {number}" for number in range(30)))
    worked(user, (60, 6), (60, 3))
    page = opened(java_script_enabled=False)
    assert visible(page) == 30 and page.get_by_role("img", name="Failures in 100 calls").is_visible()
    assert page.locator("button:visible, input:visible").count() == 0


def test_nothing_sticks_out_on_a_phone(user, opened):
    notes(user, f"See `{'very/long/' * 40}`", scope="project:" + "wide" * 30)
    worked(user, (60, 6), (60, 3))
    user.stumbles(2)
    page = opened("--all", viewport={"width": 340, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
