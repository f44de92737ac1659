-- The ranges of each name. A `key` is three times the name's number, plus 0 for all its turns, 1 for the slowest and
-- 2 for the median one.

-- name: turns
CREATE OR REPLACE TEMP TABLE turns AS
WITH named AS (
    SELECT *, offset_ns + start_ns AS opened_ns, sum(duration_ns) OVER (PARTITION BY name, domain) AS total_ns
    FROM internal.named_ranges('selected.ranges') JOIN (SELECT process, offset_ns FROM internal.processes) USING (process)
)
SELECT *, dense_rank() OVER (ORDER BY total_ns DESC NULLS LAST, name, domain) - 1 AS number,
       row_number() OVER (PARTITION BY name, domain ORDER BY opened_ns) AS turn,
       row_number() OVER (PARTITION BY name, domain ORDER BY duration_ns DESC NULLS LAST, opened_ns) AS rank,
       count(nullif(duration_ns, 0)) OVER (PARTITION BY name, domain) AS timed
FROM named;

CREATE OR REPLACE TEMP TABLE compared AS
SELECT 3 * number + if(rank = 1, 1, 2) AS key, * FROM turns WHERE timed >= {least_turns} AND rank IN (1, timed // 2 + 1);

CREATE OR REPLACE TEMP TABLE stays AS
WITH keyed AS (SELECT 3 * number AS key, * FROM turns UNION ALL FROM compared) FROM internal.stays('keyed');

-- name: totals
SELECT number, name, domain, count(*), sum(duration_ns), median(duration_ns), quantile_disc(duration_ns, 0.99), max(duration_ns)
FROM turns GROUP BY ALL ORDER BY number;

-- name: compared
SELECT key, turn, opened_ns, duration_ns FROM compared;

-- name: work
-- What a thread submitted during a stay is the difference of two running totals.
WITH submitted AS (
    SELECT process, thread, start_ns, (op IN ('launch', 'graph'))::INT AS launches, coalesce(gpu_ns, 0) AS gpu_ns
    FROM internal.ledger
    LEFT JOIN (SELECT process, api, correlation, sum(duration_ns) AS gpu_ns FROM selected.work GROUP BY ALL) USING (process, api, correlation)
), running AS MATERIALIZED (
    SELECT process, thread, start_ns, sum(launches) OVER so_far AS launches, sum(gpu_ns) OVER so_far AS gpu_ns
    FROM (FROM submitted UNION ALL SELECT * REPLACE (0 AS thread) FROM submitted SEMI JOIN (FROM stays WHERE thread = 0) USING (process))
    WINDOW so_far AS (PARTITION BY process, thread ORDER BY start_ns)
), edges AS (
    SELECT key, process, thread, unnest([start_ns, end_ns]) AS time, unnest([-1, 1]) AS sign FROM stays
)
SELECT key, sum(sign * launches), sum(sign * gpu_ns)
FROM edges ASOF JOIN running ON running.process = edges.process AND running.thread = edges.thread AND time > start_ns
GROUP BY key;
