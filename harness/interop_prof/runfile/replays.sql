-- Turns a batch of counter records into metrics.
-- The values are a list of formulas over `counters`, one for each metric.
INSERT INTO metrics
WITH launches AS (
    SELECT correlation, map(list(native), list(value)) AS counters
    FROM (SELECT correlation, $names[list_position($ids, name)] AS native, any_value(value) AS value FROM batch GROUP BY ALL)
    GROUP BY correlation
), pairs AS (
    SELECT correlation, unnest(from_json($metrics, '[["VARCHAR"]]')) AS metric, unnest($values) AS value
    FROM launches
)
SELECT $process, correlation, metric[1], if(isfinite(value), value, NULL), metric[2], metric[3], metric[4],
       metric[5]
FROM pairs;
