"""The migrations that need only SQL."""

EVENTS_AND_LESSONS = """
CREATE TABLE events (session, kind, id, time, data, UNIQUE (id, kind, session));
CREATE INDEX events_by_session ON events (session);
CREATE TABLE offsets (file PRIMARY KEY, offset);
CREATE TABLE sessions (session PRIMARY KEY, learned_by);
CREATE TABLE sightings (session, data);
CREATE INDEX sightings_by_session ON sightings (session);
CREATE TABLE lessons (key PRIMARY KEY, data);
CREATE TABLE trials (session, key, data);
CREATE INDEX trials_by_session ON trials (session);
CREATE TABLE due (project PRIMARY KEY, attended);
CREATE TABLE proposals (id PRIMARY KEY, data);
CREATE TABLE changes (id PRIMARY KEY, data);
CREATE TABLE verdicts (subject PRIMARY KEY, verdict);
"""

# From here on, sightings also name their host. Those of version 1 are Claude Code's.
NOTES_TOMBSTONES_AND_ARCHIVE = """
CREATE TABLE unrendered (session PRIMARY KEY);
CREATE INDEX notes_by_time ON events (time) WHERE kind = 'note';
CREATE INDEX prompts_by_session ON events (session, time) WHERE kind = 'prompt';
CREATE INDEX questions_by_time ON events (time) WHERE kind = 'question';
CREATE INDEX shown_by_time ON events (time) WHERE kind = 'shown';
CREATE TABLE tombstones (data, is_sifted);
CREATE TABLE noted (session, item, UNIQUE (session, item));
ALTER TABLE sessions ADD COLUMN kept_until;
UPDATE sessions SET kept_until = strftime('%s', 'now') + 60 * 86400;
CREATE TABLE old_sessions (part INTEGER PRIMARY KEY, session, first_call, last, calls);
CREATE INDEX old_sessions_by_session ON old_sessions (session);
CREATE TABLE fingerprints (print INTEGER PRIMARY KEY, part);
CREATE TABLE old_sightings (data);
CREATE TABLE old_trials (key, data);
CREATE TABLE old_sittings (session, time, calls, failures);
CREATE INDEX old_sittings_by_session ON old_sittings (session);
CREATE TABLE old_counts (session PRIMARY KEY, data);
CREATE TABLE old_shown (name PRIMARY KEY, first, times);
"""

# From here on, sightings also have a reason and their facts. Learning the sessions again fills these tables.
REASONS_AND_WORKDAYS = """
CREATE TABLE reasons (session, event, reason, PRIMARY KEY (session, event)) WITHOUT ROWID;
CREATE TABLE workdays (project, day, UNIQUE (project, day));
"""

THE_JUDGE = """
CREATE TABLE word_offsets (file PRIMARY KEY, offset);
CREATE TABLE rulings (key, session, event, data, UNIQUE (key, session, event));
CREATE TABLE hearings (session PRIMARY KEY, until, tries);
CREATE TABLE spent (day PRIMARY KEY, tokens);
"""

# From here on, sightings may have a Check, and the journal may hold one, or a retraction.
CHECKS_AND_REQUESTS = """
CREATE INDEX requests_by_time ON events (time) WHERE kind = 'request';
"""

# From here on, events and sightings may name their repository.
READERS = """
ALTER TABLE offsets ADD COLUMN reader DEFAULT 1;
CREATE TABLE unknown_forms (file PRIMARY KEY, form);
"""

CONSENT_AND_COPIES = """
ALTER TABLE offsets ADD COLUMN ending DEFAULT '';
ALTER TABLE word_offsets ADD COLUMN ending DEFAULT '';
CREATE TABLE permits (session PRIMARY KEY, login, time);
CREATE TABLE judged_before_consent (session PRIMARY KEY, until);
INSERT INTO judged_before_consent SELECT session, until FROM hearings;
CREATE TABLE copies (file, id, digest, text, fate, UNIQUE (file, id));
"""

# Queries must spell each expression as its index does.
EVENTS_BY_THEIR_FIELDS = """
DROP INDEX requests_by_time;
CREATE INDEX requests_by_project ON events (json_extract(data, '$.project'), time)
    WHERE kind = 'request' OR (kind = 'note' AND json_extract(data, '$.cue') = 'request');
CREATE INDEX retractions_by_time ON events (time) WHERE kind = 'prompt' AND json_extract(data, '$.cue') = 'retraction';
CREATE INDEX sessions_by_learner ON sessions (learned_by);
"""

PLAIN_TABLE_NAMES = """
ALTER TABLE verdicts RENAME TO flags;
ALTER TABLE hearings RENAME TO judged_sessions;
ALTER TABLE old_sittings RENAME TO old_days;
ALTER TABLE copies RENAME COLUMN fate TO presence;
"""

# Up to here, code read these three from the sentences that the user is shown.
DECISIONS_AS_FIELDS = """
UPDATE proposals SET data = json_set(data, '$.decision', 'approve')
    WHERE json_extract(data, '$.verdict') GLOB 'approve*';
UPDATE proposals SET data = json_set(data, '$.decision', 'reject') WHERE json_extract(data, '$.verdict') GLOB 'reject*';
UPDATE proposals SET data = json_set(data, '$.decision', 'defer') WHERE json_extract(data, '$.verdict') GLOB 'defer*';
UPDATE proposals SET data = json_set(data, '$.is_contradicted', json('true'))
    WHERE json_extract(data, '$.reason') GLOB 'it contradicts*';
UPDATE proposals SET data = json_set(data, '$.was_turned_down', json('true'))
    WHERE json_extract(data, '$.held') GLOB 'you turned it down before*';
"""

# A ledger that has events already is that of a user whom no `install` has asked about repairs.
REPAIRS = """
CREATE INDEX sightings_with_repairs ON sightings (id) WHERE json_extract(data, '$.repairs') IS NOT NULL;
INSERT OR IGNORE INTO flags SELECT 'upgraded:repairs', 1 WHERE EXISTS (SELECT 1 FROM events);
"""

KEYS = """
ALTER TABLE lessons ADD COLUMN keys TEXT DEFAULT '';
"""

JUDGED_LINES = """
CREATE TABLE judged_lines (
    project TEXT, line TEXT, kind TEXT, why TEXT, old TEXT, new TEXT, other TEXT, calls TEXT, "check" TEXT,
    PRIMARY KEY (project, line, kind)
);
"""
