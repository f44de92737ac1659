-- What a summary shows. Each query fills the class of that name in profile.py, and the field of `Profile` that has it.

-- name: Exit
SELECT exit_status AS status, exit_signal AS signal FROM recorded.run WHERE exit_status IS NOT NULL;

-- name: Launches
SELECT count(*) AS seen, count(*) FILTER (is_timed) AS timed,
       (SELECT count(*) FROM selected.calls WHERE op IN ('launch', 'graph') AND status != 0) AS failed
FROM internal.ledger WHERE op IN ('launch', 'graph');

-- name: Process
SELECT id, pid, host, rank, runtime, exit_status, exit_signal FROM recorded.processes ORDER BY origin_ns, id;

-- name: Device
SELECT DISTINCT api, device AS index, coalesce(text, '') AS name, host
FROM recorded.devices JOIN recorded.processes USING (process)
LEFT JOIN recorded.texts ON texts.process = devices.process AND texts.id = devices.name
SEMI JOIN (SELECT DISTINCT process, api, device FROM selected.work) AS used USING (process, api, device)
ORDER BY ALL;

-- name: Kernel
WITH names AS (  -- One number for each text, since a million launches group much faster by it.
    SELECT process, id AS kernel, text, demangled, dense_rank() OVER (ORDER BY text) AS symbol FROM recorded.texts
), launches AS NOT MATERIALIZED (
    SELECT *, coalesce(replayed, false) AS was_replayed FROM internal.work LEFT JOIN names USING (process, kernel) WHERE op = 'launch'
), parts AS (
    SELECT api, symbol, was_replayed, count(*) AS count, count(duration_ns) AS timed,
           count(graph) AS in_graphs, sum(duration_ns) AS total_ns,
           avg(duration_ns) AS mean_ns, $median AS median_ns, min(duration_ns) AS min_ns,
           max(duration_ns) AS max_ns, stddev_samp(duration_ns) AS stddev_ns,
           -- The configuration of the longest launch.
           arg_max([global_x, global_y, global_z], duration_ns) AS global_size,
           arg_max([block_x, block_y, block_z], duration_ns) AS block,
           arg_max(registers, duration_ns) AS registers,
           arg_max(static_shared::BIGINT + dynamic_shared, duration_ns) AS shared_bytes
    FROM launches GROUP BY api, symbol, was_replayed
), times AS (  -- The counts and the total cover both parts. The rest is the ordinary launches', if any was timed.
    SELECT * EXCLUDE (was_replayed) REPLACE (
               sum(count) OVER kernel AS count, sum(timed) OVER kernel AS timed,
               sum(in_graphs) OVER kernel AS in_graphs, sum(total_ns) OVER kernel AS total_ns),
           sum(if(was_replayed, count, 0)) OVER kernel AS replayed
    FROM parts WINDOW kernel AS (PARTITION BY api, symbol)
    QUALIFY row_number() OVER (kernel ORDER BY parts.timed = 0, was_replayed) = 1
)
SELECT coalesce(demangled, '(unnamed)') AS name, text AS mangled_name,
       times.* EXCLUDE (symbol, global_size, block),
       if(block[1] IS NULL, NULL, [(global_size[i] + block[i] - 1) // block[i] FOR i IN [1, 2, 3]]) AS grid,
       if(block[1] IS NULL, NULL, block) AS block, if(global_size[1] IS NULL, NULL, global_size) AS global_size
FROM times LEFT JOIN (SELECT DISTINCT symbol, text, demangled FROM names) USING (symbol)
ORDER BY total_ns DESC NULLS LAST, name, mangled_name, api;

-- name: median_of_many
-- Takes the place of `$median` in a long run, since median() holds every value. It is as exact. One pass counts the
-- durations by their square roots, to find the one or two classes in the middle. Another counts those classes' values.
(WITH timed AS NOT MATERIALIZED (
    SELECT coalesce(symbol, 0) * 8 + coalesce(enum_code(api), 3) * 2 + was_replayed::INT AS part, duration_ns,
           floor(sqrt(greatest(duration_ns, 0)))::BIGINT AS class
    FROM launches WHERE duration_ns IS NOT NULL
), middle AS (
    SELECT part, class, sum(count) OVER (PARTITION BY part ORDER BY class) - count AS before, sum(count) OVER (PARTITION BY part) AS total
    FROM (SELECT part, class, count(*) AS count FROM timed GROUP BY ALL)
    QUALIFY before <= total // 2 AND before + count > (total - 1) // 2
), ranked AS (
    SELECT *, before + sum(count) OVER (PARTITION BY part, class ORDER BY duration_ns) AS reached
    FROM (SELECT part, class, duration_ns, count(*) AS count FROM timed SEMI JOIN middle USING (part, class) GROUP BY ALL)
    JOIN middle USING (part, class)
), medians AS MATERIALIZED (
    SELECT part, avg(duration_ns) AS median_ns FROM ranked WHERE reached - count <= total // 2 AND reached > (total - 1) // 2 GROUP BY part
)
SELECT median_ns FROM medians WHERE part = coalesce(symbol, 0) * 8 + coalesce(enum_code(api), 3) * 2 + was_replayed::INT)

-- name: Measurement
SELECT text AS mangled_name, name, avg(value) AS value, any_value(unit) AS unit, bool_or(approximate) AS approximate,
       bool_or(asked) AS asked
FROM recorded.metrics JOIN (SELECT process, correlation, kernel AS id FROM selected.work WHERE replayed) USING (process, correlation)
LEFT JOIN recorded.texts USING (process, id)
GROUP BY text, name ORDER BY text, min(place), name;

-- name: CallSite
WITH totals AS (
    SELECT process, stack, api, op, kernel, direction, count(*) AS count, sum(duration_ns) AS total_ns
    FROM internal.work WHERE stack IS NOT NULL GROUP BY ALL
)
SELECT api, op, mangled_name, kernel, direction, method, file, line, sum(count) AS count, sum(total_ns) AS total_ns,
       coalesce(list(struct_insert(caller, count := count, total_ns := total_ns) ORDER BY total_ns DESC, count DESC, caller)
                FILTER (caller IS NOT NULL), []) AS callers
FROM (SELECT api, op, text AS mangled_name, if(op = 'launch', coalesce(demangled, '(unnamed)'), NULL) AS kernel,
             direction, method, file, line, caller, sum(count) AS count, sum(total_ns) AS total_ns
      FROM totals JOIN internal.sites USING (process, stack) LEFT JOIN internal.callers USING (process, stack)
      LEFT JOIN recorded.texts ON texts.process = totals.process AND texts.id = totals.kernel GROUP BY ALL)
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8 ORDER BY 10 DESC NULLS LAST, 9 DESC, method, line;

-- name: Variant
-- Only the launches of a name that several modules have are joined to their calls. A kernel's variants past the
-- 99th become one, without a module or a shape. A kernel in a graph has a module only if its name was also launched
-- directly, and from just one module.
WITH known AS (
    SELECT process, kernel, text, module, count(DISTINCT module) OVER (PARTITION BY process, text) > 1 AS is_shared
    FROM recorded.modules JOIN (SELECT process, id AS kernel, text FROM recorded.texts) USING (process, kernel)
), called AS (
    SELECT process, api, correlation, module
    FROM recorded.calls JOIN (FROM known WHERE is_shared) USING (process, kernel) WHERE op = 'launch'
), shapes AS (
    SELECT process, api, kernel AS id, module, global_x, global_y, global_z, block_x, block_y, block_z,
           count(*) AS count, sum(duration_ns) AS total_ns
    FROM (FROM internal.work WHERE op = 'launch') LEFT JOIN called USING (process, api, correlation) GROUP BY ALL
), totals AS (
    SELECT api, text, coalesce(shapes.module, sole.module) AS module,
           if(global_x IS NULL, NULL, [global_x, global_y, global_z]) AS global_size,
           if(block_x IS NULL, NULL, [block_x, block_y, block_z]) AS block, sum(count) AS count, sum(total_ns) AS total_ns
    FROM shapes LEFT JOIN recorded.texts USING (process, id)
    LEFT JOIN (SELECT DISTINCT process, text, module FROM known WHERE NOT is_shared) AS sole USING (process, text) GROUP BY ALL
), ranked AS (
    SELECT *, least(row_number() OVER (PARTITION BY api, text ORDER BY total_ns DESC, module, global_size, block), 100) AS rank
    FROM totals
), origins AS (
    SELECT module, arg_min({method: method, file: file, line: line}, start_ns) AS built_at
    FROM recorded.builds JOIN internal.sites USING (process, stack) GROUP BY module
)
SELECT api, text AS mangled_name, any_value(printf('%016x', module)) FILTER (rank < 100) AS module,
       any_value(built_at) FILTER (rank < 100) AS built_at, any_value(global_size) FILTER (rank < 100) AS global_size,
       any_value(block) FILTER (rank < 100) AS block, sum(count) AS count, sum(total_ns) AS total_ns
FROM ranked LEFT JOIN origins USING (module) GROUP BY api, text, rank ORDER BY api, text, rank;

-- name: SiteGap
WITH wanting AS (
    SELECT process, bool_or(event = 'no_call_sites') AS agent_failed FROM recorded.events
    GROUP BY process HAVING bool_or(event = 'call_sites_wanted')
), totals AS (
    SELECT process, stack, agent_failed, count(*) AS count
    FROM internal.ledger JOIN wanting USING (process) WHERE op IN ('launch', 'graph') GROUP BY ALL
)
SELECT method, file, line, runtime, coalesce(approximate, false) AS approximate, agent_failed, sum(count) AS count
FROM totals JOIN recorded.processes USING (process) LEFT JOIN internal.sites USING (process, stack)
WHERE line IS NULL OR approximate GROUP BY ALL ORDER BY count DESC, method, line;

-- name: Pauses
SELECT count(*) AS count, coalesce(sum(duration_ns), 0) AS total_ns, max(duration_ns) AS max_ns FROM selected.pauses
HAVING EXISTS (FROM recorded.processes WHERE list_contains(recorded, 'pauses'));

-- name: Transfer
SELECT op, direction, count(*) AS count, sum(bytes) AS bytes, sum(duration_ns) AS total_ns,
       sum(bytes) FILTER (duration_ns IS NOT NULL) / nullif(sum(duration_ns) FILTER (bytes > 0), 0) * 1e9 AS bytes_per_second
FROM internal.work WHERE op != 'launch' AND op != 'graph' GROUP BY op, direction
ORDER BY total_ns DESC NULLS LAST, op, direction;

-- name: ImplicitCopies
-- The driver splits a prefetch into many migrations, which count as one.
SELECT cause, direction, method, file, line, count(DISTINCT (process, call)) FILTER (call IS NOT NULL) + count(*) - count(call) AS count,
       sum(bytes) AS bytes, nullif(sum(duration_ns), 0) AS total_ns
FROM internal.implicit_copies() LEFT JOIN internal.sites USING (process, stack)
GROUP BY cause, direction, method, file, line ORDER BY 7 DESC, cause, direction, method, line;

-- name: Unrecorded
SELECT what, list(id ORDER BY origin_ns, id) AS processes
FROM recorded.processes,
     (VALUES ('implicit_copies', 'implicit_copies'), ('modules', 'modules'), ('time', 'processes.born_ns')) AS needs(what, name)
WHERE list_contains(recorded, name) IS NOT true GROUP BY what ORDER BY what;

-- name: Allocations
SELECT memory, count(*) AS count, sum(bytes) AS bytes
FROM selected.calls WHERE op = 'allocate' AND status = 0 GROUP BY memory ORDER BY bytes DESC, memory;

-- name: ApiCalls
WITH totals AS (
    SELECT process, function AS id, api, count(*) AS count, count(error) AS failed, sum(duration_ns) AS total_ns,
           max(duration_ns) AS max_ns
    FROM selected.calls GROUP BY ALL
)
SELECT coalesce(text, '(unnamed)') AS name, api, sum(count) AS count, sum(failed) AS failed,
       sum(total_ns) AS total_ns, max(max_ns) AS max_ns
FROM totals LEFT JOIN recorded.texts USING (process, id) GROUP BY name, api ORDER BY total_ns DESC NULLS LAST, name;

-- name: FailedCalls
SELECT coalesce(functions.text, '(unnamed)') AS function, kernels.demangled AS kernel, status, error,
       op IN ('launch', 'graph') AS is_launch, method, sites.file, line, count(*) AS count
FROM selected.calls LEFT JOIN internal.sites USING (process, stack)
LEFT JOIN recorded.texts AS functions ON functions.process = calls.process AND functions.id = calls.function
LEFT JOIN recorded.texts AS kernels ON kernels.process = calls.process AND kernels.id = calls.kernel
WHERE error IS NOT NULL GROUP BY 1, 2, 3, 4, 5, 6, 7, 8 ORDER BY min(start_ns), 1, 2, 3;

-- name: Event
SELECT event, value, text, time_ns, processes.id AS process
FROM recorded.events LEFT JOIN recorded.processes USING (process) ORDER BY origin_ns NULLS FIRST, time_ns, event, text;

-- name: Loss
WITH lost AS (
    SELECT process, count(*) FILTER (op IN ('launch', 'graph')) AS launches, count(*) FILTER (op = 'copy') AS copies,
           count(*) FILTER (op = 'memset') AS memsets, count(*) FILTER (op = 'map') AS maps,
           count(status) = 0 AS none_returned
    FROM internal.ledger WHERE NOT is_timed GROUP BY process
)
SELECT processes.id AS process, launches, copies, memsets, maps, drained, none_returned
FROM lost JOIN recorded.processes USING (process) ORDER BY origin_ns;
