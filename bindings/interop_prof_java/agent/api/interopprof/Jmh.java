package interopprof;

import java.util.Collection;
import java.util.Collections;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.IterationType;

/** Makes each iteration of a benchmark a range. JMH's option {@code -prof interopprof.Jmh} turns it on. */
public final class Jmh implements InternalProfiler {
    private Range iteration;

    @Override
    public String getDescription() {
        return "Marks warm-up and measurement as ranges for interop-prof";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams kind) {
        StringBuilder name = new StringBuilder(kind.getType() == IterationType.WARMUP ? "warm-up " : "measurement ");
        name.append(benchmark.getBenchmark());
        for (String key : benchmark.getParamsKeys()) name.append(' ').append(key).append('=').append(benchmark.getParam(key));
        iteration = Range.open(name.toString(), "JMH");
    }

    @Override
    @SuppressWarnings("rawtypes")
    public Collection<? extends Result> afterIteration(BenchmarkParams benchmark, IterationParams kind, IterationResult result) {
        iteration.close();
        return Collections.emptyList();
    }
}
