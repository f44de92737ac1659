-- The views that people query. docs/reference/query.md describes them, and no release removes or changes a column.

CREATE VIEW processes AS
SELECT id AS process, pid, host, rank, runtime, offset_ns AS start_ns, exit_status, exit_signal
FROM internal.processes;

CREATE VIEW devices AS
SELECT processes.id AS process, api::VARCHAR AS api, device, text AS name, memory_bytes, multiprocessors
FROM recorded.devices JOIN recorded.processes USING (process)
LEFT JOIN recorded.texts ON texts.process = devices.process AND texts.id = devices.name;

CREATE VIEW internal.placed_work AS
SELECT work.* REPLACE (processes.id AS process, api::VARCHAR AS api, start_ns + offset_ns AS start_ns),
       text, demangled, method, sites.file, line,
       start_ns + offset_ns - queued_before_ns AS queued_ns, start_ns + offset_ns - submitted_before_ns AS submitted_ns
FROM internal.work JOIN internal.processes USING (process) LEFT JOIN internal.sites USING (process, stack)
LEFT JOIN recorded.texts ON texts.process = work.process AND texts.id = work.kernel;

CREATE VIEW kernels AS
SELECT process, api, correlation, coalesce(demangled, '(unnamed)') AS name, text AS mangled_name, start_ns, duration_ns,
       device, context, stream, graph IS NOT NULL AS in_graph, coalesce(replayed, false) AS replayed,
       (global_x + block_x - 1) // block_x AS grid_x, (global_y + block_y - 1) // block_y AS grid_y,
       (global_z + block_z - 1) // block_z AS grid_z, block_x, block_y, block_z, global_x, global_y, global_z,
       registers, static_shared, dynamic_shared, stack, method, file, line, queued_ns, submitted_ns
FROM internal.placed_work WHERE op = 'launch';

CREATE VIEW internal.transfers AS
SELECT process, api, correlation, op, direction::VARCHAR AS direction, start_ns, duration_ns, bytes,
       source::VARCHAR AS source, target::VARCHAR AS target, device, context, stream, graph IS NOT NULL AS in_graph,
       stack, method, file, line, queued_ns, submitted_ns
FROM internal.placed_work WHERE op IN ('copy', 'memset', 'map');

CREATE VIEW copies AS SELECT * EXCLUDE (op) FROM internal.transfers WHERE op = 'copy';
CREATE VIEW memsets AS SELECT * EXCLUDE (op, direction, source) FROM internal.transfers WHERE op = 'memset';
CREATE VIEW maps AS SELECT * EXCLUDE (op, source, target, in_graph) FROM internal.transfers WHERE op = 'map';

-- All work, under the names that a timeline gives it. Unlike a view, a macro costs nothing until it is used.
CREATE MACRO internal.named_work() AS TABLE
SELECT 'kernel' AS kind, * FROM kernels
UNION ALL BY NAME SELECT 'copy' AS kind, concat_ws(' ', 'copy', direction) AS name, * FROM copies
UNION ALL BY NAME SELECT 'memset' AS kind, 'memset' AS name, * FROM memsets
UNION ALL BY NAME SELECT 'map' AS kind, if(direction = 'HtoD', 'unmap', 'map') AS name, * FROM maps;

CREATE MACRO internal.placed_calls(source) AS TABLE
SELECT processes.id AS process, api::VARCHAR AS api, correlation, coalesce(functions.text, '(unnamed)') AS name,
       op::VARCHAR AS op, start_ns + offset_ns AS start_ns, duration_ns, thread, status, error,
       kernels.demangled AS kernel, nullif(bytes, 0) AS bytes, stack, method, sites.file, line
FROM query_table(source) AS calls JOIN internal.processes USING (process) LEFT JOIN internal.sites USING (process, stack)
LEFT JOIN recorded.texts AS functions ON functions.process = calls.process AND functions.id = calls.function
LEFT JOIN recorded.texts AS kernels ON kernels.process = calls.process AND kernels.id = calls.kernel;

CREATE VIEW calls AS FROM internal.placed_calls('selected.calls');

-- collector/argument_text.h gives the form of the text. Its bytes are in memory's order, which is little-endian.
CREATE VIEW arguments AS
WITH parts AS (
    SELECT process, id, unnest(string_split(text[2:-2], ';')) AS part, generate_subscripts(string_split(text[2:-2], ';'), 1) - 1 AS argument
    FROM recorded.texts WHERE (process, id) IN (SELECT (process, arguments) FROM selected.submissions) AND text != '='
), pieces AS (
    SELECT process, id AS arguments, argument, nullif(split_part(part, '!', 1), '') AS hex, nullif(split_part(part, '!', 2), '') AS note,
           coalesce(length(hex) // 2, 0) AS size,
           try_cast('0x' || array_to_string(list_reverse(regexp_extract_all(hex, '..')), '') AS UBIGINT) AS word
    FROM parts WHERE NOT regexp_matches(part, '^!(offset|extra):')
)
SELECT processes.id AS process, api::VARCHAR AS api, correlation, coalesce(demangled, '(unnamed)') AS kernel, argument, size AS bytes, hex,
       CASE WHEN size IN (1, 2, 4, 8) THEN (word - (word::HUGEINT >> (8 * size - 1) << (8 * size)))::BIGINT END AS as_integer,
       CASE size WHEN 4 THEN word::UINTEGER::BIT::FLOAT WHEN 8 THEN word::BIT::DOUBLE END AS as_float, note
FROM selected.submissions AS calls JOIN pieces USING (process, arguments) JOIN recorded.processes USING (process)
LEFT JOIN recorded.texts ON texts.process = calls.process AND texts.id = calls.kernel;

-- Texts are numbered as they are written, so the lowest is the first name. Java's `main` ends as `DestroyJavaVM`.
CREATE VIEW threads AS
WITH names AS (SELECT process, thread, min(name) AS name FROM recorded.threads GROUP BY ALL), seen AS (
    SELECT process, thread FROM selected.calls UNION SELECT process, thread FROM selected.ranges
    UNION SELECT process, thread FROM selected.builds UNION SELECT process, thread FROM selected.samples WHERE stack IS NOT NULL
)
SELECT processes.id AS process, thread, text AS name
FROM seen JOIN recorded.processes USING (process) LEFT JOIN names USING (process, thread)
LEFT JOIN recorded.texts ON texts.process = seen.process AND texts.id = names.name;

CREATE VIEW frames AS
SELECT processes.id AS process, stack, depth, method, frames.file, line, library
FROM internal.frames JOIN recorded.processes USING (process);

CREATE VIEW samples AS
SELECT id AS process, thread, start_ns + offset_ns AS start_ns, duration_ns, running, stack, method, sites.file, line
FROM selected.samples JOIN internal.processes USING (process) LEFT JOIN internal.sites USING (process, stack)
WHERE stack IS NOT NULL;

CREATE VIEW builds AS
SELECT processes.id AS process, api::VARCHAR AS api, text AS name, printf('%016x', module) AS module,
       start_ns + offset_ns AS start_ns, duration_ns, thread, stack, method, sites.file, line
FROM selected.builds JOIN internal.processes USING (process) LEFT JOIN internal.sites USING (process, stack)
LEFT JOIN recorded.texts ON texts.process = builds.process AND texts.id = builds.function;

CREATE VIEW pauses AS
SELECT id AS process, start_ns + offset_ns AS start_ns, duration_ns FROM selected.pauses JOIN internal.processes USING (process);

CREATE VIEW ranges AS
SELECT processes.id AS process, coalesce(names.text, '') AS name, domains.text AS domain,
       start_ns + offset_ns AS start_ns, duration_ns, thread
FROM selected.ranges JOIN internal.processes USING (process)
LEFT JOIN recorded.texts AS names ON names.process = ranges.process AND names.id = ranges.name
LEFT JOIN recorded.texts AS domains ON domains.process = ranges.process AND domains.id = ranges.domain;

CREATE VIEW metrics AS
SELECT processes.id AS process, correlation, coalesce(demangled, '(unnamed)') AS kernel, name, value, unit, approximate
FROM internal.metrics JOIN recorded.processes USING (process)
JOIN (SELECT process, correlation, kernel FROM selected.work WHERE replayed) AS work USING (process, correlation)
LEFT JOIN recorded.texts ON texts.process = work.process AND texts.id = work.kernel;

CREATE VIEW implicit_copies AS
SELECT processes.id AS process, api::VARCHAR AS api, cause::VARCHAR AS cause, direction::VARCHAR AS direction,
       start_ns + offset_ns AS start_ns, nullif(duration_ns, 0) AS duration_ns, bytes, stack, method, sites.file, line
FROM internal.implicit_copies() JOIN internal.processes USING (process) LEFT JOIN internal.sites USING (process, stack);

-- Over the whole run, since samples have no times.
CREATE VIEW kernel_lines AS
SELECT processes.id AS process, coalesce(demangled, symbol) AS kernel, regexp_extract(path, '[^/\\]*$') AS file, path, line, reason,
       samples, kernel_sources.text AS source
FROM recorded.kernel_samples JOIN recorded.processes USING (process) LEFT JOIN recorded.kernel_sources USING (process, source, line)
LEFT JOIN (SELECT DISTINCT text AS symbol, demangled FROM recorded.texts) USING (symbol);
