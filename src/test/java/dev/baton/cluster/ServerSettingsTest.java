package dev.baton.cluster;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.Baton;
import dev.baton.Enqueued;
import dev.baton.Task;
import dev.baton.Tasks;
import dev.baton.store.admin.ClusterQueries;
import dev.baton.store.mysql.Database;
import dev.baton.store.mysql.LoopSession;
import dev.baton.testing.ClusterTest;
import dev.baton.testing.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that are not set up as usual. The URL gives each connection the setting, as a global one would. */
class ServerSettingsTest extends ClusterTest {
    private DataSource with(String variables) {
        return db.dataSource(6, "sessionVariables=" + variables);
    }

    @Test
    void everyWriteWorksWithSafeUpdates() {
        DataSource pool = with("sql_safe_updates=1");
        Baton node = cluster.start(
                "a",
                pool,
                options -> options.handler("work", run -> {
                    run.saveCheckpoint("here");
                    run.connection();
                }));
        Tasks tasks = node.tasks();
        Task task = Task.every("t", "work", Duration.ofHours(1));
        tasks.put(task.shards(3));
        tasks.put(task.shards(2).revision(2));
        cluster.awaitRuns("t", "succeeded", 2);
        tasks.pause("t");
        tasks.resume("t");
        tasks.pauseCluster();
        tasks.resumeCluster();
        new ClusterQueries(new Database(pool)).set("history_days", 3);
        tasks.enqueue(Task.once("work").name("job"));
        cluster.awaitOutcomes("job", "succeeded");
        await().until(() -> db.count("SELECT coordinator FROM baton_nodes") == 1);
        assertThat(tasks.remove("t")).isTrue();
        node.close();
        assertThat(db.string("SELECT CONCAT_WS(' ', history_days, state) FROM baton_cluster, baton_nodes"))
                .isEqualTo("3 stopped");
    }

    @Test
    void aBatchTellsItsIdsWhenTheirStepHasChangedSinceTheDriverConnected() throws SQLException {
        try (Connection connection = db.dataSource(1, "").getConnection();
                Statement sql = connection.createStatement()) {
            sql.execute("SET auto_increment_increment = 7, auto_increment_offset = 2");
            List<Enqueued> batch = Baton.builder(db.dataSource())
                    .client()
                    .tasks()
                    .enqueue(connection, List.of(Task.once("a"), Task.once("b"), Task.once("c")));
            assertThat(batch.stream().map(Enqueued::id))
                    .containsExactly(2L, 9L, 16L)
                    .isEqualTo(db.column(Long.class, "SELECT id FROM baton_tasks ORDER BY handler"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"characterEncoding=latin1", "characterSetResults=latin1", "connectionCollation=utf8mb3_bin"})
    void aNarrowCharacterSetIsRefused(String option) throws SQLException {
        DataSource narrow = db.dataSource(6, option);
        String why = "the connection's character set is not utf8mb4";
        assertThatThrownBy(() -> Baton.builder(narrow).start()).hasMessageStartingWith(why);
        assertThatThrownBy(() -> Baton.builder(narrow).migrate(false).client()).hasMessageStartingWith(why);
        Tasks tasks = Baton.builder(db.dataSource()).client().tasks();
        try (Connection connection = narrow.getConnection()) {
            assertThatThrownBy(() -> tasks.enqueue(connection, Task.once("noop").payload("😀")))
                    .hasMessageStartingWith(why);
            tasks.enqueue(connection, Task.once("noop").payload("plain"));
        }
        assertThat(db.column(String.class, "SELECT payload FROM baton_tasks")).containsExactly("plain");
    }

    @Test
    void aNodeRefusesStatementLoggingAndWorksWithMixed() {
        assumeTrue(db.count("SELECT @@log_bin") == 1);
        assertThatThrownBy(() -> Baton.builder(with("binlog_format=STATEMENT")).start())
                .hasMessageContaining("set it to ROW or MIXED");
        cluster.start("a", with("binlog_format=MIXED"), node -> node)
                .tasks()
                .enqueue(Task.once("noop").name("t"));
        cluster.awaitOutcomes("t", "succeeded");
    }

    @Test
    void snapshotIsolationFailsNeitherALoopNorAnEnqueue() throws SQLException {
        assumeTrue(!db.rows("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'").isEmpty());
        DataSource pool = with("innodb_snapshot_isolation=ON");
        try (LoopSession session = new LoopSession(pool)) {
            assertThat(session.sql().fetchValue("select concat(@@innodb_snapshot_isolation + 0)"))
                    .isEqualTo("0");
        }
        Tasks tasks = Baton.builder(pool).client().tasks();
        tasks.enqueue(Task.once("noop").name("edited"));
        try (Connection connection = pool.getConnection();
                Statement sql = connection.createStatement()) {
            connection.setAutoCommit(false);
            sql.execute("SELECT COUNT(*) FROM baton_tasks");
            db.update("UPDATE baton_tasks SET priority = 1");
            tasks.enqueue(Task.once("noop").name("added"));
            for (String name : List.of("edited", "added")) {
                assertThat(tasks.enqueue(connection, Task.once("noop").name(name))
                                .duplicate())
                        .isTrue();
            }
        }
    }

    @Test
    void aDumpsTableLocksLeaveNoServerThreadsBehind() throws SQLException {
        TcpProxy proxy = cluster.proxy();
        Baton node = cluster.start("a", proxy.dataSource(6), options -> options);
        cluster.add("t", "noop", null, "@every 200ms");
        cluster.awaitRuns("t", "succeeded", 1);
        try (Connection dump = db.dataSource().getConnection();
                Statement sql = dump.createStatement()) {
            sql.execute(db.column(String.class, "SHOW TABLES").stream()
                    .collect(Collectors.joining(" READ LOCAL, ", "LOCK TABLES ", " READ LOCAL")));
            AtomicInteger heartbeats = new AtomicInteger();
            proxy.watch(request -> heartbeats.addAndGet(request.contains("`beats` + ") ? 1 : 0));
            await().until(() -> heartbeats.get() >= 4);
            assertThat(db.sessions("State", "Waiting for table.*"))
                    .as("one for each of the two loops")
                    .isLessThanOrEqualTo(2);
            sql.execute("UNLOCK TABLES");
        }
        cluster.awaitRuns("t", "succeeded", cluster.runs("t", "succeeded") + 2);
        await().until(node::isReady);
    }

    @Test
    void aHandlersCommitLetsTheServerGiveUpOnATableLock() throws SQLException {
        cluster.set("lease_seconds = 3");
        CountDownLatch running = new CountDownLatch(1);
        CountDownLatch locked = new CountDownLatch(1);
        TcpProxy proxy = cluster.proxy();
        List<String> ended = new CopyOnWriteArrayList<>();
        AtomicReference<Thread> link = new AtomicReference<>();
        proxy.watch(request -> {
            if (request.contains("DO 'mine'")) {
                link.compareAndSet(null, Thread.currentThread());
            } else if (Thread.currentThread().equals(link.get()) && request.endsWith("ROLLBACK")) {
                ended.add(request);
            }
        });
        cluster.start(
                "a",
                proxy.dataSource(6),
                node -> node.handler("work", run -> {
                    try (Statement sql = run.connection().createStatement()) {
                        sql.execute("DO 'mine'");
                    }
                    running.countDown();
                    locked.await();
                }));
        cluster.add("t", "work", null, null);
        await().until(() -> running.getCount() == 0);
        try (Connection dump = db.dataSource().getConnection();
                Statement sql = dump.createStatement()) {
            sql.execute("LOCK TABLES baton_runs READ LOCAL");
            locked.countDown();
            try {
                // Had the driver given up first, the connection would have been dropped, and no ROLLBACK sent.
                await().until(() -> !ended.isEmpty());
            } finally {
                sql.execute("UNLOCK TABLES");
            }
        }
        cluster.awaitRuns("t", "succeeded", 1);
        assertThat(cluster.outcomes("t")).doesNotContain("failed");
    }

    @Test
    void monitoringLetsTheServerGiveUpBeforeItDoes() {
        Database database = new Database(db.dataSource(1, ""));
        String waits = "select greatest(@@lock_wait_timeout, @@innodb_lock_wait_timeout)";
        long before = database.call(sql -> sql.fetchSingle(waits).get(0, Long.class));
        database.impatient()
                .call(sql -> assertThat(sql.fetchSingle(waits).get(0, Integer.class) * 1000)
                        .isLessThan(sql.connectionResult(Connection::getNetworkTimeout)));
        assertThat(database.<Long>call(sql -> sql.fetchSingle(waits).get(0, Long.class)))
                .isEqualTo(before);
    }
}
