package dev.baton.testing;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;

/** A schema of one test's own on a real server. A failed statement throws, with the SQLException as its cause. */
public final class TestDatabase implements AutoCloseable {
    private static final int ROWS_PER_INSERT = 1000;
    /** MariaDB takes statements of up to 16 MiB. */
    private static final int BYTES_PER_INSERT = 12 << 20;

    private final Server server;
    private final String schema;
    private final boolean dropAtClose;
    private final List<HikariDataSource> pools = new CopyOnWriteArrayList<>();
    private final DataSource shared;
    /** Apart from the shared pool, so that a test can look on while the code under test has drained that. */
    private final DataSource own;

    TestDatabase(Server server, String schema, boolean dropAtClose) {
        this.server = server;
        this.schema = schema;
        this.dropAtClose = dropAtClose;
        this.shared = dataSource(16, "");
        this.own = dataSource(8, "");
    }

    /** A fresh schema with no tables, on the server that the whole JVM shares. */
    public static TestDatabase empty() {
        return create(SharedServer.get(), true);
    }

    /** A fresh schema with Baton's tables. */
    public static TestDatabase migrated() {
        TestDatabase db = empty();
        SchemaCopy.ofMigrated().createIn(db);
        return db;
    }

    static TestDatabase create(Server server, boolean dropAtClose) {
        String schema = "baton_test_" + UUID.randomUUID().toString().replace("-", "");
        server.execute("CREATE DATABASE " + schema);
        return new TestDatabase(server, schema, dropAtClose);
    }

    /** The same schema through another account. Closing it closes only its own connections. */
    public TestDatabase as(String user, String password) {
        return new TestDatabase(new Server(server.hostAndPort(), server.options(), user, password), schema, false);
    }

    public String schema() {
        return schema;
    }

    public String url() {
        return server.url(schema, "");
    }

    public String user() {
        return server.user();
    }

    public String password() {
        return server.password();
    }

    /** The same pool at every call. */
    public DataSource dataSource() {
        return shared;
    }

    /** A new pool, closed with this database. The options are the driver's: {@code a=1&b=2}. */
    public DataSource dataSource(int size, String urlOptions) {
        return pool(server.url(schema, urlOptions), size);
    }

    /** A new pool on any URL, closed with this database. */
    public DataSource pool(String url, int size) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setUsername(user());
        pool.setPassword(password());
        pool.setMaximumPoolSize(size);
        pool.setMinimumIdle(0);
        pools.add(pool);
        return pool;
    }

    Server server() {
        return server;
    }

    public int update(String sql, Object... args) {
        return run(sql, args, PreparedStatement::executeUpdate);
    }

    /** The number in the only row; 0 for NULL, which is the SUM of nothing. */
    public long count(String sql, Object... args) {
        return only(sql, query(sql, args, row -> row.getLong(1)));
    }

    /** The text in the only row; null for NULL or for no row, so that a test can wait for it. */
    public String string(String sql, Object... args) {
        List<String> values = column(String.class, sql, args);
        return values.isEmpty() ? null : only(sql, values);
    }

    public <T> List<T> column(Class<T> type, String sql, Object... args) {
        return query(sql, args, row -> row.getObject(1, type));
    }

    public List<Map<String, Object>> rows(String sql, Object... args) {
        return query(sql, args, row -> {
            ResultSetMetaData columns = row.getMetaData();
            Map<String, Object> values = new LinkedHashMap<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                values.put(columns.getColumnLabel(i), row.getObject(i));
            }
            return values;
        });
    }

    /** How many sessions on this schema match a pattern in a column of the process list, such as State or Info. */
    public long sessions(String column, String pattern) {
        return rows("SHOW FULL PROCESSLIST").stream()
                .filter(session -> schema.equals(session.get("db"))
                        && String.valueOf(session.get(column)).matches("(?s)" + pattern))
                .count();
    }

    public boolean isMariaDb() {
        return string("SELECT VERSION()").contains("MariaDB");
    }

    /** Names them prefix0, prefix1 and so on; a null prefix leaves them unnamed. */
    public void insertTasks(int n, String namePrefix, String handler, String payload, String schedule) {
        int most = Math.min(ROWS_PER_INSERT, 1 + BYTES_PER_INSERT / (payload == null ? 1 : payload.length() + 1));
        for (int first = 0; first < n; first += most) {
            int rows = Math.min(most, n - first);
            List<Object> args = new ArrayList<>();
            for (int i = first; i < first + rows; i++) {
                args.addAll(Arrays.asList(namePrefix == null ? null : namePrefix + i, handler, payload, schedule));
            }
            String values = String.join(", ", Collections.nCopies(rows, "(?, ?, ?, ?)"));
            update("INSERT INTO baton_tasks (name, handler, payload, schedule) VALUES " + values, args.toArray());
        }
    }

    private static <T> T only(String sql, List<T> values) {
        if (values.size() != 1) {
            throw new AssertionError("Expected one row, not " + values.size() + ", from " + sql);
        }
        return values.get(0);
    }

    private <T> List<T> query(String sql, Object[] args, Step<ResultSet, T> read) {
        return run(sql, args, statement -> {
            try (ResultSet rows = statement.executeQuery()) {
                List<T> values = new ArrayList<>();
                while (rows.next()) {
                    values.add(read.apply(rows));
                }
                return values;
            }
        });
    }

    private <T> T run(String sql, Object[] args, Step<PreparedStatement, T> execute) {
        try (Connection connection = own.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < args.length; i++) {
                statement.setObject(i + 1, args[i]);
            }
            return execute.apply(statement);
        } catch (SQLException e) {
            throw new IllegalStateException("%s, in %.300s".formatted(e.getMessage(), sql), e);
        }
    }

    private interface Step<A, B> {
        B apply(A input) throws SQLException;
    }

    @Override
    public void close() {
        pools.forEach(HikariDataSource::close);
        if (dropAtClose) {
            server.execute("DROP DATABASE IF EXISTS " + schema);
        }
    }
}
