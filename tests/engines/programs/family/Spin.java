// Queues launches of `spin`, and does not wait for them: Spin COUNT [stay]
// With `stay`, it prints "ready PID" and lives until a signal ends it.

import static jcuda.driver.JCudaDriver.*;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import jcuda.Pointer;
import jcuda.driver.*;

public class Spin {
    public static void main(String[] args) throws IOException, InterruptedException {
        launch(Integer.parseInt(args[0]));
        if (args.length > 1) {
            System.out.println("ready " + ProcessHandle.current().pid());
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static void launch(int count) throws IOException {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        cuCtxCreate(new CUcontext(), 0, device);

        CUmodule module = new CUmodule();
        try (var ptx = Spin.class.getResourceAsStream("kernels.ptx")) {
            cuModuleLoadData(module, new String(ptx.readAllBytes(), StandardCharsets.US_ASCII));
        }
        CUfunction spin = new CUfunction();
        cuModuleGetFunction(spin, module, "spin");

        Pointer nanoseconds = Pointer.to(Pointer.to(new long[] {2_000_000}));
        for (int i = 0; i < count; i++) cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, nanoseconds, null);
    }
}
