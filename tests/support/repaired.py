"""A user who has agreed to repairs, on a machine with only the programs that a test names."""

import json
import shutil

MANIFEST = json.dumps({"scripts": {"lint": "true", "build": "true", "typecheck": "true"}})
APP = 'case "$1" in db_seed) echo "seeded $2";; *) echo "Unknown command: $1" >&2; exit 1;; esac'


def program(user, path, body="true"):
    file = user.write(path, f"#!/bin/sh\n{body}\n", user.project)
    file.chmod(0o755)
    return file


def agreed(user, files="", programs="", shell="bash"):
    """A `package.json` has the scripts of MANIFEST, unless it lies below another."""
    folder = user.home / "bin"
    folder.mkdir(exist_ok=True)
    (folder / "git").symlink_to(shutil.which("git"))
    user.environment |= {"PATH": str(folder), "SHELL": f"/bin/{shell}"}
    for name in programs.split():
        program(user, folder / name)
    for name in files.split():
        has_scripts = name == "package.json" or "package.json" not in files.split()
        if "bin/" in name:
            program(user, name)
        else:
            user.write(name, MANIFEST if has_scripts else "{}", user.project)
    user.run("install", "--host", "claude", "--repairs")
    return user


def _read(user, call):
    return {"tool_name": "Read", "tool_input": {"file_path": call[5:].replace("TOP", str(user.project))}}


def learns(user, failed, output, worked, **fields):
    """In a session of its own. A call that begins with `read ` is the Read tool's."""
    session = user.session()
    session.fails(failed, output, **_read(user, failed) if failed.startswith("read ") else fields)
    session.works(worked, **_read(user, worked) if worked.startswith("read ") else fields)
    session.end()


def becomes(user, call, cwd=".", session=None, **fields):
    """What runs, with TOP for the project."""
    session, fields = session or user.session(), fields | {"cwd": str(user.project / cwd)}
    if call.startswith("read "):
        session.tries("", **fields | _read(user, call))
        new = session.reply.get("updatedInput", {}).get("file_path")
        ran = f"read {new}" if new else call
    else:
        ran = session.tries(call.replace("TOP", str(user.project)), **fields)
    assert not user.faults()
    return ran.replace(str(user.project), "TOP")
