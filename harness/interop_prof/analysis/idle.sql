-- When devices were idle, and what overlapped the long gaps. views.sql defines a gap. The temporary tables
-- last for the connection, since advice reads them too.

-- name: slices
-- No long gap fits between two starts in one slice of its own length, so a slice can stand for all the work
-- that starts in it. That leaves far fewer rows to sort.
SELECT {{process: process, api: api, device: device}} AS lane, start_ns, end_ns, opening, closing
FROM (SELECT process, api, device, min(start_ns) AS start_ns, max(start_ns + duration_ns) AS end_ns,
             arg_min(correlation, start_ns) AS opening, arg_max_null(stack, start_ns + duration_ns) AS closing
      FROM recorded.work WHERE duration_ns IS NOT NULL AND start_ns >= {since} AND start_ns < {until}
      GROUP BY process, api, device, start_ns // $long_gap)

-- name: bursts
-- A long run has too many slices to hold. So, a part of the run at a time, those with no long gap between them are joined.
WITH marked AS (
    SELECT *, start_ns - max(end_ns) OVER (PARTITION BY lane ORDER BY start_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS idle_ns
    FROM ({slices})
)
SELECT lane, min(start_ns) AS start_ns, max(end_ns) AS end_ns, arg_min(opening, start_ns) AS opening, arg_max_null(closing, end_ns) AS closing
FROM (SELECT *, count(*) FILTER (idle_ns >= $long_gap) OVER (PARTITION BY lane ORDER BY start_ns ROWS UNBOUNDED PRECEDING) AS burst FROM marked)
GROUP BY lane, burst

-- name: gaps
-- A gap that reaches into the selection counts for that part.
-- Of a range or a method, a gap counts only if it ends in that time, and only since that last began.
CREATE OR REPLACE TEMP TABLE gaps AS
WITH slices AS ({slices})
FROM (
    SELECT unnest(lane), internal.clipped(lane.process, greatest(gap.idle_from, times.start_ns)) AS idle_from,
           internal.clipped(lane.process, gap.idle_until) AS idle_until, gap.idle_until AS resumed_ns,
           closing AS after_stack, opening AS correlation
    FROM (FROM internal.gaps('slices') WHERE idle_until - idle_from >= $long_gap) AS gap
    ASOF JOIN internal.times ON times.process = lane.process AND gap.idle_until >= times.start_ns
    WHERE gap.idle_until <= times.end_ns AND gap.idle_until - times.start_ns >= $long_gap
) WHERE idle_until > idle_from;

-- name: causes
-- Cuts each gap wherever a pause or a slow call starts or ends, and gives each piece one cause.
CREATE OR REPLACE TEMP TABLE idle_causes AS
WITH ended AS MATERIALIZED (  -- Each gap, with the call whose work ended it.
    SELECT gaps.*, thread, stack AS before_stack,
           -- A shorter wait is the usual latency of a launch.
           if(resumed_ns - (start_ns + duration_ns) >= $long_gap, start_ns + duration_ns, NULL) AS enqueued
    FROM gaps LEFT JOIN (FROM recorded.calls WHERE delivered > 0) USING (process, api, correlation)
), spans AS MATERIALIZED (
    SELECT process, thread, start_ns, start_ns + duration_ns AS end_ns, function, stack,
           CASE WHEN op = 'load' THEN 'load' WHEN replayed THEN 'replay' ELSE 'call' END AS cause
    FROM (FROM recorded.calls WHERE op = 'load' OR duration_ns >= $blocking_call)
    LEFT JOIN (SELECT process, api, correlation, replayed FROM recorded.work WHERE replayed) USING (process, api, correlation)
    UNION ALL BY NAME
    SELECT process, start_ns, start_ns + duration_ns AS end_ns, 'gc-pause' AS cause FROM recorded.pauses
), cuts AS (
    SELECT process, api, device, unnest([idle_from, idle_until, enqueued]) AS time FROM ended
    UNION
    SELECT process, api, device, unnest([start_ns, end_ns])
    FROM spans JOIN (SELECT DISTINCT process, api, device FROM gaps) USING (process)
), pieces AS (
    SELECT *, lead(time) OVER (PARTITION BY process, api, device ORDER BY time) - time AS length
    FROM cuts WHERE time IS NOT NULL
), explained AS (
    SELECT ended.*, length, CASE
        WHEN time >= enqueued THEN {cause: 'load', function: NULL, stack: before_stack}
        WHEN time < pause.end_ns THEN {cause: 'gc-pause', function: NULL, stack: NULL}
        WHEN time < loading.end_ns THEN {cause: 'load', function: loading.function, stack: loading.stack}
        WHEN time < blocked.end_ns THEN {cause: blocked.cause, function: blocked.function, stack: blocked.stack}
        ELSE {cause: 'host', function: NULL, stack: NULL} END AS why
    FROM pieces
    ASOF JOIN ended ON (pieces.process = ended.process AND pieces.api = ended.api AND pieces.device = ended.device
                        AND time >= idle_from)
    ASOF LEFT JOIN (FROM spans WHERE cause = 'gc-pause') AS pause
        ON pause.process = ended.process AND time >= pause.start_ns
    ASOF LEFT JOIN (FROM spans WHERE cause = 'load') AS loading
        ON loading.process = ended.process AND time >= loading.start_ns
    -- Only the thread that ended the gap: another may be waiting for another device.
    ASOF LEFT JOIN spans AS blocked
        ON blocked.process = ended.process AND blocked.thread = ended.thread AND time >= blocked.start_ns
    WHERE time < idle_until
)
SELECT process, api, device, why.cause, why.function, why.stack, after_stack, before_stack,
       count(DISTINCT idle_from) AS gaps, sum(length) AS total_ns
FROM explained GROUP BY ALL;

-- name: totals
SELECT EXISTS (FROM selected.work WHERE duration_ns IS NOT NULL), count(*), coalesce(sum(idle_until - idle_from), 0) FROM gaps;

-- name: named_causes
SELECT process, processes.id, api, device, cause, text, stack, after_stack, before_stack, gaps, total_ns
FROM idle_causes JOIN recorded.processes USING (process)
LEFT JOIN (SELECT process, id AS function, text FROM recorded.texts) USING (process, function)
ORDER BY ALL;

-- name: least_idle
-- The devices were idle for at least this long, and for just this long if no work overlapped. Also the rows of work.
SELECT coalesce(sum(idle_ns), 0), coalesce(sum(count), 0) FROM (
    SELECT greatest(max(start_ns + duration_ns) - min(start_ns) - sum(duration_ns), 0) AS idle_ns, count(*) AS count
    FROM selected.work WHERE duration_ns IS NOT NULL GROUP BY process, api, device);

-- name: lanes
SELECT hash(process, api, device), start_ns, start_ns + duration_ns FROM selected.work
WHERE duration_ns IS NOT NULL AND start_ns >= {since} AND start_ns < {until};
