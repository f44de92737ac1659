-- What the API tells about calls, beyond a summary. Each query fills the class of that name in results.py.

-- name: views
CREATE TEMP VIEW named_calls AS
SELECT calls.* REPLACE (coalesce(text, '(unnamed)') AS function), method, sites.file, line
FROM file.calls LEFT JOIN internal.sites USING (process, stack)
LEFT JOIN file.texts ON texts.process = calls.process AND texts.id = calls.function;

CREATE TEMP MACRO site_of(method, file, line, count) AS {'method': method, 'file': file, 'line': line, 'count': count};

CREATE TEMP MACRO sites_of(method, file, line, count) AS
list(site_of(method, file, line, count) ORDER BY count DESC, method, line) FILTER (method IS NOT NULL);

-- name: Synchronisations
SELECT function, sum(count) AS count, sites_of(method, file, line, count) AS call_sites
FROM (SELECT function, method, file, line, count(*) AS count FROM named_calls WHERE op = 'synchronise' GROUP BY ALL)
GROUP BY function ORDER BY 2 DESC, function;

-- name: FailedCalls
SELECT function, error, sum(count) AS count, sites_of(method, file, line, count) AS call_sites
FROM (
    SELECT function, error, method, file, line, count(*) AS count, min(start_ns) AS first_ns
    FROM named_calls WHERE error IS NOT NULL GROUP BY ALL
)
GROUP BY function, error ORDER BY min(first_ns), function, error;

-- name: Leak
WITH unfreed AS (
    SELECT * FROM named_calls WHERE op IN ('allocate', 'free') AND status = 0 AND address != 0
    -- Addresses are used again. One is given out as its call returns, and may be taken back as a free begins.
    QUALIFY op = 'allocate' AND lead(op) OVER (
        PARTITION BY process, api, address ORDER BY start_ns + if(op = 'allocate', duration_ns, 0)
    ) IS DISTINCT FROM 'free'
)
SELECT function, sum(count) AS count, sum(bytes) AS bytes, sites_of(method, file, line, count) AS call_sites
FROM (SELECT function, method, file, line, count(*) AS count, sum(bytes) AS bytes FROM unfreed GROUP BY ALL)
GROUP BY function ORDER BY 3 DESC, function;

-- name: Call
-- One that never returned is the likelier culprit, even if another thread made calls after it.
SELECT function, demangled AS kernel, error, duration_ns IS NOT NULL AS returned,
       if(method IS NULL, NULL, site_of(method, file, line, 1)) AS call_site
FROM named_calls JOIN internal.processes USING (process)
LEFT JOIN file.texts ON texts.process = named_calls.process AND texts.id = named_calls.kernel
ORDER BY returned, offset_ns + start_ns DESC LIMIT 1;
