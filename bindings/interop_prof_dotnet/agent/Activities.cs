using System;
using System.Diagnostics;
using System.IO.Enumeration;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text;
using System.Threading;

namespace InteropProf;

/// <summary>Makes ranges of the activities of chosen sources. activities.h says when it is loaded.</summary>
static unsafe class Activities
{
    const string Library = "System.Diagnostics.DiagnosticSource", OwnSource = "InteropProf", Key = "InteropProf.Range";
    const int LongestName = 1024;
    const byte Flow = 1;

    // From collector/agent.h.
    static delegate* unmanaged<byte*, nuint, byte*, byte, ulong, ulong> openRange;
    static delegate* unmanaged<ulong, void> closeRange, enterRange;
    static string[] patterns = Array.Empty<string>();
    static int listening;

    [ThreadStatic]
    static ulong entered;

    /// <summary>It may not touch the library, which another thread is loading and has locked.</summary>
    [UnmanagedCallersOnly]
    public static void AwaitLibrary(void* open, void* close, void* enter, byte* sources)
    {
        try
        {
            openRange = (delegate* unmanaged<byte*, nuint, byte*, byte, ulong, ulong>)open;
            closeRange = (delegate* unmanaged<ulong, void>)close;
            enterRange = (delegate* unmanaged<ulong, void>)enter;
            patterns = (OwnSource + "," + Marshal.PtrToStringUTF8((nint)sources)).Split(',', StringSplitOptions.RemoveEmptyEntries);
            AppDomain.CurrentDomain.AssemblyLoad += (_, loaded) => Notice(loaded.LoadedAssembly);
        }
        catch (Exception)
        {
            // The program goes on without ranges.
        }
    }

    static void Notice(Assembly assembly)
    {
        try
        {
            if (listening != 0 || assembly.FullName?.StartsWith(Library + ",", StringComparison.Ordinal) != true) return;
            if (AssemblyLoadContext.GetLoadContext(assembly) != AssemblyLoadContext.Default) return;
            if (Interlocked.Exchange(ref listening, 1) == 0) Listener.Start();
        }
        catch (Exception)
        {
            // As above.
        }
    }

    static bool IsChosen(string source)
    {
        foreach (string pattern in patterns)
            if (FileSystemName.MatchesSimpleExpression(pattern, source, ignoreCase: false)) return true;
        return false;
    }

    /// <summary>All that uses the library.</summary>
    static class Listener
    {
        /// <summary>A boxed id. Unlike CurrentChanged, it also tells when a thread takes up or leaves async work.</summary>
        static readonly AsyncLocal<object?> Current = new(change => Enter(change.CurrentValue));

        static int following;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void Start() => ActivitySource.AddActivityListener(new ActivityListener
        {
            ShouldListenTo = source => IsChosen(source.Name),
            // The least that makes an activity exist. No exporter takes it for sampled.
            Sample = (ref ActivityCreationOptions<ActivityContext> _) => ActivitySamplingResult.PropagationData,
            SampleUsingParentId = (ref ActivityCreationOptions<string> _) => ActivitySamplingResult.PropagationData,
            ActivityStarted = Open,
            ActivityStopped = Close,
        });

        [SkipLocalsInit]
        static void Open(Activity activity)
        {
            if (following == 0 && Interlocked.Exchange(ref following, 1) == 0) Activity.CurrentChanged += Follow;
            byte* name = stackalloc byte[LongestName];
            System.Text.Unicode.Utf8.FromUtf16(activity.OperationName, new Span<byte>(name, LongestName), out _, out int size);
            fixed (byte* domain = activity.Source.Name == OwnSource ? null : Encoding.UTF8.GetBytes(activity.Source.Name + "\0"))
                entered = openRange(name, (nuint)size, domain, Flow, (ulong?)RangeOf(activity.Parent) ?? 0);
            activity.SetCustomProperty(Key, Current.Value = entered);
        }

        static void Close(Activity activity)
        {
            if (activity.GetCustomProperty(Key) is not ulong id) return;
            closeRange(id);
            // A thread that is in a closed range counts as in its parent, so going back there needs no record.
            if (entered == id) entered = (ulong?)RangeOf(activity.Parent) ?? 0;
        }

        static void Follow(object? sender, ActivityChangedEventArgs change) => Current.Value = RangeOf(change.Current);

        static void Enter(object? range)
        {
            ulong id = (ulong?)range ?? 0;
            if (id != entered) enterRange(entered = id);
        }

        static object? RangeOf(Activity? activity)
        {
            for (; activity != null; activity = activity.Parent)
                if (activity.GetCustomProperty(Key) is { } id) return id;
            return null;
        }
    }
}
