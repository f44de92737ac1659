-- The last column of each query is an `Instance`, and the others are its key.

-- name: work
WITH timed AS NOT MATERIALIZED (
    SELECT process, stack, api, op, direction, kernel, start_ns, duration_ns, correlation, method, file, line,
           hash(method, file, line, api, op, direction, text) AS key, text
    FROM selected.work JOIN internal.sites USING (process, stack)
    LEFT JOIN (SELECT process, id AS kernel, text FROM recorded.texts) USING (process, kernel)
    WHERE duration_ns IS NOT NULL
), medians AS (
    SELECT key, quantile_disc(duration_ns, 0.5) AS duration_ns FROM timed GROUP BY key
)
SELECT method, file, line, api::VARCHAR, op::VARCHAR, direction::VARCHAR, text,
       min({process: id, track: 'stream', start_ns: start_ns + offset_ns, correlation: correlation})
FROM timed JOIN medians USING (key, duration_ns) JOIN internal.processes USING (process) GROUP BY ALL;

-- name: failures
SELECT method, file, line, name, kernel, error,
       arg_min({process: process, track: 'calls', start_ns: start_ns, correlation: correlation}, start_ns)
FROM calls WHERE error IS NOT NULL GROUP BY ALL;
