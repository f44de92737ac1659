// CudaChanges.java through managedCuda, with the same marks.

static class CudaChanges
{
    public static void Run(string change)
    {
        bool changed = change == "none";
        bool Is(string name)
        {
            changed |= name == change;
            return name == change;
        }

        var options = new CudaJitOptionCollection();
        options.Add(new CudaJOMaxRegisters(Is("jit-value") ? 64u : 32));
        if (Is("jit-option")) options.Add(new CudaJOOptimizationLevel(1));
        CUmodule module = Context.LoadModulePTX(Is("kernel-source") ? Ptx("or.b32") : Ptx(), options); // kernel-source, jit-value, jit-option
        CudaKernel put = Kernel(module, "put"), putFew = Kernel(module, "put", grid: 1), flip = Kernel(module, "flip");

        var c = new CudaStream(NonBlocking);
        var a = new CudaStream(Is("stream-flags") ? CUStreamFlags.Default : NonBlocking); // stream-flags
        var b = new CudaStream(Is("stream-priority") ? -1 : 0, NonBlocking); // stream-priority

        CudaDeviceVariable<int> input = new(Is("allocation-size") ? 100 * Count : Count); // allocation-size
        CudaDeviceVariable<int> output = new(Count), whole = new(Count);
        var managed = new CudaManagedMemory_int(Count, Is("allocation-flags") ? CUmemAttach_flags.Host : CUmemAttach_flags.Global); // allocation-flags
        CudaDeviceVariable<int> pooled = new(Is("pooled-size") ? 2 * Count : Count, c); // pooled-size
        var flags = Is("host-flags") ? CUMemHostAllocFlags.Portable : CUMemHostAllocFlags.None;
        CudaPageLockedHostMemory<int> host = new(Is("host-size") ? 2 * Count : Count, flags); // host-size, host-flags

        put.RunAsync(c.Stream, managed.DevicePointer, 9);
        Check(cuMemsetD32Async(pooled.At(), 9, Count, c.Stream));
        CudaEvent aside = Record(c);

        foreach (var each in new[] { input, output, whole }) Check(cuMemsetD32Async(each.At(), 0, Count, a.Stream));
        Check(cuMemsetD32Async(output.At(Is("fill-offset") ? QuarterBytes : 0), Is("fill-value") ? 6u : 5, Count / 2, a.Stream)); // fill-offset, fill-value
        if (Is("fill-pattern-size")) Check(cuMemsetD8Async(whole.At(), 5, HalfBytes, a.Stream)); // fill-pattern-size
        else Check(cuMemsetD32Async(whole.At(), 5, Count / 2, a.Stream));
        Check(cuMemsetD2D8Async(whole.At(), Is("fill-pitch") ? 256 : Pitch, 7, 64, 4, a.Stream)); // fill-pitch
        CudaEvent filled = Record(a);
        int skip = Is("host-offset") ? QuarterBytes : 0, at = Is("upload-offset") ? QuarterBytes : 0;
        host.AsyncCopyToDevice(input, skip, at, Is("upload-size") ? QuarterBytes : HalfBytes, a.Stream); // upload-offset, host-offset, upload-size
        putFew.RunAsync(a.Stream, whole.At(), Is("kernel-argument") ? 4 : 3); // kernel-argument
        flip.RunAsync(a.Stream, input.At(), output.At());
        CudaEvent flipped = Record(a);

        CudaEvent awaited = Is("earlier-event") ? filled : Is("other-event") ? aside : flipped;
        if (!Is("dropped-wait")) b.WaitEvent(awaited.Event); // earlier-event, other-event
        whole.AsyncCopyToDevice(output, 0, HalfBytes, HalfBytes, b); // dropped-wait
        (Is("copy-target") ? input : whole).AsyncCopyToDevice(Is("copy-source") ? input : output, 0, 0, QuarterBytes, b); // copy-target, copy-source
        (skip, at) = (Is("copy-source-offset") ? 64 : 0, Is("copy-target-offset") ? 64 : 0);
        output.AsyncCopyToDevice(whole, skip, at, QuarterBytes, b); // copy-target-offset, copy-source-offset

        (int width, int height) = Is("rectangle-shape") ? (128, 2) : (64, 4);
        CUDAMemCpy2D rows = Rectangle(output.At(), whole.At(), 16, width, height, Pitch);
        if (Is("source-origin")) rows.srcXInBytes = 32;
        if (Is("target-origin")) rows.dstY = 1;
        if (Is("source-pitch")) rows.srcPitch = 2 * Pitch;
        if (Is("target-pitch")) rows.dstPitch = 2 * Pitch;
        Check(cuMemcpy2DAsync_v2(ref rows, b.Stream)); // rectangle-shape, source-origin, target-origin, source-pitch, target-pitch
        CudaEvent copied = Record(b);
        if (!Is("dropped-event-sync")) copied.Synchronize();
        host.AsyncCopyFromDevice(output, Is("download-offset") ? QuarterBytes : 0, 0, HalfBytes, b.Stream); // dropped-event-sync, download-offset
        if (!Is("dropped-sync")) b.Synchronize();
        output.MemsetAsync(0u, b.Stream); // dropped-sync
        Context.Synchronize();

        if (Is("download-blocking")) host.AsyncCopyFromDevice(whole, 0, 0, Bytes, CUstream.NullStream); // download-blocking
        else host.SynchronCopyToHost(whole, 0, 0, Bytes);
        whole.MemsetAsync(0u, CUstream.NullStream);
        Context.Synchronize();

        BeginCapture(a);
        b.WaitEvent(Record(a).Event);
        put.RunAsync(a.Stream, input.At(), Is("captured-argument") ? 2 : 1); // captured-argument
        if (!Is("captured-edge")) b.WaitEvent(Record(a).Event);
        flip.RunAsync(b.Stream, input.At(), output.At()); // captured-edge
        whole.AsyncCopyToDevice(output, Is("captured-offset") ? HalfBytes : 0, 0, HalfBytes, b); // captured-offset
        a.WaitEvent(Record(b).Event);
        Check(cuGraphLaunch(EndCapture(a), a.Stream));

        var graph = new CudaGraph();
        CUgraphNode first = graph.AddMemsetNode(null, Filling(whole, Is("node-value") ? 3u : 1), Context); // node-value
        graph.AddMemsetNode(Is("node-edge") ? null : [first], Filling(whole, 2), Context); // node-edge
        graph.Instantiate(default(CUgraphInstantiate_flags)).Launch(a);
        a.Synchronize();

        Check(cuMemsetD32Async(input.At(), 1, Count, a.Stream)); // dropped-last-sync
        if (!Is("dropped-last-sync")) a.Synchronize();
        if (!changed) throw new ArgumentException(change);
    }
}
