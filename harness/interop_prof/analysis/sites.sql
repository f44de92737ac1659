-- name: find_sites
INSERT INTO internal.sites
WITH sites AS (
    SELECT process, stack, coalesce(min(depth) FILTER (library IS NULL), max(depth)) AS depth FROM internal.frames GROUP BY ALL
), callees AS (
    SELECT process, stack, arg_max(library, frames.depth) FILTER (library NOT IN ('runtime', 'folded')) AS binding,
           arg_max(method, frames.depth) FILTER (library NOT IN ('runtime', 'folded')) AS via,
           coalesce(via, arg_max(method, frames.depth)) AS callee
    FROM internal.frames JOIN sites USING (process, stack) WHERE frames.depth < sites.depth GROUP BY process, stack
)
SELECT process, stack, depth, method, file, line, binding, via, callee, approximate,
       NOT starts_with(method, '(') AS has_own_code, depth = 0 AND starts_with(method, '(') AS failed
FROM sites JOIN internal.frames USING (process, stack, depth) LEFT JOIN callees USING (process, stack);

-- name: find_callers
-- A frame's level is its place among the user's frames of its stack. A window would have to sort every frame.
INSERT INTO internal.callers
WITH shared AS (
    SELECT process, stack, method AS site_method, dense_rank() OVER (ORDER BY method, file, line) AS site
    FROM internal.sites QUALIFY count(*) OVER (PARTITION BY method, file, line) > 1
), paths AS MATERIALIZED (
    FROM shared JOIN (SELECT process, stack, list_sort(list(depth)) AS depths FROM internal.frames WHERE library IS NULL GROUP BY ALL)
    USING (process, stack)
), partings AS (
    SELECT site, min(level) AS level FROM (
        SELECT site, list_position(depths, depth) AS level FROM internal.frames JOIN paths USING (process, stack)
        WHERE library IS NULL AND method != site_method GROUP BY site, level
        HAVING min(method) != max(method) OR min(file) != max(file) OR min(line) != max(line)
            OR count(file) NOT IN (0, count(*)) OR count(line) NOT IN (0, count(*))
    ) GROUP BY site
)
SELECT process, stack, {method: method, file: file, line: line}
FROM internal.frames JOIN (SELECT process, stack, depths[level] AS depth FROM paths JOIN partings USING (site)) USING (process, stack, depth);

-- name: has_shared_sites
FROM (SELECT 1 FROM internal.sites GROUP BY method, file, line HAVING count(*) > 1) LIMIT 1;

-- name: sites
SELECT process, stack, binding, callee, caller, method, file, line
FROM internal.sites LEFT JOIN internal.callers USING (process, stack);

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
