"""One folder a host: its payloads, its settings and its transcripts. Its field names appear only in its folder.

A new host is listed in `table`, and has these files:

- `host.py`, a subclass of `Host`: its name, the variables that it sets, and what it can do.
- `wire.py`, on the hook path: from a payload to an `Event`, and from a `Reply` to the host's answer.
- `calls.py`: its tools, if `wire.py` and `transcripts.py` both need them.
- `install.py`: how its settings are wired and checked.
- `transcripts.py`: where its transcripts lie, and their reader.
- `instructions.py`: the files that it loads, and where a rule goes.
- `login.py`: which account a session runs under, if its model can be asked. It then also needs a file in
  `judge/backends/`, a row in `judge/model.py`, and its name in the `judge` setting. Otherwise set `can_judge` to false.

Shared files may need its wordings: `refusal.py`, `host_tool.py` and `place.py` in `text/failures/causes/` for its
refusals and tool errors, `prompts.py` for the prompts that it writes, and `RULE_FILES` in `text/language/phrases.py`.

Then name it in `tests/support/other_hosts.py` and `scripted_hosts.py`, `tests/test_fuzz.py`,
`tests/hosts/test_hosts.py` and `test_bundled_skill.py`, `scripts/faults/check_kills.py`, `scripts/write_examples.py`,
`.ci/run` and the manual. `tests/conftest.py` has to clear those of its variables that do not start with its name.
"""
