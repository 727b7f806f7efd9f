package dev.baton.store.mysql;

import dev.baton.store.DatabaseErrors;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.OptionalLong;

/**
 * Asks a server whether it is the primary. That writes nothing, and needs no privilege.
 *
 * <p>A primary that is cut off from its group stays writable, and its commits hang. So does a read with the consistency
 * BEFORE, which needs a majority too. Outside a group, that is a plain read.
 */
final class PrimaryProbe {
    private static final int REPLY_MILLIS = 1000;

    private static final String READ = "select 1 from baton_schema_history limit 0";

    /** MariaDB passes over the comment. */
    private static final String ROLE =
            "select @@read_only <> 0, @@server_id /*!80014 , @@group_replication_consistency */";

    private PrimaryProbe() {}

    /** The server's id if it is the primary. It changes the network timeout, and after an exception the session is unfit for use. */
    static OptionalLong ask(Connection session) throws SQLException {
        session.setNetworkTimeout(Runnable::run, REPLY_MILLIS);
        try (Statement statement = session.createStatement();
                ResultSet role = statement.executeQuery(ROLE)) {
            role.next();
            boolean mayBeInGroup = role.getMetaData().getColumnCount() > 2;
            boolean primary = !role.getBoolean(1) && !(mayBeInGroup && aReadHangs(session));
            if (primary && mayBeInGroup) {
                awaitGroup(session, role.getString(3));
            }
            return primary ? OptionalLong.of(role.getLong(2)) : OptionalLong.empty();
        }
    }

    /**
     * No timeout ends that read on the server. So while one hangs there, no other is sent: they would use up its connections.
     * The list in information_schema will not do, since MySQL 9 fails to read it while any statement has an emoji.
     */
    private static boolean aReadHangs(Connection session) throws SQLException {
        try (Statement statement = session.createStatement();
                ResultSet others = statement.executeQuery("show processlist")) {
            while (others.next()) {
                if (others.getLong("Time") > 1 && READ.equals(others.getString("Info"))) {
                    return true;
                }
            }
            return false;
        }
    }

    private static void awaitGroup(Connection session, String ownConsistency) throws SQLException {
        try (Statement statement = session.createStatement()) {
            setConsistency(statement, session, "BEFORE");
            try {
                statement.execute(READ);
            } catch (SQLException e) {
                // The server waits for the group before it looks for the table.
                if (!DatabaseErrors.isTableMissing(e) && !DatabaseErrors.isTableDenied(e)) {
                    throw e;
                }
            }
            setConsistency(statement, session, ownConsistency);
        }
    }

    /** That cannot be done in a transaction, and with autocommit off a read has begun one. */
    private static void setConsistency(Statement statement, Connection session, String level) throws SQLException {
        if (!session.getAutoCommit()) {
            session.rollback();
        }
        statement.execute("set session group_replication_consistency = '" + level + "'");
    }
}
