"""Sessions write while drains run and a person saves ERRORS.md: nothing is lost, and nothing is there twice."""

import random
import re
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from effort import EXHAUSTIVE, SEED
from world import NO_PYTHON

from self_improve.store.disk import editors

SESSIONS, DRAINS, ROUNDS = (32, 4, 2) if EXHAUSTIVE else (8, 2, 1)


def program(number, turn):
    """In letters, since a signature masks digits."""
    return "tool" + f"{number:02}{turn}".translate(str.maketrans("0123456789", "abcdefghij"))


class Editor:
    """Like a real one, it takes up what changed on disk before it saves. Each save adds a numbered note."""

    def __init__(self, file):
        self.file, self.saves = file, 0

    def _typed(self, text):
        self.saves += 1
        return text.replace("# Errors\n", f"# Errors\nMy note {self.saves}.\n", 1)

    def in_place(self, pause):
        with self.file.open("r+") as file:
            text = self._typed(file.read())
            file.seek(0)
            file.truncate()
            time.sleep(pause)
            file.write(text)

    def by_rename(self, pause):
        new, loaded = self.file.with_name("ERRORS.md~"), self.file.read_text()
        new.write_text(self._typed(loaded))
        time.sleep(pause)
        # With a plain rename, the editor itself could overwrite a drain in the instant after its check.
        if self.file.read_text() != loaded:
            self.saves -= 1
        else:
            assert editors.swap(new, self.file)
            if new.read_text() != loaded:
                editors.swap(new, self.file)
                self.saves -= 1
        new.unlink()


@pytest.mark.parametrize("way", ["in_place", "by_rename"])
def test_sessions_drains_and_an_editor(user, tried, way):
    editor, done, chance = Editor(user.write("ERRORS.md", "# Errors\n")), threading.Event(), random.Random(SEED)

    def works(number):
        session = user.session()
        for turn in range(ROUNDS):
            session.fails(f"python {turn}.py", NO_PYTHON)
            session.fails(f"{program(number, turn)} build", f"bash: {program(number, turn)}: command not found")
            session.works("ls")
            time.sleep(number / 8)  # So that the drains have news all along.

    def drains():
        count = 0
        while not done.is_set():
            drain = subprocess.run([*user.command, "drain"], env=user.environment, capture_output=True)
            assert drain.returncode in (0, 3), drain.stderr  # Busy leaves the work to the next one.
            count += 1
        return count

    def saves():
        while not done.wait(chance.uniform(0.02, 0.2)):
            getattr(editor, way)(chance.uniform(0, 0.05))

    with ThreadPoolExecutor(SESSIONS + DRAINS + 1) as pool:
        draining, saving = [pool.submit(drains) for _ in range(DRAINS)], pool.submit(saves)
        try:
            list(pool.map(works, range(SESSIONS)))
        finally:
            done.set()
        saving.result()
        tried("drains in a crowd", sum(it.result() for it in draining))
    user.run("drain")
    tried("calls in a crowd", SESSIONS * ROUNDS * 3)
    tried("saves in a crowd", editor.saves)

    notes = re.findall(r"My note (\d+)\.", editor.file.read_text())
    assert list(map(int, reversed(notes))) == list(range(1, editor.saves + 1))
    entries = user.entries()
    programs = [name for it in entries for name in set(re.findall(r"tool[a-j]{3}", it["summary"]))]
    assert sorted(programs) == sorted(program(number, turn) for number in range(SESSIONS) for turn in range(ROUNDS))
    assert sorted(it["count"] for it in entries) == [1] * len(programs) + [SESSIONS * ROUNDS]
    assert len({it["id"] for it in entries}) == len(entries)
    assert user.json("drain")["events"] == 0
    assert not user.faults()
