package sites;

import static jcuda.driver.JCudaDriver.*;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import jcuda.Pointer;
import jcuda.driver.*;

/** A CUDA context and the kernel `spin`. Tests find a line by the name in its "at:" comment. */
public final class Gpu {
    public static final CUfunction SPIN = new CUfunction();
    public static final Pointer NO_TIME = Pointer.to(Pointer.to(new long[] {0}));
    private static final CUcontext CONTEXT = new CUcontext();

    static {
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        cuCtxCreate(CONTEXT, 0, device);
        CUmodule module = new CUmodule();
        try {
            cuModuleLoadData(module, Files.readString(Path.of(System.getProperty("ptx"))));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        cuModuleGetFunction(SPIN, module, "spin");
    }

    public static void enter() {
        cuCtxSetCurrent(CONTEXT);
    }

    public static void launch() {
        cuLaunchKernel(SPIN, 1, 1, 1, 1, 1, 1, 0, null, NO_TIME, null); // at: launch
    }

    static void onThreads(int count, Runnable work) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            threads[i] = new Thread(() -> {
                enter();
                work.run();
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
    }
}
