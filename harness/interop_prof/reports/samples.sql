-- Host samples as a timeline shows them. A thread's consecutive samples of one method, all running or all waiting,
-- become one stretch, which has the stack that lasted longest in it.
CREATE OR REPLACE TEMP TABLE sampled_stretches AS
WITH shown AS (
    -- A thread that waits outside the user's code is an idle one, as in a pool.
    SELECT process, thread, start_ns, duration_ns, running, stack, method
    FROM selected.samples JOIN internal.sites USING (process, stack)
    WHERE duration_ns > 0 AND (running OR has_own_code OR failed)
    QUALIFY bool_or(has_own_code) OVER (PARTITION BY process, thread)
), marked AS (
    SELECT *, lag((start_ns + duration_ns, running, method)) OVER (PARTITION BY process, thread ORDER BY start_ns)
              IS DISTINCT FROM (start_ns, running, method) AS is_first
    FROM shown
), by_stack AS (
    SELECT process, thread, since, running, stack, sum(duration_ns) AS total_ns, count(*) AS count
    FROM (SELECT *, max(if(is_first, start_ns, NULL)) OVER (PARTITION BY process, thread ORDER BY start_ns) AS since FROM marked)
    GROUP BY ALL
), stretches AS (
    SELECT process, thread, since, running, arg_max(stack, (total_ns, stack)) AS stack, sum(total_ns)::BIGINT AS duration_ns,
           sum(count)::BIGINT AS samples, count(*) > 1 AS has_other_stacks
    FROM by_stack GROUP BY ALL
)
SELECT id AS process, thread, since + offset_ns AS start_ns, duration_ns, running, samples, has_other_stacks,
       stack, method, file, line
FROM stretches JOIN internal.processes USING (process) JOIN internal.sites USING (process, stack);
