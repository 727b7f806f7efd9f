package dev.baton.store.mysql;

import dev.baton.model.NodeRow;
import dev.baton.store.DatabaseErrors;
import dev.baton.store.sql.ConnectionLayers;
import dev.baton.store.sql.Sql;
import dev.baton.store.sql.TableLockLimit;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;

/**
 * A session on a connection that is lent to a handler, in which the handler's work and its result commit together. The
 * server ends it if it is silent for too long, and so frees the locks of a node that is frozen or cut off.
 */
public final class HandlerSession extends MySqlStore {
    /** Where a session's connection comes from, and goes back to. */
    interface Lender {
        /** The name of the lock by which peers find the session: see {@link SessionMarks}. */
        String mark();

        boolean takesSpare(boolean runsComing);

        void handOn(HandlerSession spare);

        void givenBack();
    }

    /** What Baton changes on the connection, as it was before. */
    private record Original(boolean autoCommit, int networkTimeout, long waitTimeout, boolean snapshot) {}

    /** With this on, MariaDB would refuse to lock the task's row if that changed after the handler's first read. */
    static final String SNAPSHOT = "innodb_snapshot_isolation";
    /** Which versions of MariaDB have that variable. It came to each series in a different patch release. */
    private static final Map<String, Boolean> HAS_SNAPSHOT = new ConcurrentHashMap<>();

    /** In seconds: the most that a server takes on every operating system. */
    private static final long LONGEST_WAIT_TIMEOUT = 2_147_483;

    /** The handler's. The transaction begins and ends on this, so that the pool and the driver know of it. */
    private final Connection connection;
    /** For Baton's own statements: see {@link ConnectionLayers#direct}. */
    private Connection direct;

    private Connection abortable;

    private final DSLContext sql = TableLockLimit.on(Sql.onEach(() -> direct), this::tableLockSeconds);
    private final Lender lender;
    private final AtomicBoolean gone = new AtomicBoolean();

    private Original original = new Original(true, 0, 0, false);
    private long sessionId;
    private Duration allowedSilence = Duration.ZERO;
    private Duration silence = Duration.ofSeconds(5);
    private Duration reply = Duration.ofMinutes(1);
    private boolean committed;
    private boolean passesOn;

    HandlerSession(Connection connection, Lender lender) {
        this.connection = connection;
        this.direct = connection;
        this.abortable = connection;
        this.lender = lender;
    }

    /** For the next run. Whoever still has the earlier one can do the connection no harm. */
    private HandlerSession(HandlerSession earlier) {
        this(earlier.connection, earlier.lender);
        this.direct = earlier.direct;
        this.abortable = earlier.abortable;
        this.original = earlier.original;
        this.sessionId = earlier.sessionId;
        this.allowedSilence = earlier.allowedSilence;
        this.committed = true;
    }

    /** Begins the transaction, or drops the connection and throws. */
    void begin(NodeRow node, Duration longestSilence) throws SQLException {
        try {
            ConnectionLayers.keep(connection);
            direct = ConnectionLayers.direct(connection);
            abortable = ConnectionLayers.abortable(connection);
            boolean autoCommit = direct.getAutoCommit();
            int networkTimeout = direct.getNetworkTimeout();
            NodeSchema.select(
                    direct,
                    node,
                    settings(direct),
                    row -> original = new Original(autoCommit, networkTimeout, row.getLong(1), row.getBoolean(3)));
            execute(waitTimeoutOf(longestSilence)
                    + (original.snapshot() ? ", session " + SNAPSHOT + " = 0" : "")
                    + ", @baton_mark = get_lock(" + lender.mark() + ", 0)");
            allowedSilence = longestSilence;
            sessionId = ConnectionLayers.sessionId(direct);
            if (autoCommit) {
                connection.setAutoCommit(false);
            } else {
                // The handler's snapshot must not begin with the read above.
                direct.rollback();
            }
            if (ConnectionLayers.sessionId(direct) != sessionId) {
                throw new SQLRecoverableException("the driver has reconnected, and lost the session's settings");
            }
        } catch (SQLException | RuntimeException e) {
            reset();
            throw e;
        }
    }

    /** As {@link #begin}, for a session that another run has handed on. */
    void beginAgain(Duration longestSilence) throws SQLException {
        committed = false;
        try {
            ensureWaitTimeout(longestSilence);
        } catch (SQLException | RuntimeException e) {
            reset();
            throw e;
        }
    }

    /**
     * Says that the handler has left the session as it found it. Once it has committed, it may then go to the next run.
     *
     * @param runsComing whether runs are about to start, which may want it
     */
    public void mayPassOn(boolean runsComing) {
        passesOn = lender.takesSpare(runsComing);
    }

    /** Selects the two timeouts and the variable {@link #SNAPSHOT}, which Baton changes for its own statements. */
    static String settings(Connection direct) throws SQLException {
        return "@@wait_timeout, @@lock_wait_timeout, " + (hasSnapshot(direct) ? "@@" + SNAPSHOT : "0");
    }

    private static boolean hasSnapshot(Connection direct) throws SQLException {
        String version = direct.getMetaData().getDatabaseProductVersion();
        if (version.contains("MariaDB") && !HAS_SNAPSHOT.containsKey(version)) {
            HAS_SNAPSHOT.put(version, !Sql.variables(Sql.on(direct), SNAPSHOT).isEmpty());
        }
        return HAS_SNAPSHOT.getOrDefault(version, false);
    }

    /** For how long the server now lets the session be silent. */
    public Duration allowedSilence() {
        return allowedSilence;
    }

    /** Changes that. The statement also breaks the silence, and waits out an outage whatever the socket's timeout. */
    public void allowSilence(Duration longest) throws SQLException {
        int timeout = direct.getNetworkTimeout();
        direct.setNetworkTimeout(Runnable::run, 0);
        setWaitTimeout(longest);
        direct.setNetworkTimeout(Runnable::run, timeout);
    }

    /** The silence that the server allowed before the connection was lent. */
    public Duration ownSilence() {
        return Duration.ofSeconds(original.waitTimeout());
    }

    /** Sends no statement if the session has that timeout already. */
    private void ensureWaitTimeout(Duration longest) throws SQLException {
        if (!allowedSilence.equals(longest)) {
            setWaitTimeout(longest);
        }
    }

    private void setWaitTimeout(Duration longest) throws SQLException {
        execute(waitTimeoutOf(longest));
        allowedSilence = longest;
    }

    private static String waitTimeoutOf(Duration longest) {
        return "set session wait_timeout = " + Math.min(longest.toSeconds(), LONGEST_WAIT_TIMEOUT);
    }

    private void execute(String text) throws SQLException {
        try (Statement statement = direct.createStatement()) {
            statement.execute(text);
        }
    }

    /** Whether the connection still leads to a primary. */
    public boolean takesWrites() {
        return takesWrites(connection, sql);
    }

    static boolean takesWrites(Connection connection, DSLContext sql) {
        try {
            return connection.isValid(2)
                    && Boolean.FALSE.equals(sql.fetchValue(DSL.field("@@read_only <> 0", Boolean.class)));
        } catch (SQLException | DataAccessException e) {
            return false;
        }
    }

    /** The connection, on which a transaction is open. */
    public Connection connection() {
        return connection;
    }

    @Override
    DSLContext sql() {
        return sql;
    }

    @Override
    public void timeOut(Duration forReply, Duration forSilence) {
        reply = forReply;
        silence = forSilence;
    }

    /** Commits the work together with all that was done on the connection before. */
    @Override
    public <T> T transaction(Supplier<T> work) {
        return sql.connectionResult(open -> {
            if (gone.get()) {
                throw DatabaseErrors.dropped();
            }
            open.setNetworkTimeout(Runnable::run, (int) reply.toMillis());
            // The task's row is locked from here on, so a grace no longer counts.
            ensureWaitTimeout(silence);
            T result = work.get();
            connection.commit();
            committed = true;
            return result;
        });
    }

    /** A wait for a table's lock must end on the server before the wait for the reply ends here. */
    private long tableLockSeconds() {
        return Math.max(1, reply.toSeconds() / 2);
    }

    @Override
    public void reset() {
        if (gone.compareAndSet(false, true)) {
            try {
                DatabaseErrors.discard(connection, abortable);
            } finally {
                lender.givenBack();
            }
        }
    }

    /** Rolls back whatever has not been committed, and gives the connection back or hands it on. */
    @Override
    public void close() {
        if (gone.get()) {
            return;
        }
        try {
            if (!committed) {
                connection.rollback();
            }
            if (committed && passesOn && isSameSession()) {
                direct.setNetworkTimeout(Runnable::run, original.networkTimeout());
                if (gone.compareAndSet(false, true)) {
                    lender.handOn(new HandlerSession(this));
                }
                return;
            }
            direct.setNetworkTimeout(Runnable::run, (int) reply.toMillis());
            execute("set session wait_timeout = " + original.waitTimeout()
                    + (original.snapshot() ? ", session " + SNAPSHOT + " = 1" : "")
                    + ", @baton_mark = release_lock(" + lender.mark() + ")");
            if (original.autoCommit()) {
                connection.setAutoCommit(true);
            }
            direct.setNetworkTimeout(Runnable::run, original.networkTimeout());
            connection.close();
            if (gone.compareAndSet(false, true)) {
                lender.givenBack();
            }
        } catch (SQLException | RuntimeException e) {
            reset();
        }
    }

    /** A driver may go to another host at a commit. */
    private boolean isSameSession() throws SQLException {
        return ConnectionLayers.direct(connection).equals(direct) && ConnectionLayers.sessionId(direct) == sessionId;
    }
}
