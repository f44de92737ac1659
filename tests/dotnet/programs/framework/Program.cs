// Prints its own path and its first argument, and exits with 7.

using System;
using System.Reflection;

static class Program
{
    static int Main(string[] arguments)
    {
        Console.WriteLine(Assembly.GetEntryAssembly().Location);
        Console.WriteLine(arguments[0]);
        return 7;
    }
}
