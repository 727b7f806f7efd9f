package dev.baton.store.sql;

import dev.baton.BatonException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What Baton knows of the layers that pools and drivers put around a connection. Their classes are looked up by name,
 * since an application has only some of them.
 */
public final class ConnectionLayers {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionLayers.class);

    private static final @Nullable Class<?> DRUID = find("com.alibaba.druid.pool.DruidPooledConnection");
    private static final @Nullable Class<?> HIKARI = find("com.zaxxer.hikari.pool.ProxyConnection");
    private static final @Nullable Class<?> CONNECTOR_J = find("com.mysql.cj.jdbc.JdbcConnection");
    private static final @Nullable Class<?> CURRENT_HOST = find("com.mysql.cj.jdbc.ha.MultiHostMySQLConnection");
    private static final @Nullable Class<?> STATEMENT = find("com.mysql.cj.jdbc.StatementImpl");
    private static final @Nullable Class<?> MARIADB = find("org.mariadb.jdbc.Connection");

    private static final Duration CENTURY = Duration.ofDays(36_500);

    private ConnectionLayers() {}

    /**
     * The connection that Baton's own statements use. It is the given one, unless that has one of these layers:
     *
     * <ul>
     *   <li>Druid's filters. {@code wall} refuses valid SQL that it cannot parse, and {@code stat} would fill up with
     *       statements that differ only in their ids.
     *   <li>Connector/J's fail-over, which may go back to the URL's first host after any call. That loses the session's
     *       settings and named locks.
     * </ul>
     *
     * The layers above do not see what is changed on it, so change it back before closing the given one.
     */
    public static Connection direct(Connection connection) throws SQLException {
        Connection unfiltered = unfiltered(connection);
        Connection currentHost = layer(unfiltered, CURRENT_HOST);
        return currentHost == null ? unfiltered : currentHost;
    }

    /**
     * The connection that another thread can abort while a statement is running. With several hosts in the URL, Connector/J has
     * every call wait for that statement, so this is the session on the host of the moment. Ask before the statement runs.
     */
    public static Connection abortable(Connection connection) throws SQLException {
        Connection currentHost = layer(unfiltered(connection), CURRENT_HOST);
        try {
            // A replication URL has a second such layer. To abort beneath that too would deadlock the driver.
            return currentHost == null
                    ? connection
                    : (Connection) currentHost
                            .getClass()
                            .getMethod("getActiveMySQLConnection")
                            .invoke(currentHost);
        } catch (ReflectiveOperationException e) {
            LOG.debug("The driver does not tell its session", e);
            return connection;
        }
    }

    /** The same for a statement, which another thread can then cancel. */
    public static Statement cancellable(Statement statement) {
        try {
            if (STATEMENT != null
                    && statement.isWrapperFor(STATEMENT)
                    && statement.unwrap(STATEMENT) instanceof Statement own) {
                return own;
            }
        } catch (SQLException | UnsupportedOperationException e) {
            LOG.debug("A layer does not give out the driver's statement", e);
        }
        return statement;
    }

    /** What Connector/J gave to the pool; null with another driver. */
    static @Nullable Connection connectorJ(Connection connection) throws SQLException {
        return layer(unfiltered(connection), CONNECTOR_J);
    }

    private static Connection unfiltered(Connection connection) throws SQLException {
        Connection druid = layer(connection, DRUID);
        Connection unfiltered = druid == null ? connection : druid.unwrap(Connection.class);
        if (unfiltered == null) {
            throw new BatonException("Druid's wall filter refuses Baton's SQL, and does not let Baton use the driver's"
                    + " connection; set its wrapAllow to true, or give Baton a data source without that filter");
        }
        return unfiltered;
    }

    /**
     * Keeps the pool from taking a connection for leaked, however long Baton holds it. To give it back now and then
     * would not do: a handler might take it, and leave the heartbeat with none.
     */
    public static void keep(Connection connection) {
        try {
            Connection druid = layer(connection, DRUID);
            if (druid != null) {
                // removeAbandoned counts from this time.
                druid.getClass()
                        .getMethod("setConnectedTimeNano", long.class)
                        .invoke(druid, System.nanoTime() + CENTURY.toNanos());
            }
            Connection hikari = layer(connection, HIKARI);
            if (HIKARI != null && hikari != null) {
                // Hikari has no public way to exempt one connection.
                Method cancel = HIKARI.getDeclaredMethod("cancelLeakTask");
                if (cancel.trySetAccessible()) {
                    cancel.invoke(hikari);
                }
            }
        } catch (SQLException | ReflectiveOperationException e) {
            LOG.debug("The pool may take a connection for leaked", e);
        }
    }

    /**
     * The server's id of the session, or 0 with an unknown driver. It costs no round trip, and changes when a driver
     * has reconnected by itself.
     */
    public static long sessionId(Connection connection) throws SQLException {
        try {
            Connection mariaDb = layer(connection, MARIADB);
            if (MARIADB != null && mariaDb != null) {
                return (Long) MARIADB.getMethod("getThreadId").invoke(mariaDb);
            }
            Connection mySql = layer(connection, CONNECTOR_J);
            if (CONNECTOR_J != null && mySql != null) {
                return (Long) CONNECTOR_J.getMethod("getId").invoke(mySql);
            }
        } catch (ReflectiveOperationException e) {
            LOG.debug("The driver does not tell its session's id", e);
        }
        return 0;
    }

    private static @Nullable Connection layer(Connection connection, @Nullable Class<?> type) throws SQLException {
        if (type == null) {
            return null;
        } else if (type.isInstance(connection)) {
            return connection;
        }
        return connection.isWrapperFor(type) ? (Connection) connection.unwrap(type) : null;
    }

    private static @Nullable Class<?> find(String name) {
        try {
            return Class.forName(name, false, ConnectionLayers.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError absent) {
            return null;
        }
    }
}
