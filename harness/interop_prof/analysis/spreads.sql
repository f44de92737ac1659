-- name: Turns
-- Turns that follow each other are alike, since a machine's speed drifts. So the error comes from the medians of
-- ten batches in a row, and not from single turns. It is robust, so that a warm-up or a stall does not widen it.
WITH turns AS (
    SELECT name, duration_ns, ntile(10) OVER (PARTITION BY name ORDER BY process, start_ns) AS batch
    FROM internal.named_ranges('selected.ranges') WHERE duration_ns > 0
), batches AS (
    SELECT name, median(duration_ns) AS middle FROM turns GROUP BY name, batch
), errors AS (
    -- The factor turns a median deviation into the standard error of a median, were the batches normal.
    SELECT name, 1.858 * mad(middle) / sqrt(count(*)) AS error_ns FROM batches GROUP BY name
)
SELECT name, count(*) AS count, sum(duration_ns) AS total_ns, median(duration_ns) AS median_ns, error_ns
FROM turns JOIN errors USING (name) GROUP BY name, error_ns ORDER BY name;

-- name: period
SELECT coalesce((SELECT avg(duration_ns) FROM selected.samples WHERE thread IS NULL),
                (SELECT avg(duration_ns) FROM recorded.samples WHERE thread IS NULL), 0);

-- name: lifeless
FROM recorded.processes WHERE born_ns IS NULL OR ended_ns IS NULL;
