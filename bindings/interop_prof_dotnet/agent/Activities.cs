using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO.Enumeration;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text;
using System.Threading;

namespace InteropProf;

/// <summary>Makes ranges of the activities of chosen sources, once the program has loaded their library.</summary>
/// <remarks>
/// A private copy of System.Diagnostics.DiagnosticSource, as a plug-in may load, is not seen. If each activity schedules
/// the next from inside itself, .NET walks the whole chain of parents at every start, unless the program first sets
/// Activity.Current to null.
/// </remarks>
static unsafe class Activities
{
    const string Library = "System.Diagnostics.DiagnosticSource,", OwnSource = "InteropProf", Key = "InteropProf.Range";

    static readonly List<string> Patterns = new() { OwnSource };
    static int listening;

    /// <summary>Loading the library here would settle switches that Main can still set.</summary>
    [UnmanagedCallersOnly]
    public static void AwaitLibrary(Flow.Functions* functions, byte* sources)
    {
        try
        {
            Flow.Collector = *functions;
            if (sources != null) Patterns.AddRange(Marshal.PtrToStringUTF8((nint)sources)!.Split(','));
            // The library's initialisers need these assemblies, whose loading would run the program's handlers inside them.
            GC.KeepAlive(new[] { typeof(List<>), typeof(Monitor), typeof(System.Diagnostics.Tracing.EventSource) });
            AppDomain.CurrentDomain.AssemblyLoad += (_, loaded) => Notice(loaded.LoadedAssembly);
            foreach (Assembly loaded in AppDomain.CurrentDomain.GetAssemblies()) Notice(loaded);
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
            if (listening != 0 || assembly.FullName?.StartsWith(Library, StringComparison.Ordinal) != true) return;
            if (AssemblyLoadContext.GetLoadContext(assembly) != AssemblyLoadContext.Default) return;
            if (Interlocked.Exchange(ref listening, 1) == 0) Listener.Start();
        }
        catch (Exception)
        {
            // As above.
        }
    }

    static bool IsChosen(string source) =>
        Patterns.Exists(pattern => FileSystemName.MatchesSimpleExpression(pattern, source, ignoreCase: false));

    /// <summary>All that uses the library.</summary>
    static class Listener
    {
        static int following;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void Start() => ActivitySource.AddActivityListener(new ActivityListener
        {
            ShouldListenTo = source => IsChosen(source.Name),
            // The least that makes an activity exist. No exporter takes it for sampled.
            Sample = (ref ActivityCreationOptions<ActivityContext> _) => ActivitySamplingResult.PropagationData,
            SampleUsingParentId = (ref ActivityCreationOptions<string> _) => ActivitySamplingResult.PropagationData,
            ActivityStarted = Open,
            ActivityStopped = activity => (activity.GetCustomProperty(Key) as Flow)?.Close(),
        });

        static void Open(Activity activity)
        {
            if (following == 0 && Interlocked.Exchange(ref following, 1) == 0) Activity.CurrentChanged += Follow;
            string source = activity.Source.Name;
            byte[]? domain = source == OwnSource ? null : Encoding.UTF8.GetBytes(source + "\0");
            activity.SetCustomProperty(Key, Flow.Open(activity.OperationName, domain));
        }

        /// <summary>An activity that is no range, or is only just starting, stays in the ranges around it.</summary>
        static void Follow(object? sender, ActivityChangedEventArgs change)
        {
            if (change.Current is null) Flow.Current.Value = null;
            else if (change.Current.GetCustomProperty(Key) is Flow flow) Flow.Current.Value = flow;
        }
    }
}
