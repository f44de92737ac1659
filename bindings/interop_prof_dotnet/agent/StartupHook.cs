using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

/// <summary>The usual way in. The runtime fixes these names; see startup_hook.h.</summary>
static class StartupHook
{
    static void Initialize()
    {
        try
        {
            Introduce();
        }
        catch (Exception)
        {
            // It would end the program. The agent tries another way at the first GPU call.
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Introduce()
    {
        string folder = Path.GetDirectoryName(typeof(StartupHook).Assembly.Location)!;
        nint library = NativeLibrary.Load(Path.Combine(folder, "libinterop_prof_dotnet_agent.so"));
        InteropProf.Agent.Introduce(NativeLibrary.GetExport(library, "interop_prof_take_managed_part"));
    }
}
