package sites;

import java.lang.foreign.*;

/** Synchronises through the foreign function API: with a plain downcall, then with a critical one. */
public class Downcalls {
    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Throwable {
        Gpu.enter();
        var function = SymbolLookup.libraryLookup("libcuda.so.1", Arena.global()).findOrThrow("cuCtxSynchronize");
        var type = FunctionDescriptor.of(ValueLayout.JAVA_INT);
        Linker linker = Linker.nativeLinker();
        linker.downcallHandle(function, type).invoke(); // at: downcall
        linker.downcallHandle(function, type, Linker.Option.critical(true)).invoke();
        System.gc();
    }
}
