-- Calls, summed by their function. `groups` sums the calls of one of the five queries that follow it.

-- name: groups
WITH places AS (
    SELECT coalesce(text, '(unnamed)') AS function, error, method, sites.file, line, count(*) AS count,
           sum(bytes) AS bytes, min(start_ns) AS first_ns
    FROM ($calls) AS calls LEFT JOIN internal.sites USING (process, stack)
    LEFT JOIN recorded.texts ON texts.process = calls.process AND texts.id = calls.function
    GROUP BY 1, 2, 3, 4, 5
)
SELECT function, error, sum(count), sum(bytes), min(first_ns),
       list((method, file, line, count) ORDER BY count DESC, method, line) FILTER (method IS NOT NULL)
FROM places GROUP BY function, error ORDER BY function, error;

-- name: synchronisations
SELECT * REPLACE (NULL::VARCHAR AS error) FROM selected.calls WHERE op = 'synchronise'

-- name: failures
FROM selected.calls WHERE error IS NOT NULL

-- name: answers
SELECT * REPLACE (status::VARCHAR AS error) FROM selected.calls WHERE status != 0 AND error IS NULL

-- name: leaks
SELECT *, NULL::VARCHAR AS error FROM selected.allocations WHERE NOT is_freed

-- name: leaked_handles
SELECT *, NULL::VARCHAR AS error, 0 AS bytes, time_ns AS start_ns FROM selected.leaked_handles() WHERE kind != 'context'

-- name: LastCall
-- Describes the call that one of the two queries below picks.
SELECT coalesce(functions.text, '(unnamed)') AS function, kernels.demangled AS kernel, status, error,
       duration_ns IS NOT NULL AS returned, method, sites.file, line
FROM ($call) AS calls
LEFT JOIN internal.sites USING (process, stack)
LEFT JOIN recorded.texts AS functions ON functions.process = calls.process AND functions.id = calls.function
LEFT JOIN recorded.texts AS kernels ON kernels.process = calls.process AND kernels.id = calls.kernel;

-- name: last
-- One that never returned is the likelier culprit, even if another thread made calls after it.
SELECT calls.* FROM selected.calls JOIN internal.processes USING (process)
ORDER BY duration_ns IS NOT NULL, offset_ns + start_ns DESC LIMIT 1

-- name: final_failure
-- The first of the failures after which their thread only cleaned up or asked questions, as `finally` and `using` do.
-- Finding no device is often part of a search, so it counts only if no other thread went on either.
WITH functions AS (
    SELECT process, id AS function, regexp_matches(text, 'Info$|Attribute|Get\w*Error|PeekAt') AS is_question,
           regexp_matches(text, 'Release|Destroy|Free|Unload|Unmap|Unregister|Reset|Current|Finish|Flush|Synchronize|WaitFor') AS cleans_up
    FROM recorded.texts
), failed AS (
    FROM selected.calls WHERE (error IS NOT NULL OR status < 0) AND NOT regexp_matches(coalesce(error, ''), 'DEINITIALIZED|Unloading')
), progress AS (
    SELECT process, thread, max(start_ns) AS last_ns FROM selected.calls JOIN functions USING (process, function)
    WHERE status = 0 AND NOT is_question AND NOT cleans_up AND process IN (SELECT process FROM failed) GROUP BY ALL
)
SELECT failed.* FROM failed JOIN functions USING (process, function) JOIN internal.processes USING (process)
WHERE NOT EXISTS (
    FROM progress WHERE progress.process = failed.process AND last_ns > start_ns AND (progress.thread = failed.thread OR error IS NULL))
QUALIFY row_number() OVER (PARTITION BY process, thread ORDER BY is_question, start_ns) = 1
ORDER BY offset_ns + start_ns DESC LIMIT 1

-- name: counts
SELECT coalesce(text, '(unnamed)'), sum(count) FROM (SELECT process, function AS id, count(*) AS count FROM selected.calls GROUP BY ALL)
LEFT JOIN recorded.texts USING (process, id) GROUP BY 1 ORDER BY 2 DESC, 1
