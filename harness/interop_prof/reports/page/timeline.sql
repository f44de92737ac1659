-- Chooses what the timeline shows one by one, and aggregates the rest.

-- name: sampled_stacks
CREATE OR REPLACE TEMP TABLE page_sampled_stacks AS
SELECT process, stack, stack AS kept FROM sampled_stretches
GROUP BY process, stack ORDER BY sum(duration_ns) DESC, process, stack LIMIT $most;

-- name: define
-- Everything that takes time, in one shape. A call that is not `wanted` is there for its work, which is.
-- `owner` is a stream or a thread. A name travels as its hash, since a template's can be kilobytes long.
CREATE OR REPLACE TEMP VIEW page_spans AS
SELECT *, hash(process, track, device_api, device, owner) AS place, hash(name) AS name_key,
       internal.is_wanted(start_ns, duration_ns) AS wanted
FROM (
    SELECT 'stream' AS track, api AS device_api, stream AS owner, * FROM internal.named_work()
    WHERE start_ns IS NOT NULL AND duration_ns IS NOT NULL
    UNION ALL BY NAME SELECT 'calls' AS track, thread AS owner, *,
        CASE WHEN op IN ('launch', 'graph') THEN 'launching' WHEN op IN ('copy', 'memset', 'map') THEN 'copying'
             WHEN op = 'synchronise' THEN 'waiting' WHEN op = 'load' THEN 'compiling' ELSE 'call' END AS kind
    FROM (FROM calls UNION ALL
          FROM internal.placed_calls('selected.submissions') WHERE NOT internal.is_wanted(start_ns, duration_ns))
    -- NVRTC is no part of the driver, so its builds have no call.
    UNION ALL BY NAME SELECT 'calls' AS track, 'compiling' AS kind, thread AS owner, name, process, start_ns, duration_ns, stack
    FROM builds WHERE starts_with(name, 'nvrtc')
    UNION ALL BY NAME SELECT 'samples' AS track, if(running, 'running', 'blocked') AS kind, thread AS owner, method AS name,
        process, start_ns, duration_ns, kept AS stack, samples, has_other_stacks
    FROM sampled_stretches LEFT JOIN page_sampled_stacks USING (process, stack)
    UNION ALL BY NAME SELECT 'ranges' AS track, 'range' AS kind, thread AS owner, * FROM ranges
    UNION ALL BY NAME SELECT 'pauses' AS track, 'pause' AS kind, 'GC pause' AS name, * FROM pauses
);

-- name: places
-- A process's streams, or threads, past the busiest `most_lanes` share a lane. The lanes with the fewest
-- events stay whole, as many as fit in `most_events`, or in a tenth of it if not all do.
CREATE OR REPLACE TEMP TABLE page_places AS
WITH places AS (
    SELECT place, process, track, device_api, device, owner, count(*) FILTER (wanted) AS count,
           min(start_ns) AS first_ns, max(start_ns + duration_ns) AS last_ns
    FROM page_spans GROUP BY ALL
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY process, track ORDER BY count DESC, owner) > $most_lanes AS shared
    FROM places
), numbered AS (
    SELECT *, dense_rank() OVER (ORDER BY
        process, track != 'stream', track != 'pauses', shared,
        if(shared, NULL, (device_api, device, owner)), track = 'calls', track = 'samples') AS lane
    FROM ranked
), lanes AS (
    SELECT lane, sum(sum(count)) OVER () > $most_events
                 AND sum(sum(count)) OVER (ORDER BY sum(count), lane) > $most_events // 10 AS aggregated
    FROM numbered GROUP BY lane
)
FROM numbered JOIN lanes USING (lane);

-- name: lanes
SELECT lane, process, track, shared, aggregated, count(*) AS owners, sum(count) AS count, min(owner) AS owner,
       min(device_api) AS api, min(page_places.device) AS device, min(devices.name) AS device_name
FROM page_places LEFT JOIN (SELECT DISTINCT process, api AS device_api, device, name FROM devices) AS devices
    USING (process, device_api, device)
GROUP BY lane, process, track, shared, aggregated ORDER BY lane;

-- name: edges
SELECT min(first_ns), min(first_ns) FILTER (track = 'stream'), max(last_ns) FILTER (track = 'stream') FROM page_places;

-- name: buckets
-- Events as long as a bucket are kept apart from shorter ones. Unless they overlap, each is then alone.
CREATE OR REPLACE TEMP VIEW page_placed AS
SELECT page_spans.*, lane, aggregated,
       start_ns // getvariable('page_bucket') * 2 + coalesce(duration_ns >= getvariable('page_bucket'), true)::INT AS bucket
FROM page_spans JOIN page_places USING (place);

CREATE OR REPLACE TEMP TABLE page_buckets AS
SELECT lane, bucket, count(*) AS count, min(start_ns) AS start_ns, max(start_ns + coalesce(duration_ns, 0)) AS end_ns,
       coalesce(sum(duration_ns) FILTER (kind != 'blocked'), 0) AS busy_ns,
       arg_max(name_key, coalesce(duration_ns, 0)) AS name_key,
       arg_max(kind, coalesce(duration_ns, 0)) AS kind
FROM page_placed WHERE aggregated AND wanted GROUP BY lane, bucket;

-- name: instances
CREATE OR REPLACE TEMP TABLE page_instances AS
SELECT unnest($track::VARCHAR[]) AS track, unnest($start_ns::BIGINT[]) AS start_ns;

-- name: landmarks
-- What stays selectable in an aggregated lane: each kernel's longest launch, launches with counters, calls
-- that failed or whose work lost its timing, and the instances that advice and tables lead to.
CREATE OR REPLACE TEMP TABLE page_lost AS
SELECT DISTINCT process, api, correlation, 'calls' AS track, true AS lost FROM internal.named_work() WHERE duration_ns IS NULL;

CREATE OR REPLACE TEMP TABLE page_landmarks AS
WITH launches AS NOT MATERIALIZED (FROM page_placed WHERE kind = 'kernel' AND aggregated AND wanted)
(SELECT unnest(arg_max({place: place, start_ns: start_ns, name_key: name_key}, duration_ns))
 FROM launches GROUP BY name_key ORDER BY sum(duration_ns) DESC LIMIT $most)
UNION
(SELECT place, start_ns, name_key FROM launches WHERE replayed ORDER BY start_ns LIMIT $most)
UNION
(SELECT place, start_ns, name_key FROM page_placed LEFT JOIN page_lost USING (process, api, correlation, track)
 WHERE track = 'calls' AND aggregated AND wanted AND (lost OR error IS NOT NULL) ORDER BY start_ns LIMIT $most)
UNION
(SELECT place, start_ns, name_key FROM page_placed SEMI JOIN page_instances USING (track, start_ns) WHERE aggregated);

-- name: singles
CREATE OR REPLACE TEMP VIEW page_details AS
SELECT * EXCLUDE (name, mangled_name, kernel, method, file, line), hash(kernel) AS kernel_key FROM page_placed;

CREATE OR REPLACE TEMP TABLE page_singles AS
FROM page_details
WHERE wanted AND (NOT aggregated
    OR hash(lane, bucket) IN (SELECT hash(lane, bucket) FROM page_buckets WHERE count = 1)
    OR hash(place, start_ns, name_key) IN (SELECT hash(place, start_ns, name_key) FROM page_landmarks));

-- Work that is shown brings its call, even from a bucket or from before the time range.
INSERT INTO page_singles
FROM page_details SEMI JOIN (
    SELECT process, api, correlation FROM page_singles WHERE track = 'stream'
    EXCEPT SELECT process, api, correlation FROM page_singles WHERE track = 'calls'
) USING (process, api, correlation)
WHERE track = 'calls';

-- name: events
-- `faults` has a bit for each item of advice that blames the event. One that is `pooled` is counted in a bucket too.
WITH blamed AS (
    SELECT process, track, start_ns, coalesce(correlation, 0) AS blamed, bit_or(1 << item) AS faults FROM culprits GROUP BY ALL
)
SELECT lane, process, start_ns, duration_ns, name_key, correlation, stack, kernel_key,
       kind, api, context, in_graph, replayed, grid_x, grid_y, grid_z, block_x, block_y, block_z,
       global_x, global_y, global_z, registers, static_shared, dynamic_shared, bytes, source, target,
       error, domain, owner, device, lost, samples, has_other_stacks, faults,
       nullif(hash(lane, bucket) IN (SELECT hash(lane, bucket) FROM page_buckets WHERE count > 1), false) AS pooled
FROM (SELECT *, coalesce(correlation, 0) AS blamed FROM page_singles)
LEFT JOIN page_lost USING (process, api, correlation, track) LEFT JOIN blamed USING (process, track, start_ns, blamed)
ORDER BY lane, start_ns, duration_ns DESC NULLS FIRST, correlation, name_key, owner;

-- name: turns
-- In the order of `events`.
SELECT lane, list([launches, gpu_ns] ORDER BY shown.start_ns, shown.duration_ns DESC NULLS FIRST, name_key, owner)
FROM (FROM page_singles WHERE track = 'ranges') AS shown
JOIN turn_work AS turns ON turns.process = shown.process AND turns.start_ns = shown.start_ns AND hash(turns.name) = name_key
    AND turns.thread IS NOT DISTINCT FROM owner AND turns.duration_ns IS NOT DISTINCT FROM shown.duration_ns
GROUP BY lane;

-- name: groups
SELECT lane, start_ns, end_ns - start_ns, name_key, kind, count, busy_ns
FROM page_buckets WHERE count > 1 ORDER BY lane, start_ns;

-- name: names
SELECT DISTINCT hash(name), name
FROM (SELECT name FROM page_spans UNION ALL SELECT kernel FROM page_spans WHERE kernel IS NOT NULL)
WHERE hash(name) IN (
    SELECT name_key FROM page_singles UNION SELECT kernel_key FROM page_singles UNION SELECT name_key FROM page_buckets
)
ORDER BY name;

-- name: counters
SELECT process, correlation, name, value, unit, approximate
FROM metrics SEMI JOIN (FROM page_singles WHERE replayed) USING (process, correlation)
ORDER BY process, correlation, name;

-- name: untimed
SELECT kind, count(*) FROM internal.named_work() WHERE duration_ns IS NULL GROUP BY kind ORDER BY kind;
