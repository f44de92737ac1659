-- What several analyses build on. A process's `offset_ns` turns its times into nanoseconds since the first
-- process began to record. What was not measured is null.

CREATE VIEW internal.processes AS
SELECT *, origin_ns - min(origin_ns) OVER () AS offset_ns FROM recorded.processes;

-- The ledger: each call that handed work to a device, or was still trying to when its process ended.
CREATE VIEW internal.ledger AS
SELECT submissions.*,
       -- A graph may skip nodes. Only if the process was cut short does a missing one mean a loss.
       -- One with only conditional nodes, or none, may have nothing to time.
       timed = delivered AND (timed > 0 AND (drained OR timed >= expected) OR drained AND status IS NOT NULL AND expected = 0)
           AS is_timed
FROM selected.submissions JOIN recorded.processes USING (process)
WHERE op IN ('launch', 'graph', 'copy', 'memset', 'map')
  AND (status IS NULL OR status = 0 AND (op = 'graph' OR expected + delivered::INT > 0));

-- What the devices did, and the calls of the ledger that no device reported on.
CREATE VIEW internal.work AS
SELECT * REPLACE (op::VARCHAR AS op) FROM selected.work
UNION ALL BY NAME
SELECT process, api, correlation, op::VARCHAR AS op, stack, kernel, bytes, direction
FROM internal.ledger WHERE delivered = 0;

-- What the user asked to measure.
CREATE VIEW internal.metrics AS SELECT * EXCLUDE (asked) FROM recorded.metrics WHERE asked;

-- Each stack's call site: its innermost frame in the user's code, or failing that its outermost. `binding` is the
-- GPU library that the site called, and `via` the method there. `callee` is that, or else any method that it called.
-- sites.sql fills this table and the next, since a dozen queries read them.
CREATE TABLE internal.sites (
    process INTEGER, stack UINTEGER, depth UINTEGER, method VARCHAR, file VARCHAR, line INTEGER, binding VARCHAR, via VARCHAR,
    callee VARCHAR, approximate BOOLEAN, has_own_code BOOLEAN, failed BOOLEAN
);

-- For a call site that several lines of the user's lead to, the frame of each stack at which their ways part.
CREATE TABLE internal.callers (process INTEGER, stack UINTEGER, caller STRUCT(method VARCHAR, file VARCHAR, line INTEGER));

-- One stack to stand for all those of a call site, which differ in their callers and in what the JIT had inlined.
CREATE MACRO internal.first_stacks() AS TABLE
SELECT process, stack, min(stack) OVER (PARTITION BY process, method, file, line) AS first_stack FROM internal.sites;

-- About what tracing adds to a call, by docs/reference/overhead.md.
CREATE MACRO internal.tracing_ns(api, op) AS
CASE WHEN op NOT IN ('launch', 'graph', 'copy', 'memset', 'map') THEN if(api = 'cuda', 400, 100) ELSE if(api = 'cuda', 2000, 700) END;

-- What a rule of advice counts, for the rule, its expected saving and the events that it blames.
CREATE MACRO internal.is_pageable_copy(op, bytes, source, target) AS op = 'copy' AND bytes >= 1000000 AND 'pageable' IN (source, target);
CREATE MACRO internal.is_tiny_copy(op, status, bytes) AS op = 'copy' AND status = 0 AND bytes BETWEEN 1 AND 16384;
CREATE MACRO internal.is_tiny_launch(op, graph, duration_ns) AS op = 'launch' AND graph IS NULL AND duration_ns < 5000;

-- Copies of 64 KiB or more, with their calls. `own_ns` is what one cost, less any wait for earlier work.
CREATE MACRO internal.large_copies() AS TABLE
SELECT copies.*, address, thread, calls.start_ns AS called_ns, calls.duration_ns AS call_ns,
       greatest(copies.duration_ns, least(calls.duration_ns, 2 * copies.duration_ns)) AS own_ns
FROM (FROM selected.work WHERE op = 'copy' AND bytes >= 65536 AND duration_ns IS NOT NULL) AS copies
LEFT JOIN (FROM recorded.calls WHERE op = 'copy' AND bytes >= 65536) AS calls USING (process, api, correlation);

-- Launches, with the limits of their devices. A green context has fewer multiprocessors than its device.
CREATE MACRO internal.launches_with_limits() AS TABLE
SELECT launches.*, devices.* EXCLUDE (process, api, device, name)
    REPLACE (coalesce(contexts.multiprocessors, devices.multiprocessors) AS multiprocessors)
FROM (FROM selected.work WHERE op = 'launch') AS launches
LEFT JOIN recorded.devices USING (process, api, device) LEFT JOIN recorded.contexts USING (process, api, context);

-- The median of each stack's values, without holding them all. `counts` names a table with each `value` and its `count`.
CREATE MACRO internal.medians(counts) AS TABLE
SELECT process, stack, avg(value) FILTER (reached - count <= total // 2 AND reached > (total - 1) // 2) AS median
FROM (SELECT *, sum(count) OVER (PARTITION BY process, stack ORDER BY value) AS reached,
             sum(count) FILTER (value IS NOT NULL) OVER (PARTITION BY process, stack) AS total FROM query_table(counts))
GROUP BY process, stack;

-- Idle time: the stretches of each `lane` that none of its spans covers. `spans` names a table, whose `opening`
-- and `closing` tell what lies on either side of a gap.
CREATE MACRO internal.gaps(spans) AS TABLE
SELECT lane, max(end_ns) OVER earlier AS idle_from, start_ns AS idle_until,
       arg_max_null(closing, end_ns) OVER earlier AS closing, opening
FROM query_table(spans)
WINDOW earlier AS (PARTITION BY lane ORDER BY start_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
QUALIFY idle_until > idle_from;
