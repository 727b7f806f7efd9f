package dev.baton.store.mysql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.store.DatabaseErrors;
import dev.baton.store.Store;
import dev.baton.testing.Intercepted;
import dev.baton.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With several hosts, the driver replaces a session that has been aborted, and it works on until it is closed too. */
class DroppedSessionTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nothingCommitsOnAConnectionThatOutlivesItsDrop(boolean hosted) throws SQLException {
        try (TestDatabase db = TestDatabase.empty();
                Connection pooled = db.dataSource().getConnection()) {
            pooled.setAutoCommit(false);
            Connection lasting = Intercepted.of(Connection.class, pooled, (method, call) -> switch (method) {
                case "abort", "close" -> null;
                case "unwrap" -> throw new SQLException("not yet");
                case "isWrapperFor" -> false;
                default -> call.run();
            });
            Store session = hosted
                    ? new HostedSession(
                            lasting, "'mark'", () -> {}, new AtomicReference<>(HostedSession.Release.UNKNOWN))
                    : new HandlerSession(
                            lasting, Intercepted.of(HandlerSession.Lender.class, null, (method, call) -> null));

            session.reset();

            assertThatThrownBy(() -> session.transaction(() -> true)).matches(DatabaseErrors::isOutage);
        }
    }
}
