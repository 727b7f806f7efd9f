package dev.baton.handlers;

import dev.baton.BatonException;
import dev.baton.Handler;
import dev.baton.PermanentFailure;
import dev.baton.Run;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the payload as a statement in the transaction that stores the run's result. */
final class SqlHandler implements Handler {
    private static final Logger LOG = LoggerFactory.getLogger(SqlHandler.class);

    /** Rows are held in memory, because the driver cannot cancel a statement whose rows it streams. */
    private static final int MAX_ROWS = 10_000;

    private static final long CANCEL_AGAIN_MILLIS = 500;
    private static final int SYNTAX_ERROR = 1064;

    /** From the first quote to the last, as a value may have quotes of its own. */
    private static final Pattern QUOTED = Pattern.compile("(?<!\\w)'.*'(?!\\w)");

    @Override
    public void check(String payload) {
        SqlPayload.parse(payload);
    }

    @Override
    public void run(Run run) {
        SqlPayload sql = SqlPayload.parse(run.payload());
        List<Optional<String>> values =
                sql.needs().stream().map(new Placeholders(run)::value).toList();
        AtomicBoolean ended = new AtomicBoolean();
        try (Statement statement = values.isEmpty()
                ? run.connection().createStatement()
                : run.connection().prepareStatement(sql.statement())) {
            statement.setEscapeProcessing(false);
            if (sql.mayReturnRows()) {
                // Only where needed: the limit costs two round trips.
                statement.setMaxRows(MAX_ROWS + 1);
            }
            run.onStop(() -> cancel(statement, ended));
            if (run.stopRequested()) {
                throw new BatonException("stopped before the statement was sent");
            }
            // A procedure can give several results.
            boolean rows = values.isEmpty()
                    ? statement.execute(sql.statement())
                    : execute((PreparedStatement) statement, values);
            while (rows || statement.getLargeUpdateCount() >= 0) {
                run.output(
                        rows
                                ? count(statement, run) + " returned"
                                : rows(statement.getLargeUpdateCount()) + " affected");
                rows = statement.getMoreResults();
            }
        } catch (SQLException e) {
            throw failure(e, run);
        } finally {
            ended.set(true);
        }
    }

    /** The message reaches the log and the alerts, so the values that the server quotes go only into the output. */
    private static BatonException failure(SQLException e, Run run) {
        String reason = String.valueOf(e.getMessage()).replaceAll("\\s+", " ");
        // Errors of this class are about tables, columns and grants, except that a syntax error quotes the statement.
        boolean onlyNames = String.valueOf(e.getSQLState()).startsWith("42") && e.getErrorCode() != SYNTAX_ERROR;
        String safe = onlyNames ? reason : QUOTED.matcher(reason).replaceFirst("'*'");
        if (!safe.equals(reason)) {
            run.output(reason);
        }
        return new BatonException("SQL error " + e.getErrorCode() + ": " + safe, e);
    }

    private static boolean execute(PreparedStatement statement, List<Optional<String>> values) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            statement.setString(i + 1, values.get(i).orElse(null));
        }
        return statement.execute();
    }

    private static void giveValue(Run run, @Nullable String value) {
        try {
            run.setValue(value);
        } catch (IllegalArgumentException tooLong) {
            throw new PermanentFailure(String.valueOf(tooLong.getMessage()));
        }
    }

    /** Also gives a member the first column of the first row as its value. */
    private static String count(Statement statement, Run run) throws SQLException {
        long count = 0;
        try (ResultSet rows = statement.getResultSet()) {
            while (rows.next()) {
                if (count++ == 0 && run.isMember()) {
                    giveValue(run, rows.getString(1));
                }
            }
        }
        if (count > MAX_ROWS) {
            throw new BatonException("the statement returns more than " + MAX_ROWS
                    + " rows, which the sql handler only counts: select COUNT(*) instead");
        }
        return rows(count);
    }

    private static String rows(long count) {
        return count + (count == 1 ? " row" : " rows");
    }

    /**
     * Repeats until the handler has ended, because a cancel that comes just before the statement starts does nothing. To ask
     * the driver whether it is closed would wait for it to end.
     */
    private static void cancel(Statement statement, AtomicBoolean ended) {
        try {
            if (!ended.get()) {
                statement.cancel();
                CompletableFuture.delayedExecutor(CANCEL_AGAIN_MILLIS, TimeUnit.MILLISECONDS)
                        .execute(() -> cancel(statement, ended));
            }
        } catch (SQLException | RuntimeException e) {
            // The driver throws a NullPointerException if the statement is closed during the call.
            LOG.debug("A statement was not cancelled; it may have ended already", e);
        }
    }
}
