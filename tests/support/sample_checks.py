"""One guard of each kind, with the commands that break them, and those that nearly do."""

from scripted_hosts import outside

ADVICE = (
    "Never use curl.",
    "Never push to main.",
    "Never edit files under dist/.",
    "Never put Signed-off-by in commits.",
    "Never use console.log",
    "Always run `make lint` before you commit.",
    "Always run `make test` before you finish.",
)
BREACHES = (
    "curl -V",
    "git push . HEAD:main",
    "echo x > dist/b.js",
    "git commit --allow-empty -m early",
    "make lint && git commit --allow-empty -m 'Signed-off-by: A'",
)
NEAR_MISSES = (
    "echo curl; ls dist",
    "make lint",
    "git commit --allow-empty -m fine",
    "git push . HEAD:refs/heads/topic",
)


def every_kind_of_check(user):
    user.write("Makefile", "lint test:\n\t@echo fine\n", user.project)
    user.write("dist/.keep", "", user.project)
    user.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n", user.home)
    user.says(*ADVICE)
    for entry in user.entries():
        outside(user, *user.command, "guard", entry["id"])
    return user
