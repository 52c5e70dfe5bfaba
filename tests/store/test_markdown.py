"""Files as people really leave them."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_entries import CLEAN

from self_improve.store.entries import drafts, edits, manual, markdown
from self_improve.store.entries.workspace import FILES, Workspace

SAMPLE = "## [ERR-YYYYMMDD-XXX] name\n**Status**: pending | resolved\n\n"
VARIANTS = {
    "clean": CLEAN.encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "no last newline": CLEAN.rstrip().encode(),
    "trailing blanks": CLEAN.replace("\n", "  \n").encode(),
    "title and sample": f"# Errors\n\n{SAMPLE}{CLEAN}".encode(),
    "fenced heading": CLEAN.replace("---", "### Error\n```\n## [ERR-20260101-009] no\n**Status**: x\n```").encode(),
    "colon inside": CLEAN.replace("**: resolved", ":** ✅ Fixed").replace("**: ", ":** ").encode(),
    "no-break spaces": CLEAN.replace("# ", "#\xa0").encode(),
    "not UTF-8": b"caf\xe9\n" + CLEAN.encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_like_a_clean_file_and_is_edited_losslessly(user, variant):
    file = user.write("ERRORS.md", VARIANTS[variant])
    assert [(one["id"], one["status"], one["summary"], one["fix"]) for one in user.entries()] == [
        ("ERR-20260115-A3F", "pending", "构建 needs Node 20", "Run nvm use"),
        ("ERR-20260116-001", "resolved", "deploy", None),
    ]
    user.run("set-status", "ERR-20260115-A3F", "revoked")
    word, original = ("revoked".encode("utf-16-le"), "pending".encode("utf-16-le"))
    assert file.read_bytes() != VARIANTS[variant]
    assert file.read_bytes().replace(b"revoked", b"pending").replace(word, original) == VARIANTS[variant]


@pytest.mark.parametrize(
    ("text", "cause", "code"),
    [
        ("<<<<<<< HEAD\n" + CLEAN + "=======\n>>>>>>> theirs\n", "merge conflict", 1),
        ("```\n" + CLEAN, "never closed", 0),
        ("## [ERR-today] x\n" + CLEAN, "not read as an entry", 0),
    ],
)
def test_lint_names_the_line_of_what_could_hide_an_entry(user, text, cause, code):
    user.write("ERRORS.md", text)
    first = user.run("lint", expect=code).stdout.split("\n")[0]
    assert cause in first
    assert first.endswith("ERRORS.md:1)")
    assert len(user.entries()) == 2


PIECES = ["## ", "### ", "[ERR-20260101-001]", "**Status**: ", "\n", "\r", "```", "<!--", "---", "- Scope: ", "x", "é"]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(texts, st.sampled_from(["sections", "fields"]))
def test_no_value_can_break_out_of_its_entry(value, dialect):
    draft = drafts.Draft("error", value, "pending", value, value, value, value, metadata={"Scope": "global"})
    document = markdown.parse(drafts.render(draft, "ERR-20260202-002", dialect, 0) + "\n" + CLEAN, Path("ERRORS.md"))
    assert [one.id for one in document.entries] == ["ERR-20260202-002", "ERR-20260115-A3F", "ERR-20260116-001"]
    assert (document.entries[0].status, document.entries[0].get("scope")) == ("pending", "global")


@given(texts, texts)
def test_an_edit_keeps_whatever_surrounds_the_entry(before, after):
    text = f"{before}\n{CLEAN}{after}"
    for entry in markdown.parse(text, Path("ERRORS.md")).entries:
        if entry.id == "ERR-20260115-A3F":
            assert edits.replace(text, [(entry, edits.with_status(entry, "revoked"))]) == text.replace(
                "pending", "revoked"
            )


@pytest.mark.slow
def test_real_files_are_read_whole_and_edited_losslessly(corpora, tmp_path):
    expected = json.loads((corpora / "learnings/expected.json").read_text())
    assert expected
    for name, wanted in expected.items():
        place = Workspace(tmp_path / name)
        shutil.copytree(corpora / "learnings" / name, place.directory, copy_function=shutil.copyfile)
        place.directory.chmod(0o700)
        found = {(one.file.name, one.line): one for kind in FILES for one in markdown.load(place.file(kind)).entries}
        assert {(*where, one.id) for where, one in found.items()} == {(w["file"], w["line"], w["id"]) for w in wanted}
        assert all(found[w["file"], w["line"]].status == w["status"] for w in wanted if w["status"]), name
        for entry in (entry for entry in found.values() if entry.part("status")):
            old = entry.file.read_bytes()
            manual.change([place], entry.id, lambda entry: edits.with_status(entry, "discarded"), entry.line)
            pairs = zip(old.split(b"\n"), entry.file.read_bytes().split(b"\n"), strict=True)
            ((before, after),) = [pair for pair in pairs if pair[0] != pair[1]]
            head, _, tail = after.partition(b"discarded")
            assert before.startswith(head)
            assert before.endswith(tail)
