-- Gives each turn a key of its own, and asks the query that adds up the work of a name's turns.
CREATE OR REPLACE TEMP TABLE keyed_turns AS
SELECT row_number() OVER () AS key, ranges.*, processes.id AS process_id, start_ns + offset_ns AS opened_ns
FROM internal.named_ranges('selected.ranges') AS ranges JOIN internal.processes USING (process)
SEMI JOIN ($wanted) AS wanted ON wanted.process = processes.id AND wanted.start_ns = ranges.start_ns + offset_ns;

CREATE OR REPLACE TEMP TABLE turn_work AS
WITH stays AS MATERIALIZED (FROM internal.stays('keyed_turns'))
SELECT DISTINCT ON (process_id, thread, opened_ns, duration_ns, name)
       process_id AS process, thread, opened_ns AS start_ns, duration_ns, name,
       coalesce(launches, 0)::BIGINT AS launches, coalesce(gpu_ns, 0)::BIGINT AS gpu_ns
FROM keyed_turns LEFT JOIN ($work) AS work(key, launches, gpu_ns) USING (key);
