using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace InteropProf;

/// <summary>What only managed code can do. managed.cpp calls it, from inside a GPU driver.</summary>
static unsafe class Agent
{
    const int MostFrames = 1024;

    /// <summary>Calls <paramref name="look"/> twice: with 1 in cooperative mode, then with 0 outside it.</summary>
    [UnmanagedCallersOnly]
    static void ShowModes(void* look)
    {
        ((delegate* unmanaged[SuppressGCTransition]<int, void>)look)(1);
        ((delegate* unmanaged<int, void>)look)(0);
    }

    /// <summary>Passes each frame of the calling thread to <paramref name="add"/>, innermost first.</summary>
    /// <returns>0 if the walk failed.</returns>
    [UnmanagedCallersOnly]
    static int Walk(delegate* unmanaged<void*, byte*, int, int, int, void> add, void* stack)
    {
        int error = Marshal.GetLastPInvokeError();
        try
        {
            AddFrames(new StackTrace(1, true), add, stack);
            return 1;
        }
        catch (Exception)
        {
            return 0;
        }
        finally
        {
            Marshal.SetLastPInvokeError(error); // Opening a PDB changes it.
        }
    }

    static void AddFrames(StackTrace trace, delegate* unmanaged<void*, byte*, int, int, int, void> add, void* stack)
    {
        bool unloadable = false;
        int depth = 0;
        foreach (StackFrame frame in trace.GetFrames())
        {
            if (frame.GetMethod() is not { } method) continue;
            unloadable |= method.DeclaringType is null || method.IsCollectible;
            if (++depth <= MostFrames) Add(Describe(method, frame.GetFileName()), frame.GetFileLineNumber());
        }
        if (depth > MostFrames) Add("\0deeper frames are left out\0\0", 0);

        void Add(string texts, int line)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(texts);
            fixed (byte* start = bytes) add(stack, start, bytes.Length, line, unloadable ? 1 : 0);
        }
    }

    /// <summary>Type, method, file and detail, with NUL between them. frames.py reads them.</summary>
    static string Describe(MethodBase method, string? file)
    {
        if (method.DeclaringType is not { } type) return "<Module>\0" + method.Name + "\0\0dynamic";
        if (type.IsConstructedGenericType) type = type.GetGenericTypeDefinition();
        return string.Join('\0', type.FullName, method.Name, file, Kind(method) + " " + type.Module.ScopeName);
    }

    static string Kind(MethodBase method)
    {
        if ((method.Attributes & MethodAttributes.PinvokeImpl) != 0) return "import";
        try
        {
            if (method.IsDefined(typeof(LibraryImportAttribute), false)) return "import";
            if (method.IsDefined(typeof(StateMachineAttribute), false)) return "starter";
        }
        catch (Exception)
        {
            // One of its attributes is in an assembly that is not deployed.
        }
        return "method";
    }
}
