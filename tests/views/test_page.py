"""The HTML page and the notebook's view."""

import copy
import html
import itertools
import json
import os
import pickle
import re
import shutil
import subprocess
from collections import Counter

import pytest

from modeling_pnma import Argument, Frame, Sentence
from modeling_pnma.records import Origin
from modeling_pnma.views import summary
from modeling_pnma.views.notebook import SentenceList
from modeling_pnma.views.page import html_page

MARKUP = '"><img src=x onerror="document.title=1"><script>document.title=1</script>&amp;'


def clause(agent, verb, patient):
    frame = Frame(1, f"{verb}.01", [Argument("ARG0", (0, 1)), Argument("ARG1", (2, 3))])
    return Sentence([agent, verb, patient], [frame])


def report():
    said = Frame(1, "say.01", [Argument("ARG0", (0, 1), 0.987, "sayer"), Argument("ARG1", (2, 8))])
    arguments = [Argument("ARG0", (2, 4), head=3), Argument("ARG1", (6, 7)), Argument("ARGM-TMP", (7, 8))]
    frames = [said, Frame(4, "have.01"), Frame(5, "sell.01", arguments)]
    origin = Origin("news.csv", 2, "csv", {"id": "x007"}, 0)
    return Sentence(["Kim", "said", "the", "baker", "has", "sold", "bread", "today"], frames, origin=origin)


def heads():
    roles = [("A0", 0), ("A1", 0), ("AM-TMP", 1), ("A2", 2), ("A1", 4), ("AM-MNR", 5)]
    arguments = [Argument(role, (word, word + 1), 0.9) for role, word in roles]
    return Sentence(["面包师傅", "I", "WWWWWWWWWWWWWWWW", "a", "🙂", "."], [Frame(2, None, arguments)], "heads")


def made_of(text, style="spans"):
    frame = Frame(1, text, [Argument(text, (0, 1), 0.5, text), Argument("A0", (2, 3)), Argument("A1", (3, 4))])
    return Sentence([text] * 4, [frame], style, origin=Origin(text, 1, "csv", {text: text}, 0), notice=text)


def test_the_page_streams_and_names_no_other_host():
    assert "baker" in "".join(itertools.islice(html_page(itertools.repeat(report())), 6))
    assert not re.search(r"https?:|\bsrc=|@import|url\(", "".join(html_page([report(), heads()] * 5)))


def test_the_summary_counts_as_a_plain_count_would_and_stays_small(monkeypatch):
    monkeypatch.setattr(summary, "_MOST_PATTERNS", 100)
    counter, triples = summary.EventSummary(), []
    for number in range(900):
        triples.append(("we", "pay", "rent") if number % 3 == 0 else (f"a{number}", f"v{number % 2}", f"p{number}"))
        counter.add(clause(*triples[-1]))
        assert len(counter.counts) <= 100
    assert counter.counts["we", "pay", "rent"] == Counter(triples)["we", "pay", "rent"] == 300
    assert counter.counts[None, "v1", None] == sum(verb == "v1" for _, verb, _ in triples)
    assert "too low" in counter.html() and "<section" not in "".join(html_page([report()]))


def test_the_notebooks_list_is_a_list():
    plain = [report(), heads()] * 30
    drawn = SentenceList(plain)
    assert isinstance(drawn, list) and drawn == plain and repr(drawn) == repr(plain) and drawn[1] is plain[1]
    assert pickle.loads(pickle.dumps(drawn)) == copy.deepcopy(drawn) == plain
    assert drawn._repr_html_().count('class="pnma-text"') == 50 and "10 more" in drawn._repr_html_()
    assert drawn[50:]._repr_html_().count('class="pnma-text"') == 10 and "<script" not in drawn._repr_html_()
    assert SentenceList()._repr_html_() is SentenceList([1])._repr_html_() is None


MEASURE = """<script type="module">
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const [spans, arcs, ...others] = all(".pnma");
const box = element => element.getBoundingClientRect().toJSON();
for (const sentence of all(".pnma")) sentence.style.contentVisibility = "visible";
const look = () => ({
  frames: all(".pnma-frame", spans).filter(frame => frame.checkVisibility()).map(frame => frame.innerText),
  tinted: all(".pnma-text span", spans).filter(span => getComputedStyle(span).backgroundColor != "rgba(0, 0, 0, 0)")
    .map(span => span.textContent).join(""),
});
const seen = {
  title: document.title,
  active: all("img, script").length,
  hostile: others.slice(0, 2).map(sentence => sentence.textContent),
  text: spans.firstChild.textContent,
  choices: all("label", spans).map(label => label.textContent),
  first: look(),
  picture: box(arcs.querySelector("svg")),
  words: all("svg > text", arcs).map(box),
  labels: all("g > text", arcs).map(label => label.textContent),
  arcs: all("path", arcs).map(box),
  sideways: document.documentElement.scrollWidth > innerWidth,
};
all("label", spans)[1].click();
seen.second = look();
const [search, role, reset] = document.getElementById("filter").children;
const shown = () => all(".pnma").filter(one => one.checkVisibility()).map(one => one.firstChild.textContent);
const filtered = (words, where) => {
  [search.value, role.value] = [words, where];
  role.dispatchEvent(new Event("change"));
  return shown();
};
seen.filtered = [filtered("KIM", ""), filtered("x007", ""), filtered("kim", "ARG1"), filtered("say", "V")];
seen.afterFilter = look();
reset.click();
document.querySelector('.triples [data-agent="pat"]').click();
seen.summarised = shown();
document.body.textContent = JSON.stringify(seen);
</script>"""


def test_page_in_a_browser(tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("chromium is not on PATH")
    page = tmp_path / "page.html"
    shown = [report(), heads(), made_of(MARKUP), made_of(MARKUP, "heads"), made_of("x" * 500), made_of('"><img>')]
    shown += [clause("Pat", "pay", "Kim"), clause("pat", "pay", "kim"), clause("Pat", "pay", "rent")]
    page.write_text("".join(html_page(shown)) + MEASURE, encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    flags += ["--window-size=500,900"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    dom = subprocess.run([chromium, *flags, page.as_uri()], capture_output=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<body[^>]*>(.*)</body>", dom.decode(), re.DOTALL)[1]))

    assert (seen["title"], seen["active"], seen["sideways"]) == ("Semantic roles", 2, False)
    assert all(MARKUP in text for text in seen["hostile"])
    text = "Kim said the baker has sold bread today"
    assert (seen["text"], seen["choices"]) == (text, ["said", "sold"])
    assert (
        seen["first"]
        == seen["afterFilter"]
        == {
            "frames": ["say.01\nsayer ARG0\nKim 0.99\nwho or what is affected ARG1\nthe baker has sold bread today"],
            "tinted": "Kimthe baker has sold bread today",
        }
    )
    assert seen["second"]["tinted"] == "the bakerbreadtoday" and "when ARGM-TMP" in seen["second"]["frames"][0]
    paid = ["Pat pay Kim", "pat pay kim"]
    assert seen["filtered"] == [[text, *paid], [text], paid, [text]] and seen["summarised"] == paid

    assert seen["labels"] == ["A0 A1", "AM-TMP", "V A2", "A1", "AM-MNR"]
    assert all(left["right"] < right["left"] for left, right in itertools.pairwise(seen["words"]))
    centres = [(word["left"] + word["right"]) / 2 for word in seen["words"]]
    for arc, head in zip(seen["arcs"], [0, 1, 4, 5], strict=True):
        assert [arc["left"], arc["right"]] == pytest.approx(sorted([centres[2], centres[head]]), abs=6)
        assert arc["top"] >= seen["picture"]["top"]
