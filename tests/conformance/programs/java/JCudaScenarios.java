// The CUDA scenarios through JCuda: JCudaScenarios SCENARIO

package conformance;

import static conformance.JCudaDevice.*;
import static conformance.Vectors.*;
import static jcuda.driver.JCudaDriver.*;

import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.*;

public class JCudaScenarios {
    public static void main(String[] args) {
        open();
        boolean passed = switch (args[0]) {
            case "vector-add" -> vectorAdd();
            case "arguments" -> arguments();
            case "streams" -> streams();
            case "pinned-copies" -> pinnedCopies();
            case "pitched-copies" -> pitchedCopies();
            case "texture" -> texture();
            case "graph" -> graph();
            case "refused-launch" -> refusedLaunch();
            default -> throw new IllegalArgumentException(args[0]);
        };
        System.out.println(passed ? "PASSED" : "FAILED");
    }

    static void launch(CUfunction function, int grid, int block, CUstream stream, Pointer arguments) {
        cuLaunchKernel(function, grid, 1, 1, block, 1, 1, 0, stream, arguments, null);
    }

    static boolean vectorAdd() {
        CUdeviceptr a = upload(A), b = upload(B), sum = allocate(COUNT);
        launch(kernel("add"), COUNT / BLOCK, BLOCK, null, addArguments(COUNT, a, b, sum));
        return Arrays.equals(download(sum), vector(COUNT, i -> A[i] + B[i]));
    }

    static boolean arguments() {
        CUdeviceptr values = upload(A);
        launch(kernel("scale"), 1, BLOCK, null, scaleArguments(values, Pointer.to(new double[] {1.5})));
        return Arrays.equals(download(values), SCALED);
    }

    static boolean streams() {
        record Queued(CUstream stream, FloatBuffer host) {}
        List<Queued> queued = new ArrayList<>();
        for (int count : new int[] {COUNT, COUNT / 2}) {
            CUstream stream = new CUstream();
            cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING);
            FloatBuffer host = pin(Arrays.copyOf(A, count));
            CUdeviceptr a = allocate(count), sum = allocate(count);
            cuMemcpyHtoDAsync(a, Pointer.to(host), count * Float.BYTES, stream);
            launch(kernel("add"), count / BLOCK, BLOCK, stream, addArguments(count, a, a, sum));
            cuMemcpyDtoHAsync(Pointer.to(host), sum, count * Float.BYTES, stream);
            queued.add(new Queued(stream, host));
        }
        queued.forEach(each -> cuStreamSynchronize(each.stream));
        return queued.stream().allMatch(each -> each.host.equals(FloatBuffer.wrap(DOUBLED, 0, each.host.limit())));
    }

    static boolean pinnedCopies() {
        FloatBuffer source = pin(A), target = pin(B);
        CUdeviceptr first = allocate(COUNT), second = allocate(COUNT);
        cuMemcpyHtoD(first, Pointer.to(source), BYTES);
        cuMemcpyDtoD(second, first, BYTES);
        cuMemcpyDtoH(Pointer.to(target), second, BYTES);
        return target.equals(FloatBuffer.wrap(A));
    }

    static boolean pitchedCopies() {
        float[] rows = Arrays.copyOf(A, 1000);
        CUdeviceptr memory = new CUdeviceptr();
        long[] pitch = {0};
        cuMemAllocPitch(memory, pitch, 400, 10, Float.BYTES);
        CUDA_MEMCPY2D up = new CUDA_MEMCPY2D(), down = new CUDA_MEMCPY2D();
        up.dstMemoryType = down.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
        up.dstDevice = down.srcDevice = memory;
        up.dstPitch = down.srcPitch = pitch[0];
        return Arrays.equals(roundTrip(rows, 10, up, down), rows) && pitch[0] > 400;
    }

    /** Copies rows to the device and back. `up` and `down` come with the device's side filled in. */
    static float[] roundTrip(float[] rows, int height, CUDA_MEMCPY2D up, CUDA_MEMCPY2D down) {
        float[] back = new float[rows.length];
        up.Height = down.Height = height;
        up.WidthInBytes = down.WidthInBytes = up.srcPitch = down.dstPitch = rows.length / height * Float.BYTES;
        up.srcMemoryType = down.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
        up.srcHost = Pointer.to(rows);
        down.dstHost = Pointer.to(back);
        cuMemcpy2D(up);
        cuMemcpy2D(down);
        return back;
    }

    static boolean texture() {
        CUDA_ARRAY_DESCRIPTOR shape = new CUDA_ARRAY_DESCRIPTOR();
        shape.Width = WIDTH;
        shape.Height = HEIGHT;
        shape.Format = CUarray_format.CU_AD_FORMAT_FLOAT;
        shape.NumChannels = 1;
        CUarray array = new CUarray();
        cuArrayCreate(array, shape);
        CUDA_MEMCPY2D up = new CUDA_MEMCPY2D(), down = new CUDA_MEMCPY2D();
        up.dstMemoryType = down.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_ARRAY;
        up.dstArray = down.srcArray = array;
        float[] back = roundTrip(A, HEIGHT, up, down);

        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        resource.resType = CUresourcetype.CU_RESOURCE_TYPE_ARRAY;
        resource.array_hArray = array;
        CUtexObject texture = new CUtexObject();
        cuTexObjectCreate(texture, resource, new CUDA_TEXTURE_DESC(), null);
        CUdeviceptr out = allocate(COUNT);
        Pointer arguments = Pointer.to(
                Pointer.to(texture), Pointer.to(new int[] {WIDTH}), Pointer.to(new int[] {HEIGHT}), Pointer.to(out));
        cuLaunchKernel(kernel("transpose"), WIDTH / TILE, HEIGHT / TILE, 1, TILE, TILE, 1, 0, null, arguments, null);
        return Arrays.equals(back, A) && Arrays.equals(download(out), TRANSPOSED);
    }

    static boolean graph() {
        CUdeviceptr sum = upload(A), ones = allocate(COUNT);
        CUfunction add = kernel("add");
        CUstream stream = new CUstream();
        cuStreamCreate(stream, 0);
        cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
        cuMemsetD32Async(ones, Float.floatToIntBits(1), COUNT, stream);
        launch(add, COUNT / BLOCK, BLOCK, stream, addArguments(COUNT, ones, sum, sum));
        CUgraph graph = new CUgraph();
        cuStreamEndCapture(stream, graph);
        CUgraphExec executable = new CUgraphExec();
        cuGraphInstantiate(executable, graph, 0);
        for (int i = 0; i < 3; i++) cuGraphLaunch(executable, stream);
        cuStreamSynchronize(stream);
        return Arrays.equals(download(sum), vector(COUNT, i -> A[i] + 3));
    }

    static boolean refusedLaunch() {
        CUdeviceptr a = upload(A);
        CUfunction add = kernel("add");
        try {
            launch(add, COUNT / BLOCK, 2048, null, addArguments(COUNT, a, a, a));
            return false;
        } catch (CudaException refusal) {
            launch(add, COUNT / BLOCK, BLOCK, null, addArguments(COUNT, a, a, a));
            return refusal.getMessage().equals("CUDA_ERROR_INVALID_VALUE") && Arrays.equals(download(a), DOUBLED);
        }
    }
}
