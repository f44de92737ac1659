// A library: Probe depends on it, and the tests of --entry call its methods.

namespace Greetings;

public class Greeter
{
    public static void Greet() => Console.WriteLine("hello");

    public static int Count(string[] arguments)
    {
        Console.WriteLine(string.Join('|', arguments));
        return arguments.Length;
    }

    static async Task<int> CountLater()
    {
        await Task.Yield();
        Console.WriteLine("later");
        return 5;
    }

    static async ValueTask GreetLater()
    {
        await Task.Yield();
        Greet();
    }

    static string SetExitCode()
    {
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("ProcessExit");
        Environment.ExitCode = 6;
        return "not a status";
    }

    static void Throw() => throw new InvalidOperationException("on purpose");

    static async Task ThrowLater()
    {
        await Task.Yield();
        Throw();
    }

    static void Wait()
    {
        Console.WriteLine("ready");
        Thread.Sleep(Timeout.Infinite);
    }

    public static void NeedsNumber(int number) { }

    public void NeedsInstance() { }

    static class Nested
    {
        static void Greet() => Console.WriteLine("nested");
    }
}
