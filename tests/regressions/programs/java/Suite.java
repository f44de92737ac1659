// A JUnit suite whose tests share a queue, kernels and a buffer: Suite METHOD... runs those in that order.
// With -Dwasteful=METHOD, that test downloads its result twice.

import static org.jocl.CL.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import org.jocl.*;
import org.junit.jupiter.api.*;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

final class Suite extends OpenCLDevice {
    static cl_command_queue queue;
    static cl_kernel put, twice, flip;
    static cl_mem ones;
    cl_mem data;
    String name;

    public static void main(String[] methods) {
        var request = LauncherDiscoveryRequestBuilder.request();
        for (String method : methods) request.selectors(selectMethod(Suite.class, method));
        var listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), listener);
        listener.getSummary().getFailures().forEach(failure -> failure.getException().printStackTrace());
        if (listener.getSummary().getTestsSucceededCount() == methods.length) System.out.println("DONE");
    }

    @BeforeAll
    static void open() {
        queue = clCreateCommandQueueWithProperties(CONTEXT, DEVICE, null, null);
        cl_program program = build();
        put = clCreateKernel(program, "put", null);
        twice = clCreateKernel(program, "twice", null);
        flip = clCreateKernel(program, "flip", null);
        ones = clCreateBuffer(CONTEXT, CL_MEM_READ_ONLY, BYTES, null, null);
        clEnqueueFillBuffer(queue, ones, ints(1), 4, 0, BYTES, 0, null, null);
    }

    @BeforeEach
    void allocate(TestInfo test) {
        name = test.getTestMethod().orElseThrow().getName();
        System.out.println(name);
        data = clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, BYTES, null, null);
    }

    @AfterEach
    void release() {
        clReleaseMemObject(data);
    }

    @Test
    void storesSeven() {
        clEnqueueNDRangeKernel(queue, with(put, data, 7), 1, null, ALL, null, 0, null, null);
        assertEquals(7, download());
    }

    @Test
    void doublesOnes() {
        clEnqueueCopyBuffer(queue, ones, data, 0, 0, BYTES, 0, null, null);
        clEnqueueNDRangeKernel(queue, with(twice, data, 0), 1, null, ALL, null, 0, null, null);
        assertEquals(2, download());
    }

    @Test
    void flipsABit() {
        clEnqueueFillBuffer(queue, data, ints(4), 4, 0, BYTES, 0, null, null);
        clEnqueueNDRangeKernel(queue, with(flip, ones, data), 1, null, ALL, null, 0, null, null);
        assertEquals(5, download());
    }

    int download() {
        int[] values = new int[COUNT];
        clEnqueueReadBuffer(queue, data, true, 0, BYTES, Pointer.to(values), 0, null, null);
        if (name.equals(System.getProperty("wasteful")))
            clEnqueueReadBuffer(queue, data, true, 0, BYTES, Pointer.to(values), 0, null, null);
        return values[COUNT - 1];
    }
}
