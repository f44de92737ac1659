// CudaRaces.java through managedCuda, with the same marks. That file explains the scenarios.

class CudaRaces
{
    readonly CudaStream a = new(NonBlocking), b = new(NonBlocking), c = new(NonBlocking);
    readonly CudaDeviceVariable<int> data = new(Count); // data
    readonly CudaDeviceVariable<int> other = new(Count), third = new(Count);
    readonly CudaPageLockedHostMemory<int> host = new(Count), result = new(Count);
    readonly CudaKernel put, twice, flip;

    public CudaRaces()
    {
        CUmodule module = Context.LoadModulePTX(Ptx());
        (put, twice, flip) = (Kernel(module, "put"), Kernel(module, "twice"), Kernel(module, "flip"));
    }

    public void Race(string name, bool ordered)
    {
        switch (name)
        {
            case "write-write":
                put.RunAsync(a.Stream, data.At(), 1); // write-write 1
                if (ordered) b.WaitEvent(Record(a).Event);
                put.RunAsync(b.Stream, data.At(), 2); // write-write 2
                break;
            case "write-read":
                put.RunAsync(a.Stream, data.At(), 1); // write-read 1
                if (ordered) b.WaitEvent(Record(a).Event);
                flip.RunAsync(b.Stream, data.At(), other.At()); // write-read 2
                break;
            case "read-write":
                flip.RunAsync(a.Stream, data.At(), other.At()); // read-write 1
                put.RunAsync((ordered ? a : b).Stream, data.At(), 1); // read-write 2
                break;
            case "upload-kernel":
                host.AsyncCopyToDevice(data, a.Stream); // upload-kernel 1
                if (ordered) b.WaitEvent(Record(a).Event);
                flip.RunAsync(b.Stream, data.At(), other.At()); // upload-kernel 2
                break;
            case "download-fill":
                result.AsyncCopyFromDevice(data, a.Stream); // download-fill 1
                if (ordered) b.WaitEvent(Record(a).Event);
                data.MemsetAsync(0u, b.Stream); // download-fill 2
                break;
            case "kernel-download":
                put.RunAsync(a.Stream, data.At(), 1); // kernel-download 1
                if (ordered) a.Synchronize();
                result.AsyncCopyFromDevice(data, b.Stream); // kernel-download 2
                break;
            case "two-uploads":
                host.AsyncCopyToDevice(data, 0, 0, ordered ? HalfBytes : HalfBytes + 1, a.Stream); // two-uploads 1
                host.AsyncCopyToDevice(data, 0, HalfBytes, HalfBytes, b.Stream); // two-uploads 2
                break;
            case "upload-download":
                host.AsyncCopyToDevice(data, a.Stream); // upload-download 1
                if (ordered) Record(a).Synchronize();
                result.AsyncCopyFromDevice(data, b.Stream); // upload-download 2
                break;
            case "fill-copy":
                data.MemsetAsync(1u, a.Stream); // fill-copy 1
                if (ordered) Context.Synchronize();
                other.AsyncCopyToDevice(data, b); // fill-copy 2
                break;
            case "host-relay":
                host.AsyncCopyFromDevice(data, a.Stream); // host-relay 1
                if (ordered) b.WaitEvent(Record(a).Event);
                host.AsyncCopyToDevice(other, b.Stream); // host-relay 2
                break;
            case "host-downloads":
                result.AsyncCopyFromDevice(data, 0, 0, HalfBytes, a.Stream); // host-downloads 1
                result.AsyncCopyFromDevice(other, 0, ordered ? HalfBytes : QuarterBytes, HalfBytes, b.Stream); // host-downloads 2
                break;
            case "early-event":
                CudaEvent early = Record(a);
                data.MemsetAsync(1u, a.Stream); // early-event 1
                if (ordered) early.Record(a.Stream);
                b.WaitEvent(early.Event);
                other.AsyncCopyToDevice(data, b); // early-event 2
                break;
            case "reused-event":
                data.MemsetAsync(1u, a.Stream); // reused-event 1
                CudaEvent reused = Record(a);
                if (ordered) b.WaitEvent(reused.Event);
                reused.Record(c.Stream);
                if (!ordered) b.WaitEvent(reused.Event);
                other.AsyncCopyToDevice(data, b); // reused-event 2
                break;
            case "wrong-sync":
                data.MemsetAsync(1u, a.Stream); // wrong-sync 1
                third.MemsetAsync(1u, c.Stream);
                (ordered ? a : c).Synchronize();
                other.AsyncCopyToDevice(data, b); // wrong-sync 2
                break;
            case "broken-chain":
                data.MemsetAsync(1u, a.Stream); // broken-chain 1
                if (ordered) b.WaitEvent(Record(a).Event);
                c.WaitEvent(Record(b).Event);
                other.AsyncCopyToDevice(data, c); // broken-chain 2
                break;
            case "before-default-stream":
                data.MemsetAsync(1u, (ordered ? new CudaStream() : a).Stream); // before-default-stream 1
                result.SynchronCopyToHost(data); // before-default-stream 2
                break;
            case "after-default-stream":
                data.Memset((byte)1); // after-default-stream 1
                other.AsyncCopyToDevice(data, ordered ? new CudaStream() : a); // after-default-stream 2
                break;
            case "staged-upload":
                if (ordered) host.SynchronCopyToDevice(data);
                else data.CopyToDevice(new int[Count]); // staged-upload 1
                other.AsyncCopyToDevice(data, a); // staged-upload 2
                break;
            case "blocking-streams":
                CudaStream first = new(), second = new();
                data.MemsetAsync(1u, first.Stream); // blocking-streams 1
                if (ordered) third.MemsetAsync(1u, CUstream.NullStream);
                other.AsyncCopyToDevice(data, second); // blocking-streams 2
                break;
            case "rectangles":
                CUDAMemCpy2D left = Rectangle(data.At(), other.At(), 0, 64, Rows, Pitch);
                CUDAMemCpy2D right = Rectangle(data.At(), other.At(), ordered ? 64 : 60, 64, Rows, Pitch);
                Check(cuMemcpy2DAsync_v2(ref left, a.Stream)); // rectangles 1
                Check(cuMemcpy2DAsync_v2(ref right, b.Stream)); // rectangles 2
                break;
            case "node-edge":
                var graph = new CudaGraph();
                CUgraphNode node = graph.AddMemsetNode(null, Filling(data, 1), Context); // node-edge 1
                graph.AddMemsetNode(ordered ? [node] : null, Filling(data, 2), Context); // node-edge 2
                graph.Instantiate(default(CUgraphInstantiate_flags)).Launch(a);
                break;
            case "captured-edge":
                BeginCapture(a);
                b.WaitEvent(Record(a).Event);
                put.RunAsync(a.Stream, data.At(), 1); // captured-edge 1
                if (ordered) b.WaitEvent(Record(a).Event);
                flip.RunAsync(b.Stream, data.At(), other.At()); // captured-edge 2
                a.WaitEvent(Record(b).Event);
                Check(cuGraphLaunch(EndCapture(a), a.Stream));
                break;
            case "graph-stream":
                BeginCapture(b);
                put.RunAsync(b.Stream, data.At(), 1); // graph-stream 1
                Check(cuGraphLaunch(EndCapture(b), a.Stream)); // graph-stream 1
                if (ordered) b.WaitEvent(Record(a).Event);
                result.AsyncCopyFromDevice(data, b.Stream); // graph-stream 2
                break;
            case "threads":
                OnAnotherThread(() =>
                {
                    data.MemsetAsync(1u, a.Stream); // threads 1
                    if (ordered) a.Synchronize();
                });
                other.AsyncCopyToDevice(data, b); // threads 2
                break;
            case "early-free":
                CudaDeviceVariable<int> pooled = new(Count, a); // early-free memory
                _ = new CudaDeviceVariable<int>(Count, a);
                a.Synchronize();
                host.AsyncCopyToDevice(pooled, a.Stream); // early-free 1
                if (ordered) b.WaitEvent(Record(a).Event);
                Check(cuMemFreeAsync(pooled.At(), b.Stream)); // early-free 2
                break;
            default: throw new ArgumentException(name);
        }
        Context.Synchronize();
    }

    public void Correct(string name)
    {
        (CUstream, int)[] halves = [(a.Stream, 0), (b.Stream, HalfBytes)];
        switch (name)
        {
            case "copied-halves":
                foreach (var (stream, at) in halves)
                {
                    host.AsyncCopyToDevice(data, 0, at, HalfBytes, stream);
                    result.AsyncCopyFromDevice(data, at, at, HalfBytes, stream);
                }
                break;
            case "halves":
                put.GridDimensions = Grid / 2;
                foreach (var (stream, at) in halves) put.RunAsync(stream, data.At(at), 1);
                break;
            case "scalar-offset":
                twice.GridDimensions = Grid / 2;
                foreach (var (stream, at) in halves)
                {
                    host.AsyncCopyToDevice(data, 0, at, HalfBytes, stream);
                    twice.RunAsync(stream, data.At(), at / 4);
                    result.AsyncCopyFromDevice(data, at, at, HalfBytes, stream);
                }
                break;
            case "interleaved-rows":
                CUDAMemCpy2D even = Rectangle(data.At(), other.At(), 0, Pitch, Rows / 2, 2 * Pitch);
                CUDAMemCpy2D odd = Rectangle(data.At(), other.At(), Pitch, Pitch, Rows / 2, 2 * Pitch);
                Check(cuMemcpy2DAsync_v2(ref even, a.Stream));
                Check(cuMemcpy2DAsync_v2(ref odd, b.Stream));
                break;
            case "shared-input":
                host.SynchronCopyToDevice(data);
                flip.RunAsync(a.Stream, data.At(), other.At());
                flip.RunAsync(b.Stream, data.At(), third.At());
                break;
            case "legacy-stream":
                CUstream first = new CudaStream().Stream, second = new CudaStream().Stream, none = CUstream.NullStream;
                foreach (CUstream each in new[] { first, none, second, CUstream.LegacyStream, CUstream.StreamPerThread, none })
                    twice.RunAsync(each, data.At(), 0);
                break;
            case "polled-event" or "polled-stream":
                data.MemsetAsync(1u, a.Stream);
                CudaEvent filled = Record(a);
                while (!(name == "polled-event" ? filled.Query() : a.Query())) Thread.Yield();
                other.AsyncCopyToDevice(data, b);
                break;
            case "safe-free":
                put.RunAsync(a.Stream, data.At(), 1);
                data.Dispose();
                new CudaDeviceVariable<int>(Count).MemsetAsync(1u, b.Stream);
                break;
            case "hand-over":
                OnAnotherThread(() => data.MemsetAsync(1u, a.Stream));
                OnAnotherThread(a.Synchronize);
                OnAnotherThread(() => other.AsyncCopyToDevice(data, b));
                break;
            default: throw new ArgumentException(name);
        }
        Context.Synchronize();
    }
}
