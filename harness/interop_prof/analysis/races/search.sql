-- name: extent
-- Work on one in-order stream cannot race, unless it is a graph's or its memory is freed without a wait.
WITH touching AS (
    FROM recorded.commands
    WHERE verb IN ('work', 'node', 'declare') AND (op IN ('copy', 'memset', 'map', 'graph', 'free') OR op = 'allocate' AND ordering IS NOT NULL
        OR op = 'launch' AND process IN (
            SELECT process FROM recorded.processes WHERE list_contains(recorded, 'calls.arguments')
            INTERSECT SELECT process FROM recorded.calls WHERE op = 'allocate'))
), doubtful AS (
    SELECT process FROM touching GROUP BY process
    HAVING count(DISTINCT (api, stream)) FILTER (ordering IS NOT NULL) > 1
        OR bool_or(ordering = 'out_of_order' OR verb = 'node' OR op = 'allocate' OR op = 'free' AND blocks = 'no')
)
SELECT count(*), coalesce(bool_or(verb = 'gate' AND event = 0), false) FROM recorded.commands SEMI JOIN doubtful USING (process);

-- name: wanted
-- Of the launches that have no command, only those of a legacy stream can order anything, and only if a blocking one is in use.
commands IS NOT NULL OR op IN ('allocate', 'free') OR (process, api) IN ($with_blocking) AND (process, api, stream) NOT IN ($others)

-- name: with_blocking
SELECT DISTINCT process, api::VARCHAR FROM recorded.commands WHERE ordering = 'blocking';

-- name: others
SELECT DISTINCT process, api::VARCHAR, stream FROM recorded.commands WHERE ordering != 'legacy';

-- name: qualifiers
SELECT modules.process, kernel, argument, byte, access FROM recorded.modules
JOIN recorded.texts ON texts.process = modules.process AND id = kernel
JOIN recorded.kernel_accesses AS known ON known.process = modules.process AND known.module = modules.module AND symbol = text;
