-- name: unfolded
SELECT DISTINCT runtime, method
FROM (SELECT DISTINCT process, method FROM recorded.frames WHERE library IS NULL AND method IS NOT NULL)
JOIN recorded.processes USING (process);

-- name: refolded
-- The methods that were stored as the user's, and are now known to be a library's.
CREATE TABLE internal.known AS
SELECT DISTINCT process, row[2] AS method, row[3] AS known
FROM (SELECT unnest(from_json({known}, '[["VARCHAR"]]')) AS row) JOIN recorded.processes ON runtime = row[1];

-- The stacks that this leaves with none of the user's code. They end as runfile/plumbing.py would have ended them.
CREATE TABLE internal.emptied AS
SELECT process, stack, max(depth) + 1 AS depth, {no_own_code} AS method
FROM recorded.frames LEFT JOIN internal.known USING (process, method) GROUP BY process, stack
HAVING bool_or(library IS NULL) AND bool_and(coalesce(library, known, 'folded') != 'folded')
   AND NOT ends_with(lower(arg_max(method, depth)), '.main');

CREATE VIEW internal.refolded AS
SELECT frames.* REPLACE (coalesce(library, known) AS library)
FROM recorded.frames LEFT JOIN internal.known USING (process, method)
UNION ALL BY NAME
FROM internal.emptied;

-- name: frames
-- The frames of the managed stacks, with those that --fold names as a library's.
CREATE VIEW internal.frames AS
SELECT * REPLACE (
    coalesce(library, if(len([p FOR p IN internal.folds() IF starts_with(method, p)]) > 0, 'folded', NULL)) AS library
)
FROM {source};
