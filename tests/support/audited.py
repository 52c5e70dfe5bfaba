"""Steps that the tests of `audit` and `publish` share."""

import json
import re

from self_improve.text.instructions.published import items


def put(user, files, folder=None):
    """Returns the first."""
    first, *_ = (user.write(name, text, folder or user.project) for name, text in files.items())
    return first


def commit(user, day="2026-01-01", cwd=None):
    user.git("add", "-A", cwd=cwd)
    user.git("commit", "-q", "--allow-empty", "-m", "Work", f"--date={day}T00:00:00Z", cwd=cwd)


def findings(user, **options):
    """`audit` exits 1 exactly if it has any."""
    try:
        return user.json("audit", **options)
    except AssertionError:
        found = json.loads(user.run("audit", "--json", expect=1, **options).stdout)
        assert found
        return found


def places(user, **options):
    return [(it["kind"], it["line"], it["count"]) for it in findings(user, **options)]


def memory_folder(user):
    return user.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(user.project)) / "memory"


def published(file):
    return [item[2:] for item in items(file.read_text("utf-8"))]
