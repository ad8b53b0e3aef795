"""The page in a real Chromium."""

import copy
import re
import shutil
import signal
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import LESSON, client_of, server_process, serving

from modeling_pnma import load

TEXT = "Kim sold the boat.\nPat sold the boat.\nThe baker painted a red kettle today."
MARKUP = '<img/src=x/onerror=document.title=1>"><script>document.title=1</script>'
PATIENCE = 60_000
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*FLAGS.split(), "--disable-sync"])


@contextmanager
def opened(browser, url, **options):
    """A page that must end without a script's error, a breach of its policy or a request to another host."""
    page, faults, url = browser.new_page(**options), [], str(url)
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: url in request.url or faults.append(request.url))
    try:
        page.goto(url)
        yield page
    finally:
        page.close()
    assert faults == []


@pytest.fixture
def client(model, tmp_path):
    with serving(copy.deepcopy(model), tmp_path / "lessons") as client:
        yield client


def button(place, name):
    return place.get_by_role("button", name=name)


def word(page, text):
    return page.get_by_role("listbox").get_by_role("option", name=text, exact=True)


def label(page, text=TEXT):
    page.get_by_label("Text to label").fill(text)
    page.get_by_role("button", name="Label", exact=True).click()
    expect(page.locator("#sentences .card")).to_have_count(len(text.splitlines()))


def expect_roles(page, number, roles):
    expect(page.locator("#sentences .card").nth(number).locator("dt .pnma-role")).to_have_text(roles)


def taught(page, client):
    """Teaches what the editor shows, and returns the server's lessons in brackets."""
    button(page, re.compile("^Teach")).click()
    expect(page.get_by_role("heading", name="Taught and saved")).to_be_visible()
    expect(page.locator("fieldset:disabled")).to_have_count(0)
    return client.get("/lessons/download").text.strip().splitlines()


def test_a_correction_carries_over_outlasts_a_kill_and_is_undone(browser, adapted, tmp_path):
    command = ["--model", adapted, "--lessons", tmp_path / "lessons", "--port", 0]
    with server_process(*command) as server, opened(browser, server.url) as page:
        expect(page.get_by_text("No text yet")).to_be_visible()
        label(page)
        expect_roles(page, 1, ["ARG0", "ARG1"])
        button(page, "Edit").first.click()
        word(page, "the").click()
        word(page, "boat").click()
        button(page, "when").click()
        button(page, "Teach the correction").click()
        changes = page.get_by_role("region", name="What changed")
        expect(changes).to_contain_text("1 other sentence of the open text changed")
        expect(changes).to_contain_text("Pat sold the boat.")
        expect_roles(page, 0, ["ARG0", "ARGM-TMP"])
        expect_roles(page, 1, ["ARG0", "ARGM-TMP"])
        expect_roles(page, 2, ["ARG0", "ARG1", "ARGM-TMP"])
        server.kill()
        server.wait()
        page.get_by_role("tab", name="Lessons").click()
        expect(page.get_by_role("alert")).to_contain_text("the server cannot be reached")
    assert len(load(tmp_path / "lessons").lessons) == 1

    with server_process(*command, PNMA_TOKEN="open-sesame") as server, opened(browser, server.url) as page:
        page.get_by_label("needs its token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("not this server's token")
        page.get_by_label("needs its token").fill("open-sesame")
        page.keyboard.press("Enter")
        label(page)
        expect_roles(page, 1, ["ARG0", "ARGM-TMP"])
        page.get_by_role("tab", name="Lessons").click()
        with page.expect_download() as download:
            button(page, "Download").click()
        assert download.value.path().read_text().strip() == "[ARG0: Kim] [V sell.01: sold] [ARGM-TMP: the boat] ."
        button(page, "Remove").click()
        expect(page.get_by_text("No lessons yet")).to_be_visible()
        expect_roles(page, 0, ["ARG0", "ARG1"])
        expect_roles(page, 1, ["ARG0", "ARG1"])

        # Reading this record gives a warning that quotes it, and reading the next fails.
        arguments = [{"role": "ARG0", "words": [0, 1], "text": "confidential"}]
        edited = {"words": ["Kim", "sold", "confidential"], "frames": [{"predicate": 1, "arguments": arguments}]}
        with client_of(server.url) as client:
            client.headers["Authorization"] = "Bearer open-sesame"
            assert client.post("/view", json={"sentences": [edited, "confidential"]}).status_code == 422
        server.send_signal(signal.SIGTERM)
        assert (server.stdout.read(), server.wait()) == ("", 0)
    assert len(load(tmp_path / "lessons").lessons) == 0


def test_the_keyboard_alone_is_enough(browser, client):
    def tab_to(control):
        control.wait_for()
        for _ in range(30):
            if control.evaluate("node => node === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail("the Tab key does not reach the control")

    with opened(browser, client.base_url) as page:
        tab_to(page.get_by_label("Text to label"))
        page.keyboard.type("The baker painted a red kettle today.")
        page.keyboard.press("Control+Enter")
        tab_to(button(page, "a red kettle"))
        page.keyboard.press("Enter")
        expect(page.locator(".examples li")).to_contain_text(["ARG1"] * 3)
        tab_to(button(page, "Edit"))
        for key in ["Enter", "ArrowRight", "ArrowRight", "Space", "Shift+ArrowRight"]:
            page.keyboard.press(key)
        tab_to(button(page, "is affected"))
        page.keyboard.press("Enter")
        tab_to(button(page, "Teach the correction"))
        page.keyboard.press("Enter")
        expect(page.get_by_role("region", name="What changed")).to_be_focused()
        assert "[V paint.01: painted] a [ARG1: red kettle] [ARGM-TMP: today]" in client.get("/lessons/download").text
        tab_to(button(page, "Undo"))
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Undone")).to_be_visible()
        assert client.get("/lessons").json()["lessons"] == []


def test_senses_roles_and_predicates_are_edited_and_one_step_is_undone(browser, client):
    with opened(browser, client.base_url) as page:
        label(page, "Kim turned the offer and Pat painted the boat today.")
        button(page, "Edit").click()
        page.get_by_role("button", name="turned", exact=True).click()
        page.get_by_text("Change", exact=True).click()
        page.get_by_role("radio", name="turn_down.02").check()
        page.get_by_label("Role of Kim").select_option("ARG1")
        first = "[ARG1: Kim] [V turn_down.02: turned] [ARG0: the offer] and Pat painted the boat today ."
        assert taught(page, client) == [first]

        button(page, "Edit").click()
        page.get_by_role("button", name="painted", exact=True).click()
        button(page, "is not a predicate").click()
        word(page, "offer").click()
        button(page, "a predicate of its own").click()
        expect(page.locator(".word.predicate")).to_have_text("offer")
        while button(page, "Remove").count():
            button(page, "Remove").first.click()
        word(page, "Pat").drag_to(word(page, "painted"))
        page.once("dialog", lambda dialog: dialog.accept("dose"))
        page.get_by_label("Another role").select_option(label="a role of your own…")
        word(page, "today").click()
        button(page, "Move to selection").click()
        kept, added, dropped = taught(page, client)
        assert (kept, dropped) == (first, "Kim turned the offer and Pat [not V: painted] the boat today .")
        assert re.fullmatch(r"Kim turned the \[V \S+: offer\] and Pat painted the boat \[ARGM-DOSE: today\] \.", added)

        button(page, "Undo").click()
        expect(page.get_by_role("heading", name="Undone")).to_be_visible()
        assert client.get("/lessons/download").text.strip() == first


def test_a_sentence_gets_its_first_predicate_from_a_model_that_finds_none(browser, client):
    client.worker.model.predicate_finder = None
    with opened(browser, client.base_url) as page:
        label(page, "Kim sold the boat.")
        button(page, "Edit").click()
        word(page, "sold").click()
        button(page, "a predicate of its own").click()
        expect(page.locator(".word.predicate")).to_have_text("sold")
        assert taught(page, client) == ["[ARG0: Kim] [V: sold] [ARG1: the boat] ."]
        expect_roles(page, 0, ["ARG0", "ARG1"])


def test_a_file_is_reviewed_by_touch_on_a_phone(browser, client):
    texts = ["Kim sold the boat .", "today boat wanted sold Pat the .", f"Pat painted {'w' * 80} ."]
    given = [{"words": text.split()} for text in texts]
    doubts = client.post("/review", json={"sentences": given}).json()["doubts"]
    table = "id,text\n" + "".join(f"{number},{text}\n" for number, text in enumerate(texts))
    phone = {"viewport": {"width": 320, "height": 640}, "has_touch": True}
    with opened(browser, client.base_url, **phone) as page:
        with page.expect_file_chooser() as chooser:
            button(page, "Open a file").tap()
        chooser.value.set_files({"name": "notes.csv", "mimeType": "text/csv", "buffer": table.encode()})
        expect(page.get_by_text("notes.csv, record 2 · id: 2")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        page.get_by_role("tab", name="Review").tap()
        for number, doubt in enumerate(doubts, start=1):
            expect(page.get_by_role("heading", name=f"Frame {number} of {len(doubts)}")).to_be_visible()
            expect(page.locator(".word")).to_have_text(doubt["sentence"]["words"])
            expect(page.locator(".word").nth(doubt["predicate"])).to_have_class(re.compile("predicate|dropped"))
            page.locator(".word").last.tap()
            assert page.evaluate("document.documentElement.scrollWidth") <= 320
            button(page, "Teach that this is right" if number == 1 else "Skip").tap()
        expect(page.get_by_text("That was the last frame")).to_be_visible()
        (lesson,) = client.get("/lessons").json()["lessons"]
        assert lesson["sentence"]["words"] == doubts[0]["sentence"]["words"]


def test_markup_stays_text_everywhere(browser, client):
    lines = "".join(f'{{"words": {[who, "sold", MARKUP, "."]!r}}}\n' for who in ("Kim", "Pat"))
    lines = lines.replace('">', '\\">').replace("'", '"')
    with opened(browser, client.base_url) as page:
        expect(page.get_by_text("No text yet")).to_be_visible()
        page.locator("#file").set_input_files({"name": "<b>.jsonl", "mimeType": "text/plain", "buffer": lines.encode()})
        button(page, "Edit").first.click()
        word(page, MARKUP).click()
        page.once("dialog", lambda dialog: dialog.accept("<img/src=x>"))
        page.get_by_label("Another role").select_option(label="a role of your own…")
        taught(page, client)
        expect(page.get_by_role("region", name="What changed")).to_contain_text(MARKUP)
        button(page, MARKUP).first.click()
        expect(page.locator(".examples li").first).to_contain_text(MARKUP)
        page.get_by_role("tab", name="Lessons").click()
        expect(page.locator("#lessons .card")).to_contain_text(MARKUP)
        assert (page.title(), page.locator("body img, body script").count()) == ("PNMA: semantic roles", 0)


def test_a_server_without_a_folder_says_why_and_has_its_reference(browser, model):
    taught_model = copy.deepcopy(model)
    taught_model.teach([LESSON])
    with serving(taught_model, max_body=5000) as client, opened(browser, client.base_url) as page:
        expect(page.get_by_text("pnma serve --lessons DIR")).to_be_visible()
        label(page)
        page.get_by_role("tab", name="Review").click()
        expect(page.get_by_role("heading", name="Frame 1 of")).to_be_visible()
        page.get_by_role("tab", name="Lessons").click()
        expect(page.get_by_text("A sentence whose words are not stored")).to_be_visible()
        assert page.locator("button", has_text=re.compile("Edit|Teach|Remove")).count() == 0
        page.get_by_label("Text to label").fill("bread " * 1000)
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("alert")).to_contain_text("larger than the 5,000 bytes")
        page.get_by_role("link", name="API").click()
        expect(page.get_by_text("/label/words")).to_be_visible()
