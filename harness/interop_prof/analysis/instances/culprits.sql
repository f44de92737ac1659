-- A rule's query gives the events that ../advice/rules.sql counts against a stack: process, track, start_ns,
-- duration_ns, correlation, and that stack. Only those of the item's call sites are kept.

-- name: create
CREATE OR REPLACE TEMP TABLE culprits (
    item INTEGER, process VARCHAR, track VARCHAR, start_ns BIGINT, duration_ns BIGINT, correlation UBIGINT
);

-- name: insert
INSERT INTO culprits
SELECT DISTINCT $item, processes.id, track, start_ns + offset_ns, duration_ns, correlation
FROM ($rule) AS events JOIN internal.processes USING (process) LEFT JOIN internal.sites USING (process, stack)
SEMI JOIN (SELECT unnest($methods::VARCHAR[]) AS method, unnest($files::VARCHAR[]) AS file, unnest($lines::BIGINT[]) AS line) AS places
    ON places.method IS NOT DISTINCT FROM sites.method AND places.file IS NOT DISTINCT FROM sites.file
    AND places.line IS NOT DISTINCT FROM sites.line
WHERE start_ns IS NOT NULL;

-- name: typical
WITH medians AS (SELECT item, quantile_disc(coalesce(duration_ns, 0), 0.5) AS median_ns FROM culprits GROUP BY item)
SELECT item, process, track, start_ns, correlation FROM culprits JOIN medians USING (item) WHERE coalesce(duration_ns, 0) = median_ns
QUALIFY row_number() OVER (PARTITION BY item ORDER BY start_ns, process, correlation) = (count(*) OVER (PARTITION BY item) + 1) // 2;

-- name: of_sites
-- For a rule that has no query of its own.
SELECT 'calls' AS track, * FROM selected.calls;

-- name: of_kernels
-- For every rule about counters.
SELECT 'stream' AS track, * FROM selected.work
SEMI JOIN (SELECT process, id AS kernel FROM recorded.texts WHERE list_contains($kernels, demangled)) USING (process, kernel);

-- name: ignored_error
SELECT 'calls' AS track, * FROM selected.calls
WHERE error IS NOT NULL AND op IN ('launch', 'graph', 'copy', 'memset', 'map', 'synchronise');

-- name: memory_leak
SELECT 'calls' AS track, * FROM selected.allocations WHERE ended_ns IS NULL AND memory != 'pinned';

-- name: sync_per_launch
-- The wait is at fault, and the launch before it has the blame.
SELECT 'calls' AS track, process, start_ns, duration_ns, correlation, lag(stack) OVER () AS stack
FROM selected.calls
WHERE status = 0 AND (op IN ('launch', 'synchronise', 'map') OR op = 'copy' AND coalesce(direction IN ('DtoH', 'AtoH'), true))
QUALIFY op = 'synchronise' AND lag(op) OVER () = 'launch' AND lead(op) OVER () IN ('launch', 'synchronise')
    AND lag((process, thread)) OVER () = lead((process, thread)) OVER ();

-- name: pageable_copy
SELECT 'stream' AS track, * FROM selected.work WHERE internal.is_pageable_copy(op, bytes, source, target);

-- name: tiny_copies
SELECT 'calls' AS track, * FROM selected.calls WHERE internal.is_tiny_copy(op, status, bytes);

-- name: tiny_launches
SELECT 'stream' AS track, * FROM selected.work WHERE internal.is_tiny_launch(op, graph, duration_ns);

-- name: allocation_in_loop
SELECT 'calls' AS track, * FROM selected.allocations
WHERE is_freed QUALIFY start_ns > min(ended_ns) OVER (PARTITION BY process, api, stack);

-- name: compile_in_loop
-- A build by the driver shows as the call that it overlaps. NVRTC's has none.
WITH repeats AS (
    FROM recorded.builds WHERE module IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY process, module, device, function ORDER BY start_ns) > 1
), loads AS (
    SELECT process, thread, start_ns AS called_ns, duration_ns AS call_ns, correlation FROM recorded.calls WHERE op = 'load'
)
SELECT 'calls' AS track, repeats.process, stack, duration_ns, called_ns + call_ns > start_ns AS has_call,
       if(has_call, called_ns, start_ns) AS start_ns, if(has_call, correlation, NULL) AS correlation
FROM (FROM repeats SEMI JOIN selected.builds USING (process, thread, start_ns)) AS repeats
ASOF LEFT JOIN loads ON loads.process = repeats.process AND loads.thread = repeats.thread AND start_ns + duration_ns > called_ns;

-- name: round_trip
-- Every large upload of memory that was copied before.
SELECT 'stream' AS track, * FROM internal.large_copies() WHERE direction IN ('HtoD', 'DtoH') AND address != 0
QUALIFY direction = 'HtoD' AND row_number() OVER (PARTITION BY process, api, address, buffer_offset, bytes ORDER BY called_ns) > 1;

-- name: small_grid
SELECT 'stream' AS track, * FROM internal.launches_with_limits()
WHERE duration_ns >= 50000 AND ceil(global_x / coalesce(block_x, 1)) * ceil(global_y / coalesce(block_y, 1))
                               * ceil(global_z / coalesce(block_z, 1)) < multiprocessors / 2;

-- name: page_faults
SELECT 'stream' AS track, * FROM selected.work
SEMI JOIN (SELECT process, kernel, kernel_start_ns AS start_ns FROM internal.implicit_copies() WHERE in_kernel) USING (process, kernel, start_ns);

-- name: gc_pauses
-- The pauses in the long gaps of ../idle.sql. The call that ended the gap has the blame.
SELECT 'pauses' AS track, pauses.process, pauses.start_ns, pauses.duration_ns, NULL AS correlation, calls.stack
FROM recorded.pauses JOIN gaps ON gaps.process = pauses.process AND pauses.start_ns < idle_until AND pauses.start_ns + pauses.duration_ns > idle_from
LEFT JOIN (FROM recorded.calls WHERE delivered > 0) AS calls
    ON calls.process = gaps.process AND calls.api = gaps.api AND calls.correlation = gaps.correlation;
