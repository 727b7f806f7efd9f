package dev.baton.process;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.TcpProxy;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CrashLoopIT extends ProcessTest {
    @Test
    void tasksDoNotSloshThroughANodeThatKeepsCrashing() {
        cluster.start("a");
        cluster.start("b");
        TcpProxy flapping = live();
        db.insertTasks(60, "idle-", "noop", null, "@every 1m");
        cluster.awaitHeld(Map.of("a", 20L, "b", 20L, "flapping", 20L));
        long before = cluster.moves();

        // One crash may be chance, so its second life may still get its tasks back.
        flapping.refuse();
        live().refuse();
        flapping = live();
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_tasks WHERE holder IN ('a', 'b')") == 60);
        long settled = cluster.moves();
        assertThat(settled - before).isLessThanOrEqualTo(2 * 20);

        // Longer than a node with a clean record waits before it takes tasks.
        cluster.awaitHeartbeats(8);
        flapping.refuse();
        live();
        cluster.awaitHeartbeats(8);

        assertThat(cluster.moves()).isEqualTo(settled);
        assertThat(cluster.held()).containsOnlyKeys("a", "b");
    }

    /** To the cluster, a node whose network is gone for good has crashed. */
    private TcpProxy live() {
        TcpProxy network = cluster.proxy();
        cluster.start("flapping", network.dataSource(4), node -> node);
        return network;
    }
}
