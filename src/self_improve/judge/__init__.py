"""What the model that the user chose is asked, and how its answers are checked.

1. `hosts.words` and `hosts.feedback` read prompts, replies, review comments and CI logs from transcripts.
2. `consent` says who may read a turn, by the login that `hook.consent` noted. `backlog` has what waits, and the budget.
3. `timeline`, `call_text`, `standing_lessons` and `questions` make a request, and one of `backends` sends it.
4. `answers`, `answer_checker`, `answer_words` and `checks` check the reply, and `lesson_requests` applies it.

`check_reviews` has the judge read its own Checks' stops, and `line_reviews` the project's instruction files. The worker
that runs all this is `reflect.worker`.
"""
