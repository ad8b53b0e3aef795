import gzip
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from dataset_scripts import read_sentences
from dataset_scripts.corpora import CORPORA
from modeling_pnma.cli import main

SKELETON = """\
google/ewt/email/00/a.xml 0 0 [WORD] JJ (TOP(S(NP* - - (ARG0*
google/ewt/email/00/a.xml 0 1 [WORD] NNS *) - - *)
google/ewt/email/00/a.xml 0 2 [WORD] VBP (VP* nap nap.01 (V*)
google/ewt/email/00/a.xml 0 3 [WORD] RB * - - (ARGM-TMP*
google/ewt/email/00/a.xml 0 4 [WORD] RB *))) - - *)

google/ewt/email/00/a.xml 1 0 [WORD] UH (TOP*) - -
"""
TREES = """\
# text = Old cats nap often nowadays
1 Old old ADJ JJ _ 2 amod _ _
2 cats cat NOUN NNS Number=Plur 3 nsubj _ _
3 nap nap VERB VBP _ 0 root _ _
3.1 nap nap VERB VBP _ _ _ _ _
4-5 oftennowadays _ _ _ _ _ _ _ _
4 often often ADV RB _ 3 advmod _ _
5 nowadays nowadays ADV RB _ 3 advmod _ _

1 Oh oh INTJ UH _ 0 root _ _
2 dear dear INTJ UH _ 1 discourse _ _
""".replace(" ", "\t")
HEADS = """\
1 Old old old JJ JJ _ _ 2 2 amod amod _ _ _
2 cats cat cat NNS NNS _ _ 3 3 nsubj nsubj _ _ ARG0
3 nap nap nap VBP VBP _ _ 0 0 root root Y nap.01 _
4 often often often RB RB _ _ 3 3 advmod advmod _ _ ARGM-TMP
5 nowadays nowadays nowadays RB RB _ _ 3 3 advmod advmod _ _ ARGM-TMP

""".replace(" ", "\t")
FRAME_FILE = """<frameset><predicate lemma="nap"><roleset id="nap.01" name="doze"><example><text>Cats nap</text>
<propbank><rel relloc="1">nap</rel><arg type="ARG0" start="0" end="0">Cats</arg></propbank>
</example></roleset></predicate></frameset>"""


def tar_gz(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"top/{name}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
        for name in links:
            member = tarfile.TarInfo(f"top/{name}")
            member.type, member.linkname = tarfile.SYMTYPE, "../elsewhere"
            archive.addfile(member)
    return buffer.getvalue()


@pytest.fixture
def output(tmp_path):
    return tmp_path / "nested" / "data"


@pytest.fixture
def pnma_data(output, monkeypatch):
    """Runs the command against a loopback server that holds the given archives, one for each source."""
    served = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in served else 404)
            self.end_headers()
            self.wfile.write(served.get(self.path, b""))

    def run(corpus, archives, *options):
        served.clear()
        for source, archive in zip(CORPORA[corpus].repositories, archives, strict=False):
            served[f"/{source.name}/archive/{source.commit}.tar.gz"] = archive
        main(["data", corpus, "--output", str(output), "--mirror", f"http://127.0.0.1:{server.server_port}/", *options])

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield run
        server.shutdown()


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


def small_ewt(skeleton=SKELETON):
    treebank = {
        "not-to-release/file-lists/files.test": "email/a.xml.conllu\nemail/unannotated.xml.conllu\n",
        "not-to-release/sources/email/a.xml.conllu": TREES,
        "not-to-release/sources/email/unannotated.xml.conllu": TREES,
    }
    return [tar_gz({"data/google/ewt/email/00/a.xml.gold_skel": skeleton}), tar_gz(treebank)]


def test_a_small_ewt(pnma_data, output, capsys):
    pnma_data("ewt", small_ewt())
    assert files_in(output) == ["ewt/ewt-test.conll09", "ewt/ewt-test.gold_conll"]
    [sentence] = read_sentences(output / "ewt/ewt-test.gold_conll")
    assert [argument.text for argument in sentence.frames[0].arguments] == ["Old cats", "often nowadays"]
    assert (output / "ewt/ewt-test.conll09").read_text() == HEADS
    told = capsys.readouterr().out
    assert "roles or words: 1" in told and "differently: 1" in told and "CC BY-SA 4.0" in told


def test_a_document_with_another_number_of_sentences_is_not_joined(pnma_data, output):
    with pytest.raises(SystemExit, match="no sentence in common"):
        pnma_data("ewt", small_ewt(SKELETON.split("\n\n")[0]))
    assert not files_in(output)


def test_ewt_equals_the_reference(shared, pnma_data, output):
    sources = [shared / f"data/sources/{Path(source.name).name}.tar.gz" for source in CORPORA["ewt"].repositories]
    pnma_data("ewt", [source.read_bytes() for source in sources])
    for reference in (shared / "data/ewt").iterdir():
        expected = gzip.decompress(reference.read_bytes()) if reference.suffix == ".gz" else reference.read_bytes()
        assert (output / "ewt" / reference.name.removesuffix(".gz")).read_bytes().splitlines() == expected.splitlines()


@pytest.mark.parametrize("source", [*CORPORA["ewt"].repositories, *CORPORA["frames"].repositories])
def test_the_pinned_commits_are_those_of_the_reference(shared, source):
    name = Path(source.name).name
    with tarfile.open(shared / f"data/sources/{name}.tar.gz") as archive:
        assert archive.next().name.startswith(f"{name}-{source.commit}")


def test_frames(pnma_data, output):
    pnma_data("frames", [tar_gz({"frames/nap.xml": FRAME_FILE, "frames/README.txt": "", "other/x.xml": ""})])
    assert files_in(output) == ["frames-examples.jsonl", "frames/nap.xml"]
    [example] = read_sentences(output / "frames-examples.jsonl")
    assert (example.words, example.coverage, example.frames[0].roleset) == (["Cats", "nap"], "partial", "nap.01")


def test_names_and_links_in_an_archive_do_not_leave_the_folder(pnma_data, tmp_path):
    pnma_data("up", [tar_gz({"UP_German/de.conllu": "de", "../../../fi.conllu": "fi"}, links=["link.conllu"])])
    assert files_in(tmp_path) == ["nested/data/up/de.conllu", "nested/data/up/fi.conllu"]


def test_files_are_replaced_only_when_asked(pnma_data, output):
    pnma_data("up", [tar_gz({"de.conllu": "old"})])
    (output / "up/mine.conllu").write_text("mine")
    with pytest.raises(SystemExit, match=r"de\.conllu exists; pass --overwrite"):
        pnma_data("up", [tar_gz({"de.conllu": "new"})])
    assert (output / "up/de.conllu").read_text() == "old"
    pnma_data("up", [tar_gz({"de.conllu": "new"})], "--overwrite")
    assert [file.read_text() for file in sorted((output / "up").iterdir())] == ["new", "mine"]


@pytest.mark.parametrize(
    ("archives", "message"),
    [
        ([], "cannot download http://127.0.0.1.*404"),
        ([b"<html>Please sign in</html>"], "not a complete"),
        ([tar_gz({"de.conllu": "new"})[:-4]], "not a complete"),
        ([tar_gz({"README.md": ""})], r"holds no \*\.conllu"),
    ],
    ids=["absent", "no archive", "cut short", "another archive"],
)
def test_a_failed_download_changes_nothing(pnma_data, output, archives, message):
    pnma_data("up", [tar_gz({"de.conllu": "old"})])
    with pytest.raises(SystemExit, match=message):
        pnma_data("up", archives, "--overwrite")
    assert files_in(output) == ["up/de.conllu"]
    assert (output / "up/de.conllu").read_text() == "old"
