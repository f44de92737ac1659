-- name: extent
-- Work on one in-order stream cannot race, unless it is a graph's or its memory is freed without a wait.
WITH kinds AS MATERIALIZED (
    SELECT process, api, stream, ordering, verb, op, blocks, count(*) AS count, bool_or(verb = 'gate' AND event = 0) AS is_hidden
    FROM recorded.commands GROUP BY ALL
), with_pointers AS (
    SELECT process FROM recorded.processes SEMI JOIN (SELECT DISTINCT process FROM recorded.calls WHERE op = 'allocate') USING (process)
    WHERE list_contains(recorded, 'calls.arguments')
), doubtful AS (
    SELECT process FROM kinds
    WHERE verb IN ('work', 'node', 'declare') AND (op IN ('copy', 'memset', 'map', 'graph', 'free') OR op = 'other' AND verb = 'work'
        OR op = 'allocate' AND ordering IS NOT NULL OR op = 'launch' AND process IN (FROM with_pointers))
    GROUP BY process
    HAVING count(DISTINCT (api, stream)) FILTER (ordering IS NOT NULL) > 1
        OR bool_or(ordering = 'out_of_order' OR verb = 'node' OR op = 'free' AND blocks = 'no' AND ordering IS NULL)
        OR bool_or(op = 'allocate') AND bool_or(op = 'free' AND ordering IS NULL)
)
SELECT coalesce(sum(count), 0), coalesce(bool_or(is_hidden), false) FROM kinds SEMI JOIN doubtful USING (process);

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
