package dev.baton.handlers;

import static dev.baton.handlers.Processes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.BatonException;
import dev.baton.testing.Intercepted;
import dev.baton.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class SqlHandlerTest {
    private final SqlHandler sql = new SqlHandler();
    private final TestDatabase db = TestDatabase.empty();
    private Connection connection;

    @BeforeEach
    void begin() throws SQLException {
        db.update("CREATE TABLE t (a INT)");
        db.update("INSERT INTO t VALUES (1), (2)");
        connection = db.dataSource().getConnection();
        connection.setAutoCommit(false);
    }

    @AfterEach
    void theConnectionIsStillFitForUse() throws SQLException {
        try (db;
                Connection used = connection) {
            used.rollback();
            assertThat(outputOf("SELECT * FROM t WHERE a = 1")).isEqualTo("1 row returned");
        }
    }

    private FakeRun runOf(String payload) {
        FakeRun run = new FakeRun(payload);
        run.connection = connection;
        return run;
    }

    private String outputOf(String payload) {
        FakeRun run = runOf(payload);
        sql.run(run);
        return run.output();
    }

    @Test
    void leavesTheCommitToTheRun() throws SQLException {
        assertThat(outputOf("INSERT INTO t VALUES (3), (4);\r\n")).isEqualTo("2 rows affected");
        assertThat(db.count("SELECT COUNT(*) FROM t")).isEqualTo(2);
        connection.commit();
        assertThat(db.count("SELECT COUNT(*) FROM t")).isEqualTo(4);
    }

    @Test
    void readsEveryResultOfAProcedure() {
        db.update("CREATE PROCEDURE p() BEGIN SELECT * FROM t; SELECT 1; DELETE FROM t; END");
        assertThat(outputOf("CALL p()")).isEqualTo("2 rows returned\n1 row returned\n2 rows affected");
    }

    @Test
    void failsWhenAProcedureDoesAfterItsFirstResult() {
        db.update("CREATE PROCEDURE p() BEGIN SELECT * FROM t; DELETE FROM missing; END");
        assertThatThrownBy(() -> outputOf("CALL p()"))
                .isInstanceOf(BatonException.class)
                .hasMessageMatching("SQL error 1146: .*missing.*");
    }

    @Test
    void onlyTheOutputHasTheValuesThatAnErrorQuotes() {
        for (String statement :
                List.of("INSERT INTO t VALUES ('it''s hunter2')", "SELECT FROM t WHERE a = 'hunter2'")) {
            FakeRun run = runOf(statement);
            assertThatThrownBy(() -> sql.run(run))
                    .hasMessageContainingAll("SQL error", "'*'")
                    .hasMessageNotContaining("hunter2");
            assertThat(run.output()).contains("hunter2");
        }
    }

    @Test
    void refusesAFloodOfRowsAndLeavesNoLimitBehind() throws SQLException {
        db.update("INSERT INTO t VALUES (3), (4), (5), (6), (7), (8), (9), (10), (11)");
        String flood = "SELECT 1 FROM t a, t b, t c, t d";
        assertThatThrownBy(() -> outputOf(flood)).hasMessageContaining("more than 10000 rows");
        try (PreparedStatement next = connection.prepareStatement(flood);
                ResultSet rows = next.executeQuery()) {
            int count = 0;
            while (rows.next()) {
                count++;
            }
            assertThat(count).isEqualTo(11 * 11 * 11 * 11);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE t SET a = 1 + SLEEP(20)",
                "SELECT REPEAT('x', 100000), SLEEP(20 * (a - 1)) FROM t",
                "CALL slow()"
            })
    void theStopSignalCancelsTheStatement(String payload) {
        db.update("CREATE PROCEDURE slow() BEGIN SELECT 1; UPDATE t SET a = 1 + SLEEP(20); END");
        FakeRun run = runOf(payload);
        Future<?> result = run.start(sql);

        soon().until(() -> db.sessions("State", "User sleep") == 1);
        run.stop(Duration.ofSeconds(10));
        soon().until(result::isDone);
        assertThat(db.sessions("State", "User sleep")).isZero();
    }

    @Test
    void aCancelThatComesJustBeforeTheStatementIsRepeated() throws SQLException {
        FakeRun run = runOf("UPDATE t SET a = 1 + SLEEP(600)");
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        Statement statement = connection.createStatement();
        Statement late = Intercepted.of(Statement.class, statement, (method, call) -> {
            if (method.equals("execute")) {
                var unused = CompletableFuture.runAsync(() -> run.stop(Duration.ofSeconds(10)));
                cancelled.join();
            }
            Object result = call.run();
            if (method.equals("cancel") && cancelled.complete(true)) {
                soon().until(() -> db.sessions("State", "User sleep") == 1);
            }
            return result;
        });
        run.connection = Intercepted.of(Connection.class, connection, (method, call) -> late);

        soon().until(run.start(sql)::isDone);
    }
}
