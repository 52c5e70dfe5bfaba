"""The made-up project that the manual's examples run in, with three days of Claude Code's transcripts."""

import json

from repaired import program
from world import Transcript

INSTRUCTIONS = "# Shop\n\n- Run `npm run type-check` before you push.\n"


def with_a_history(user):
    user.environment["SELF_IMPROVE_NOW"] = "2026-03-05T09:00:00Z"
    user.environment["PATH"] = f"{user.home}/bin:{user.environment['PATH']}"
    program(user, user.home / "bin/claude", "echo 2.1.358")
    for name in ("uv", "self-improve-hook"):
        program(user, user.home / "bin" / name)
    user.write("package.json", json.dumps({"scripts": {"typecheck": "tsc"}}), user.project)
    user.write("CLAUDE.md", INSTRUCTIONS, user.project)
    user.git("add", ".")
    user.git("commit", "-m", "Begin")
    first, second, third = (
        Transcript(user.home / f".claude/projects/shop/day-{day}.jsonl", user.project, day=f"2026-03-0{day}")
        for day in (2, 3, 4)
    )
    first.add("user", "Never push to main.")
    for day in (first, second):
        day.call("pytest tests", "Exit code 127\nbash: pytest: command not found", True)
        day.call("uv run pytest tests", "3 passed")
    second.add("user", "Don't touch the generated files.")
    second.call("git push origin main")
    third.call("make check", "Exit code 1\n1 failed, 8 passed", True)
    third.call("gh pr diff 7 --stat", "Exit code 1\nunknown flag: --stat", True)
    third.call("gh pr diff 7 --name-only")
    third.call("gh pr diff 8 --stat", "Exit code 1\nunknown flag: --stat", True)
    return user
