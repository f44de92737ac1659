-- name: slices
-- The calls of each 16 ms, which calls.py joins into slices.
SELECT process, start_ns >> 24 << 24 AS since, count(*), min(correlation), max(correlation),
       coalesce(max(duration_ns) FILTER (op = 'allocate'), 0)
FROM recorded.calls WHERE start_ns IS NOT NULL GROUP BY ALL ORDER BY ALL;

-- name: slice
-- A run repeats a few calls very often, so this gives only a hash of each, and `shapes` reads the distinct ones.
-- Memory is given out as its call returns, and may be taken back as soon as a free begins.
WITH own AS (
    SELECT * REPLACE (start_ns + if(op = 'allocate', coalesce(duration_ns, 0), 0) AS start_ns), start_ns + duration_ns AS end_ns
    FROM recorded.calls WHERE process = $process AND start_ns >= $earliest AND start_ns < $until
), slice AS (FROM own WHERE start_ns >= $since AND start_ns < $until), placed AS ($placed), work AS (
    SELECT api, correlation, any_value(stream) AS stream, sum(hash($work_columns) >> 20)::UBIGINT AS work
    FROM $work WHERE process = $process AND correlation BETWEEN $lowest AND $highest GROUP BY ALL
), commands AS (
    SELECT api, correlation, sum(hash($command_columns) >> 20)::UBIGINT AS commands
    FROM recorded.commands WHERE process = $process AND correlation BETWEEN $lowest AND $highest GROUP BY ALL
)
SELECT start_ns, coalesce(end_ns, start_ns) AS end_ns, correlation::BIGINT * 2 + (api = 'cuda')::INT AS key, coalesce(section, -1) AS section,
       hash(process, $call_columns, section, work, commands) AS shape
FROM placed LEFT JOIN work USING (api, correlation) LEFT JOIN commands USING (api, correlation)
WHERE (error IS NOT NULL OR commands IS NOT NULL OR work IS NOT NULL OR op IN ('allocate', 'free') AND status = 0 AND address != 0)
  AND ($wanted);

-- name: shapes
SELECT correlation::BIGINT * 2 + (api = 'cuda')::INT AS key, $columns FROM $table
WHERE process = $process AND correlation BETWEEN $lowest AND $highest AND key IN (SELECT key FROM new_keys) ORDER BY $order;

-- name: choose
CREATE TABLE IF NOT EXISTS internal.chosen_calls AS SELECT process, api, correlation FROM selected.submissions;

-- name: all
SELECT *, 0 AS section FROM slice

-- name: chosen
SELECT sections.* REPLACE (if(chosen.correlation IS NULL, NULL, section) AS section) FROM ($sections) AS sections
LEFT JOIN (FROM internal.chosen_calls WHERE process = $process AND correlation BETWEEN $lowest AND $highest) AS chosen
    USING (api, correlation)

-- name: in_ranges
SELECT slice.*, CASE WHEN slice.start_ns < every.end_ns THEN every.key WHEN slice.start_ns < own.end_ns THEN own.key END AS section
FROM slice
ASOF LEFT JOIN (FROM internal.section_stays WHERE process = $process) AS own ON own.thread = slice.thread AND slice.start_ns >= own.start_ns
ASOF LEFT JOIN (FROM internal.section_stays WHERE process = $process AND thread = 0) AS every ON slice.start_ns >= every.start_ns

-- name: sections
-- The ranges with a wanted name that did not begin inside another of them.
CREATE TABLE internal.sections AS
WITH wanted AS MATERIALIZED (
    SELECT row_number() OVER (ORDER BY process, start_ns, duration_ns DESC NULLS FIRST, id) AS key, *
    FROM internal.named_ranges('recorded.ranges') WHERE duration_ns IS DISTINCT FROM 0 AND name LIKE $pattern ESCAPE '\'
), stays AS MATERIALIZED (
    SELECT *, max(end_ns) OVER (PARTITION BY process, thread ORDER BY start_ns, key ROWS UNBOUNDED PRECEDING) AS covered_ns
    FROM internal.stays('wanted')
)
SELECT wanted.* FROM wanted
ASOF LEFT JOIN stays AS own ON own.process = wanted.process AND own.thread = wanted.thread AND wanted.start_ns > own.start_ns
ASOF LEFT JOIN (FROM stays WHERE thread = 0) AS every ON every.process = wanted.process AND wanted.start_ns > every.start_ns
WHERE coalesce(wanted.start_ns >= greatest(own.covered_ns, every.covered_ns), true);

CREATE TABLE internal.section_stays AS FROM internal.stays('internal.sections');

SELECT key, name FROM internal.sections;

-- name: texts
SELECT process, id, demangled FROM recorded.texts;

-- name: stacks_with
SELECT DISTINCT process, stack FROM recorded.frames WHERE regexp_matches(method, ?);

-- name: lacks_some_arguments
FROM selected.submissions WHERE op = 'launch' AND status = 0 AND arguments IS NULL LIMIT 1;
