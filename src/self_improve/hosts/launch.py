"""The line that starts a hook."""

import os
import site
import sys

MARK = "self_improve.entry"
# Never `python file.py`: Python exits 2 when the file is gone, and a host takes that as a refusal of every call.
CODE = f"from {MARK} import main; main()"


def launcher() -> list[str]:
    """`-I` keeps a project's own modules and PYTHONPATH out, but also hides a `pip install --user`."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    if package.startswith(site.getusersitepackages() + os.sep):
        return [sys.executable, "-E", "-c", f"import sys; del sys.path[0]; {CODE}"]
    return [sys.executable, "-I", "-c", CODE]


def without_site(usual: list[str]) -> list[str]:
    """Where one directory holds us and all that we need, skipping `site` saves a twentieth of a hook's time."""
    import sysconfig

    packages = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    is_alone = sys.flags.no_site or (not site.ENABLE_USER_SITE and packages == sysconfig.get_path("platlib"))
    if usual[0] != sys.executable or not is_alone:
        return usual
    return [sys.executable, "-IS", "-c", f"import sys; sys.path.append(sys.argv.pop(1)); {CODE}", packages]


def shipped() -> str:
    """The folder with what hosts load: inside the package, or beside `src/` in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    packaged = os.path.join(package, "plugin", "hooks")
    beside = os.path.join(os.path.dirname(os.path.dirname(package)), "hooks")
    return packaged if os.path.isdir(packaged) else beside


def detached(*arguments: str, wait: float = 0) -> None:
    """Starts us in a process that outlives this one, since a host kills slow hooks."""
    import subprocess

    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        flags = 0
    nothing, command = subprocess.DEVNULL, [*launcher(), *arguments]
    child = subprocess.Popen(
        command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True, creationflags=flags
    )
    try:
        child.wait(wait)
    except subprocess.TimeoutExpired:
        pass
