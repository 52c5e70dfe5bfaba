"""Windows denies renames and deletes while another program has a file open. Here those denials are simulated."""

import os
from pathlib import Path

import pytest

from self_improve.store.disk import files, locks, places
from self_improve.store.problem import Busy
from self_improve.store.state import faults


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    monkeypatch.setattr(files, "_WINDOWS", True)
    monkeypatch.setattr(files, "_PAUSES", (0,) * len(files._PAUSES))


@pytest.fixture
def hold(monkeypatch):
    def hold(owner, name, file, times=1000, meanwhile=lambda: None):
        real, denials = getattr(owner, name), iter(range(times))

        def denied(*arguments, **options):
            if file.name in (Path(it).name for it in arguments[:2]) and next(denials, None) is not None:
                meanwhile()
                raise PermissionError(13, "The process cannot access the file", str(file))
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, denied)
        return lambda: monkeypatch.setattr(owner, name, real)

    return hold


@pytest.fixture
def file(tmp_path):
    (tmp_path / "ERRORS.md").write_bytes(b"old\n")
    return tmp_path / "ERRORS.md"


@pytest.mark.parametrize("owner, name", [(os, "replace"), (Path, "read_bytes")])
def test_a_write_outwaits_a_virus_scanner(file, hold, owner, name):
    hold(owner, name, file, times=3)
    assert files.edit(file, lambda text: text + "new\n")
    assert file.read_bytes() == b"old\nnew\n"


def test_a_file_that_stays_open_is_named_and_unharmed(file, hold):
    hold(os, "replace", file)
    with pytest.raises(Busy, match=r"ERRORS\.md is open in another program"):
        files.write(file, b"new\n")
    assert file.read_bytes() == b"old\n"
    assert os.listdir(file.parent) == [file.name]


def test_what_the_editor_saves_during_the_wait_is_kept(file, hold):
    hold(os, "replace", file, times=1, meanwhile=lambda: file.write_bytes(b"saved\n"))
    files.edit(file, lambda text: text + "new\n")
    assert file.read_bytes() == b"saved\nnew\n"


def test_elsewhere_a_denial_is_final(file, hold, monkeypatch):
    monkeypatch.setattr(files, "_WINDOWS", False)
    hold(os, "replace", file, times=1)
    with pytest.raises(PermissionError):
        files.write(file, b"new\n")


def test_a_lock_that_cannot_be_deleted_fails_no_write_and_blocks_no_later_one(tmp_path, hold):
    lock = tmp_path / ".drain.lock"
    close = hold(Path, "unlink", lock)
    with locks.workspace(tmp_path, attempts=1):
        pass
    assert lock.exists()
    close()
    hold(Path, "unlink", lock, times=2)
    with locks.workspace(tmp_path, attempts=1):
        assert lock.exists()
    assert os.listdir(tmp_path) == []


def test_a_stale_lock_is_broken_once_its_reader_lets_go(tmp_path, hold):
    lock = tmp_path / ".drain.lock"
    lock.touch()
    os.utime(lock, (0, 0))
    hold(Path, "replace", lock, times=2)
    with locks.workspace(tmp_path, attempts=1):
        assert b"self-improve" in lock.read_bytes()


def test_a_fault_is_logged_although_the_log_cannot_be_rotated(hold):
    places.write_private(places.state("faults.jsonl"), "\n" * 200_000)
    hold(os, "replace", Path("faults.jsonl"))
    faults.log("prompt", "it broke")
    assert [message for _, _, message in faults.since(0)] == ["it broke"]
