-- Each statement is named after one kind of record, and moves a batch of it, `batch`, into the run file. A batch may
-- be of several processes, so each row has its `process` and that one's `origin`. The macros named after the spool's enums,
-- such as `api_of`, turn a number into its value.

-- name: call
INSERT INTO calls
SELECT process, api_of(api), correlation, thread, since_origin(start, origin), span(start, "end"),
       function, op_of(op), if("end" > 0, status, NULL), from_json(getvariable('listed'), '["VARCHAR"]')[failure], nullif(kernel, 0),
       nullif(stack, 0), bytes, if(op_of(op) = 'launch', 0, address),
       if(op_of(op) = 'launch', try_cast(nullif(address, 0) AS UINTEGER), NULL),
       direction_of(direction), memory_of(memory), expected, delivered, timed
FROM batch WHERE wanted;

-- name: work
INSERT INTO work
SELECT process, api_of(api), correlation, op_of(op), since_origin(start, origin), span(start, "end"),
       span(queued, start), span(submitted, start), nullif(stack, 0), device, context, stream, nullif(graph, 0),
       nullif(kernel, 0), nullif(global_x, 0), nullif(global_y, 0), nullif(global_z, 0),
       nullif(block_x, 0), nullif(block_y, 0), nullif(block_z, 0), nullif(registers, 0),
       said(static_shared), said(dynamic_shared), said(local_memory), bytes, buffer_offset,
       direction_of(direction), memory_of(source), memory_of(target), replayed
FROM batch
WHERE wanted AND op_of(op) IN ('memset', 'map', 'copy', 'launch');

-- name: frame
-- Each row gives its frame as a place in a list. Sorting the result would double the time.
INSERT INTO frames (process, stack, depth, method, file, line, library, approximate)
WITH listed AS (
    SELECT from_json(getvariable('listed'),
                     '[{"method": "VARCHAR", "file": "VARCHAR", "line": "INTEGER", "library": "VARCHAR", "approximate": "BOOLEAN"}]') AS frames
)
SELECT process, stack, depth, method, file, line, library, approximate
FROM batch JOIN (SELECT unnest(frames, max_depth := 2), unnest(range(len(frames))) + 1 AS frame FROM listed) USING (frame);

-- name: implicit_copy
INSERT INTO implicit_copies
SELECT process, api_of(api), replace(cause_of(cause)::VARCHAR, '_', '-'), direction_of(direction),
       since_origin(start, origin), coalesce(span(start, "end"), 0), bytes, address, nullif(stack, 0)
FROM batch ORDER BY process, start;

-- name: context
INSERT INTO contexts SELECT process, api_of(api), id, max(multiprocessors) FROM batch GROUP BY process, api, id;

-- name: device
INSERT INTO devices
SELECT DISTINCT process, api_of(api), id, name, memory_bytes, nullif(multiprocessors, 0),
       nullif(warps_per_multiprocessor, 0), nullif(blocks_per_multiprocessor, 0),
       nullif(registers_per_multiprocessor, 0), nullif(shared_per_multiprocessor, 0), is_cpu
FROM batch;

-- name: marker
-- Tests that run side by side cannot each own every thread.
INSERT INTO ranges
WITH opened AS (
    SELECT * REPLACE (reach_of(reach) AS reach), if(mark_of(mark) = 'instant', time, closed) AS ended
    FROM batch LEFT JOIN (SELECT process, id, min(time) AS closed FROM batch WHERE mark_of(mark) = 'close' GROUP BY ALL) USING (process, id)
    WHERE mark_of(mark) IN ('instant', 'open')
), crowded AS (
    SELECT process, id, true AS is_crowded FROM opened WHERE reach = 'process'
    WINDOW earlier AS (PARTITION BY process ORDER BY time ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    QUALIFY time < max(coalesce(ended, 1e18::UBIGINT)) OVER earlier
        OR lead(time) OVER (PARTITION BY process ORDER BY time) < coalesce(ended, 1e18::UBIGINT)
)
SELECT process, thread, since_origin(time, origin), span(time, ended), name, domain, if(is_crowded, 'thread', reach), id
FROM opened LEFT JOIN crowded USING (process, id) ORDER BY process, time;

INSERT INTO visits
SELECT process, id, thread, since_origin(time, origin), since_origin(lead(time) OVER (PARTITION BY process, id, thread ORDER BY time), origin)
FROM batch WHERE mark_of(mark) IN ('enter', 'leave') OR mark_of(mark) = 'open' AND reach_of(reach) = 'flow'
QUALIFY mark_of(mark) != 'leave' ORDER BY process, time;

-- name: pause
-- Those before the first GPU call are part of start-up.
INSERT INTO pauses SELECT process, since_origin(start, origin), span(start, "end") FROM batch
WHERE since_origin(start, origin) >= 0 ORDER BY process, start;

-- name: sample
INSERT INTO samples
WITH records AS (SELECT process, since_origin(time, origin) AS time, thread, stack, activity_of(activity) AS activity FROM batch),
rounds AS (
    SELECT process, time, coalesce(lead(time) OVER (PARTITION BY process ORDER BY time), time) AS next_round,
           max(time) OVER (PARTITION BY process) AS last_round
    FROM records WHERE thread = 0
)
SELECT process, nullif(thread, 0), time,
       if(activity = 'waiting', lead(time, 1, last_round) OVER (PARTITION BY process, thread ORDER BY time, activity DESC), next_round) - time,
       activity IN ('running', 'round_in_call'), nullif(stack, 0)
FROM records JOIN rounds USING (process, time) QUALIFY activity != 'woken' ORDER BY process, time, thread;

-- name: overhead
INSERT INTO overheads SELECT process, since_origin(start, origin), span(start, "end"), what FROM batch ORDER BY process, start;

-- name: build
INSERT INTO builds
SELECT process, api_of(api), thread, since_origin(start, origin), span(start, "end"), function, nullif(stack, 0),
       nullif(module, 0), device
FROM batch ORDER BY process, start;

-- name: kernel
INSERT INTO modules SELECT process, name, min(module) FROM batch GROUP BY process, name;

-- name: comparison
INSERT INTO comparisons SELECT process, api_of(api), correlation, same, whole FROM batch;

-- name: handle
INSERT INTO handles
SELECT process, api_of(api), correlation, thread, since_origin(time, origin), function, nullif(stack, 0),
       handle_of(kind), act_of(act), handle, nullif(parent, 0), bound
FROM batch;

-- name: parameters
INSERT INTO parameters SELECT process, api_of(api), correlation, words[:count]
FROM (SELECT process, api, correlation, count, list_value(*COLUMNS('^values_')) AS words FROM batch);

-- name: command
INSERT INTO commands
SELECT process, api_of(api), correlation, part, verb_of(verb), op_of(op), context, stream, ordering_of(ordering),
       blocks_of(blocks), source, source_offset, target, target_offset, bytes, event,
       if(awaited_0 = 0, NULL, list_filter([awaited_0, awaited_1, awaited_2, awaited_3], lambda each: each != 0)),
       nullif(terms, 0), nullif(kernel, 0), nullif(arguments, 0), nullif(stack, 0)
FROM batch WHERE valid = 1;

-- name: thread
INSERT INTO threads SELECT DISTINCT process, thread, name FROM batch;

-- name: detail
INSERT INTO details SELECT process, api_of(api), correlation, name, value, nullif(text, 0) FROM batch;

-- name: launched
SELECT DISTINCT text FROM texts WHERE process = $1
AND id IN (SELECT kernel FROM work WHERE process = $1 UNION SELECT kernel FROM calls WHERE process = $1);

-- name: unsampled
-- CUPTI does not say that another context has the GPU's sampler. A kernel of 5 ms would get hundreds of samples.
INSERT INTO events
SELECT $1, NULL, 'kernel_lines_busy', NULL, arg_max(demangled, total_ns) || ' got no samples'
FROM (SELECT text, demangled, sum(duration_ns) AS total_ns FROM work JOIN texts ON texts.process = work.process AND id = kernel
      WHERE work.process = $1 AND api = 'cuda' GROUP BY ALL HAVING total_ns >= 5e6)
WHERE text NOT IN (SELECT symbol FROM kernel_samples WHERE process = $1) HAVING count(*) > 0;

-- name: earlier_work
-- A window has no record of work from before it. That shows only in how long the window's first work, or a wait before
-- it, was held up. Less than 50 ms or a tenth of the window is not worth a remark.
INSERT INTO events
WITH own AS (FROM calls WHERE process = $1), life AS (
    SELECT ended_ns, least(ended_ns, (SELECT min(start_ns) FROM work WHERE process = $1)) AS first_ns
    FROM processes WHERE process = $1
), waits AS (
    SELECT start_ns, least(start_ns + duration_ns, first_ns) AS end_ns FROM own, life WHERE op = 'synchronise' AND expected = 0
        AND NOT EXISTS (FROM own WHERE timed < expected AND start_ns < first_ns)
    UNION ALL SELECT max(own.start_ns), first_ns FROM own JOIN work USING (process, api, correlation), life
    WHERE work.start_ns = first_ns GROUP BY first_ns
)
SELECT $1, max(end_ns), 'earlier_work', NULL, NULL FROM waits, life
WHERE end_ns - start_ns > greatest(5e7, ended_ns / 10) HAVING count(*) > 0;

-- name: macros
-- A time of over 30 years is garbage, and could overflow a sum.
CREATE OR REPLACE MACRO since_origin(moment, origin) AS
CASE WHEN moment BETWEEN 1 AND 1000000000000000000 THEN moment::BIGINT - origin END;
CREATE OR REPLACE MACRO span(first, last) AS
CASE WHEN first > 0 AND last BETWEEN first AND 1000000000000000000 THEN (last - first)::BIGINT END;
CREATE OR REPLACE MACRO said(value) AS nullif(value, 4294967295);
