-- name: slices
-- The calls of each 16 ms, which calls.py joins into slices.
SELECT process, start_ns >> 24 << 24 AS since, count(*), min(correlation), max(correlation),
       max(if(op = 'allocate', duration_ns, 0))
FROM recorded.calls WHERE start_ns IS NOT NULL GROUP BY ALL ORDER BY ALL;

-- name: slice
-- The fields of `Call` in calls.py. A run repeats a few calls very often, so each distinct one comes once, with its
-- times. Memory is given out as its call returns, and may be taken back as soon as a free begins.
WITH own AS (
    SELECT * REPLACE (start_ns + if(op = 'allocate', coalesce(duration_ns, 0), 0) AS start_ns), start_ns + duration_ns AS end_ns
    FROM recorded.calls WHERE process = $process AND start_ns >= $earliest AND start_ns < $until
), slice AS (FROM own WHERE start_ns >= $since AND start_ns < $until), placed AS ($placed), work AS (
    SELECT api, correlation, {
        op: op::VARCHAR, direction: direction::VARCHAR, bytes: bytes, kernel: kernel, context: context, stream: stream,
        buffer_offset: buffer_offset, source: source::VARCHAR, target: target::VARCHAR, global_x: global_x, global_y: global_y,
        global_z: global_z, block_x: block_x, block_y: block_y, block_z: block_z, shared: dynamic_shared
    } AS work
    FROM $work WHERE process = $process AND correlation BETWEEN $lowest AND $highest
), several AS (
    SELECT api, correlation, list(work ORDER BY work) AS several
    FROM work SEMI JOIN (FROM slice WHERE delivered > 1) USING (api, correlation) GROUP BY ALL
), commands AS (
    SELECT api, correlation, list({
        verb: verb, op: op, context: context, stream: stream, ordering: ordering, blocks: blocks, source: source,
        source_offset: source_offset, target: target, target_offset: target_offset, bytes: bytes, event: event, awaited: awaited,
        terms: terms, kernel: kernel, arguments: arguments, stack: stack
    } ORDER BY part) AS commands
    FROM recorded.commands WHERE process = $process AND correlation BETWEEN $lowest AND $highest GROUP BY ALL
)
SELECT process, api::VARCHAR, thread, op::VARCHAR, stack, function, kernel, error, direction::VARCHAR, bytes, address,
       memory::VARCHAR, arguments, section, work, several, commands, list(start_ns), list(coalesce(end_ns, start_ns))
FROM placed LEFT JOIN commands USING (api, correlation) LEFT JOIN several USING (api, correlation)
LEFT JOIN (FROM work ANTI JOIN several USING (api, correlation)) USING (api, correlation)
WHERE (error IS NOT NULL OR commands IS NOT NULL OR work IS NOT NULL OR several IS NOT NULL
       OR op IN ('allocate', 'free') AND status = 0 AND address != 0) AND ($wanted)
GROUP BY ALL;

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
