package dev.baton.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.baton.Baton;
import dev.baton.testing.ClusterTest;
import dev.baton.testing.Intercepted;
import dev.baton.testing.TestCluster;
import dev.baton.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EmbeddingTest extends ClusterTest {
    private static String settings(Connection connection) throws SQLException {
        try (Statement sql = connection.createStatement();
                ResultSet row = sql.executeQuery(
                        "SELECT CONCAT_WS(' ', @@wait_timeout, @@net_read_timeout, @@net_write_timeout, @@innodb_lock_wait_timeout, @@lock_wait_timeout, @@time_zone, @@autocommit)")) {
            row.next();
            return row.getString(1) + " " + connection.getTransactionIsolation() + " " + connection.getNetworkTimeout();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void connectionsGoBackAsTheyCame(boolean autoCommit) {
        List<String> changed = new CopyOnWriteArrayList<>();
        AtomicInteger open = new AtomicInteger();
        DataSource watched = Intercepted.connections(db.dataSource(), connection -> {
            connection.setAutoCommit(autoCommit);
            String before = settings(connection);
            open.incrementAndGet();
            return (method, call) -> {
                if (method.equals("close")) {
                    open.decrementAndGet();
                    if (!settings(connection).equals(before)) {
                        changed.add(before + " became " + settings(connection));
                    }
                }
                return call.run();
            };
        });
        Baton node = cluster.start(
                "a",
                watched,
                options -> options.handler("work", run -> {
                    run.connection();
                    run.saveCheckpoint("here");
                }));
        cluster.add("t", "work", null, "@every 1h");
        cluster.awaitOutcomes("t", "succeeded");
        node.close();
        assertThat(cluster.task("t", "checkpoint")).isEqualTo("here");
        TestCluster.await().until(() -> open.get() == 0);
        assertThat(changed).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(classes = {NullPointerException.class, AbstractMethodError.class, InterruptedException.class})
    void nothingThatAConnectionThrowsEndsALoop(Class<? extends Throwable> fault) {
        AtomicBoolean broken = new AtomicBoolean();
        Set<String> struck = ConcurrentHashMap.newKeySet();
        DataSource faulty = Intercepted.connections(db.dataSource(30, ""), connection -> (method, call) -> {
            if (broken.get()) {
                struck.add(Thread.currentThread().getName());
                connection.close();
                if (fault == InterruptedException.class) {
                    Thread.currentThread().interrupt();
                }
                throw fault.getConstructor().newInstance();
            }
            return call.run();
        });
        Baton node = cluster.start("a", faulty, options -> options);
        broken.set(true);
        TestCluster.await().until(() -> struck.containsAll(Set.of("baton-heartbeat", "baton-work")));
        broken.set(false);
        cluster.add("t", "noop", null, null);
        cluster.awaitOutcomes("t", "succeeded");
        cluster.awaitHeartbeats(2);
        assertThat(node.isLive()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void migratesBesideAnApplicationsOwnFlyway(boolean applicationFirst, @TempDir Path scripts) throws IOException {
        Files.writeString(scripts.resolve("V1__orders.sql"), "CREATE TABLE orders (id INT PRIMARY KEY)");
        try (TestDatabase shared = TestDatabase.empty()) {
            // Flyway refuses a schema that is not empty unless it is told to take a baseline there.
            Flyway own = Flyway.configure()
                    .dataSource(shared.dataSource())
                    .locations("classpath:db/migration", "filesystem:" + scripts)
                    .baselineOnMigrate(!applicationFirst)
                    .baselineVersion("0")
                    .load();
            if (applicationFirst) {
                own.migrate();
            }
            Baton.builder(shared.dataSource()).client().close();
            own.migrate();
            assertThat(shared.count("SELECT (SELECT COUNT(*) FROM orders) + (SELECT COUNT(*) FROM baton_cluster)"))
                    .isOne();
            assertThat(shared.column(String.class, "SELECT script FROM flyway_schema_history WHERE type = 'SQL'"))
                    .containsExactly("V1__orders.sql");
        }
    }

    @Test
    void aRunCommitsUnderSnapshotIsolationThoughItsRowChangedAfterItsFirstRead() throws SQLException {
        assumeFalse(db.rows("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'").isEmpty(), "only MariaDB has it");
        DataSource pool = db.dataSource(3, "sessionVariables=innodb_snapshot_isolation=ON");
        cluster.start(
                "a",
                pool,
                node -> node.handler("read", run -> {
                    try (Statement sql = run.connection().createStatement()) {
                        sql.execute("SELECT * FROM baton_cluster");
                    }
                    db.update("UPDATE baton_tasks SET checkpoint = 'changed', edited_at = edited_at");
                }));
        cluster.add("t", "read", null, "@every 1h");

        cluster.awaitOutcomes("t", "succeeded");
        try (Connection returned = pool.getConnection();
                Statement sql = returned.createStatement();
                ResultSet row = sql.executeQuery("SELECT @@innodb_snapshot_isolation")) {
            assertThat(row.next() && row.getBoolean(1)).isTrue();
        }
    }

    @Test
    void refusesTablesThatAreMissingWhenToldNotToMigrate() {
        try (TestDatabase empty = TestDatabase.empty()) {
            assertThatThrownBy(() ->
                            Baton.builder(empty.dataSource()).migrate(false).start())
                    .hasMessageContaining("baton migrate");
        }
    }
}
