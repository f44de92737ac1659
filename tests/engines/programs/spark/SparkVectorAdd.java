// Adds vectors on Spark's executors, with the code of the JOCL sample.
// 12 tasks, each with 1 launch of `add`. For each it prints "SUM PID": twice its number, and its executor.

import static org.jocl.CL.*;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.jocl.*;

public class SparkVectorAdd {
    public static void main(String[] args) {
        List<Integer> numbers = IntStream.range(0, 12).boxed().toList();
        try (var spark = new JavaSparkContext()) {
            spark.parallelize(numbers, numbers.size()).map(SparkVectorAdd::twice).collect().forEach(System.out::println);
        }
    }

    static String twice(int number) throws IOException {
        float[] vector = new float[JOCLVectorAdd.LENGTH];
        Arrays.fill(vector, number);

        cl_device_id device = JOCLVectorAdd.chooseDevice();
        cl_context context = clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
        cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, null, null);
        float[] sum = JOCLVectorAdd.add(context, queue, vector, vector);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
        return Math.round(sum[0]) + " " + ProcessHandle.current().pid();
    }
}
