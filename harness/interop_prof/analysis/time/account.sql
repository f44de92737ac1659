-- name: Life
-- Start-up lasts until the first call. A block of record() is born at its time zero, and has none. Only a process
-- that we wait for is seen to its very end: any other ends at its last exit handler, before its contexts are freed.
WITH firsts AS (
    SELECT process, min(start_ns) AS first_ns
    FROM (SELECT process, start_ns FROM recorded.calls UNION ALL SELECT process, start_ns FROM recorded.builds) GROUP BY process
), sizes AS (
    SELECT process, count(*) AS rows
    FROM (SELECT process FROM recorded.calls UNION ALL SELECT process FROM recorded.work UNION ALL SELECT process FROM recorded.samples)
    GROUP BY process
), captures AS (
    SELECT process, coalesce(list(time_ns ORDER BY time_ns) FILTER (event != 'capture_range'), []) AS captures
    FROM recorded.events WHERE event IN ('capture_range', 'capture_started', 'capture_stopped')
    GROUP BY process HAVING bool_or(event = 'capture_range')
)
SELECT process, internal.clipped(process, born_ns) AS since, internal.clipped(process, greatest(ended_ns, born_ns)) AS until,
       if(born_ns < 0 AND captures IS NULL, coalesce(first_ns, 0), born_ns) AS ready, coalesce(ending_ns, ended_ns) AS ending,
       if(born_ns < 0, captures, NULL) AS captures, coalesce(rows, 0) AS rows
FROM recorded.processes LEFT JOIN firsts USING (process) LEFT JOIN captures USING (process) LEFT JOIN sizes USING (process)
WHERE born_ns IS NOT NULL AND ended_ns IS NOT NULL ORDER BY process;

-- name: starts
SELECT start_ns FROM recorded.calls WHERE process = {process} UNION ALL SELECT start_ns FROM recorded.work WHERE process = {process}

-- name: work
SELECT *, 0 AS thread, start_ns AS called_ns FROM recorded.work

-- name: owned_work
FROM recorded.work JOIN (SELECT process, api, correlation, thread, start_ns AS called_ns FROM recorded.calls WHERE delivered > 0)
USING (process, api, correlation)

-- name: spans
-- The levels are those of spans.py. A span that never ended goes on to the end.
WITH spans AS (
    SELECT process, if(op = 'launch', 0, 1) AS level, thread, called_ns, start_ns, duration_ns, stack
    FROM ({work}) WHERE duration_ns IS NOT NULL
    UNION ALL SELECT process, 2, 0, 0, start_ns, duration_ns, NULL FROM recorded.overheads
    UNION ALL SELECT process, 2, 0, 0, start_ns, duration_ns, NULL FROM (FROM recorded.calls WHERE op = 'launch')
        SEMI JOIN (FROM recorded.work WHERE replayed) USING (process, api, correlation)
    UNION ALL SELECT process, 3, 0, 0, start_ns, duration_ns, NULL FROM recorded.pauses
    UNION ALL SELECT process, 4, thread, start_ns, start_ns, duration_ns, stack FROM recorded.builds
    UNION ALL SELECT process, if(op = 'load', 4, 5), thread, start_ns, start_ns, duration_ns, stack FROM recorded.calls
)
SELECT process, level::TINYINT, coalesce(thread, 0)::UINTEGER, coalesce(called_ns, 0)::BIGINT, start_ns,
       coalesce(start_ns + duration_ns, {until})::BIGINT, coalesce(stack, 0)::UINTEGER
FROM spans WHERE process BETWEEN {first} AND {last} AND start_ns < {until} AND coalesce(start_ns + duration_ns > {since}, true) AND ({only});

-- name: samples
SELECT process, coalesce(thread, 0) AS thread, start_ns, start_ns + duration_ns AS end_ns, running, coalesce(stack, 0) AS stack,
       (CASE WHEN stack IS NULL THEN 0 WHEN has_own_code OR failed IS NOT false THEN 2 ELSE 1 END)::TINYINT AS worth,
       coalesce(uses_gpu, false) AS uses_gpu
FROM (FROM recorded.samples WHERE process BETWEEN $1 AND $2 AND duration_ns IS NOT NULL) LEFT JOIN internal.sites USING (process, stack)
LEFT JOIN (SELECT DISTINCT process, thread, true AS uses_gpu FROM recorded.calls WHERE process BETWEEN $1 AND $2) USING (process, thread)
ORDER BY process, start_ns;

-- name: counts
SELECT (SELECT coalesce(sum(internal.tracing_ns(api, op)), 0) FROM selected.calls
        SEMI JOIN (FROM recorded.processes WHERE born_ns IS NOT NULL) USING (process)),
       EXISTS (FROM recorded.processes WHERE list_contains(recorded, 'samples')),
       count(*), count(*) FILTER (failed IS NOT false)
FROM (FROM selected.samples WHERE stack IS NOT NULL) LEFT JOIN internal.sites USING (process, stack);

-- name: names
-- What each stack mostly did, in each part that has names.
WITH totals AS (
    SELECT process, stack, if(op = 'launch', 'kernels', 'copies') AS part, kernel AS id,
           if(op = 'copy', direction::VARCHAR, op::VARCHAR) AS name, sum(duration_ns) AS total_ns
    FROM selected.work GROUP BY ALL
    UNION ALL
    SELECT process, stack, if(op = 'load', 'compiling', 'driver'), function, NULL, sum(coalesce(duration_ns, 1e18::BIGINT))
    FROM selected.calls GROUP BY ALL
    UNION ALL
    SELECT process, stack, 'compiling', function, NULL, sum(duration_ns) FROM selected.builds GROUP BY ALL
)
SELECT process, stack, part, arg_max(coalesce(demangled, name), (total_ns, id))
FROM totals LEFT JOIN recorded.texts USING (process, id) WHERE stack IS NOT NULL GROUP BY ALL;
