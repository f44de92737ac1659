-- Each row of `batch` gives its frame as a place in the lists. Sorting the result would double the time.
INSERT INTO frames (process, stack, depth, method, file, line, library, approximate)
WITH distinct_frames AS (
    SELECT unnest(range($count)) AS frame,
           unnest(from_json($method, '["VARCHAR"]')) AS method, unnest(from_json($file, '["VARCHAR"]')) AS file,
           unnest(from_json($line, '["INTEGER"]')) AS line, unnest(from_json($library, '["VARCHAR"]')) AS library,
           unnest(from_json($approximate, '["BOOLEAN"]')) AS approximate
)
SELECT getvariable('process'), stack, depth, method, file, line, library, approximate
FROM batch JOIN distinct_frames USING (frame);
