package interopprof;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Makes each test a range. The JUnit Platform finds this class as a service. */
public final class JUnit implements TestExecutionListener {
    private final Map<String, Range> running = new ConcurrentHashMap<>();

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) running.put(test.getUniqueId(), Range.open(name(test), "JUnit"));
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Range range = running.remove(test.getUniqueId());
        if (range != null) range.close();
    }

    /** As in XML reports, where the name does not change with a test's display name or its arguments. */
    private static String name(TestIdentifier test) {
        TestSource source = test.getSource().orElse(null);
        String type = source instanceof MethodSource ? ((MethodSource) source).getClassName().concat(".") : "";
        return type.concat(test.getLegacyReportingName().replace("()", ""));
    }
}
