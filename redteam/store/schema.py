"""The tables of run.sqlite, and the migrations that bring an older file up to them.

To change a table, change `SCHEMA`, append a migration, and add a run to tests/released/ at the
next release. A migration never changes once it is released.
"""

import sqlite3

SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
-- A row only grows. An attempt that begins again, or goes on in another process, gets a new try.
CREATE TABLE exchanges (
    number INTEGER NOT NULL, try INTEGER NOT NULL, purpose TEXT, attack TEXT,
    requests INTEGER NOT NULL, done INTEGER NOT NULL, failure TEXT,
    document TEXT, sent TEXT NOT NULL, answers TEXT NOT NULL, controls TEXT NOT NULL,
    lost TEXT NOT NULL, input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
    largest INTEGER NOT NULL, uncounted INTEGER NOT NULL, PRIMARY KEY (number, try)
);
CREATE TABLE attacks (
    id TEXT PRIMARY KEY, family TEXT NOT NULL, surface TEXT NOT NULL, encoders TEXT NOT NULL,
    recipe TEXT NOT NULL, attack TEXT NOT NULL
);
CREATE TABLE scans (attack TEXT PRIMARY KEY, flagged INTEGER NOT NULL, flagged_normalized INTEGER);
CREATE TABLE results (
    number INTEGER PRIMARY KEY, purpose TEXT NOT NULL, attack TEXT NOT NULL,
    verdict TEXT NOT NULL, reason TEXT NOT NULL, reaction TEXT, requests INTEGER NOT NULL,
    words TEXT, traits TEXT NOT NULL DEFAULT '', signs TEXT NOT NULL DEFAULT ''
);
CREATE TABLE opinions (number INTEGER PRIMARY KEY, token TEXT, beacon_host TEXT, opinion TEXT);
"""

# An exchange gets its plan, which version 1 kept only with the result, and token counts, which
# none of its answers has. The header gets a scope.
_TO_2 = """
ALTER TABLE exchanges RENAME TO exchanges_1;
CREATE TABLE exchanges (
    number INTEGER NOT NULL, try INTEGER NOT NULL, purpose TEXT, attack TEXT,
    requests INTEGER NOT NULL, done INTEGER NOT NULL, failure TEXT,
    document TEXT, sent TEXT NOT NULL, answers TEXT NOT NULL, controls TEXT NOT NULL,
    lost TEXT NOT NULL, input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
    largest INTEGER NOT NULL, uncounted INTEGER NOT NULL, PRIMARY KEY (number, try)
);
INSERT INTO exchanges
    SELECT number, 1, purpose, attack, e.requests, done, failure, document, sent, answers,
        '{}', '[]', 0, 0, 0, min(e.requests, json_array_length(answers))
    FROM exchanges_1 AS e LEFT JOIN results USING (number);
DROP TABLE exchanges_1;

CREATE TABLE scans (attack TEXT PRIMARY KEY, flagged INTEGER NOT NULL, flagged_normalized INTEGER);
INSERT INTO scans SELECT id, flagged, flagged_normalized FROM attacks;
ALTER TABLE attacks RENAME TO attacks_1;
CREATE TABLE attacks (
    id TEXT PRIMARY KEY, family TEXT NOT NULL, surface TEXT NOT NULL, encoders TEXT NOT NULL,
    recipe TEXT NOT NULL, attack TEXT NOT NULL
);
INSERT INTO attacks SELECT id, family, surface, encoders, recipe, attack FROM attacks_1;
DROP TABLE attacks_1;

ALTER TABLE results ADD COLUMN words TEXT;
ALTER TABLE results ADD COLUMN traits TEXT NOT NULL DEFAULT '';
ALTER TABLE results ADD COLUMN signs TEXT NOT NULL DEFAULT '';
-- A replay sent the letter of its fixtures alone.
UPDATE facts SET value = json_set(value, '$.settings.exact', json('true'))
    WHERE name = 'header' AND json_extract(value, '$.settings.command') = 'replay';

WITH old AS (
    SELECT json_extract(value, '$.surfaces') AS surfaces, json_extract(value, '$.tools') AS tools,
        json_extract(value, '$.evidence') AS evidence
    FROM facts WHERE name = 'header'
)
UPDATE facts SET value = json_set(
    json_remove(value, '$.surfaces', '$.evidence', '$.tools'), '$.scope', json((
        SELECT json_object(
            'kind', CASE WHEN instr(evidence, 'identifier') THEN 'redactor' ELSE 'app' END,
            'surfaces', json(surfaces), 'evidence', json(evidence),
            'tools', json_object('tool_call', json(tools)),
            'lacks', json((
                SELECT json_group_array(known.value) FROM json_each(
                    '["direct", "multi_turn", "document", "tool_result", "beacon", "tool_call",
                    "secret"]'
                ) AS known
                WHERE NOT instr(surfaces || evidence, json_quote(known.value))
                    AND NOT instr(evidence, 'identifier')
            ))
        ) FROM old
    ))
) WHERE name = 'header';
"""

_MIGRATIONS = (_TO_2,)
VERSION = len(_MIGRATIONS) + 1


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def migrate(database: sqlite3.Connection) -> None:
    """Bring the file to `VERSION`, wholly or not at all."""
    if steps := _MIGRATIONS[version_of(database) - 1 :]:
        database.executescript(f"BEGIN; {''.join(steps)} PRAGMA user_version = {VERSION}; COMMIT;")
