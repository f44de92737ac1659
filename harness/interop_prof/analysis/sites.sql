-- name: sites
SELECT process, stack, binding, callee, caller, method, file, line
FROM internal.sites LEFT JOIN internal.callers() USING (process, stack);

-- name: frames
SELECT id, stack, frames.depth = sites.depth, frames.method, frames.file, frames.line, library
FROM internal.frames JOIN internal.sites USING (process, stack) JOIN recorded.processes USING (process)
SEMI JOIN (SELECT unnest($processes::VARCHAR[]) AS id, unnest($stacks::BIGINT[]) AS stack) USING (id, stack)
ORDER BY id, stack, frames.depth;

-- name: StackTotal
WITH totals AS (
    SELECT process, stack, kind, name, count(*) AS count, sum(duration_ns) AS total_ns
    FROM internal.named_work() WHERE duration_ns IS NOT NULL GROUP BY ALL
), ranked AS (
    SELECT *, row_number() OVER (ORDER BY total_ns DESC, name, process, stack) <= $most AS listed FROM totals
)
SELECT if(listed, process, NULL) AS process, if(listed, stack, NULL) AS stack, kind, if(listed, name, '(others)') AS name,
       sum(count) AS count, sum(total_ns) AS total_ns
FROM ranked GROUP BY 1, 2, 3, 4 ORDER BY ALL;
