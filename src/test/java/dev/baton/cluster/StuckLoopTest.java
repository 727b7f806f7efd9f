package dev.baton.cluster;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.testing.ClusterTest;
import dev.baton.testing.Intercepted;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** With a lease of 3 s, a loop counts as stuck after 15 s. */
class StuckLoopTest extends ClusterTest {
    /** Runs the action before each statement of the work loop. */
    private DataSource beforeEachStatement(Runnable action) {
        return Intercepted.connections(db.dataSource(6, ""), connection -> (method, call) -> {
            if (method.endsWith("Statement") && Thread.currentThread().getName().equals("baton-work")) {
                action.run();
            }
            return call.run();
        });
    }

    @Test
    void aNodeWhoseWorkLoopHangsGivesUpItsTasksAndComesBackWhenItMoves() {
        cluster.set("lease_seconds = 3");
        Semaphore gate = new Semaphore(1);
        Baton a = cluster.start(
                "a",
                beforeEachStatement(() -> {
                    gate.acquireUninterruptibly();
                    gate.release();
                }),
                node -> node);
        db.update(
                "INSERT INTO baton_tasks (name, handler, payload, schedule, pin) VALUES ('t', 'sleep', '1h', '@always', 'a')");
        cluster.awaitOutcomes("t", "running");
        Baton b = cluster.start("b");

        gate.acquireUninterruptibly();
        try {
            cluster.awaitTask("t", "holder", "b");
            assertThat(a.isLive()).isFalse();
            assertThat(b.isLive()).isTrue();
        } finally {
            gate.release();
        }

        await().until(() -> a.isLive() && a.isReady());
    }
}
