"""The paths in a command: where they lead, and which of them nobody would miss."""

import os

SCRATCH_PLACES = ("/tmp/", "/var/tmp/", "/private/tmp/", "/private/var/folders/", "/var/folders/", "/dev/")
_CACHES = frozenset(
    """node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .cache .next .nuxt .turbo .vite .svelte-kit
    .parcel-cache .gradle .ds_store deriveddata caches index.lock""".split()
)
_SCRATCH_ENDINGS = (".pyc", ".tmp", ".tsbuildinfo", ".pid", ".sock", ".swp")


def is_scratch(path: str, project: str) -> bool:
    """A project or a home that lies in a temporary directory is none."""
    lower = path.lower()
    if lower.endswith(_SCRATCH_ENDINGS) or not _CACHES.isdisjoint(lower.split("/")):
        return True
    for top in (project, os.path.expanduser("~")):
        if len(top) > 1 and f"{path}/".startswith(f"{top}/"):
            return lower[len(top) :].startswith(("/tmp/", "/.tmp/"))
    own = (os.environ.get(name, "").replace("\\", "/").rstrip("/") for name in ("TMPDIR", "TEMP"))
    return f"{path}/".startswith((*SCRATCH_PLACES, *(f"{folder}/" for folder in own if folder)))


def resolved(folder: str, path: str) -> str:
    """Where a path leads from a folder. What lies above `~` or a variable cannot be known."""
    if path.startswith(("~", "$")):
        return path
    whole = os.path.join(folder, path).replace("\\", "/")
    normal = os.path.normpath(whole).replace("\\", "/")
    is_above = whole.startswith(("~", "$")) and normal.partition("/")[0] != whole.partition("/")[0]
    return whole if is_above else normal


def pushed_branch(refspec: str) -> str:
    """`main` of `+HEAD:refs/heads/main`."""
    return refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")


def folder_in(project: str, directory: str) -> str:
    """A directory as seen from the top of its project: `.`, `web/app`, or the whole path if it lies outside."""
    top, path = project.replace("\\", "/").rstrip("/"), directory.replace("\\", "/").rstrip("/")
    return "." if path in (top, "") else path.removeprefix(top + "/")
