import io
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from factsieve import Item, Library
from tests.services import app, command, program

CLAIM = "The Dunmore reservoir was poisoned with arsenic in March."
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--no-proxy-server"]

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # No name resolves, so the browser can reach nothing but the app.
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program("chromium"), args=[*OFFLINE, only_loopback])


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test on a script's error, a blocked asset or a request to another host."""
    problems, contexts = [], []

    def open_page(client, **options):
        contexts.append(browser.new_context(base_url=str(client.base_url), **options))
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda said: "Content Security" in said.text and problems.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(str(client.base_url)) or problems.append(sent.url))
        page.goto("/")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


def submit(page, text):
    page.goto("/")
    page.get_by_label("Text or link").fill(text)
    page.get_by_role("button", name="Check").click()
    expect(page).to_have_url(re.compile("/(checks|comparisons)/"))


@pytest.mark.parametrize("scripts", [True, False])
def test_check_then_review_and_the_repeat_is_answered_from_the_case(visit, scripts):
    post = f"The council met on Tuesday evening. {CLAIM}"
    with app() as client:
        page = visit(client, java_script_enabled=scripts)
        submit(page, post)
        expect(page.get_by_role("heading", level=1)).to_have_text("Unverified")
        expect(page.locator(".verdict")).to_contain_text("What is missing")

        page.get_by_role("navigation", name="Main").get_by_role("link", name="Review").click()
        page.get_by_role("link", name=post).click()
        if scripts:
            page.get_by_role("radio", name=CLAIM).check()
        else:
            page.get_by_role("textbox", name="The claim").fill(CLAIM)
        page.get_by_role("radio", name="False").check()
        page.get_by_label("Note").fill("The water was tested.")
        page.get_by_role("button", name="Save as a case").click()
        expect(page.get_by_text("The queue is clear")).to_be_visible()

        submit(page, post)
        expect(page.locator(".verdict.facts h1")).to_have_text("Fake")
        expect(page.locator(".claim.fake")).to_have_text(CLAIM)
        expect(page.locator(".quote")).to_contain_text("The water was tested.")
        result = page.url

        page.goto("/review/decided")
        page.get_by_text("Withdraw…").click()
        page.get_by_role("button", name="Withdraw", exact=True).click()
        expect(page.get_by_text("withdrawn by")).to_be_visible()
        page.goto(result)
        expect(page.get_by_text("Do not rely on this verdict")).to_be_visible()


def test_methods_side_by_side_and_by_keyboard(visit, model):
    with app(model) as client:
        page = visit(client)
        page.get_by_label("Facts only").check()
        page.get_by_label("Text or link").focus()
        page.keyboard.type("Shocking, the mayor in Old Town is hiding a miracle cure.")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".verdict h3")).to_have_text(["Fake", "Unverified"])
        expect(page.locator(".verdict.guess")).to_contain_text("No fact was checked")
        page.goto("/models")
        expect(page.get_by_role("img", name="Calibration")).to_be_visible()


def test_a_batch_and_an_error_that_loses_nothing(visit, model, posts, tmp_path):
    table = tmp_path / "posts.csv"
    table.write_text(posts.read_text().replace("text", "said", 1))
    with app(model) as client:
        page = visit(client)
        page.goto("/batches")
        page.get_by_label("Drop a table").set_input_files(table)
        page.get_by_role("button", name="Check every row").click()
        expect(page.get_by_role("alert")).to_contain_text("posts.csv has no text column")
        page.get_by_label("Text column").fill("said")
        page.get_by_role("button", name="Check every row").click()
        with page.expect_download(timeout=120_000) as download:
            page.get_by_role("link", name="Download CSV").click(timeout=120_000)
        assert len(download.value.path().read_text(encoding="utf-8").splitlines()) == 601
        page.locator(".excerpt").first.click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Fake")


def test_login_and_roles(visit, run, monkeypatch):
    for name, role in (("cy", "checker"), ("re", "reviewer")):
        monkeypatch.setattr("sys.stdin", io.StringIO("a long enough password\n"))
        run("user", "add", name, "--role", role)
    with app(accounts=True) as client:
        page = visit(client)
        for name, heading in (("cy", "Not allowed"), ("re", "Review")):
            page.goto("/review")
            page.get_by_label("Name").fill(name)
            page.get_by_label("Password").fill("not the password")
            page.keyboard.press("Enter")
            expect(page.get_by_role("alert")).to_contain_text("wrong")
            page.get_by_label("Password").fill("a long enough password")
            page.keyboard.press("Enter")
            expect(page.get_by_role("heading", level=1)).to_have_text(heading)
            expect(page.get_by_role("link", name="Review")).to_have_count((name == "re" and 1) or 0)
            page.get_by_role("button", name="Sign out").click()
            expect(page).to_have_url(re.compile("/login"))


def test_markup_and_script_links_stay_text_and_every_page_fits_a_phone(visit):
    text = f"The ferry sank on Monday {MARKUP}"
    hostile = {
        "title": MARKUP,
        "id": MARKUP,
        "publisher": MARKUP,
        "rating": MARKUP,
        "url": "javascript:document.title=1",
    }
    Library().add([Item(text=text, **hostile)], "case")
    with app() as client:
        body = {"text": text, "id": MARKUP, "url": " javascript:document.title=1"}
        checked = client.post("/api/v1/checks", json=body).json()["check_id"]
        client.post("/api/v1/reviews", json={"check_id": checked, "claim": MARKUP, "rating": "Satire", "note": MARKUP})
        client.post("/api/v1/checks", json={"text": f"The bridge fell down {MARKUP}"})
        batch = client.post("/api/v1/batches", files={"file": (f"{MARKUP}.txt", text)}).json()["id"]
        page = visit(client, viewport={"width": 360, "height": 700})
        pages = ["/", f"/checks/{checked}", f"/history?q={MARKUP}", "/review", f"/review/{checked}", "/review/decided"]
        for path in [*pages, "/review/activity", "/library", f"/batches/{batch}", f"/batches/{batch}/rows/1"]:
            page.goto(path)
            expect(page.locator("main")).to_contain_text(MARKUP)
            assert page.locator("main :is(img, script), [onerror], [href*='javascript:' i]").count() == 0, path
            assert page.locator("html").evaluate("page => page.scrollWidth") <= 360, path


def test_the_demo_opens_with_examples_and_leaves_the_home_alone(visit, home):
    with command("demo", "--serve", environment={"BROWSER": "true"}) as client:
        page = visit(client)
        page.get_by_role("link", name="65 million").click()
        expect(page.locator(".quote.refutes")).to_contain_text("6.5 million")
    assert not home.exists()
