// Shows what a program can see of its host, and ends in each way. The first argument picks the behaviour.

using System.Collections;
using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Runtime.InteropServices;

static class Probe
{
    static int Main(string[] arguments)
    {
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("ProcessExit");
        switch (arguments[0])
        {
            case "arguments": Print(arguments.Concat(Environment.GetCommandLineArgs())); break;
            case "identity": Identity(); break;
            case "environment": PrintEnvironment(); break;
            case "signal-state": Print(File.ReadLines("/proc/self/status").Where(IsSignalMask)); break;
            case "runtime": Print([RuntimeEnvironment.GetRuntimeDirectory()]); break;
            case "dependency": UseDependency(); break;
            case "echo": Echo(); break;
            case "return": return int.Parse(arguments[1]);
            case "exit": Environment.Exit(4); break;
            case "exit-code": AppDomain.CurrentDomain.ProcessExit += (_, _) => Environment.ExitCode = 6; break;
            case "exit-on-thread": Start(() => Environment.Exit(5)).Join(); break;
            case "throw": Throw(); break;
            case "throw-on-thread": Start(Throw).Join(); break;
            case "fail-fast": Environment.FailFast("on purpose"); break;
            case "null-reference": CatchNullReference(null); break;
            case "foreground": Outlive(Thread.CurrentThread); break;
            case "background": new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start(); break;
            case "wait": Wait(); break;
            case "handle-signals": return HandleSignals();
            default: throw new ArgumentException(arguments[0]);
        }
        return 0;
    }

    static void Identity() => Print([
        Assembly.GetEntryAssembly()!.Location,
        AppContext.BaseDirectory,
        AppContext.TargetFrameworkName,
        AppContext.GetData("Probe.Setting"),
        AppContext.GetData("APP_CONTEXT_DEPS_FILES"),
        AppContext.GetData("NATIVE_DLL_SEARCH_DIRECTORIES"),
        AppDomain.CurrentDomain.FriendlyName,
        Environment.CurrentDirectory,
        Environment.CurrentManagedThreadId,
        Process.GetCurrentProcess().ProcessName,
        CultureInfo.CurrentCulture.Name,
        Console.OutputEncoding.WebName,
    ]);

    static void PrintEnvironment() => Print(
        Environment.GetEnvironmentVariables().Cast<DictionaryEntry>().Select(e => $"{e.Key}={e.Value}").Order());

    static bool IsSignalMask(string line) => line.StartsWith("SigIgn") || line.StartsWith("SigBlk");

    static void UseDependency() => Print([typeof(Greetings.Greeter).Assembly.Location]);

    // The tests of --entry call these two.
    static void Configured()
    {
        UseDependency();
        Print([AppContext.BaseDirectory, AppContext.GetData("Probe.Setting")]);
    }

    static void CommandLine() => Print([Assembly.GetEntryAssembly()?.Location, .. Environment.GetCommandLineArgs()]);

    static void Echo()
    {
        Console.Write(Console.In.ReadToEnd());
        Console.Error.WriteLine("to stderr");
    }

    static void Throw() => throw new InvalidOperationException("on purpose", new IOException("the cause"));

    // The runtime learns of a null reference from SIGSEGV.
    static void CatchNullReference(string? missing)
    {
        try { Print([missing!.Length]); }
        catch (NullReferenceException) { Print(["caught"]); }
    }

    // Once Main returns, the runtime makes its thread a background one, and waits for the others.
    static void Outlive(Thread main) => Start(() =>
    {
        SpinWait.SpinUntil(() => main.IsBackground);
        Print(["after Main"]);
    });

    static void Wait()
    {
        Console.WriteLine("ready");
        Thread.Sleep(Timeout.Infinite);
    }

    static int HandleSignals()
    {
        var received = new TaskCompletionSource<PosixSignal>();
        void Handle(PosixSignalContext context)
        {
            context.Cancel = true;
            received.TrySetResult(context.Signal);
        }
        using var interrupt = PosixSignalRegistration.Create(PosixSignal.SIGINT, Handle);
        using var terminate = PosixSignalRegistration.Create(PosixSignal.SIGTERM, Handle);
        Console.WriteLine("ready");
        Print([received.Task.Result]);
        return 9;
    }

    static Thread Start(ThreadStart work)
    {
        var thread = new Thread(work);
        thread.Start();
        return thread;
    }

    static void Print(IEnumerable<object?> values)
    {
        foreach (object? value in values) Console.WriteLine($"[{value}]".ReplaceLineEndings(" "));
    }
}
