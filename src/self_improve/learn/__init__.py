"""From a session's events to lessons.

1. `text.failures` names a failure's cause. It lies there because hooks need it too.
2. `episode`, `fixes` and `difference` find the call that did the job, and the `Change` between the two.
3. `evidence` answers named questions about that episode, and `decide` has the one table that keeps or drops it.
4. `sighting_groups` joins the sightings of all sessions, and confirms fixes that may be chance.
5. `update` turns each group into requests to the ledger, and `advice` makes English of its facts.

A crash costs only the one failure or prompt that it is about, and `doctor` shows the fault.
"""
