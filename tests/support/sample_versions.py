"""Entries in either dialect, to make versions of a file from."""

from pathlib import Path

FILE, TITLE = Path("ERRORS.md"), "# Errors\n\n"


def sections(number, words, status="pending", extra=""):
    return (
        f"## [ERR-20260302-{number:03}] {words}\n\n**Priority**: medium\n**Status**: {status}\n\n"
        f"### Summary\n{words}\n\n### Metadata\n- Source: observed\n- Recurrence-Count: 2\n"
        f"- Last-Seen: 2026-03-02\n{extra}\n---\n\n"
    )


def fields(number, words, status="pending", extra=""):
    return (
        f"### ERR-20260302-{number:03}\n**Priority**: medium\n**Status**: {status}\n**Content**: {words}\n"
        f"**Recurrence-Count**: 2\n**Last-Seen**: 2026-03-02\n{extra}\n"
    )
