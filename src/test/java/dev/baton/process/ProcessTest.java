package dev.baton.process;

import dev.baton.testing.ClusterTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What tests of node processes start from. */
abstract class ProcessTest extends ClusterTest {
    /** Last in and so first out: the nodes end before their schema goes. */
    @RegisterExtension
    @Order(Integer.MAX_VALUE)
    final Fleet fleet = new Fleet(db);
}
