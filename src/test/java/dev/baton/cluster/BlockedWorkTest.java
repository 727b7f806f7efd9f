package dev.baton.cluster;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Handler;
import dev.baton.model.Budget;
import dev.baton.model.Event;
import dev.baton.model.RunRow;
import dev.baton.node.base.NodeConfig;
import dev.baton.node.base.NodeObserver;
import dev.baton.node.threads.JvmPressureSensor;
import dev.baton.node.threads.NodeThreads;
import dev.baton.store.mysql.Database;
import dev.baton.testing.ClusterTest;
import dev.baton.testing.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Work that cannot go on holds up no other, and does not keep its node busy. */
class BlockedWorkTest extends ClusterTest {
    private static final NodeObserver DEAF = new NodeObserver() {
        @Override
        public void run(RunRow run, boolean again) {}

        @Override
        public void event(Event event) {}
    };

    @Test
    void aNodeWithMoreDueTasksThanItCanHoldPollsAtItsUsualPaceWhileNoneEnds() {
        db.insertTasks(40, "t", "h", "x".repeat(2000), "@after 1h");
        CountDownLatch end = new CountDownLatch(1);
        Map<String, Handler> handlers = Map.of("h", run -> end.await());
        Duration minute = Duration.ofMinutes(1);
        var config = new NodeConfig(
                "a",
                true,
                null,
                1,
                1,
                Set.of(),
                handlers,
                Map.of(),
                null,
                minute,
                minute,
                new Budget(99, 100, 20_000),
                Map.of(),
                Set.of());
        TcpProxy proxy = cluster.proxy();
        AtomicInteger reads = new AtomicInteger();
        // With no jobs about, the only unions are the poll and the survey, which reads baton_cluster.
        proxy.watch(sql -> reads.addAndGet(sql.contains("union all") && !sql.contains("baton_cluster") ? 1 : 0));
        try (var node = new NodeThreads(config, new Database(proxy.dataSource(4)), new JvmPressureSensor(), DEAF)) {
            node.start();
            await().until(() -> db.count("SELECT COUNT(holder) FROM baton_tasks") == 40
                    && db.count("SELECT COUNT(running_since) FROM baton_tasks") == 1);
            cluster.awaitHeartbeats(2);
            int before = reads.get();
            long began = System.nanoTime();
            cluster.awaitHeartbeats(4);
            int polls = reads.get() - before;
            long seconds = 1 + Duration.ofNanos(System.nanoTime() - began).toSeconds();
            end.countDown();
            assertThat(before).isPositive();
            assertThat(polls).isLessThanOrEqualTo((int) (3 * seconds));
            await().until(() -> db.count("SELECT SUM(run_count) FROM baton_tasks") == 40);
        }
    }

    @Test
    void largeRowsThatAreLockedAsTheirRunsStartKeepNoOtherStartOffTheRecord() throws SQLException {
        db.insertTasks(9, "large", "slow", "x".repeat(1_000_000), "@after 1h");
        db.update("UPDATE baton_tasks SET run_at = FROM_UNIXTIME(UNIX_TIMESTAMP() + 4)");
        CountDownLatch end = new CountDownLatch(1);
        cluster.start("a", options -> options.handler("slow", run -> end.await()));
        await().until(() -> db.count("SELECT COUNT(holder) FROM baton_tasks") == 9);
        try (Connection person = db.dataSource().getConnection()) {
            lock(person, 9, "TRUE");
            await().until(() -> db.count("SELECT running FROM baton_nodes") == 9);

            db.update("INSERT INTO baton_tasks (name, handler, delivery) VALUES ('job', 'noop', 'at_most_once')");
            cluster.awaitOutcomes("job", "succeeded");
            end.countDown();
            person.rollback();
        }
    }

    @Test
    void runsThatCannotRecordTheirStartsInLockedRowsGiveTheirThreadsBack() throws SQLException {
        db.insertTasks(9, "once", "noop", null, "@after 1s");
        db.update("UPDATE baton_tasks SET delivery = 'at_most_once'");
        cluster.start("a", options -> options.threads(2));
        try (Connection person = db.dataSource().getConnection()) {
            lock(person, 9, "run_count > 0 AND running_since IS NULL");
            await().until(() -> db.count(
                            "SELECT COUNT(*) FROM baton_tasks WHERE next_run_at > UTC_TIMESTAMP(6) - INTERVAL 1 SECOND")
                    == 0);

            db.update("INSERT INTO baton_tasks (name, handler) VALUES ('job', 'noop')");
            cluster.awaitOutcomes("job", "succeeded");
            person.rollback();
        }
        long before = db.count("SELECT MAX(id) FROM baton_runs");
        await().until(() -> db.count(
                        "SELECT COUNT(DISTINCT task_id) FROM baton_runs WHERE outcome = 'succeeded' AND id > ?", before)
                == 9);
        assertThat(db.column(String.class, "SELECT outcome FROM baton_runs")).isSubsetOf("succeeded", "running");
    }

    /** Locks each task once it meets a condition, until there are so many. */
    private static void lock(Connection person, int tasks, String condition) throws SQLException {
        person.setAutoCommit(false);
        person.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        await().until(() -> {
            try (var rows = person.createStatement()
                    .executeQuery(
                            "SELECT COUNT(version) FROM baton_tasks WHERE " + condition + " FOR UPDATE SKIP LOCKED")) {
                return rows.next() && rows.getInt(1) == tasks;
            }
        });
    }
}
