"""Makes docs/report.png from made-up sessions, which go through the real hooks in a scratch home.

Usage: python scripts/screenshot_report.py [--keep PAGE.html]. It needs the `test` extra and Chromium.
The agent is a script that mostly follows a lesson once it has been told it, so the picture is no measurement.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests/support"))

from world import NO_PYTHON, Transcript, User  # noqa: E402

FIRST_DAY, DAYS, INSTALLED = datetime(2026, 3, 2, 10), 18, 9
MISTAKES = [  # How often the job comes up, the call that fails, its error, and the call that works.
    (0.9, "pytest tests", "bash: pytest: command not found", "uv run pytest tests"),
    (0.7, "python manage.py check", NO_PYTHON, "python3 manage.py check"),
    (0.5, "docker-compose up -d", "bash: docker-compose: command not found", "docker compose up -d"),
]


def calls(chance, told):
    """Each is a command and its error, if it fails."""
    for often, bad, error, good in MISTAKES:
        if chance.random() < often:
            if good.split()[0] not in told or chance.random() < 0.1:
                yield bad, error
            yield good, ""
    for number in range(chance.randint(22, 36)):
        if chance.random() < 0.03:
            yield "make check", f"FAILED tests/test_cart.py::test_total - assert {number} == 40\n1 failed, 61 passed"
        else:
            yield f"cat shop/part_{number}.py", ""


def play(user):
    chance = random.Random(7)
    for day in range(DAYS):
        if day == INSTALLED:
            user.run("backfill", SELF_IMPROVE_NOW=(FIRST_DAY + timedelta(day, -60)).isoformat() + "Z")
        for number in range(3 if day != 5 else 1):
            start = FIRST_DAY + timedelta(day, hours=number)
            if day < INSTALLED:
                file = user.home / f".claude/projects/shop/{chance.getrandbits(64):016x}.jsonl"
                transcript = Transcript(file, user.project, day=str(start.date()))
                for command, error in calls(chance, ""):
                    transcript.call(command, error and f"Exit code 1\n{error}", bool(error))
                continue
            session = user.session(SELF_IMPROVE_NOW=f"{start.isoformat()}Z")
            rules = (file.read_text() for file in (user.rules, user.personal_rules) if file.exists())
            for second, (command, error) in enumerate(calls(chance, "".join([session.start(), *rules])), 1):
                session.variables["SELF_IMPROVE_NOW"] = f"{(start + timedelta(seconds=second)).isoformat()}Z"
                session.fails(command, error) if error else session.works(command)
            session.end()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="also save the page here")
    keep = parser.parse_args().keep
    chromium = os.environ.get("SELF_IMPROVE_TEST_CHROMIUM") or shutil.which("chromium")
    if not chromium:
        sys.exit("Chromium is not on the PATH. Install it, or name it in SELF_IMPROVE_TEST_CHROMIUM.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, sync_playwright() as playwright:
        user, file = User(Path(scratch).resolve() / "home"), (keep or Path(scratch, "report.html")).resolve()
        play(user)
        user.run("report", file, SELF_IMPROVE_NOW=(FIRST_DAY + timedelta(DAYS)).isoformat() + "Z")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1120, "height": 2000})
        page.goto(file.as_uri())
        last = page.locator(".lesson").last.bounding_box()
        clip = {"x": 0, "y": 0, "width": 1120, "height": last["y"] + last["height"] + 24}
        page.screenshot(path=ROOT / "docs/report.png", clip=clip)


if __name__ == "__main__":
    main()
