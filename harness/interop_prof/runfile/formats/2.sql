-- What format 2 adds to format 1.

-- name: schema
-- The tables, and the columns as `table.column`, that were recorded for this process. Any other is "not
-- recorded", which differs from empty: the process's format lacked it, or its recording had it turned off.
ALTER TABLE processes ADD COLUMN recorded VARCHAR[];
-- The process's life. It began to exit or die at `ending_ns`, if that was seen.
ALTER TABLE processes ADD COLUMN born_ns BIGINT;
ALTER TABLE processes ADD COLUMN ending_ns BIGINT;
ALTER TABLE processes ADD COLUMN ended_ns BIGINT;
ALTER TABLE processes ADD COLUMN ending_thread UINTEGER;
-- It runs kernels inside the process, on the CPU.
ALTER TABLE devices ADD COLUMN is_cpu BOOLEAN;
-- The runtime kept no line for the call. The line is the likeliest one, or null if the method only stands in for it.
ALTER TABLE frames ADD COLUMN approximate BOOLEAN;
-- Whose calls a range owns: its own thread's, those of its `visits`, or every thread's.
ALTER TABLE ranges ADD COLUMN reach ENUM('thread', 'flow', 'process');
ALTER TABLE ranges ADD COLUMN id UBIGINT;

-- When a thread was working for a range that moves between threads.
CREATE TABLE visits (
    process INTEGER,
    id UBIGINT,
    thread UINTEGER,
    entered_ns BIGINT,
    left_ns BIGINT  -- null if it stayed until the range ended
);

-- Data that moved without a call to copy it.
CREATE TABLE implicit_copies (
    process INTEGER,
    api ENUM('cuda', 'opencl'),
    cause ENUM('copy-host-ptr', 'page-fault', 'prefetch'),
    direction ENUM('HtoD', 'DtoH', 'HtoA', 'AtoH', 'AtoA', 'AtoD', 'DtoA', 'DtoD', 'HtoH', 'PtoP'),
    start_ns BIGINT,
    duration_ns BIGINT,  -- 0 where the driver gives none
    bytes UBIGINT,
    address UBIGINT,
    stack UINTEGER       -- null for a migration of managed memory, which has no call of its own
);

-- The contexts that have only a part of their device.
CREATE TABLE contexts (
    process INTEGER,
    api ENUM('cuda', 'opencl'),
    context UINTEGER,
    multiprocessors UINTEGER
);

-- What the threads of a managed runtime were doing, outside GPU calls. Each round of sampling has a row of its
-- own, without a thread. A running thread's row lasts until the next round, and a waiting one's until it woke.
CREATE TABLE samples (
    process INTEGER,
    thread UINTEGER,
    start_ns BIGINT,
    duration_ns BIGINT,
    running BOOLEAN,  -- of a round, whether a thread was in a GPU call
    stack UINTEGER  -- null if the thread had no managed frame
);

-- When the profiler held up the program.
CREATE TABLE overheads (
    process INTEGER,
    start_ns BIGINT,
    duration_ns BIGINT,
    what UINTEGER
);

-- Each compiling or loading of a module whose source is known. Unless NVRTC did it, there is a call too.
CREATE TABLE builds (
    process INTEGER,
    api ENUM('cuda', 'opencl'),
    thread UINTEGER,
    start_ns BIGINT,
    duration_ns BIGINT,
    function UINTEGER,
    stack UINTEGER,
    module UBIGINT,  -- a digest of the source and the options; null if NVRTC failed
    device UBIGINT   -- tells the devices of one process apart, and no more
);

-- The module of the launches whose call has this very text as its `kernel`.
CREATE TABLE modules (
    process INTEGER,
    kernel UINTEGER,
    module UBIGINT
);

-- For a few uploads, whether they had the bytes of the copy before them of the same device memory.
CREATE TABLE comparisons (
    process INTEGER,
    api ENUM('cuda', 'opencl'),
    correlation UINTEGER,
    same BOOLEAN,
    whole BOOLEAN  -- or else only a few bytes were compared, or only the host addresses
);

-- Each time that a call made an object of the driver, or changed how many references the program has to it.
CREATE TABLE handles (
    process INTEGER,
    api ENUM('cuda', 'opencl'),
    correlation UINTEGER,
    thread UINTEGER,
    time_ns BIGINT,
    function UINTEGER,
    stack UINTEGER,
    kind ENUM('context', 'module', 'program', 'function', 'kernel', 'stream', 'queue', 'event', 'buffer'),
    act ENUM('create', 'retain', 'release'),
    handle UBIGINT,
    parent UBIGINT,  -- the object that it was made in
    bound BOOLEAN    -- it is destroyed with its parent
);

-- What each call that failed or never returned was given, in the order of its C declaration. A struct is 0. After
-- those may come handles that it got through a pointer: the events of a wait list, or a kernel's buffer.
CREATE TABLE parameters (
    process INTEGER,
    api ENUM('cuda', 'opencl'),
    correlation UINTEGER,
    words UBIGINT[]
);

-- Numbers and texts that help to explain a call, such as the limit that it broke.
CREATE TABLE details (
    process INTEGER,
    api ENUM('cuda', 'opencl'),
    correlation UINTEGER,
    name UINTEGER,
    value UBIGINT,
    text UINTEGER
);

-- What calls asked for, beyond their size, in terms that both APIs share. A launch has a row only with --capture-args,
-- or if it waits for an event or gives one. A call may have several, in the order of `part`.
CREATE TABLE commands (
    process INTEGER,
    api ENUM('cuda', 'opencl'),
    correlation UINTEGER,
    part UINTEGER,
    -- work: a launch, copy, fill, map or ordered free. A graph launch has its graph as `target`.
    -- mark, barrier: `event` completes after `awaited`, or with none after all earlier work of the stream. A barrier
    --   also holds back later work, and a wait only does that.
    -- callback: the host is told when `awaited`, or the stream's earlier work, is done.
    -- synchronise: the host waits for `awaited`, or else for the stream, or else for the context.
    -- observe: the host learns of the same without waiting.
    -- gate: `event`, or else the stream, is held back by something that has no record. open: the host completes `event`.
    -- stream: the stream was made. declare: `target` was made, as a part or a view of any `source`.
    -- graph: the next nodes are those of the graph `target`. They replace its node `event`, or with a `source` all of
    --   its nodes in turn. node: `event` is its node, which follows the nodes `awaited`.
    -- more: `awaited` belongs to the next row.
    verb VARCHAR,
    op VARCHAR,        -- as in `calls`
    context UINTEGER,
    stream UINTEGER,
    -- Besides being in order, a legacy stream and the blocking ones of its context wait for each other.
    ordering VARCHAR,
    blocks VARCHAR,    -- no, yes, or host_memory: as CUDA's synchronous copies and fills do
    source UBIGINT,    -- an address, or the handle of a buffer or an array
    source_offset UBIGINT,
    target UBIGINT,
    target_offset UBIGINT,
    bytes UBIGINT,
    event UBIGINT,
    awaited UBIGINT[],
    terms UINTEGER,    -- a text of key=value pairs, as a baseline shows them
    kernel UINTEGER,   -- this and the next two are a node's own
    arguments UINTEGER,
    stack UINTEGER
);

-- What a kernel does with the memory that an argument points to, by its source. Only with --capture-args.
CREATE TABLE kernel_accesses (
    process INTEGER,
    module UBIGINT,
    symbol VARCHAR,
    argument INTEGER,
    byte INTEGER,   -- where the pointer lies within the argument
    access VARCHAR  -- none, reads, writes or may-write
);

CREATE TABLE threads (
    process INTEGER,
    thread UINTEGER,
    name UINTEGER
);

-- The samples of --kernel-lines, over the whole run. Code without lines has only its reasons.
CREATE TABLE kernel_samples (
    process INTEGER,
    symbol VARCHAR,  -- of the kernel
    source INTEGER,  -- tells files of one path apart
    path VARCHAR,
    line INTEGER,
    reason VARCHAR,
    samples BIGINT
);

-- The sampled lines of each source, and those near them.
CREATE TABLE kernel_sources (
    process INTEGER,
    source INTEGER,
    line INTEGER,
    text VARCHAR
);

-- name: processes
WITH noted AS (SELECT process, list(DISTINCT event) AS events FROM $events GROUP BY process)
SELECT processes.* REPLACE ([
    name FOR name IN $names
    IF CASE WHEN name LIKE 'pauses%' THEN list_contains(events, 'watching_pauses')
            WHEN name = 'calls.arguments' THEN list_contains(events, 'capture_arguments') ELSE true END
] AS recorded)
FROM $processes AS processes LEFT JOIN noted USING (process)
