package dev.baton.handlers;

import dev.baton.BatonException;
import dev.baton.Handler;
import dev.baton.Run;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the payload as a statement in the transaction that stores the run's result. */
final class SqlHandler implements Handler {
    private static final Logger LOG = LoggerFactory.getLogger(SqlHandler.class);

    /** The fetch size at which Connector/J streams rows instead of holding them all in memory. */
    private static final int STREAM = Integer.MIN_VALUE;

    private static final long CANCEL_AGAIN_MILLIS = 500;

    @Override
    public void check(String payload) {
        SqlPayload.statement(payload);
    }

    @Override
    public void run(Run run) {
        String sql = SqlPayload.statement(run.payload());
        try (Statement statement = run.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(STREAM);
            run.onStop(() -> cancel(statement));
            if (run.stopRequested()) {
                throw new BatonException("stopped before the statement was sent");
            }
            // A procedure can give several results, and can fail after the first.
            boolean rows = statement.execute(sql);
            while (rows || statement.getLargeUpdateCount() >= 0) {
                run.output(rows ? count(statement) + " returned" : rows(statement.getLargeUpdateCount()) + " affected");
                rows = statement.getMoreResults();
            }
        } catch (SQLException e) {
            String reason = String.valueOf(e.getMessage()).replaceAll("\\s+", " ");
            throw new BatonException("SQL error " + e.getErrorCode() + ": " + reason, e);
        }
    }

    private static String count(Statement statement) throws SQLException {
        long count = 0;
        try (ResultSet rows = statement.getResultSet()) {
            while (rows.next()) {
                count++;
            }
        }
        return rows(count);
    }

    private static String rows(long count) {
        return count + (count == 1 ? " row" : " rows");
    }

    /** Repeats until the statement is closed, because a cancel that comes just before it starts does nothing. */
    private static void cancel(Statement statement) {
        try {
            statement.cancel();
            if (!statement.isClosed()) {
                CompletableFuture.delayedExecutor(CANCEL_AGAIN_MILLIS, TimeUnit.MILLISECONDS)
                        .execute(() -> cancel(statement));
            }
        } catch (SQLException e) {
            LOG.debug("A statement was not cancelled; it may have ended already", e);
        }
    }
}
