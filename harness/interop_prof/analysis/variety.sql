-- The fields of `Variety` in variety.py.
WITH configurations AS (
    SELECT DISTINCT process, api, kernel AS id, hash(global_x, global_y, global_z, block_x, block_y, block_z) AS shape,
           registers, static_shared::BIGINT + dynamic_shared AS shared_bytes
    FROM selected.work WHERE op = 'launch' AND global_x IS NOT NULL
)
SELECT api, text AS mangled_name, count(DISTINCT shape) AS shapes, [min(registers), max(registers)] AS registers,
       [min(shared_bytes), max(shared_bytes)] AS shared_bytes
FROM configurations LEFT JOIN recorded.texts USING (process, id) GROUP BY api, text;
