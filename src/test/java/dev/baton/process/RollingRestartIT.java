package dev.baton.process;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.NodeProcess;
import dev.baton.testing.TestDatabase;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RollingRestartIT extends ProcessTest {
    @Test
    void fiveNodesStartOnAnEmptySchemaAndLoseNoInstantThroughADrainAndARollingRestart() {
        emptyTheSchema(db);
        List<NodeProcess> nodes = new ArrayList<>(
                Stream.of("a", "b", "c", "d", "e").map(fleet::start).toList());
        nodes.forEach(Fleet::awaitJoined);
        assertThat(db.column(String.class, "SELECT version FROM baton_schema_history WHERE type = 'SQL' AND success"))
                .isNotEmpty()
                .doesNotHaveDuplicates();

        db.insertTasks(50, "tick-", "noop", null, "@every 1s");
        awaitEven();
        assertThat(cluster.command("action = 'drain', node = 'b'")).startsWith("done");
        assertThat(cluster.held()).doesNotContainKey("b");

        for (NodeProcess node : nodes) {
            node.terminate();
            assertThat(node.awaitExit()).as(node::log).isZero();
            assertThat(cluster.held()).doesNotContainKey(node.name());
            Fleet.awaitJoined(fleet.start(node.name()));
        }
        awaitEven();

        LocalDateTime end = fleet.now();
        await().until(() -> db.count(
                        "SELECT COUNT(DISTINCT task_id) FROM baton_runs WHERE scheduled_at > ? AND outcome = 'succeeded'",
                        end)
                == 50);
        cluster.assertEachInstantRanOnce(Duration.ofSeconds(1));
        assertThat(db.count("SELECT COUNT(*) FROM baton_events WHERE kind = 'death'"))
                .isZero();
        System.out.printf(
                "A rolling restart ended as %s, with %d runs and %d moves%n",
                cluster.held(), db.count("SELECT COUNT(*) FROM baton_runs"), cluster.moves());
    }

    @Test
    void aRunLongerThanTheLeaseOutlastsSigtermAndIsRecordedOnce() {
        NodeProcess leaving = fleet.start("leaving");
        Fleet.awaitJoined(leaving);
        cluster.start("watching");
        db.update("INSERT INTO baton_tasks (name, handler, payload, tag) VALUES ('long', 'sleep', '12s', 'leaving')");
        cluster.awaitOutcomes("long", "running");

        LocalDateTime signalled = fleet.now();
        leaving.terminate();

        assertThat(leaving.awaitExit()).as(leaving::log).isZero();
        assertThat(cluster.outcomes("long")).containsExactly("succeeded");
        assertThat(db.string("SELECT state FROM baton_nodes WHERE name = 'leaving'"))
                .isEqualTo("stopped");
        assertThat(fleet.time("SELECT heartbeat_at FROM baton_nodes WHERE name = 'leaving'"))
                .isAfter(signalled.plusSeconds(6));
        assertThat(db.count("SELECT COUNT(*) FROM baton_tasks")).isZero();
    }

    private static void emptyTheSchema(TestDatabase db) {
        db.update("DROP TABLE " + String.join(", ", db.column(String.class, "SHOW TABLES")));
    }

    private void awaitEven() {
        await().untilAsserted(() -> {
            assertThat(cluster.held().values()).hasSize(5).allMatch(held -> held <= 11);
            assertThat(db.count("SELECT COUNT(*) FROM baton_tasks WHERE holder IS NULL OR candidate IS NOT NULL"))
                    .isZero();
        });
    }
}
