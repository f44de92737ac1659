-- What ranges and methods own. docs/reference/ranges.md gives the rules.

-- name: macros
CREATE MACRO internal.named_ranges(source) AS TABLE
SELECT ranges.* REPLACE (coalesce(names.text, '') AS name, domains.text AS domain) FROM query_table(source) AS ranges
LEFT JOIN recorded.texts AS names ON names.process = ranges.process AND names.id = ranges.name
LEFT JOIN recorded.texts AS domains ON domains.process = ranges.process AND domains.id = ranges.domain;

-- Joins the spans of each key, process and thread that touch or overlap.
CREATE MACRO internal.merged(source) AS TABLE
WITH marked AS (
    SELECT *, coalesce(start_ns > max(end_ns) OVER earlier, true) AS is_first FROM query_table(source) WHERE end_ns > start_ns
    WINDOW earlier AS (PARTITION BY key, process, thread ORDER BY start_ns, end_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
)
SELECT key, process, thread, since AS start_ns, max(end_ns) AS end_ns
FROM (SELECT *, max(if(is_first, start_ns, NULL)) OVER (PARTITION BY key, process, thread ORDER BY start_ns) AS since FROM marked)
GROUP BY ALL;

-- When each thread was inside the ranges of each `key`. Thread 0 is every thread, and thread -1 is none: a range that
-- moves between threads also lasts while it awaits.
CREATE MACRO internal.stays(source) AS TABLE
WITH turns AS (SELECT *, coalesce(start_ns + duration_ns, 1::BIGINT << 61) AS end_ns FROM query_table(source)), pieces AS (
    SELECT key, process, CASE reach WHEN 'process' THEN 0 WHEN 'flow' THEN -1 ELSE thread::BIGINT END AS thread, start_ns, end_ns
    FROM turns
    UNION ALL
    SELECT key, process, visits.thread, entered_ns, least(left_ns, end_ns) FROM turns JOIN recorded.visits USING (process, id)
)
FROM internal.merged('pieces');

-- name: start
CREATE SCHEMA owned;
CREATE MACRO internal.owned(source) AS TABLE FROM query_table(source);
CREATE MACRO internal.on_stack(source) AS TABLE FROM query_table(source);

-- name: range
CREATE TABLE internal.chosen_stays AS
WITH chosen AS (SELECT 0 AS key, * FROM internal.named_ranges('recorded.ranges') WHERE name LIKE {pattern} ESCAPE '\')
FROM internal.stays('chosen');

CREATE OR REPLACE MACRO internal.owned(source) AS TABLE
SELECT things.* FROM query_table(source) AS things
ASOF LEFT JOIN internal.chosen_stays AS own ON own.process = things.process AND own.thread = things.thread AND things.start_ns >= own.start_ns
ASOF LEFT JOIN (FROM internal.chosen_stays WHERE thread = 0) AS every ON every.process = things.process AND things.start_ns >= every.start_ns
WHERE things.start_ns < greatest(own.end_ns, every.end_ns);

-- name: within
CREATE TABLE internal.chosen_stacks AS SELECT DISTINCT process, stack FROM recorded.frames WHERE starts_with(method, {prefix});

CREATE OR REPLACE MACRO internal.on_stack(source) AS TABLE
FROM query_table(source) SEMI JOIN internal.chosen_stacks USING (process, stack);

-- name: table
-- For each table whose rows have a thread and a stack. Rules of advice need a thread's calls in order.
CREATE TABLE owned.{table} AS
WITH stacked AS (FROM internal.on_stack('recorded.{table}')) FROM internal.owned('stacked') ORDER BY process, thread, start_ns;

-- name: times
CREATE TABLE owned.work AS FROM recorded.work SEMI JOIN owned.calls USING (process, api, correlation);

CREATE TABLE owned.times AS
WITH spans AS (
    SELECT process, start_ns, coalesce(start_ns + duration_ns, 1::BIGINT << 61) AS end_ns FROM owned.calls
    UNION ALL SELECT process, start_ns, start_ns + duration_ns FROM owned.work
    UNION ALL SELECT process, start_ns, start_ns + duration_ns FROM owned.builds
    UNION ALL {times}
), pieces AS (SELECT 0 AS key, 0 AS thread, * FROM spans)
SELECT process, start_ns, end_ns FROM internal.merged('pieces');

CREATE OR REPLACE VIEW internal.times AS FROM owned.times;

-- What has no thread goes with the time that it overlaps.
CREATE MACRO internal.meanwhile(source) AS TABLE
SELECT things.* FROM query_table(source) AS things
ASOF JOIN owned.times ON times.process = things.process AND coalesce(things.start_ns + duration_ns, 1::BIGINT << 61) >= times.start_ns
WHERE things.start_ns < end_ns;

CREATE VIEW owned.pauses AS FROM internal.meanwhile('recorded.pauses');
CREATE VIEW owned.overheads AS FROM internal.meanwhile('recorded.overheads');
CREATE VIEW owned.implicit_copies AS
FROM internal.meanwhile('recorded.implicit_copies')
WHERE stack IS NULL OR (process, stack) IN (SELECT process, stack FROM owned.calls WHERE op = 'allocate' AND stack IS NOT NULL);
CREATE TABLE owned.ranges AS WITH candidates AS ({ranges}) FROM internal.owned('candidates');

-- name: ranges_of_range
FROM recorded.ranges

-- name: ranges_of_method
WITH seen AS (SELECT process, thread, start_ns FROM owned.calls UNION ALL SELECT process, thread, start_ns FROM owned.samples),
keyed AS (SELECT [start_ns, thread::BIGINT] AS key, * FROM recorded.ranges), holding AS (
    SELECT stays.process, key FROM internal.stays('keyed') AS stays
    ASOF JOIN (FROM seen UNION ALL SELECT process, 0, start_ns FROM seen) AS next
        ON next.process = stays.process AND next.thread = stays.thread AND next.start_ns >= stays.start_ns
    WHERE next.start_ns < end_ns
)
SELECT * EXCLUDE (key) FROM keyed SEMI JOIN holding USING (process, key)

-- name: times_of_range
SELECT process, start_ns, end_ns FROM internal.chosen_stays

-- name: times_of_method
SELECT process, start_ns, start_ns + duration_ns FROM owned.samples

-- name: range_names
SELECT name FROM internal.named_ranges('recorded.ranges') WHERE duration_ns IS DISTINCT FROM 0
GROUP BY name ORDER BY sum(duration_ns) DESC, name;

-- name: method_names
-- The user's own first, and among those the ones that are on most stacks. A library's are listed if they hold the text.
SELECT method FROM internal.frames WHERE NOT starts_with(method, '(') AND (library IS NULL OR contains(lower(method), lower({typed})))
GROUP BY method ORDER BY bool_and(library IS NOT NULL), count(*) DESC, method;
