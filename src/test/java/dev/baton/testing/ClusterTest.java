package dev.baton.testing;

import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What tests of a running cluster start from. They mostly wait, so they run side by side. */
@Execution(ExecutionMode.CONCURRENT)
public abstract class ClusterTest {
    @RegisterExtension
    protected final TestCluster cluster = new TestCluster();

    protected final TestDatabase db = cluster.db;
}
