-- Chrome trace events, each as JSON. Times are microseconds, written exactly. A process's `pid` is its place
-- in the run, since two hosts can give one pid. Its tracks are numbered, since a stream is no thread.

-- name: overlaps
-- A viewer drops a slice that partly overlaps another on its track. Work on an out-of-order queue does that.
CREATE OR REPLACE TEMP VIEW streamed_work AS
SELECT *, format('{} device {}, {} {}', if(api = 'cuda', 'CUDA', 'OpenCL'), device, if(api = 'cuda', 'stream', 'queue'), stream) AS lane
FROM (SELECT *, 'kernel' AS kind FROM kernels
      UNION ALL BY NAME SELECT *, op AS kind, concat_ws(' ', op, direction) AS name FROM internal.transfers)
WHERE duration_ns IS NOT NULL;

SELECT DISTINCT hash(process, lane) AS key, correlation, start_ns, duration_ns FROM streamed_work
QUALIFY start_ns < max(start_ns + greatest(duration_ns, 1)) OVER (
    PARTITION BY process, lane ORDER BY start_ns, duration_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
ORDER BY key, start_ns;

-- name: nestings
-- A range that was never closed outlasts all others. What lies before time zero is left out, as for host code below.
CREATE OR REPLACE TEMP TABLE numbered_ranges AS
SELECT * REPLACE (greatest(start_ns, 0) AS start_ns, duration_ns + least(start_ns, 0) AS duration_ns), row_number() OVER () AS id
FROM ranges WHERE start_ns IS NOT NULL AND coalesce(start_ns + duration_ns >= 0, true);

SELECT hash(process, thread) AS key, id, start_ns, coalesce(duration_ns, (1::BIGINT << 61) - start_ns) AS duration_ns
FROM numbered_ranges ORDER BY key, start_ns, 4 DESC;

-- name: tracks
CREATE OR REPLACE TEMP MACRO micros(nanoseconds) AS (nanoseconds::DECIMAL(22, 0) * 0.001)::VARCHAR::JSON;

CREATE OR REPLACE TEMP VIEW device_work AS
SELECT work.*, lane || coalesce(' (overlap ' || level + 1 || ')', '') AS track
FROM (SELECT *, hash(process, lane) AS key FROM streamed_work) AS work
LEFT JOIN overlapping USING (key, correlation, start_ns, duration_ns);

CREATE OR REPLACE TEMP VIEW thread_ranges AS
SELECT numbered_ranges.*, 'Ranges, thread ' || thread || coalesce(' (overlap ' || nullif(level, 0) || ')', '') AS track
FROM numbered_ranges JOIN nesting USING (id);

CREATE OR REPLACE TEMP VIEW host_calls AS
SELECT *, 'Thread ' || thread AS track FROM calls;

-- Start-up lies before time zero, and is left out: a viewer may drop what has a negative time.
CREATE OR REPLACE TEMP VIEW host_code AS
SELECT * REPLACE (greatest(start_ns, 0) AS start_ns, duration_ns + least(start_ns, 0) AS duration_ns),
       'Thread ' || thread || ', sampled' AS track
FROM sampled_stretches WHERE start_ns + duration_ns > 0;

CREATE OR REPLACE TEMP TABLE tracks AS
WITH used AS (
    SELECT DISTINCT process, track, 0 AS place, thread AS number FROM host_calls
    UNION SELECT process, track, 0, thread FROM thread_ranges
    UNION SELECT process, track, 0, thread FROM host_code
    UNION SELECT process, 'GC pauses', 1, 0 FROM pauses
    UNION SELECT process, track, 2, stream FROM device_work
)
SELECT process, track, pid, row_number() OVER (ORDER BY pid, place, number, track) + 1000000 AS tid
FROM used JOIN (SELECT process, row_number() OVER (ORDER BY start_ns, process) AS pid FROM processes) USING (process);

-- name: names
SELECT json_object('ph', 'M', 'name', 'process_name', 'pid', row_number() OVER (ORDER BY start_ns, process), 'args',
                   {name: format('{} {} on {}', runtime, pid, host) || coalesce(', rank ' || rank, '')})
FROM processes
UNION ALL
SELECT json_object('ph', 'M', 'name', 'thread_name', 'pid', pid, 'tid', tid, 'args', {name: track}) FROM tracks
UNION ALL
SELECT json_object('ph', 'M', 'name', 'thread_sort_index', 'pid', pid, 'tid', tid, 'args', {sort_index: tid}) FROM tracks;

-- name: calls
-- A call that never returned is only begun.
SELECT json_merge_patch('{}', json_object(
    'ph', if(duration_ns IS NULL, 'B', 'X'), 'cat', api || '_api', 'name', name, 'pid', pid, 'tid', tid,
    'ts', micros(start_ns), 'dur', micros(duration_ns),
    'args', {correlation: correlation, kernel: kernel, bytes: bytes, error: error, method: method, file: file, line: line}))
FROM host_calls JOIN tracks USING (process, track);

-- name: work
SELECT json_merge_patch('{}', json_object(
    'ph', 'X', 'cat', kind, 'name', work.name, 'pid', pid, 'tid', tid, 'ts', micros(start_ns), 'dur', micros(duration_ns),
    'args', {correlation: correlation, grid: if(grid_x IS NULL, NULL, [grid_x, grid_y, grid_z]),
             block: if(block_x IS NULL, NULL, [block_x, block_y, block_z]), registers: registers,
             shared_bytes: static_shared::BIGINT + dynamic_shared, bytes: bytes, replayed: nullif(replayed, false),
             metrics: measured, method: method, file: file, line: line}))
FROM device_work AS work JOIN tracks USING (process, track)
LEFT JOIN (
    SELECT process, 'cuda' AS api, correlation,
           json_group_object(name || if(approximate, ' (approximation)', ''), value) AS measured
    FROM metrics GROUP BY ALL
) USING (process, api, correlation);

-- name: flows
-- Each end binds to the slice that it lies in. Each kernel of a graph has an arrow of its own.
WITH arrows AS (
    SELECT row_number() OVER () AS id, here.pid, here.tid AS from_tid, host_calls.start_ns AS from_ns,
           there.tid AS to_tid, work.start_ns AS to_ns
    FROM device_work AS work JOIN host_calls USING (process, api, correlation)
    JOIN tracks AS here ON here.process = work.process AND here.track = host_calls.track
    JOIN tracks AS there ON there.process = work.process AND there.track = work.track
)
SELECT unnest([
    json_object('ph', 's', 'cat', 'launch', 'name', 'launch', 'id', id, 'pid', pid, 'tid', from_tid, 'ts', micros(from_ns)),
    json_object('ph', 'f', 'bp', 'e', 'cat', 'launch', 'name', 'launch', 'id', id, 'pid', pid, 'tid', to_tid, 'ts', micros(to_ns))])
FROM arrows;

-- name: samples
SELECT json_merge_patch('{}', json_object(
    'ph', 'X', 'cat', if(running, 'host', 'waiting'), 'name', if(running, '', 'waiting in ') || method, 'pid', pid, 'tid', tid,
    'ts', micros(start_ns), 'dur', micros(duration_ns), 'args', {method: method, file: file, line: line}))
FROM host_code JOIN tracks USING (process, track);

-- name: pauses
SELECT json_object('ph', 'X', 'cat', 'gc', 'name', 'GC pause', 'pid', pid, 'tid', tid, 'ts', micros(start_ns),
                   'dur', micros(duration_ns))
FROM pauses JOIN (FROM tracks WHERE track = 'GC pauses') USING (process);

-- name: ranges
SELECT json_merge_patch('{}', json_object(
    'ph', CASE WHEN duration_ns IS NULL THEN 'B' WHEN duration_ns = 0 THEN 'i' ELSE 'X' END, 'cat', 'nvtx', 'name', name,
    'pid', pid, 'tid', tid, 'ts', micros(start_ns), 'dur', micros(nullif(duration_ns, 0)), 'args', {domain: domain}))
FROM thread_ranges JOIN tracks USING (process, track) ORDER BY start_ns, duration_ns DESC NULLS FIRST;
