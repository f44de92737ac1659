using ManagedCuda;

namespace Acme;

/// <summary>One launch from each kind of method that the compiler renames.</summary>
static class Spellings
{
    public static void Run()
    {
        Action lambda = () => Kernel.Launch(); // Spellings.Run.<lambda>
        Func<Task> later = async () => { await Task.Yield(); Kernel.Open(); Kernel.Launch(); }; // Spellings.Run.<lambda>
        void Local() => Kernel.Launch(); // Spellings.Run.Local

        lambda();
        later().Wait();
        Local();
        Awaiting().Wait();
        _ = Iterating().Count();
        using var box = new Box<int>();
        box.Generic(box.Size);
    }

    static async Task Awaiting()
    {
        Kernel.Launch(); // Spellings.Awaiting
        await Task.Yield();
        Kernel.Open();
        Kernel.Launch(); // Spellings.Awaiting
    }

    static IEnumerable<int> Iterating()
    {
        yield return 1;
        Kernel.Launch(); // Spellings.Iterating
    }

    sealed class Box<T> : IDisposable
    {
        public Box() => Kernel.Launch(); // Spellings.Box.Box
        public string Size { get { Kernel.Launch(); return ""; } } // Spellings.Box.Size.get
        public void Generic<U>(U _) => Kernel.Launch(); // Spellings.Box.Generic
        void IDisposable.Dispose() => Kernel.Launch(); // Spellings.Box.Dispose
    }
}
