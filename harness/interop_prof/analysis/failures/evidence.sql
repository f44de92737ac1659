-- What the accounts of failures are made from. These read the whole run, and all but `troubled` read one process.

-- name: troubled
-- The processes whose records may hold a failure, even if they ended well.
SELECT process FROM recorded.calls WHERE error IS NOT NULL
UNION SELECT process FROM recorded.details
UNION SELECT process FROM internal.handle_changes() WHERE kind NOT IN ('buffer', 'event') AND held < 0

-- name: processes
SELECT id, process, ending_ns, ended_ns, ending_thread,
       EXISTS (FROM recorded.devices WHERE devices.process = processes.process AND is_cpu) AS has_cpu_device
FROM recorded.processes

-- name: calls
-- The calls that one of the queries below picks. `count` is how many each stands for.
WITH texts AS (FROM recorded.texts WHERE process = $process), own AS (FROM recorded.calls WHERE process = $process),
picked AS MATERIALIZED ($picked), details AS (
    SELECT api, correlation, list((names.text, value, texts.text)) AS details
    FROM (FROM recorded.details WHERE process = $process) AS details SEMI JOIN picked USING (api, correlation)
    JOIN texts AS names ON names.id = details.name LEFT JOIN texts ON texts.id = details.text GROUP BY ALL
)
SELECT coalesce(functions.text, '(unnamed)') AS function, api, correlation, op, status, error, kernels.demangled AS kernel,
       thread, start_ns, duration_ns, stack, count, captured.text AS captured, words, details
FROM picked LEFT JOIN details USING (api, correlation)
LEFT JOIN (SELECT api, correlation, any_value(words) AS words FROM recorded.parameters WHERE process = $process GROUP BY ALL)
    USING (api, correlation)
LEFT JOIN texts AS functions ON functions.id = picked.function LEFT JOIN texts AS kernels ON kernels.id = picked.kernel
LEFT JOIN texts AS captured ON captured.id = picked.arguments
ORDER BY start_ns, correlation

-- name: failed
-- The first of each line and error. Of allocations it is the last, since a program may have got over the others.
SELECT *, count(*) OVER alike AS count FROM own WHERE error IS NOT NULL OR status < 0
WINDOW alike AS (PARTITION BY function, status, stack, kernel)
QUALIFY row_number() OVER (alike ORDER BY if(op = 'allocate', -start_ns, start_ns)) = 1 ORDER BY start_ns LIMIT 200

-- name: open
-- The calls that the threads were in as the process began to end.
SELECT *, 1 AS count FROM own WHERE start_ns <= $time AND coalesce(start_ns + duration_ns > $time, true) LIMIT 200

-- name: unfinished
-- Of the work that was accepted before a moment and never timed, the first of each stream. The rest had not begun.
-- A fault can take the times of OpenCL commands that had finished, as a clFinish of the only queue shows.
SELECT own.*, count(*) OVER streams AS count FROM own
LEFT JOIN (SELECT DISTINCT api, correlation, stream FROM recorded.work WHERE process = $process AND duration_ns IS NULL) USING (api, correlation)
WHERE op IN ('launch', 'graph', 'copy', 'memset', 'map') AND status = 0 AND timed < greatest(expected, delivered) AND start_ns < $time
  AND NOT (api = 'opencl' AND start_ns < (
      SELECT coalesce(max(start_ns), 0) FROM own WHERE status = 0 AND function IN (SELECT id FROM texts WHERE text = 'clFinish')
      AND (SELECT count(DISTINCT stream) FROM recorded.work WHERE process = $process AND api = 'opencl') = 1))
WINDOW streams AS (PARTITION BY api, stream, op IN ('launch', 'graph'))
QUALIFY row_number() OVER (streams ORDER BY start_ns) = 1 LIMIT 200

-- name: last_launches
-- Of each line and kernel, since the last wait that succeeded, and at least the very last.
SELECT *, 1 AS count FROM own WHERE op IN ('launch', 'graph') AND status = 0 AND start_ns < $time
QUALIFY row_number() OVER (PARTITION BY stack, kernel ORDER BY start_ns DESC) = 1 AND (
    start_ns = max(start_ns) OVER () OR
    start_ns > (SELECT coalesce(max(start_ns), 0) FROM own WHERE op = 'synchronise' AND status = 0 AND start_ns < $time))
LIMIT 200

-- name: last_with_line
SELECT *, 1 AS count FROM own WHERE thread = $thread AND stack IS NOT NULL AND start_ns < $time ORDER BY start_ns DESC LIMIT 1

-- name: named
SELECT *, count(*) OVER () AS count FROM own WHERE function IN (SELECT id FROM texts WHERE text = $name) AND status = 0
ORDER BY start_ns DESC LIMIT 1

-- name: collected_loans
-- Of each line, the first loan of the managed heap during which there was a collection.
SELECT own.*, 1 AS count FROM own
SEMI JOIN (
    SELECT api, correlation FROM recorded.details JOIN internal.lifetimes USING (process, api, correlation)
    ASOF JOIN recorded.pauses ON pauses.process = details.process AND pauses.start_ns > born_ns
    WHERE details.process = $process AND name IN (SELECT id FROM texts WHERE text IN ('movable_ns', 'moved_ns'))
      AND coalesce(pauses.start_ns < ended_ns, true)
) USING (api, correlation)
QUALIFY row_number() OVER (PARTITION BY stack ORDER BY start_ns) = 1 LIMIT 200

-- name: loan
-- Its size, its end and the first collection after its start.
SELECT any_value(bytes), any_value(ended_ns), min(pauses.start_ns)
FROM internal.lifetimes LEFT JOIN recorded.pauses ON pauses.process = $process AND pauses.start_ns > born_ns
WHERE lifetimes.process = $process AND api = $api AND correlation = $correlation

-- name: latest
-- When the process last succeeded in each kind of operation, and last made any call.
SELECT op::VARCHAR, max(start_ns) FROM recorded.calls WHERE process = $process AND status = 0 GROUP BY op
UNION ALL SELECT 'any', max(start_ns) FROM recorded.calls WHERE process = $process

-- name: submissions
SELECT count(*) FROM recorded.calls
WHERE process = $process AND op IN ('launch', 'graph', 'copy', 'memset', 'map') AND status = 0 AND start_ns BETWEEN $since AND $until

-- name: earlier_launches
SELECT count(*), max(duration_ns) FROM recorded.work JOIN recorded.texts ON texts.process = work.process AND texts.id = work.kernel
WHERE work.process = $process AND demangled = $kernel AND duration_ns IS NOT NULL

-- name: is_programs_thread
SELECT EXISTS (FROM recorded.calls WHERE process = $process AND thread = $thread)
    OR EXISTS (FROM recorded.samples WHERE process = $process AND thread = $thread AND stack IS NOT NULL)

-- name: host_threads
-- What each thread was last seen doing, at the last round of sampling before a moment.
WITH samples AS (FROM recorded.samples WHERE process = $process AND start_ns <= $time)
SELECT thread, running, stack, start_ns FROM samples
WHERE thread IS NOT NULL AND stack IS NOT NULL AND start_ns + duration_ns >= (SELECT max(start_ns) FROM samples WHERE thread IS NULL)
QUALIFY row_number() OVER (PARTITION BY thread ORDER BY start_ns DESC) = 1 ORDER BY thread

-- name: finalisers
SELECT stack FROM internal.finalisers() WHERE process = $process

-- name: changes
-- Of one handle, since it was last made before a moment: that creation, the release that left no reference, and one too many.
WITH life AS (
    FROM internal.handle_changes() WHERE process = $process AND handle = $handle AND time_ns <= $time
    QUALIFY made_ns = max(made_ns) OVER ()
), changes AS (
    FROM life QUALIFY time_ns <= coalesce(min(if(held < 0, time_ns, NULL)) OVER (), $time)
)
SELECT held, kind, parent, bound, coalesce(text, '(unnamed)') AS function, api, thread, time_ns, stack FROM changes
LEFT JOIN recorded.texts ON texts.process = changes.process AND texts.id = changes.function
QUALIFY act = 'create' OR held < 0 OR held = 0 AND time_ns = max(if(held >= 0, time_ns, NULL)) OVER () ORDER BY time_ns, act

-- name: set_arguments
-- The indices that were set on an OpenCL kernel between two moments. collector/opencl/arguments.cpp packs the address.
SELECT DISTINCT address >> 48 FROM recorded.calls
WHERE process = $process AND api = 'opencl' AND op = 'other' AND address % (1::UBIGINT << 48) = $handle AND start_ns BETWEEN $since AND $until

-- name: first_release
SELECT min(time_ns) FROM recorded.handles WHERE process = $process AND handle = $handle AND act = 'release' AND time_ns > $time

-- name: contexts
SELECT handle FROM recorded.handles WHERE process = $process AND api = $api AND kind = 'context' AND time_ns <= $time
GROUP BY handle ORDER BY max(time_ns) DESC LIMIT 50

-- name: over_released
-- The first of each line.
SELECT arg_min(handle, time_ns), min(time_ns) FROM internal.handle_changes() WHERE process = $process AND held = -1 AND act = 'release'
GROUP BY stack ORDER BY 2 LIMIT 10

-- name: user_events
-- Those that the program still held.
SELECT count(*) FROM internal.leaked_handles() AS events JOIN recorded.texts ON texts.process = events.process AND texts.id = function
WHERE events.process = $process AND text = 'clCreateUserEvent'

-- name: buffer
-- The latest that held an address.
SELECT address, bytes, born_ns FROM internal.lifetimes
WHERE process = $process AND born_ns <= $time AND $address::UBIGINT BETWEEN address AND address::HUGEINT + greatest(bytes, 1) - 1
  AND (api = 'cuda' OR address = $address OR memory = 'managed')
ORDER BY born_ns DESC LIMIT 1

-- name: last_freed
-- Of the buffers that were freed before a moment, and whose addresses had not been used again.
SELECT address, bytes FROM internal.lifetimes WHERE process = $process AND born_ns < $time
QUALIFY row_number() OVER (PARTITION BY api, address ORDER BY born_ns DESC) = 1 AND is_freed AND ended_ns < $time
ORDER BY ended_ns DESC LIMIT 1

-- name: held
SELECT stack, memory = 'pinned' AS is_pinned, count(*), sum(bytes) FROM internal.holdings()
WHERE process = $process AND born_ns <= $time AND coalesce(gone_ns > $time, true) GROUP BY ALL

-- name: finalised
SELECT count(*) FROM internal.lifetimes SEMI JOIN internal.finalisers() AS finalisers
    ON finalisers.process = lifetimes.process AND finalisers.stack = freeing_stack
WHERE process = $process

-- name: device_bytes
SELECT max(memory_bytes) FROM recorded.devices WHERE process = $process AND api = $api HAVING min(memory_bytes) = max(memory_bytes)
