using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.Unicode;
using System.Threading;

namespace InteropProf;

/// <summary>A range that follows async work. It tells the collector as threads enter and leave it.</summary>
sealed unsafe class Flow
{
    /// <summary>From collector/agent.h. activities.cpp fills it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Functions
    {
        public delegate* unmanaged<byte*, nuint, byte*, byte, ulong> Open;
        public delegate* unmanaged<ulong, void> Close, Enter, Leave;
    }

    const int LongestName = 1024;
    const byte Reach = 1;

    public static Functions Collector;

    /// <summary>The runtime calls back also when a thread takes up other work, or puts it down.</summary>
    public static readonly AsyncLocal<Flow?> Current = new(change => Move(change.CurrentValue));

    [ThreadStatic]
    static Flow? inside;

    ulong id; // It is larger than those of the ranges around it.
    Flow? outer;
    volatile bool closed;

    [SkipLocalsInit]
    public static Flow Open(string name, byte[]? domain)
    {
        byte* bytes = stackalloc byte[LongestName];
        Utf8.FromUtf16(name, new Span<byte>(bytes, LongestName), out _, out int size);
        var flow = new Flow { outer = inside };
        flow.Outer();
        fixed (byte* start = domain) flow.id = Collector.Open(bytes, (nuint)size, start, Reach);
        return Current.Value = inside = flow;
    }

    public void Close()
    {
        closed = true;
        Collector.Close(id);
    }

    /// <summary>Forgets those that have closed, or a loop that schedules itself would make an endless chain.</summary>
    Flow? Outer()
    {
        Flow? found = outer;
        while (found is { closed: true }) found = found.outer;
        return outer = found;
    }

    static void Move(Flow? to)
    {
        Flow? from = inside;
        inside = to;
        while (from != to)
        {
            bool leaves = (from?.id ?? 0) > (to?.id ?? 0);
            Flow flow = (leaves ? from : to)!;
            if (!flow.closed) (leaves ? Collector.Leave : Collector.Enter)(flow.id);
            (from, to) = leaves ? (flow.Outer(), to) : (from, flow.Outer());
        }
    }
}
