package dev.baton.cluster;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.Task;
import dev.baton.store.DatabaseErrors;
import dev.baton.store.mysql.Database;
import dev.baton.store.mysql.LoopSession;
import dev.baton.testing.ClusterTest;
import dev.baton.testing.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** URLs with two hosts, which both lead to the one server. */
class MultiHostTest extends ClusterTest {
    /** The driver tries the first host again after three statements. */
    private static final String FALLS_BACK = "&failOverReadOnly=false&queriesBeforeRetrySource=3";

    private final TcpProxy first = cluster.proxy();
    private final TcpProxy second = cluster.proxy();

    private DataSource pool(String scheme, String options) {
        return db.pool(first.urlWith(second, scheme) + options, 6);
    }

    private static void assertConfigured(LoopSession session) {
        assertThat(session.sql().fetchValue("select concat_ws(' ', @@wait_timeout, @@lock_wait_timeout)"))
                .isEqualTo("77 1");
        assertThat(session.sql().<Integer>connectionResult(Connection::getNetworkTimeout))
                .isEqualTo(88_000);
    }

    private static LoopSession session(DataSource pool) {
        LoopSession session = new LoopSession(pool);
        session.timeOut(Duration.ofSeconds(88), Duration.ofSeconds(77));
        assertConfigured(session);
        return session;
    }

    @Test
    void theFirstHostsReturnSplitsNoTransactionAndLosesNoSetting() {
        first.refuse();
        try (LoopSession session = session(pool("mysql", FALLS_BACK))) {
            Object id = session.sql().fetchValue("select connection_id()");
            first.restore();
            assertThatThrownBy(() -> session.transaction(() -> {
                        for (int i = 0; i < 10; i++) {
                            session.sql().execute("insert into baton_tasks (handler) values ('noop')");
                        }
                        throw new IllegalStateException("undo");
                    }))
                    .hasMessage("undo");
            assertThat(db.count("SELECT COUNT(*) FROM baton_tasks")).isZero();
            for (int i = 0; i < 5; i++) {
                session.transaction(() -> session.cluster().lock());
                assertConfigured(session);
            }
            assertThat(session.sql().fetchValue("select connection_id()")).isEqualTo(id);
        }
    }

    /** A migration's lock lasts only as long as its session. */
    @Test
    void aCallKeepsItsSessionAsTheFirstHostReturns() {
        first.refuse();
        List<Object> sessions = new Database(pool("mysql", FALLS_BACK)).call(sql -> {
            first.restore();
            return Stream.generate(() -> sql.fetchValue("select connection_id()"))
                    .limit(10)
                    .toList();
        });
        assertThat(sessions).containsOnly(sessions.get(0));
    }

    @Test
    void settingsAreMadeAgainAfterADriverHasReconnectedByItself() {
        try (LoopSession session = session(pool("mariadb:sequential", ""))) {
            first.refuse();
            session.transaction(() -> {
                assertConfigured(session);
                return true;
            });
        }
    }

    @Test
    void aDiscardedConnectionDoesNotComeBackWithAutoReconnect() throws SQLException {
        Connection connection = pool("mysql", "&autoReconnect=true").getConnection();
        Connection driver = connection.unwrap(Connection.class);
        DatabaseErrors.discard(connection);
        assertThatThrownBy(driver::createStatement).isInstanceOf(SQLException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "mariadb:sequential"})
    void jobsRunOnceWhileTheFirstHostComesAndGoes(String scheme) {
        db.update("CREATE TABLE effects (task BIGINT)");
        List<Long> plainRuns = new CopyOnWriteArrayList<>();
        for (String name : List.of("a", "b")) {
            cluster.start(
                    name,
                    pool(scheme, FALLS_BACK),
                    node -> node.threads(2)
                            .handler("plain", run -> plainRuns.add(run.taskId()))
                            .handler("write", run -> {
                                try (Statement sql = run.connection().createStatement()) {
                                    sql.execute("INSERT INTO effects VALUES (" + run.taskId() + ")");
                                }
                            }));
        }
        for (int round = 0; round < 4; round++) {
            db.insertTasks(300, null, "plain", null, null);
            db.insertTasks(10, null, "write", null, null);
            if (round % 2 == 0) {
                first.refuse();
            } else {
                first.restore();
            }
            await().until(() -> db.count("SELECT COUNT(*) FROM baton_tasks") == 0);
        }
        assertThat(plainRuns).hasSize(1200).doesNotHaveDuplicates();
        assertThat(db.column(Long.class, "SELECT task FROM effects"))
                .hasSize(40)
                .doesNotHaveDuplicates();
    }

    @Test
    void aNodeWorksOnTheSourceOfAReplicationUrl() {
        cluster.start("a", pool("mysql:replication", ""), node -> node.allow("sql"));
        cluster.add("t", "sql", "SELECT 1", null);
        cluster.awaitOutcomes("t", "succeeded");
    }

    /** With several hosts, Connector/J has every call wait for the statement that is running, even one that would end it. */
    @ParameterizedTest
    @CsvSource({"mysql, true", "mysql:replication, true", "mysql, false"})
    void aStopEndsTheStatementOfARun(String scheme, boolean cancels) {
        db.update("CREATE TABLE sleepers AS SELECT 1 AS id");
        CompletableFuture<Throwable> thrown = new CompletableFuture<>();
        cluster.start(
                "a",
                pool(scheme, FALLS_BACK),
                node -> node.handler("sleeps", run -> {
                    try (Statement sql = run.connection().createStatement()) {
                        if (cancels) {
                            run.onStop(() -> assertThatCode(sql::cancel).doesNotThrowAnyException());
                        }
                        sql.execute("SELECT id FROM sleepers WHERE SLEEP(600)");
                    } catch (SQLException e) {
                        thrown.complete(e);
                    }
                }));
        cluster.add("t", "sleeps", null, null);
        await().until(() -> db.sessions("State", "User sleep") == 1);

        db.update("INSERT INTO baton_commands (action, task) VALUES ('cancel', 't')");

        cluster.awaitOutcomes("t", "cancelled");
        // A handler that does not cancel loses its connection at the stop's deadline.
        assertThat(thrown).isCompletedWithValueMatching(e -> DatabaseErrors.isOutage(e) != cancels);
    }

    @ParameterizedTest
    @CsvSource({
        "mysql:loadbalance, '', the URL balances load",
        "mariadb:sequential, &transactionReplay=true, 'with transactionReplay,'"
    })
    void aNodeRefusesAUrlThatCannotWork(String scheme, String options, String why) {
        DataSource pool = pool(scheme, options);
        assertThatThrownBy(() -> Baton.builder(pool).start()).hasMessageStartingWith(why);
        Baton.builder(pool).client().tasks().enqueue(List.of(Task.once("noop"), Task.once("noop")));
        assertThat(db.count("SELECT COUNT(*) FROM baton_tasks")).isEqualTo(2);
    }
}
