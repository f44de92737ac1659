// The OpenCL scenarios through JOCL: JOCLScenarios SCENARIO

package conformance;

import static conformance.JOCLDevice.*;
import static conformance.Vectors.*;
import static org.jocl.CL.*;

import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jocl.*;

public class JOCLScenarios {
    public static void main(String[] args) {
        boolean passed = switch (args[0]) {
            case "vector-add" -> vectorAdd();
            case "arguments" -> arguments();
            case "queues" -> queues();
            case "rectangular-copies" -> rectangularCopies();
            case "image" -> image();
            case "refused-launch" -> refusedLaunch();
            default -> throw new IllegalArgumentException(args[0]);
        };
        System.out.println(passed ? "PASSED" : "FAILED");
    }

    static void add(cl_command_queue queue, int count, int block, cl_mem... vectors) {
        cl_kernel add = kernel("add");
        clSetKernelArg(add, 0, Sizeof.cl_int, Pointer.to(new int[] {count}));
        for (int i = 0; i < 3; i++) clSetKernelArg(add, i + 1, Sizeof.cl_mem, Pointer.to(vectors[i]));
        clEnqueueNDRangeKernel(queue, add, 1, null, new long[] {count}, new long[] {block}, 0, null, null);
    }

    static boolean vectorAdd() {
        cl_mem a = upload(A), b = upload(B), sum = allocate();
        add(QUEUE, COUNT, BLOCK, a, b, sum);
        return Arrays.equals(download(sum), vector(COUNT, i -> A[i] + B[i]));
    }

    static boolean arguments() {
        cl_mem values = upload(A);
        cl_kernel scale = kernel("scale");
        clSetKernelArg(scale, 0, Sizeof.cl_char, Pointer.to(new byte[] {-1}));
        clSetKernelArg(scale, 1, Sizeof.cl_mem, Pointer.to(values));
        clSetKernelArg(scale, 2, 16, Pointer.to(nativeBytes(16).putInt(0, BLOCK).putLong(8, 66)));
        clSetKernelArg(scale, 3, Sizeof.cl_short, Pointer.to(new short[] {7}));
        clSetKernelArg(scale, 4, Sizeof.cl_double, Pointer.to(new double[] {1.5}));
        clSetKernelArg(scale, 5, BLOCK * Sizeof.cl_float, null);
        clEnqueueNDRangeKernel(QUEUE, scale, 1, null, new long[] {BLOCK}, new long[] {BLOCK}, 0, null, null);
        return Arrays.equals(download(values), SCALED);
    }

    static boolean queues() {
        record Queued(cl_command_queue queue, FloatBuffer host) {}
        List<Queued> queued = new ArrayList<>();
        for (int count : new int[] {COUNT, COUNT / 2}) {
            cl_command_queue queue = newQueue();
            // JOCL copies without blocking only from and to a direct buffer.
            FloatBuffer host = nativeBytes(count * Float.BYTES).asFloatBuffer().put(0, A, 0, count);
            cl_mem a = allocate(), sum = allocate();
            clEnqueueWriteBuffer(queue, a, false, 0, count * Float.BYTES, Pointer.to(host), 0, null, null);
            add(queue, count, BLOCK, a, a, sum);
            clEnqueueReadBuffer(queue, sum, false, 0, count * Float.BYTES, Pointer.to(host), 0, null, null);
            queued.add(new Queued(queue, host));
        }
        queued.forEach(each -> clFinish(each.queue));
        return queued.stream().allMatch(each -> each.host.equals(FloatBuffer.wrap(DOUBLED, 0, each.host.limit())));
    }

    static boolean rectangularCopies() {
        cl_mem wide = allocate(), narrow = allocate();
        long[] origin = {0, 0, 0}, region = {400, 8, 1};
        float[] back = new float[800];
        clEnqueueWriteBufferRect(QUEUE, wide, true, origin, origin, region, 512, 0, 0, 0, Pointer.to(A), 0, null, null);
        clEnqueueCopyBufferRect(QUEUE, wide, narrow, origin, origin, region, 512, 0, 448, 0, 0, null, null);
        clEnqueueReadBufferRect(
                QUEUE, narrow, true, origin, origin, region, 448, 0, 0, 0, Pointer.to(back), 0, null, null);
        return Arrays.equals(back, Arrays.copyOf(A, 800));
    }

    static boolean image() {
        cl_image_format format = new cl_image_format();
        format.image_channel_order = CL_R;
        format.image_channel_data_type = CL_FLOAT;
        cl_image_desc shape = new cl_image_desc();
        shape.image_type = CL_MEM_OBJECT_IMAGE2D;
        shape.image_width = WIDTH;
        shape.image_height = HEIGHT;
        cl_mem image = clCreateImage(CONTEXT, CL_MEM_READ_WRITE, format, shape, null, null), out = allocate();
        long[] origin = {0, 0, 0}, region = {WIDTH, HEIGHT, 1};
        float[] back = new float[COUNT];
        clEnqueueWriteImage(QUEUE, image, true, origin, region, 0, 0, Pointer.to(A), 0, null, null);
        clEnqueueReadImage(QUEUE, image, true, origin, region, 0, 0, Pointer.to(back), 0, null, null);

        cl_kernel transpose = kernel("transpose");
        clSetKernelArg(transpose, 0, Sizeof.cl_mem, Pointer.to(image));
        clSetKernelArg(transpose, 1, Sizeof.cl_mem, Pointer.to(out));
        clEnqueueNDRangeKernel(
                QUEUE, transpose, 2, null, new long[] {WIDTH, HEIGHT}, new long[] {TILE, TILE}, 0, null, null);
        return Arrays.equals(back, A) && Arrays.equals(download(out), TRANSPOSED);
    }

    static boolean refusedLaunch() {
        cl_mem a = upload(A);
        try {
            add(QUEUE, COUNT, 100, a, a, a);
            return false;
        } catch (CLException refusal) {
            add(QUEUE, COUNT, BLOCK, a, a, a);
            return refusal.getStatus() == CL_INVALID_WORK_GROUP_SIZE && Arrays.equals(download(a), DOUBLED);
        }
    }
}
