"""The paths in a command: where they lead, and which of them nobody would miss."""

import os

SCRATCH_PLACES = ("/tmp/", "/var/tmp/", "/private/tmp/", "/private/var/folders/", "/var/folders/", "/dev/")
_CACHES = frozenset(
    """node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .cache .next .nuxt .turbo .vite .svelte-kit
    .parcel-cache .gradle .ds_store deriveddata caches index.lock""".split()
)
_SCRATCH_ENDINGS = (".pyc", ".tmp", ".tsbuildinfo", ".pid", ".sock", ".swp")
_OF_SCRATCH = frozenset(("TMP", "TEMP", "TMPDIR", "TEMPDIR", "TMPFILE", "TEMPFILE", "MKTEMP"))
UNKNOWN_FOLDER = "$PWD"
_LONGEST = 1024


def is_unknown(text: str) -> bool:
    """Whether a path or a word still holds a variable or a substitution."""
    return "$" in text


def plain_path(path: str) -> str:
    """One spelling for `C:\\src`, `C:/src` and Git Bash's `/c/src`."""
    path = path.replace("\\", "/")
    if path[1:3] == ":/" and path[0].isalpha():
        path = f"/{path[0].lower()}{path[2:]}"
    return path.rstrip("/") or path[:1]


def is_scratch(path: str, project: str) -> bool:
    """A project or a home that lies in a temporary directory is none."""
    lower = path.lower()
    if lower.endswith(_SCRATCH_ENDINGS) or not _CACHES.isdisjoint(lower.split("/")):
        return True
    if path.startswith("$"):
        name = "".join(letter if letter.isalnum() else " " for letter in path.partition("/")[0])
        return not _OF_SCRATCH.isdisjoint(name.upper().split())
    for top in (project, os.path.expanduser("~")):
        if len(top) > 1 and f"{path}/".startswith(f"{top}/"):
            return lower[len(top) :].startswith(("/tmp/", "/.tmp/"))
    own = (os.environ.get(name, "").replace("\\", "/").rstrip("/") for name in ("TMPDIR", "TEMP"))
    return f"{path}/".startswith((*SCRATCH_PLACES, *(f"{folder}/" for folder in own if folder)))


def resolved(folder: str, path: str) -> str:
    """Where a path leads from a folder. What lies above `~` or a variable cannot be known."""
    path = plain_path(path)
    for home in ("$HOME", "${HOME}"):
        if f"{path}/".startswith(f"{home}/"):
            path = "~" + path[len(home) :]
    whole = path if path.startswith(("/", "~", "$")) or not folder else f"{folder.rstrip('/')}/{path}"
    if len(whole) > _LONGEST:
        return UNKNOWN_FOLDER
    normal = os.path.normpath(whole).replace("\\", "/")
    if is_unknown(whole) and "/.." in whole[whole.index("$") :]:
        return whole if whole.startswith("$") else UNKNOWN_FOLDER
    return whole if whole.startswith("~") and normal.partition("/")[0] != whole.partition("/")[0] else normal


def pushed_branch(refspec: str) -> str:
    """`main` of `+HEAD:refs/heads/main`."""
    return refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")


def folder_in(project: str, directory: str) -> str:
    """A directory as seen from the top of its project: `.`, `web/app`, or the whole path if it lies outside."""
    top, path = project.replace("\\", "/").rstrip("/"), directory.replace("\\", "/").rstrip("/")
    return "." if path in (top, "") else path.removeprefix(top + "/")
