package dev.baton.store;

import static java.util.Objects.requireNonNullElse;

import dev.baton.BatonException;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells what a failure of the database means, and says it in one line. */
public final class DatabaseErrors {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseErrors.class);

    private static final int DUPLICATE_KEY = 1062;
    private static final int DEADLOCK = 1213;
    private static final int TABLE_DENIED = 1142;
    private static final int TABLE_MISSING = 1146;
    private static final int READ_ONLY_TRANSACTION = 1792;
    private static final int READ_ONLY_MODE = 1836;
    private static final int UNFIT_FOR_REPLICATION = 3098;
    private static final int REFUSED_BY_REPLICATION = 3100;
    private static final Set<Integer> CONTENTION = Set.of(1205, DEADLOCK);
    /**
     * Server shutdown, too many connections, connection killed (MariaDB), offline mode, a commit that Group Replication has rolled
     * back (at a change of primary, or for a conflict between several), idle too long.
     */
    private static final Set<Integer> AWAY = Set.of(1053, 1040, 1927, 3032, 3101, 4031);
    /**
     * Group Replication is changing its primary. It has given up holding a statement for the new primary's backlog
     * (3781 to 3783) or for the group (3796, 3797, 3799), or takes no statement during a switch (4094).
     */
    private static final Set<Integer> CHANGING_PRIMARY = Set.of(3781, 3782, 3783, 3796, 3797, 3799, 4094);

    private DatabaseErrors() {}

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(20);
    }

    private static Stream<SQLException> sql(Throwable failure) {
        return causes(failure).filter(SQLException.class::isInstance).map(SQLException.class::cast);
    }

    /** Whether the database could not be reached, or takes no writes: the same may work later, on a new connection. */
    public static boolean isOutage(Throwable failure) {
        return sql(failure).anyMatch(e -> unreachable(e) || readOnly(e) || e.getErrorCode() == READ_ONLY_TRANSACTION);
    }

    /** Whether it is read-only, or is handing over to another primary. No statement can cause that, and the session may stay sound. */
    public static boolean isNoPrimary(Throwable failure) {
        return sql(failure).anyMatch(e -> readOnly(e) || CHANGING_PRIMARY.contains(e.getErrorCode()));
    }

    /** For a connection that Baton is dropping. A driver may have given it a new session, which lacks the transaction's earlier work. */
    public static SQLException dropped() {
        return new SQLException("the connection has been dropped", "08003");
    }

    /** For a server that Baton has found to be read-only before it tried to write. */
    public static SQLException takesNoWrites(String reason) {
        return new SQLException(reason, "HY000", READ_ONLY_MODE);
    }

    /** 1290 stands for any option that forbids a statement, and names it in every language. */
    private static boolean readOnly(SQLException e) {
        return e.getErrorCode() == READ_ONLY_MODE
                || (e.getErrorCode() == 1290 && String.valueOf(e.getMessage()).contains("read-only"));
    }

    /** Whether it was a deadlock or a lock wait that timed out: the same may work at once. */
    public static boolean isContention(Throwable failure) {
        return sql(failure).anyMatch(e -> CONTENTION.contains(e.getErrorCode()));
    }

    /**
     * Whether Group Replication refused a commit. It says the same of a transaction that is over its size limit, and of
     * every transaction while the server leaves the group. So this alone is no outage.
     */
    public static boolean isRefusedByReplication(Throwable failure) {
        return hasCode(failure, REFUSED_BY_REPLICATION);
    }

    /** Whether the driver gave up waiting for a reply. */
    public static boolean isSocketTimeout(Throwable failure) {
        return causes(failure).anyMatch(SocketTimeoutException.class::isInstance);
    }

    /** Whether the account lacks a privilege on a table. */
    public static boolean isTableDenied(Throwable failure) {
        return hasCode(failure, TABLE_DENIED);
    }

    public static boolean isTableMissing(Throwable failure) {
        return hasCode(failure, TABLE_MISSING);
    }

    public static boolean isDuplicate(Throwable failure) {
        return hasCode(failure, DUPLICATE_KEY);
    }

    public static boolean isDeadlock(Throwable failure) {
        return hasCode(failure, DEADLOCK);
    }

    private static boolean hasCode(Throwable failure, int code) {
        return sql(failure).anyMatch(e -> e.getErrorCode() == code);
    }

    /** Whether it came from the database or has been explained, as opposed to being a fault in the code. */
    public static boolean isExpected(Throwable failure) {
        return failure instanceof BatonException || sql(failure).findAny().isPresent();
    }

    private static boolean unreachable(SQLException e) {
        return e instanceof SQLTransientConnectionException
                || e instanceof SQLRecoverableException
                || AWAY.contains(e.getErrorCode())
                || CHANGING_PRIMARY.contains(e.getErrorCode())
                || (e.getSQLState() != null && e.getSQLState().startsWith("08"));
    }

    /** The failure with a one-line message that names its cause, and holds neither a statement nor a URL. */
    public static BatonException explained(Throwable failure) {
        return failure instanceof BatonException known ? known : new BatonException(explain(failure), failure);
    }

    private static String explain(Throwable failure) {
        SQLException e = sql(failure).reduce((outer, inner) -> inner).orElse(null);
        if (e == null) {
            return firstLine(failure);
        }
        String message = firstLine(e);
        if (readOnly(e) || e.getErrorCode() == READ_ONLY_TRANSACTION) {
            return "the database is read-only: " + message;
        }
        return switch (e.getErrorCode()) {
            case 1045, 1698 -> "the database refused the user name or password: " + message;
            case 1044, TABLE_DENIED, 1143, 1227 -> "the database user lacks a privilege: " + message;
            case 1049 -> "the schema does not exist; create it with CREATE DATABASE: " + message;
            case TABLE_MISSING -> "Baton's tables are missing; run `baton migrate`: " + message;
            case UNFIT_FOR_REPLICATION ->
                "Group Replication writes only to InnoDB tables that have a primary key: " + message;
            default ->
                unreachable(e)
                        ? "cannot reach the database: "
                                + firstLine(causes(e)
                                        .reduce((outer, inner) -> inner)
                                        .orElseThrow())
                        : "the database said: " + message;
        };
    }

    private static String firstLine(Throwable failure) {
        return requireNonNullElse(failure.getMessage(), "")
                .strip()
                .lines()
                .findFirst()
                .orElse(failure.getClass().getSimpleName());
    }

    /**
     * Ends a connection for good, and throws no exception. A pool would hand out again one that leads to a former primary.
     */
    public static void discard(Connection connection) {
        discard(connection, connection);
    }

    /** The same from another thread, while a statement may be running. The session is what can be aborted meanwhile. */
    public static void discard(Connection connection, Connection session) {
        try (connection) {
            // A pool that has taken it back may have lent the driver's connection to someone else.
            if (!connection.isClosed()) {
                abort(session);
                // With autoReconnect, a driver's connection that was only aborted comes back.
                closeDrivers(connection);
                // A pool learns that a connection is dead from a call that fails on it.
                connection.createStatement().close();
            }
        } catch (SQLException | RuntimeException e) {
            LOG.trace("Dropped a connection", e);
        }
    }

    private static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException | RuntimeException | AbstractMethodError e) {
            LOG.trace("Could not abort a connection", e);
        }
    }

    private static void closeDrivers(Connection connection) {
        try {
            connection.unwrap(Connection.class).close();
        } catch (SQLException | RuntimeException e) {
            LOG.trace("Could not close the driver's connection", e);
        }
    }
}
