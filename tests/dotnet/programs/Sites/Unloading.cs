using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using ManagedCuda;

namespace Acme;

/// <summary>Runs code and frees it, so that the next round's code, which is alike, can get its addresses.</summary>
static class Unloading
{
    public static void Run()
    {
        // The runtime gives up a heap of dynamic code once it is empty, and starts the next one elsewhere.
        var resident = Dynamic(0).CreateDelegate<Action<Action<uint>>>();
        resident(_ => { });
        for (int round = 1; round <= 20; round++)
        {
            WeakReference code = Use(round);
            while (code.IsAlive) Collect();
            for (int i = 0; i < 3; i++) Collect(); // Its memory goes a few finalisers later.
        }
        GC.KeepAlive(resident);
    }

    static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static WeakReference Use(int round)
    {
        MethodInfo method = round <= 10 ? InAssembly(round) : Dynamic(round);
        var call = method.CreateDelegate<Action<Action<uint>>>();
        for (int i = 0; i < 50; i++) call(Kernel.Launch);
        return new WeakReference(method, trackResurrection: true);
    }

    static MethodInfo InAssembly(int round)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new("Plugin"), AssemblyBuilderAccess.RunAndCollect);
        TypeBuilder type = assembly.DefineDynamicModule("Plugin").DefineType("Plugin");
        var attributes = MethodAttributes.Public | MethodAttributes.Static;
        MethodBuilder method = type.DefineMethod($"Round{round}", attributes, null, [typeof(Action<uint>)]);
        Emit(method.GetILGenerator(), round);
        return type.CreateType().GetMethod(method.Name)!;
    }

    static MethodInfo Dynamic(int round)
    {
        var method = new DynamicMethod($"Round{round}", null, [typeof(Action<uint>)]);
        Emit(method.GetILGenerator(), round);
        return method;
    }

    // The barrier keeps the launch from being a tail call, which would leave no frame.
    static void Emit(ILGenerator code, int round)
    {
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ldc_I4, round);
        code.Emit(OpCodes.Callvirt, typeof(Action<uint>).GetMethod("Invoke")!);
        code.Emit(OpCodes.Call, typeof(Thread).GetMethod(nameof(Thread.MemoryBarrier))!);
        code.Emit(OpCodes.Ret);
    }
}
