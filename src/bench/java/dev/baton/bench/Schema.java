package dev.baton.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.baton.testing.Cli;
import dev.baton.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import javax.sql.DataSource;

/** Where a trial runs: a schema, and the pools and nodes that go with it. */
final class Schema implements AutoCloseable {
    /** The same for every scheduler. */
    private static final String OPTIONS =
            "rewriteBatchedStatements=true&useLocalSessionState=true&cachePrepStmts=true&sslMode=DISABLED&allowPublicKeyRetrieval=true&openTelemetry=DISABLED";

    private final Map<String, String> connection;
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    /** Takes the variables with which the command line connects. */
    Schema(Map<String, String> connection) {
        this.connection = connection;
    }

    static Schema of(TestDatabase db) {
        return new Schema(Cli.environment(db));
    }

    DataSource pool(int size) {
        String url = connection.get("BATON_URL");
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url + (url.contains("?") ? "&" : "?") + OPTIONS);
        pool.setUsername(connection.get("BATON_USER"));
        pool.setPassword(connection.get("BATON_PASSWORD"));
        pool.setMaximumPoolSize(size);
        pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        open.push(pool);
        return pool;
    }

    void execute(String script) throws SQLException {
        try (Connection session = pool(1).getConnection();
                Statement sql = session.createStatement()) {
            for (String statement : script.replaceAll("(?m)^#.*", "").split(";", -1)) {
                if (!statement.isBlank()) {
                    sql.execute(statement);
                }
            }
        }
    }

    void start(Contender contender, int nodes, Contender.Tuning tuning) throws Exception {
        for (int i = 1; i <= nodes; i++) {
            open.push(contender.start(this, "node-" + i, tuning));
        }
    }

    @Override
    public void close() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
