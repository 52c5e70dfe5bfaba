"""Which calls would fail for a mechanical reason, and what they become. `mend` is the one way in.

1. `learn.repair_evidence` has each of `kinds` look for its mistake in a failure, and for a call that proves the fix.
2. `recall.repair_proofs` and `recall.repairs` decide which are in force, and put them into the index.
3. Before a call, `hook.repair_lookup` and `hook.repaired_call` mend it, and hold it against guards and permissions.

A kind asks a `Machine` about the disk: `store.disk.this_machine` before a call, `learn.past_machine` in the dry run.

A transcript has a repaired call as the agent sent it. So each repair is an event, and the learner reads the call as it
ran. A call that repeats a mistake of its own session waits for a drain, which is how a fix holds from the next call on.
"""
