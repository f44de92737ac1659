package bench;

import java.lang.reflect.Method;
import org.openjdk.jmh.annotations.*;

@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@Fork(1)
@Warmup(iterations = 2)
@Measurement(iterations = 3, batchSize = 2)
public class Launches {
    @Param("4")
    int count;

    /** JMH refuses the unnamed package, which no other can import from. */
    @Benchmark
    public void launch() throws ReflectiveOperationException {
        Method launch = Class.forName("Spin").getDeclaredMethod("launch", int.class);
        launch.setAccessible(true);
        launch.invoke(null, count);
    }
}
