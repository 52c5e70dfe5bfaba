"""The model of the user's own OpenClaw, in a turn with no tools, no session and no plugins' hooks."""

import json
import sys

from self_improve.judge.backends import program
from self_improve.judge.question import NoAnswer, Question, Response


def ask(question: Question) -> Response:
    if sys.platform == "win32":  # It takes the text only as an argument, which its batch file would hand to cmd.exe.
        raise NoAnswer("OpenClaw cannot be asked on Windows. Choose another with `self-improve-hook config judge NAME`")
    command = ["openclaw", "infer", "model", "run", "--json", "--prompt", f"{question.system}\n{question.text}"]
    with program.scratch() as folder:
        done = program.run(
            command + (["--model", question.model] if question.model else []), "", folder, question.seconds
        )
    if done.returncode:
        raise program.failure(done)
    return Response("".join(output["text"] or "" for output in json.loads(done.stdout)["outputs"]))
