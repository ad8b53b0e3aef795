"""One file is replaced whole or not at all, by one run at a time."""

import errno
import gzip
import os

import pytest
from disk_faults import act_like_windows, contents, in_child, interruptions, limit_file_size, needs_fork, no_space

from modeling_pnma import PnmaError
from modeling_pnma.output.drafts import reserved
from modeling_pnma.output.files import open_binary_output, open_output, replacing

pytestmark = needs_fork


def write(path, text="new"):
    with open_output(path) as stream:
        stream.write(text)


def press_control_c():
    raise KeyboardInterrupt


@pytest.fixture
def path(tmp_path):
    (tmp_path / "out").write_text("old")
    return tmp_path / "out"


@pytest.mark.parametrize("interrupt", [lambda: os._exit(137), no_space, press_control_c], ids=["kill", "disk", "^C"])
def test_an_interruption_at_any_point_leaves_a_whole_file_and_the_next_run_tidies_up(path, interrupt):
    seen = set()
    for _ in interruptions(lambda: write(path), lambda: path.write_text("old"), interrupt):
        seen.add(path.read_text())
        write(path, "later")
        assert contents(path.parent) == {"out": b"later"}
    assert seen == {"old", "new"}


def test_a_full_disk_is_named_and_changes_nothing(path):
    def fill():
        limit_file_size(1000)
        with pytest.raises(PnmaError, match=r"cannot write .*out: File too large"):
            write(path, "x" * 2000)

    assert in_child(fill) == 0
    assert contents(path.parent) == {"out": b"old"}


@pytest.mark.parametrize("has_locks", [True, False])
def test_a_second_writer_is_refused_under_any_name(path, has_locks, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    def second():
        with pytest.raises(PnmaError, match="another run is writing"):
            write(path.with_name("link"), "second")

    if not has_locks:
        monkeypatch.setattr("fcntl.flock", no_locks)
    path.with_name("link").symlink_to(path)
    with open_output(path) as stream:
        stream.write("first")
        assert in_child(second) == 0
    assert contents(path.parent) == {"out": b"first", "link": b"first"}


def test_writers_that_wait_take_turns(path):
    path.write_text("0")
    children = []
    for _ in range(4):
        if pid := os.fork():
            children.append(pid)
            continue
        try:
            for _ in range(25):
                with replacing(path, wait=True) as draft:
                    draft.write_text(str(int(path.read_text()) + 1))
        finally:
            os._exit(0)
    for pid in children:
        os.waitpid(pid, 0)
    assert contents(path.parent) == {"out": b"100"}


def test_the_run_that_reserved_an_output_may_write_it(path):
    with reserved(path):
        write(path, "first")
        write(path, "second")
    assert contents(path.parent) == {"out": b"second"}


def test_no_open_file_is_deleted_or_replaced(path):
    assert in_child(lambda: (act_like_windows(), write(path))) == 0
    assert contents(path.parent) == {"out": b"new"}


def test_links_permissions_and_pipes_survive(path, tmp_path):
    link, pipe = tmp_path / "link", tmp_path / "pipe"
    path.chmod(0o640)
    link.symlink_to(path)
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(link)
        write(pipe)
        assert reader.read() == path.read_text() == "new"
    assert (link.is_symlink(), pipe.is_fifo(), path.stat().st_mode & 0o777) == (True, True, 0o640)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
@pytest.mark.parametrize(("mode", "expected"), [("ab", "old<new>"), ("wb", "<new>")])
def test_a_redirected_stream_is_written_where_it_stands(path, name, mode, expected):
    def redirected():
        with path.open(mode) as file:
            os.dup2(file.fileno(), 1)
        os.write(1, b"<")
        write(name)
        os.write(1, b">")

    assert in_child(redirected) == 0
    assert path.read_text() == expected


def test_bytes_gzip_and_the_longest_name(tmp_path):
    path = tmp_path / ("é" * 126 + ".gz")
    with open_binary_output(path) as stream:
        stream.write(b"\0\r\n")
    assert gzip.decompress(path.read_bytes()) == b"\0\r\n"


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "is a folder"), ("absent/out", "cannot write in the folder"), ("out", "is read-only")]
)
def test_an_impossible_output_is_refused_at_once(name, cause, path):
    path.chmod(0o444)
    with pytest.raises(PnmaError, match=cause), open_output(path.parent / name):
        pytest.fail("work began")
    assert contents(path.parent) == {"out": b"old"}
