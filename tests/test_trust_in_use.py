"""Sessions among git operations, renames, a second machine and a teammate's edits, in a seeded order."""

import random
import re

import pytest
from world import User

BIRDS = "Heron Plover Avocet Bittern Curlew Dunlin Egret Fulmar Gannet Hoopoe Ibis Jacana Kestrel Linnet".split()
STEPS = 14


class Shop:
    """One repository of the user's, and what has been said and written in it."""

    def __init__(self, user, name, is_local):
        self.user, self.name, self.folder = user, name, user.new_project(name)
        self.said, self.notes = set(), {}
        self.git("remote", "add", "origin", f"https://example.com/{name}.git")
        if is_local:
            user.run("init", "local", cwd=self.folder)
        self.commit()

    def git(self, *arguments):
        return self.user.git(*arguments, cwd=self.folder)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", f"work on {self.name}")

    def say(self, bird):
        session = self.user.session(self.folder)
        session.start()
        session.says(f"Always test the {bird} module with {bird.lower()}check.")
        session.end()
        self.said.add(bird)

    def write_a_note(self, number):
        """`git add -A` has to take it, or the next `clean` deletes the only copy."""
        name = f"memory/2020-01-{number + 1:02}.md"
        self.notes[name] = f"My note {number}, as typed.\r\n".encode()
        self.user.write(name, self.notes[name], self.folder)
        self.commit()

    def pull_from(self, other, change):
        self.commit()
        other.git("clone", self.folder, clone := other.home / f"{self.name}-{len(list(other.home.iterdir()))}")
        change(clone)
        other.git("add", "-A", cwd=clone)
        other.git("commit", "--allow-empty", "-m", "from elsewhere", cwd=clone)
        self.git("pull", "--ff-only", clone, "HEAD")


def reword(clone):
    for file in clone.glob(".learnings/LEARNINGS.md"):
        text = file.read_text(encoding="utf-8")
        file.write_text(text.replace("Always test", "Always test, says Cuckoo,", 1), encoding="utf-8")


def step(kind, number, shop, neighbour, laptop):
    user = shop.user
    if kind == "say":
        shop.say(BIRDS[number])
    elif kind == "note":
        shop.write_a_note(number)
    elif kind == "commit":
        shop.commit()
    elif kind == "discard":
        shop.git("reset", "--hard")
        shop.git("clean", "-fdx")
    elif kind == "rename":
        shop.folder = shop.folder.rename(user.home / f"{shop.name}-{number}")
    elif kind == "swap":
        shop.folder.rename(user.home / "away")
        neighbour.folder.rename(shop.folder)
        (user.home / "away").rename(neighbour.folder)
        shop.folder, neighbour.folder = neighbour.folder, shop.folder
    elif kind == "remote":
        shop.git("remote", "set-url", "origin", f"https://example.com/moved/{shop.name}-{number}.git")
    elif kind == "teammate":
        shop.pull_from(laptop, reword)
    else:
        said = ("log", "learning", f"Ask Cuckoo about release {number}.", "--source", "user")
        shop.pull_from(laptop, lambda clone: laptop.run(*said, cwd=clone))


def check(shop, neighbour):
    told = shop.user.brief(shop.folder)
    assert not [bird for bird in neighbour.said if bird in told], "another project's lesson"
    assert not re.search("Cuckoo.*the user said so", told), "somebody else's words, as the user's"
    assert {name: (shop.folder / name).read_bytes() for name in shop.notes} == shop.notes


def all_that_is_known(shop):
    user, folder = shop.user, shop.folder
    for question in (it for it in user.json("review", cwd=folder) if it["kind"] == "lost"):
        user.run("review", "--accept", question["id"], cwd=folder)
    return " ".join(it["summary"] for it in user.entries(cwd=folder))


def play(folder, seed):
    chance, user, laptop = random.Random(seed), User(folder / "desk"), User(folder / "laptop")
    shops = [Shop(user, "local", is_local=True), Shop(user, "global", is_local=False)]
    kinds = ["say"] * 4 + "note commit discard rename swap remote teammate laptop".split()
    for number in range(STEPS):
        shop, neighbour = shops if chance.random() < 0.65 else shops[::-1]
        kind = chance.choice(kinds) if number > 1 else "say"
        print(number, kind, shop.name)
        step(kind, number, shop, neighbour, laptop)
        check(shop, neighbour)
        check(neighbour, shop)
    for shop in shops:
        known = all_that_is_known(shop)
        assert not [bird for bird in shop.said if bird not in known], "the user's word is lost"
    assert not user.faults()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_no_lesson_strays_and_nothing_of_the_users_is_lost(tmp_path, seed):
    play(tmp_path, seed)
