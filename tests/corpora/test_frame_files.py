import tarfile

import pytest

from dataset_scripts.frame_files import read_frame_files
from modeling_pnma.errors import PnmaError

TEXT = "She paid the loan off to sleep well"
PAID = '<rel relloc="1">paid</rel>'


def frame_file(*annotations, alias="pay_off"):
    examples = "".join(f"<example><text>{TEXT}</text><propbank>{xml}</propbank></example>" for xml in annotations)
    return f"""<frameset><predicate lemma="pay_off"><roleset id="pay_off.02" name="settle a debt">
        <aliases><alias pos="v">{alias}</alias><argalias arg="0" pos="n">payer</argalias></aliases>
        <roles><role n="0" f="PAG" descr="Debtor"/><role n="m" f="loc" descr="Counter"/></roles>
        {examples}</roleset></predicate></frameset>"""


@pytest.fixture
def read(tmp_path):
    def read(*annotations):
        (tmp_path / "pay.xml").write_text(frame_file(*annotations))
        return read_frame_files(tmp_path)["pay_off.02"]

    return read


def test_a_roleset_and_its_example(read, caplog):
    roleset = read(
        '<rel relloc="1 4">paid off</rel><arg type="ARGM-PNC" start="5" end="7">to sleep well</arg>'
        '<arg type="ARG1" start="2" end="3">the loan</arg>'
    )
    assert (roleset.name, roleset.aliases) == ("settle a debt", [("pay_off", "v")])
    assert roleset.roles == {"ARG0": "Debtor", "ARGM-LOC": "Counter"}
    [example] = roleset.examples
    [frame] = example.frames
    assert (example.words, example.coverage) == (TEXT.split(), "partial")
    assert (frame.predicate, frame.predicate_words, frame.lemma, frame.roleset) == (1, None, "pay", "pay_off.02")
    roles = [(argument.role, argument.text) for argument in frame.arguments]
    assert roles == [("ARG1", "the loan"), ("C-V", "off"), ("ARGM-PRP", "to sleep well")]
    assert not caplog.messages


def test_the_predicate_is_the_word_that_resembles_the_lemma(tmp_path):
    xml = frame_file('<rel relloc="5 6">to sleep</rel>').replace("pay_off.02", "sleep.01")
    (tmp_path / "sleep.xml").write_text(xml)
    [frame] = read_frame_files(tmp_path)["sleep.01"].examples[0].frames
    assert (frame.predicate, frame.predicate_words) == (6, (5, 7))


@pytest.mark.parametrize(
    "annotation",
    [
        "",
        '<rel relloc="?"/>',
        '<rel relloc="2">paid</rel>',
        '<rel relloc="-1">well</rel>',
        '<rel relloc="8">well</rel>',
        PAID + '<arg type="ARG1" start="3" end="4">the loan</arg>',
        PAID + '<arg type="ARG1" start="?" end="?">the loan</arg>',
        PAID + '<arg type="ARG1">the loan</arg>',
        PAID + '<arg type="ARG0" start="0" end="1">She paid</arg>',
    ],
)
def test_an_unusable_example_is_skipped_and_reported(read, caplog, annotation):
    assert len(read(PAID, annotation).examples) == 1
    assert "skipped 1 example" in caplog.text


def test_an_archive_with_a_malformed_file_and_a_repeated_roleset(tmp_path, caplog):
    folder = tmp_path / "frames"
    folder.mkdir()
    (folder / "pay.xml").write_text(frame_file(PAID))
    (folder / "payoff.xml").write_text(frame_file(PAID, alias="payoff"))
    (folder / "torn.xml").write_text("<frameset>\n</roleset>")
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(folder, "top/frames")
    rolesets = read_frame_files(tmp_path / "all.tar.gz")
    [message] = caplog.messages
    assert "torn.xml:2" in message
    assert rolesets == read_frame_files(folder)
    assert rolesets["pay_off.02"].aliases == [("pay_off", "v"), ("payoff", "v")]


def test_paths_without_frame_files(tmp_path):
    with pytest.raises(PnmaError, match="holds no PropBank frame file"):
        read_frame_files(tmp_path)
    (tmp_path / "notes.txt").write_text("no archive")
    with pytest.raises(PnmaError, match=r"notes\.txt: not a complete"):
        read_frame_files(tmp_path / "notes.txt")


def test_the_published_frames(shared):
    rolesets = read_frame_files(shared / "data/sources/propbank-frames.tar.gz")
    assert rolesets["sell.01"].roles["ARG0"] == "Seller"
    assert len(rolesets) == pytest.approx(11_200, abs=50)
    # 23,071 examples have matching offsets, and a few of those overlap.
    assert 23_000 < sum(len(roleset.examples) for roleset in rolesets.values()) <= 23_071
