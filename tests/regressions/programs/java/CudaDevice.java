import static jcuda.driver.JCudaDriver.*;

import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.*;

/** The first GPU. Nothing here submits work, so each command has its caller's line. */
class CudaDevice extends Scenario {
    static final int BLOCK = 256, GRID = COUNT / BLOCK, NON_BLOCKING = CUstream_flags.CU_STREAM_NON_BLOCKING;
    static final CUcontext CONTEXT = new CUcontext();
    static final CUstream DEFAULT = new CUstream();

    static {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        cuCtxCreate(CONTEXT, 0, device);
    }

    static CUfunction kernel(CUmodule module, String name) {
        CUfunction function = new CUfunction();
        cuModuleGetFunction(function, module, name);
        return function;
    }

    static CUstream stream(int flags) {
        CUstream stream = new CUstream();
        cuStreamCreate(stream, flags);
        return stream;
    }

    static CUevent record(CUstream stream) {
        CUevent event = new CUevent();
        cuEventCreate(event, CUevent_flags.CU_EVENT_DISABLE_TIMING);
        cuEventRecord(event, stream);
        return event;
    }

    /** A kernel's arguments, each a device pointer or an int. */
    static Pointer with(Object... arguments) {
        return Pointer.to(Arrays.stream(arguments)
                .map(each -> each instanceof CUdeviceptr memory ? Pointer.to(memory) : Pointer.to(new int[] {(Integer) each}))
                .toArray(Pointer[]::new));
    }

    static CUDA_MEMCPY2D rectangle(CUdeviceptr to, CUdeviceptr from, long x, long width, long height, long pitch) {
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.dstMemoryType = copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
        copy.dstDevice = to;
        copy.srcDevice = from;
        copy.dstXInBytes = copy.srcXInBytes = x;
        copy.dstPitch = copy.srcPitch = pitch;
        copy.WidthInBytes = width;
        copy.Height = height;
        return copy;
    }

    static CUDA_MEMSET_NODE_PARAMS filling(CUdeviceptr memory, int value) {
        CUDA_MEMSET_NODE_PARAMS fill = new CUDA_MEMSET_NODE_PARAMS();
        fill.dst = memory;
        fill.value = value;
        fill.elementSize = 4;
        fill.width = COUNT;
        fill.height = 1;
        return fill;
    }

    static CUgraph newGraph() {
        CUgraph graph = new CUgraph();
        cuGraphCreate(graph, 0);
        return graph;
    }

    static void beginCapture(CUstream stream) {
        cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
    }

    static CUgraphExec endCapture(CUstream stream) {
        CUgraph graph = new CUgraph();
        cuStreamEndCapture(stream, graph);
        return instantiate(graph);
    }

    static CUgraphExec instantiate(CUgraph graph) {
        CUgraphExec executable = new CUgraphExec();
        cuGraphInstantiate(executable, graph, 0);
        return executable;
    }
}
