package dev.baton.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;

/** A session on a connection that is lent to a handler, in which the handler's work and its result commit together. */
public final class BorrowedStore extends MySqlStore {
    private final Connection connection;
    private final DSLContext sql;
    private final boolean autoCommit;
    private Duration silence = Duration.ofSeconds(5);
    private Duration reply = Duration.ofMinutes(1);
    private boolean discarded;

    BorrowedStore(Connection connection) throws SQLException {
        this.connection = connection;
        this.sql = Sql.on(connection);
        try {
            this.autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
        } catch (SQLException e) {
            Failures.discard(connection);
            throw e;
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
            int networkTimeout = open.getNetworkTimeout();
            open.setNetworkTimeout(Runnable::run, (int) reply.toMillis());
            // A handler may idle in its transaction as long as it likes, but not while that locks the task's row.
            sql.execute("set @baton_wait_timeout = @@wait_timeout, session wait_timeout = ?", silence.toSeconds());
            try {
                T result = work.get();
                sql.execute("COMMIT");
                return result;
            } finally {
                restore(networkTimeout);
            }
        });
    }

    private void restore(int networkTimeout) {
        try {
            sql.execute("set session wait_timeout = @baton_wait_timeout, @baton_wait_timeout = null");
            connection.setNetworkTimeout(Runnable::run, networkTimeout);
        } catch (SQLException | DataAccessException e) {
            reset();
        }
    }

    @Override
    public void reset() {
        if (!discarded) {
            discarded = true;
            Failures.discard(connection);
        }
    }

    /** Rolls back whatever has not been committed, and gives the connection back. */
    @Override
    public void close() {
        if (discarded) {
            return;
        }
        try {
            connection.rollback();
            connection.setAutoCommit(autoCommit);
            connection.close();
        } catch (SQLException e) {
            reset();
        }
    }
}
