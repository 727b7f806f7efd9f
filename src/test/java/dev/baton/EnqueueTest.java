package dev.baton;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.admin.Admin;
import dev.baton.model.Payloads;
import dev.baton.store.mysql.Database;
import dev.baton.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnqueueTest {
    private static final TestDatabase db = TestDatabase.migrated();
    private static final Task JOB = Task.once("log");

    /** 02:30 in Berlin, for the second time that night. A server without zone tables gets a fixed offset instead. */
    private static final Instant SECOND_PASS = Instant.parse("2030-10-27T01:30:00Z");

    private final Tasks tasks = new Tasks(
            new Admin(new Database(db.dataSource())), new Drafts(Payloads.STANDARD), new LocalNodes(db.dataSource()));

    @BeforeEach
    void clear() {
        db.update("DELETE FROM baton_tasks");
    }

    @AfterAll
    static void drop() {
        db.close();
    }

    private static Connection begin(int isolation) throws SQLException {
        Connection connection = db.dataSource().getConnection();
        connection.setAutoCommit(false);
        connection.setTransactionIsolation(isolation);
        return connection;
    }

    private static String ask(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getString(1);
        }
    }

    @Test
    void theCallerDecidesWhetherItHappened() throws SQLException {
        try (Connection connection = begin(Connection.TRANSACTION_REPEATABLE_READ)) {
            tasks.enqueue(connection, JOB.payload("undone").delay(Duration.ofSeconds(1)));
            connection.rollback();
            long id = tasks.enqueue(connection, JOB.payload("kept")).id();
            assertThat(tasks.list()).isEmpty();
            connection.commit();
            assertThat(tasks.list()).extracting(TaskInfo::id).containsExactly(id);
        }
    }

    @Test
    void saysWhatBecameOfEachTaskOfABatch() throws SQLException {
        db.update("INSERT INTO baton_tasks (name, handler, payload) VALUES ('old ', 'log', 'was there')");
        List<Task> batch = List.of(
                JOB.name("z").payload("first"),
                JOB.name("old"),
                JOB.payload("no name"),
                JOB.name("z").payload("second"),
                JOB.name("Z").payload("upper"));
        List<Enqueued> results;
        try (Connection connection = begin(Connection.TRANSACTION_REPEATABLE_READ)) {
            results = tasks.enqueue(connection, batch);
            connection.commit();
        }

        assertThat(results).extracting(Enqueued::duplicate).containsExactly(false, true, false, true, false);
        assertThat(results)
                .extracting(result -> db.string("SELECT payload FROM baton_tasks WHERE id = ?", result.id()))
                .containsExactly("first", "was there", "no name", "first", "upper");
    }

    @Test
    void aNameIsTakenWhileAnyOfItsShardsIsLeft() {
        Task sharded = JOB.name("a").shards(4);
        tasks.enqueue(sharded);
        db.update("DELETE FROM baton_tasks WHERE shard <> 2");
        Enqueued duplicate = new Enqueued(db.count("SELECT id FROM baton_tasks"), true);
        assertThat(tasks.enqueue(sharded)).isEqualTo(duplicate);
        assertThat(tasks.enqueue(JOB.name("a"))).isEqualTo(duplicate);

        assertThat(tasks.enqueue(List.of(JOB.name("b"), JOB.name("b").shards(3))))
                .extracting(Enqueued::duplicate)
                .containsExactly(false, true);
        assertThat(tasks.enqueue(JOB.name("b").shards(3)).duplicate()).isTrue();
        assertThat(db.column(String.class, "SELECT CONCAT(name, shard) FROM baton_tasks"))
                .containsExactlyInAnyOrder("a2", "b0");
    }

    @Test
    void anOldSnapshotDoesNotMislead() throws SQLException {
        tasks.enqueue(JOB.name("finished"));
        try (Connection connection = begin(Connection.TRANSACTION_REPEATABLE_READ)) {
            assertThat(ask(connection, "SELECT COUNT(*) FROM baton_tasks")).isEqualTo("1");
            tasks.remove("finished");
            long late = tasks.enqueue(JOB.name("late")).id();
            tasks.enqueue(connection, JOB.name("earlier work"));

            List<Enqueued> results = tasks.enqueue(connection, List.of(JOB.name("finished"), JOB.name("late")));
            connection.commit();

            assertThat(results.get(0).duplicate()).isFalse();
            assertThat(results.get(1)).isEqualTo(new Enqueued(late, true));
        }
        assertThat(tasks.list())
                .extracting(TaskInfo::name)
                .containsExactlyInAnyOrder("finished", "late", "earlier work");
    }

    @Test
    void aDuplicateHoldsUpNoOtherProducer() throws SQLException {
        tasks.enqueue(JOB.name("b"));
        // Under REPEATABLE READ, MariaDB locks the gaps around any entry that it finds in a unique index.
        int isolation = db.isMariaDb() ? Connection.TRANSACTION_READ_COMMITTED : Connection.TRANSACTION_REPEATABLE_READ;
        try (Connection connection = begin(isolation)) {
            tasks.enqueue(connection, List.of(JOB.name("b"), JOB.name("d")));

            assertThat(CompletableFuture.supplyAsync(
                            () -> tasks.enqueue(List.of(JOB, JOB.name("a"), JOB.name("c"), JOB.name("e")))))
                    .succeedsWithin(Duration.ofSeconds(10));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ})
    void racingProducersAddEachNameOnce(int isolation) throws Exception {
        List<Task> batch =
                IntStream.range(0, 200).mapToObj(i -> JOB.name("job" + i)).toList();
        CyclicBarrier start = new CyclicBarrier(4);
        Callable<Long> producer = () -> {
            try (Connection connection = begin(isolation)) {
                List<Task> own = new ArrayList<>(batch);
                Collections.rotate(own, 50 * start.await());
                long added = tasks.enqueue(connection, own).stream()
                        .filter(result -> !result.duplicate())
                        .count();
                connection.commit();
                return added;
            }
        };
        ExecutorService threads = Executors.newFixedThreadPool(4);
        long added = 0;
        try {
            for (Future<Long> result : threads.invokeAll(Collections.nCopies(4, producer))) {
                added += result.get();
            }
        } finally {
            threads.shutdownNow();
        }

        assertThat(added).isEqualTo(200).isEqualTo(db.count("SELECT COUNT(*) FROM baton_tasks"));
    }

    @Test
    void splitsABigBatchAndKeepsIdsInStep() {
        List<Task> batch = IntStream.range(0, 2500)
                .mapToObj(i -> JOB.priority(i).payload(i % 500 == 0 ? "'".repeat(1 << 20) : null))
                .toList();

        List<Enqueued> results = tasks.enqueue(batch);

        assertThat(results)
                .extracting(Enqueued::id)
                .isEqualTo(db.column(Long.class, "SELECT id FROM baton_tasks ORDER BY priority"));
        assertThat(db.count("SELECT SUM(LENGTH(payload)) FROM baton_tasks")).isEqualTo(5 << 20);
        assertThat(tasks.list()).hasSize(2500);
    }

    @Test
    void oneBadTaskStopsTheBatchBeforeAnyIsWritten() throws SQLException {
        try (Connection connection = db.dataSource().getConnection()) {
            assertThatThrownBy(() -> tasks.enqueue(connection, List.of(JOB, JOB.maxAttempts(0))))
                    .hasMessageStartingWith("the task at index 1: max_attempts");
        }
        assertThat(tasks.list()).isEmpty();
    }

    @Test
    void timesAreRightInAnyZoneAndTheSessionKeepsItsOwn() throws SQLException {
        try (Connection connection =
                        db.dataSource(1, "connectionTimeZone=America/Denver").getConnection();
                Statement statement = connection.createStatement()) {
            String zone = db.string("SELECT CONVERT_TZ(NOW(), '+00:00', 'Europe/Berlin')") == null
                    ? "+08:00"
                    : "Europe/Berlin";
            statement.execute("SET time_zone = '" + zone + "'");

            tasks.enqueue(
                    connection,
                    List.of(
                            Task.at("log", SECOND_PASS).name("at"),
                            JOB.name("in").delay(Duration.ofHours(1))));

            assertThat(ask(connection, "SELECT @@time_zone")).isEqualTo(zone);
        }
        assertThat(db.count("SELECT UNIX_TIMESTAMP(run_at) FROM baton_tasks WHERE name = 'at'"))
                .isEqualTo(SECOND_PASS.getEpochSecond());
        assertThat(db.count(
                        "SELECT UNIX_TIMESTAMP(run_at) - UNIX_TIMESTAMP(edited_at) FROM baton_tasks WHERE name = 'in'"))
                .isEqualTo(3600);
    }

    @Test
    void aOneOffPast2038GetsASchedule() {
        long id = tasks.enqueue(Task.at("log", Instant.parse("2040-01-01T00:00:00Z")))
                .id();

        assertThat(tasks.find(id).orElseThrow().schedule()).isEqualTo("@at 2040-01-01T00:00:00Z");
    }
}
