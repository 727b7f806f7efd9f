package dev.baton.store.mysql;

import dev.baton.model.NodeRow;
import dev.baton.store.DatabaseErrors;
import dev.baton.store.sql.ConnectionLayers;
import dev.baton.store.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jooq.DSLContext;

/**
 * Baton's statements in a transaction that a framework has begun for a run, and will end. Baton does not see the
 * handler's statements, so it cannot keep the session alive between them, as it does a {@link HandlerSession}. The
 * session keeps its own timeout until the task's row is locked. If the node dies before that, a peer ends the session
 * by its mark.
 */
public final class HostedSession extends MySqlStore {
    /**
     * When a node's framework gives a connection back. Hibernate can be set to do so at the commit. A short timeout
     * could then not be undone, so it is set only once the framework has been seen to keep its connections.
     */
    enum Release {
        UNKNOWN,
        AFTER_THE_COMMIT,
        AT_THE_COMMIT
    }

    private final Connection connection;
    /** For Baton's own statements: see {@link ConnectionLayers#direct}. */
    private final Connection direct;

    private final Connection abortable;

    private final String mark;
    private final Runnable freeMark;

    private final AtomicReference<Release> release;

    // As the connection came.
    private long waitTimeout;
    private long lockWaitTimeout;
    private boolean snapshot;

    private Duration silence = Duration.ofSeconds(5);
    private Duration reply = Duration.ofMinutes(1);
    private boolean shortened;
    private volatile boolean dropped;

    HostedSession(Connection connection, String mark, Runnable freeMark, AtomicReference<Release> release)
            throws SQLException {
        this.connection = connection;
        this.direct = ConnectionLayers.direct(connection);
        this.abortable = ConnectionLayers.abortable(connection);
        this.mark = mark;
        this.freeMark = freeMark;
        this.release = release;
    }

    /** Marks the session. Returns false if it is not in the node's schema. */
    boolean begin(NodeRow node) throws SQLException {
        boolean found = NodeSchema.find(direct, node, HandlerSession.settings(direct), row -> {
            waitTimeout = row.getLong(1);
            lockWaitTimeout = row.getLong(2);
            snapshot = row.getBoolean(3);
        });
        // The handler's snapshot must not begin with that read, nor keep its lock if the transaction is serializable.
        direct.commit();
        if (found) {
            execute("set @baton_mark = get_lock(" + mark + ", 0)");
        }
        return found;
    }

    private void execute(String text) throws SQLException {
        try (Statement statement = direct.createStatement()) {
            statement.execute(text);
        }
    }

    public Connection connection() {
        return connection;
    }

    /** Whether the connection still leads to a primary. */
    public boolean takesWrites() {
        return HandlerSession.takesWrites(connection, sql());
    }

    @Override
    DSLContext sql() {
        return Sql.on(direct);
    }

    @Override
    public void timeOut(Duration forReply, Duration forSilence) {
        reply = forReply;
        silence = forSilence;
    }

    /** Does the work as the last of the framework's transaction, and leaves the commit to that. */
    @Override
    public <T> T transaction(Supplier<T> work) {
        return sql().connectionResult(open -> {
            if (dropped) {
                throw DatabaseErrors.dropped();
            }
            shortened = release.get() == Release.AFTER_THE_COMMIT;
            if (shortened) {
                execute(timeouts(silence.toSeconds(), Math.max(1, reply.toSeconds() / 2)));
            }
            setSnapshot(0);
            try {
                return work.get();
            } finally {
                setSnapshot(1);
            }
        });
    }

    private void setSnapshot(int value) throws SQLException {
        if (snapshot) {
            execute("set session " + HandlerSession.SNAPSHOT + " = " + value);
        }
    }

    private static String timeouts(long wait, long lockWait) {
        return "set session wait_timeout = " + wait + ", session lock_wait_timeout = " + lockWait;
    }

    @Override
    public void reset() {
        dropped = true;
        DatabaseErrors.discard(connection, abortable);
    }

    /** Call it just before the commit or rollback. A mark that went back into the pool would get the application's session killed. */
    public void ending() {
        try {
            if (release.get() != Release.AFTER_THE_COMMIT) {
                execute("set @baton_mark = release_lock(" + mark + ")");
            }
        } catch (SQLException e) {
            reset();
        }
    }

    /**
     * Call it after a commit, before {@link #close}. A connection that is closed by then has not broken, but been given
     * back.
     */
    public void committed() {
        try {
            if (connection.isClosed()) {
                release.set(Release.AT_THE_COMMIT);
            }
        } catch (SQLException e) {
            reset();
        }
    }

    /** Call it once the transaction has ended. It leaves the connection to the framework, as it came. */
    @Override
    public void close() {
        try {
            if (!connection.isClosed()) {
                release.compareAndSet(Release.UNKNOWN, Release.AFTER_THE_COMMIT);
                execute((shortened ? timeouts(waitTimeout, lockWaitTimeout) + "," : "set")
                        + " @baton_mark = release_lock(" + mark + ")");
            }
        } catch (SQLException | RuntimeException e) {
            reset();
        } finally {
            freeMark.run();
        }
    }
}
