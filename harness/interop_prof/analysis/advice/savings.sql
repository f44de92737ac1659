-- What following a rule should save in a run without the profiler: a row for each process and stack. A rule that has
-- no query here is expected to save all that is at stake. Each assumes that the program waits for the GPU.

-- name: sync_per_launch
-- A turn runs from one launch to its thread's next. Without its waits it would take the longer of the host's time and
-- the kernel's, which is followed by a gap of about a microsecond. The longest turns, such as those that end a loop, count as shorter.
WITH running AS (
    SELECT process, thread, stack, op, start_ns,
           sum(if(op = 'synchronise', duration_ns, 0)) OVER earlier AS waited_ns,
           sum(internal.tracing_ns(api, op)) OVER earlier AS traced_ns
    FROM selected.calls WINDOW earlier AS (ROWS UNBOUNDED PRECEDING)
), turns AS (
    SELECT process, stack, lead(start_ns) OVER () - start_ns AS turn_ns, lead(waited_ns) OVER () - waited_ns AS wait_ns,
           lead(traced_ns) OVER () - traced_ns AS tracing_ns
    FROM running WHERE op = 'launch' QUALIFY lead(thread) OVER () = thread AND lead(process) OVER () = process
), turn_times AS MATERIALIZED (
    SELECT process, stack, turn_ns AS value, count(*) AS count, sum(tracing_ns) AS tracing_ns, sum(wait_ns) AS wait_ns
    FROM turns WHERE wait_ns > 0 GROUP BY ALL
), usual AS (
    SELECT turns.process, turns.stack, sum(count) AS count, sum(count * least(value, 2 * median) - tracing_ns) / sum(count) AS turn_ns,
           sum(wait_ns) / sum(count) AS wait_ns
    FROM turn_times AS turns JOIN internal.medians('turn_times') AS middle
        ON middle.process = turns.process AND middle.stack IS NOT DISTINCT FROM turns.stack GROUP BY ALL
), kernel_times AS (
    SELECT process, stack, duration_ns AS value, count(*) AS count FROM selected.work WHERE op = 'launch' GROUP BY ALL
), kernels AS (
    SELECT process, stack, median AS kernel_ns FROM internal.medians('kernel_times')
)
SELECT usual.process, usual.stack, count * least(wait_ns, turn_ns - kernel_ns - 1000)
FROM usual JOIN kernels ON kernels.process = usual.process AND kernels.stack IS NOT DISTINCT FROM usual.stack;

-- name: pageable_copy
-- Page-locked memory is taken to be three times as fast, within what PCI Express 3 to 5 carry: 12 to 50 bytes a nanosecond.
SELECT process, stack, sum(own_ns) - sum(bytes) / least(greatest(3 * sum(bytes) / sum(duration_ns), 12), 50)
FROM internal.large_copies() WHERE internal.is_pageable_copy(op, bytes, source, target) GROUP BY ALL;

-- name: tiny_copies
-- The binding's share of each call, up to 2 µs before the next, goes too. The data is still gathered and copied.
WITH copies AS (
    SELECT process, api, op, stack, bytes, duration_ns, lead(start_ns) OVER () - start_ns - duration_ns AS gap_ns
    FROM selected.calls QUALIFY internal.is_tiny_copy(op, status, bytes)
)
SELECT process, stack, sum(least(duration_ns, 50000) + least(greatest(gap_ns, 0), 2000) - internal.tracing_ns(api, op) - bytes / 3)
FROM copies GROUP BY ALL;

-- name: tiny_launches
SELECT process, stack, sum(least(duration_ns, 50000) - internal.tracing_ns(api, op))
FROM selected.calls WHERE op = 'launch' GROUP BY ALL;

-- name: allocation_in_loop
-- A free first waits for the device's work, and some later call would wait for that instead.
WITH ends AS (SELECT process, start_ns + duration_ns AS work_end_ns FROM selected.work WHERE duration_ns IS NOT NULL)
SELECT freed.process, stack, sum(duration_ns + least(ending_ns, ended_ns + ending_ns - work_end_ns))
FROM (FROM selected.allocations WHERE is_freed) AS freed
ASOF LEFT JOIN ends ON ends.process = freed.process AND ended_ns + ending_ns >= work_end_ns GROUP BY ALL;

-- name: page_faults
-- A prefetch still moves the bytes, at about 25 a nanosecond.
SELECT process, stack, at_stake_ns - bytes / 25 FROM ($rule);

-- name: round_trip
-- The host may need what it reads back, so only the uploads go.
SELECT process, stack, uploads_ns FROM ($rule);
