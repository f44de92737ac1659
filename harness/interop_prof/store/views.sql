-- The views over a run file, which is attached as `file`. Times are nanoseconds since the first process
-- began to record. What was not measured is null.

CREATE SCHEMA internal;

CREATE VIEW internal.processes AS
SELECT *, origin_ns - min(origin_ns) OVER () AS offset_ns FROM file.processes;

-- The ledger: each call that handed work to a device, or was still trying to when its process ended.
CREATE VIEW internal.ledger AS
SELECT calls.*,
       -- A graph may skip nodes. Only if the process was cut short does a missing one mean a loss.
       timed > 0 AND timed = delivered AND (drained OR timed >= expected) AS is_timed
FROM file.calls JOIN file.processes USING (process)
WHERE op IN ('launch', 'graph', 'copy', 'memset', 'map') AND (status IS NULL OR status = 0 AND expected + delivered::INT > 0);

-- What the devices did, and the calls of the ledger that no device reported on.
CREATE VIEW internal.work AS
SELECT * REPLACE (op::VARCHAR AS op) FROM file.work
UNION ALL BY NAME
SELECT process, api, correlation, op::VARCHAR AS op, stack, kernel, bytes, direction
FROM internal.ledger WHERE delivered = 0;
