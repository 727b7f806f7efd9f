package dev.baton.cluster;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.zaxxer.hikari.HikariDataSource;
import dev.baton.Baton;
import dev.baton.Task;
import dev.baton.store.DatabaseErrors;
import dev.baton.store.mysql.Database;
import dev.baton.store.mysql.LoopSession;
import dev.baton.store.sql.Sql;
import dev.baton.testing.Patience;
import dev.baton.testing.PrivateServer;
import dev.baton.testing.TcpProxy;
import dev.baton.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jooq.DSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A URL with two servers, of which one is read-only. They do not replicate; {@code scripts/chaos} has a real group. */
@Execution(ExecutionMode.SAME_THREAD)
class PrimarySwitchTest {
    private static final String PING = "\1\0\0\0\16";
    private static final List<PrivateServer> SERVERS = new ArrayList<>();
    private static final List<TestDatabase> DATABASES = new ArrayList<>();

    private final TcpProxy first = new TcpProxy(DATABASES.get(0));
    private final TcpProxy second = new TcpProxy(DATABASES.get(1));
    private final HikariDataSource pool =
            (HikariDataSource) DATABASES.get(0).pool(first.urlWith(second, "mysql") + "&failOverReadOnly=false", 4);
    private final Database database = new Database(pool);

    @BeforeAll
    static void start() {
        SERVERS.add(PrivateServer.startQuick("--performance-schema=OFF"));
        SERVERS.add(PrivateServer.startQuick("--performance-schema=OFF"));
        TestDatabase schema = SERVERS.get(0).emptyDatabase();
        SERVERS.get(1).execute("CREATE DATABASE " + schema.schema());
        for (PrivateServer server : SERVERS) {
            server.execute("CREATE USER app IDENTIFIED BY 'secret'");
            server.execute("GRANT ALL ON " + schema.schema() + ".* TO app");
            DATABASES.add(server.copyOf(schema).as("app", "secret"));
        }
    }

    @AfterAll
    static void stop() {
        DATABASES.forEach(TestDatabase::close);
        SERVERS.forEach(PrivateServer::close);
    }

    @BeforeEach
    void beginOnTheFirst() {
        makePrimary(0);
    }

    @AfterEach
    void disconnect() {
        first.close();
        second.close();
        pool.close();
    }

    private static void makePrimary(int server) {
        SERVERS.get(1 - server).execute("SET GLOBAL read_only = ON");
        SERVERS.get(server).execute("SET GLOBAL read_only = OFF");
    }

    private static int server(DSLContext sql) {
        return ((Number) sql.fetchValue("select @@port")).intValue()
                        == SERVERS.get(0).port()
                ? 0
                : 1;
    }

    private void awaitCallsOn(int server) {
        await().ignoreExceptions().until(() -> database.call(PrimarySwitchTest::server) == server);
    }

    @Test
    void aClientThatOnlyReadsFollowsThePrimaryThereAndBack() {
        makePrimary(1);
        assertThat(database.call(PrimarySwitchTest::server)).isOne();
        makePrimary(0);
        awaitCallsOn(0);
    }

    @Test
    void aNodeAndItsHandlersWorkOnTheSecondHostWithAutocommitOff() {
        pool.setAutoCommit(false);
        makePrimary(1);
        TestDatabase db = DATABASES.get(1);
        db.update("CREATE TABLE effects (n INT)");
        try (Baton baton = Baton.builder(pool).allow("sql").start()) {
            // Connections that Baton has not seen yet begin on the first host.
            pool.getHikariPoolMXBean().softEvictConnections();
            db.insertTasks(1, null, "sql", "INSERT INTO effects VALUES (1)", null);
            await().until(() -> db.count("SELECT COUNT(*) FROM effects") == 1);
            baton.tasks().enqueue(Task.once("sql").payload("INSERT INTO effects VALUES (2)"));
            await().until(() -> db.count("SELECT COUNT(*) FROM baton_tasks") == 0);
        }
        assertThat(db.column(Integer.class, "SELECT n FROM effects")).containsExactly(1, 2);
        assertThat(db.column(String.class, "SELECT outcome FROM baton_runs")).containsOnly("succeeded");
    }

    @Test
    void aConnectionThatWasMovedKeepsItsSettingsAndItsHost() throws SQLException {
        pool.setMaximumPoolSize(1);
        pool.setAutoCommit(false);
        pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
        makePrimary(1);
        awaitCallsOn(1);
        try (Connection connection = pool.getConnection()) {
            // The driver would go back to the first host after 50 statements.
            for (int i = 0; i < 60; i++) {
                assertThat(server(Sql.on(connection))).isOne();
                connection.commit();
            }
            assertThat(connection.getNetworkTimeout()).isZero();
            assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
            assertThat(Sql.variables(Sql.on(connection), "group_replication_consistency"))
                    .doesNotContainValue("BEFORE");
        }
    }

    @Test
    void aCallWaitsForAPrimaryButNotForEver() {
        SERVERS.get(0).execute("SET GLOBAL read_only = ON");
        assertThatThrownBy(() -> database.call(PrimarySwitchTest::server))
                .hasMessage("the database is read-only: none of the URL's hosts answers as the primary")
                .matches(DatabaseErrors::isNoPrimary);

        AtomicInteger asked = new AtomicInteger();
        second.watch(packet -> {
            if (packet.contains("@@read_only") && asked.incrementAndGet() == 2) {
                makePrimary(1);
            }
        });
        assertThat(database.call(PrimarySwitchTest::server)).isOne();
    }

    @Test
    void aWritableServerThatCannotReachItsGroupIsPassedOver() {
        assumeFalse(DATABASES.get(0).isMariaDb());
        SERVERS.get(1).execute("SET GLOBAL read_only = OFF");
        first.watch(packet -> {
            if (packet.contains("group_replication_consistency = 'BEFORE'")) {
                first.blackHole();
            }
        });
        assertThat(database.call(PrimarySwitchTest::server)).isOne();
    }

    /** A table's lock stands in for the group, and holds the read by which Baton asks for it. */
    @Test
    void noSecondReadIsSentToAServerOnWhichOneHangs() throws SQLException {
        TestDatabase db = DATABASES.get(0);
        assumeFalse(db.isMariaDb());
        SERVERS.get(1).execute("SET GLOBAL read_only = OFF");
        db.update("CREATE TABLE baton_schema_history (n INT)");
        String read = "select 1 from baton_schema_history limit 0";
        List<String> sent = new CopyOnWriteArrayList<>();
        first.watch(sent::add);
        try (Connection holder = db.dataSource().getConnection();
                Statement sql = holder.createStatement()) {
            sql.execute("LOCK TABLES baton_schema_history WRITE");
            CompletableFuture<?> hanging = CompletableFuture.runAsync(() -> db.rows(read));
            await().until(() -> db.rows("SHOW PROCESSLIST").stream()
                    .anyMatch(session ->
                            read.equals(session.get("Info")) && ((Number) session.get("Time")).longValue() > 1));

            assertThat(database.call(PrimarySwitchTest::server)).isOne();

            sql.execute("UNLOCK TABLES");
            hanging.join();
        }
        assertThat(sent).isNotEmpty().noneMatch(packet -> packet.endsWith(read));
        db.update("DROP TABLE baton_schema_history");
    }

    @Test
    void thePrimaryIsFoundWhileAnotherStatementHasAnEmoji() throws SQLException {
        TestDatabase db = DATABASES.get(0);
        try (Connection holder = db.dataSource().getConnection();
                Statement sql = holder.createStatement()) {
            sql.execute("DO GET_LOCK('emoji', 0)");
            CompletableFuture<?> waiting = CompletableFuture.runAsync(
                    () -> db.rows("SELECT '😀', GET_LOCK('emoji', 600) AND RELEASE_LOCK('emoji')"));
            await().until(() -> db.sessions("State", "User lock") == 1);

            assertThat(database.call(PrimarySwitchTest::server)).isZero();

            sql.execute("DO RELEASE_LOCK('emoji')");
            waiting.join();
        }
    }

    @Test
    void aStatementThatHangsOnTheFormerPrimaryEndsWhenTheNewOneIsFound() {
        CompletableFuture<Integer> hanging =
                CompletableFuture.supplyAsync(() -> database.call(sql -> sql.execute("do sleep(600)")));
        await().until(() -> DATABASES.get(0).sessions("Info", "do sleep.600.") == 1);
        makePrimary(1);
        awaitCallsOn(1);

        await().until(hanging::isDone);
        assertThatThrownBy(hanging::join).matches(DatabaseErrors::isOutage);
    }

    @Test
    void aLoopDoesNotWaitForThePoolToTestItsConnectionsToASilentServer() {
        pool.setValidationTimeout(Duration.ofMinutes(10).toMillis());
        pool.setConnectionTimeout(Duration.ofMinutes(10).toMillis());
        awaitCallsOn(0);
        makePrimary(1);
        // Hikari tests only a connection that has been idle for half a second.
        Patience.pass(Duration.ofMillis(600));
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        first.watch(packet -> {
            if (packet.equals(PING)) {
                over.join();
            }
        });
        try (LoopSession loop = (LoopSession) database.session()) {
            CompletableFuture<Integer> server = CompletableFuture.supplyAsync(() -> server(loop.sql()));
            await().until(server::isDone);
            assertThat(server.join()).isOne();
        } finally {
            over.complete(true);
        }
    }

    /** As a frozen server, whose system still accepts connections. The driver would wait for the pool's login timeout. */
    @Test
    void theSearchDoesNotWaitForAFormerPrimaryThatNeverGreets() {
        pool.setConnectionTimeout(Duration.ofMinutes(10).toMillis());
        makePrimary(1);
        awaitCallsOn(1);
        second.blackHole();
        makePrimary(0);
        pool.getHikariPoolMXBean().softEvictConnections();

        CompletableFuture<Integer> server =
                CompletableFuture.supplyAsync(() -> database.call(PrimarySwitchTest::server));

        await().until(server::isDone);
        assertThat(server.join()).isZero();
    }

    /** Such as one that looks up each client's name. */
    @Test
    void aLongerConnectTimeoutLetsASlowLoginEnd() {
        makePrimary(1);
        pool.setJdbcUrl(pool.getJdbcUrl() + "&connectTimeout=60000");
        AtomicInteger packets = new AtomicInteger();
        second.watch(packet -> {
            if (packet.contains("_client_name")) {
                packets.incrementAndGet();
                Patience.pass(Duration.ofMillis(1500));
            }
        });
        assertThat(database.call(PrimarySwitchTest::server)).isOne();
        assertThat(packets).hasPositiveValue();
    }

    /** As a router may lead it to a new primary that is still applying its backlog. */
    @Test
    void aLoopReadsNothingFromAServerThatIsSuperReadOnly() {
        assumeFalse(DATABASES.get(0).isMariaDb());
        SERVERS.get(1).execute("SET GLOBAL super_read_only = ON");
        try (LoopSession loop = new LoopSession(DATABASES.get(1).dataSource())) {
            assertThatThrownBy(() -> server(loop.sql())).matches(DatabaseErrors::isNoPrimary);
            makePrimary(1);
            assertThat(server(loop.sql())).isOne();
        }
    }
}
