// CudaService MODULE: makes its handles, and then does what each line of its input says.
import static jcuda.driver.JCudaDriver.*;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayDeque;
import java.util.concurrent.locks.LockSupport;
import jcuda.Pointer;
import jcuda.driver.*;

public class CudaService {
    static final int BUFFERS = 40, BUFFER_BYTES = 1 << 20, SIZE = 1;
    static final CUcontext context = new CUcontext();
    static final CUfunction add = new CUfunction(), spin = new CUfunction();
    static final CUdeviceptr ones = new CUdeviceptr(), total = new CUdeviceptr(), managed = new CUdeviceptr();
    static final ArrayDeque<CUdeviceptr> buffers = new ArrayDeque<>();
    static CUstream stream, side;
    static CUgraphExec graph;
    static volatile long added;
    static volatile boolean stopped;
    static Thread worker;

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        if (args.length == 1) start(args[0]);
        System.out.println("ready " + ProcessHandle.current().pid());
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            if (words[0].equals("start")) start(args[0]);
            System.out.println("took " + obey(words[0], Integer.parseInt(words[1])));
        }
    }

    static void start(String ptx) {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        cuCtxCreate(context, 0, device);
        CUmodule module = new CUmodule();
        cuModuleLoad(module, ptx);
        cuModuleGetFunction(add, module, "add");
        cuModuleGetFunction(spin, module, "spin");
        for (CUdeviceptr each : new CUdeviceptr[] {ones, total}) cuMemAlloc(each, 4 * SIZE);
        cuMemcpyHtoD(ones, Pointer.to(new float[] {1}), 4);
        cuMemcpyHtoD(total, Pointer.to(new float[] {0}), 4);
        cuCtxSynchronize();
        stream = newStream();
        side = newStream();
        graph = capture();
        for (int i = 0; i < BUFFERS; i++) allocate();
        launchSpin(0);
        launch();
        added++;
    }

    static CUstream newStream() {
        CUstream made = new CUstream();
        cuStreamCreate(made, CUstream_flags.CU_STREAM_NON_BLOCKING);
        return made;
    }

    static long obey(String command, int count) throws Exception {
        switch (command) {
            case "spin" -> launchSpin(count);
            case "manage" -> cuMemAllocManaged(managed, BUFFER_BYTES, CUmemAttach_flags.CU_MEM_ATTACH_HOST);
            case "capture" -> graph = capture();
            case "migrate" -> migrate();
            case "block" -> {
                cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, Pointer.to(Pointer.to(new long[] {count * 1_000_000L})), null);
                cuMemcpyDtoH(Pointer.to(new float[1]), total, 4);
            }
            case "wait" -> cuCtxSynchronize();
            case "exit" -> System.exit(count);
            case "serve" -> serve();
            case "stop" -> {
                return stop();
            }
            default -> {
                for (int i = 0; i < count; i++) step(command);
            }
        }
        return 0;
    }

    static void step(String command) {
        if (command.equals("replace")) cuMemFree(buffers.remove());
        if (command.matches("replace|leak")) allocate();
        if (command.equals("graph")) cuGraphLaunch(graph, stream); // graph
        else launch();
        added += command.equals("graph") ? 2 : 1;
    }

    static void allocate() {
        buffers.add(new CUdeviceptr());
        cuMemAlloc(buffers.getLast(), BUFFER_BYTES); // allocate
    }

    static void launch() {
        Pointer arguments = Pointer.to(Pointer.to(new int[] {SIZE}), Pointer.to(ones), Pointer.to(total), Pointer.to(total));
        cuLaunchKernel(add, 1, 1, 1, SIZE, 1, 1, 0, stream, arguments, null); // launch
    }

    static void migrate() {
        managed.getByteBuffer(0, 4).putFloat(0);
        Pointer arguments = Pointer.to(Pointer.to(new int[] {SIZE}), Pointer.to(ones), Pointer.to(managed), Pointer.to(managed));
        cuLaunchKernel(add, 1, 1, 1, SIZE, 1, 1, 0, stream, arguments, null);
        cuCtxSynchronize();
    }

    static void launchSpin(int milliseconds) {
        cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, side, Pointer.to(Pointer.to(new long[] {milliseconds * 1_000_000L})), null);
    }

    static CUgraphExec capture() {
        CUgraph captured = new CUgraph();
        CUgraphExec made = new CUgraphExec();
        cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
        launch();
        launch();
        cuStreamEndCapture(stream, captured);
        cuGraphInstantiate(made, captured, 0);
        cuGraphDestroy(captured);
        return made;
    }

    /** Launches, captures and launches graphs in the background, so that a window's edge can fall on any of them. */
    static void serve() {
        worker = new Thread(() -> {
            cuCtxSetCurrent(context);
            while (!stopped) {
                step("launch");
                step("graph");
                cuStreamSynchronize(stream);
                cuGraphExecDestroy(graph);
                graph = capture();
                LockSupport.parkNanos(100_000);
            }
        });
        worker.setDaemon(true);
        worker.start();
    }

    /** Gives how far the device's sum is from the host's count. */
    static long stop() throws InterruptedException {
        stopped = true;
        if (worker != null) worker.join();
        cuCtxSynchronize();
        float[] sum = {0};
        cuMemcpyDtoH(Pointer.to(sum), total, 4);
        return (long) sum[0] - added;
    }
}
