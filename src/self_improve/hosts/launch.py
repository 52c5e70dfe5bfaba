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
