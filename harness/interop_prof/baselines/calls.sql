-- The calls that a baseline holds or needs, as the fields of `Call` in reading.py. A run repeats a few calls
-- very often, so each distinct one comes once, with its positions in the run. A launch has one row of work,
-- and so has nearly every copy. A graph launch has one for each of its nodes.
WITH steps AS (
    SELECT process, thread, if(error IS NULL, calls.op::VARCHAR, 'failed') AS kind, work.op::VARCHAR AS op,
           -- A graph's nodes have streams of the driver's choosing.
           context, if(calls.op = 'graph', address, stream) AS stream, calls.stack, if(error IS NULL, NULL, function) AS function,
           coalesce(work.kernel, calls.kernel) AS kernel, error, work.direction::VARCHAR AS direction,
           -- An array or a cl_mem is a handle, with no addresses within it.
           if(calls.op = 'allocate' AND (memory = 'array' OR api = 'opencl' AND memory != 'managed'), 0,
              coalesce(work.bytes, calls.bytes)) AS bytes,
           address, coalesce(buffer_offset, 0) AS buffer_offset, arguments,
           global_x, global_y, global_z, block_x, block_y, block_z, dynamic_shared,
           coalesce((api, correlation, thread) = lead((api, correlation, thread)) OVER in_order, false) AS continues,
           row_number() OVER in_order - 1 AS position
    FROM file.calls LEFT JOIN file.work USING (process, api, correlation)
    WHERE error IS NOT NULL OR work.op IS NOT NULL OR calls.op IN ('allocate', 'free')
    -- An allocation counts from its return: while it waited, another thread may have freed the address that it got.
    WINDOW in_order AS (ORDER BY process, calls.start_ns + coalesce(if(calls.op = 'allocate', calls.duration_ns, 0), 0),
                                 correlation, work.op, work.direction, work.bytes)
)
SELECT * EXCLUDE (position), list(position) FROM steps GROUP BY ALL;
