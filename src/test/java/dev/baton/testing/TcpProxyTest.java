package dev.baton.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TcpProxyTest {
    private final TestDatabase db = TestDatabase.empty();
    private final TcpProxy proxy = new TcpProxy(db);

    @BeforeEach
    void createTable() {
        db.update("CREATE TABLE t (n INT PRIMARY KEY)");
    }

    @AfterEach
    void close() {
        proxy.close();
        db.close();
    }

    @Test
    void aCommitWhoseReplyIsDroppedTookEffect() throws SQLException {
        TcpProxy.Trap trap = proxy.dropReplyTo("COMMIT", "VALUES (2)");
        insert(1);
        assertThat(trap.sprung()).isFalse();
        assertThatThrownBy(() -> insert(2)).isInstanceOf(SQLException.class);
        assertThat(trap.sprung()).isTrue();
        insert(3);
        assertThat(stored()).containsExactly(1, 2, 3);
    }

    @Test
    void aDroppedCommitDidNot() throws SQLException {
        proxy.dropRequest("COMMIT");
        assertThatThrownBy(() -> insert(1)).isInstanceOf(SQLException.class);
        insert(2);
        assertThat(stored()).containsExactly(2);
    }

    @Test
    void refusalEndsOpenAndNewConnectionsUntilRestored() throws SQLException {
        try (Connection open = connect()) {
            proxy.refuse();
            assertThat(open.isValid(5)).isFalse();
        }
        assertThatThrownBy(() -> insert(1)).isInstanceOf(SQLException.class);
        proxy.restore();
        insert(2);
        assertThat(stored()).containsExactly(2);
    }

    @Test
    void aBlackHoleGivesNoAnswerAndDeliversLate() throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            proxy.blackHole();
            connection.setNetworkTimeout(Runnable::run, 300);
            assertThatThrownBy(() -> statement.execute("INSERT INTO t VALUES (1)"))
                    .hasRootCauseInstanceOf(SocketTimeoutException.class);
        }
        assertThat(stored()).isEmpty();
        proxy.restore();
        await().until(() -> stored().equals(List.of(1)));
    }

    @Test
    void noConnectionIsAcceptedUntilItIsPluggedInAgain() throws IOException, SQLException {
        proxy.unplug();
        try (Socket socket = new Socket()) {
            InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), proxy.port());
            assertThatThrownBy(() -> socket.connect(address, 300)).isInstanceOf(SocketTimeoutException.class);
        }
        proxy.plugIn();
        insert(1);
        assertThat(stored()).containsExactly(1);
    }

    @Test
    void aDelayOutlastsAShorterTimeout() throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            proxy.delay(Duration.ofSeconds(2));
            connection.setNetworkTimeout(Runnable::run, 200);
            assertThatThrownBy(() -> statement.execute("DO 1")).hasRootCauseInstanceOf(SocketTimeoutException.class);
        }
    }

    private Connection connect() throws SQLException {
        // Else the driver sends a query of its own ahead of each statement.
        return DriverManager.getConnection(proxy.url() + "&useLocalSessionState=true", db.user(), db.password());
    }

    private void insert(int n) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute("START TRANSACTION");
            statement.execute("INSERT INTO t VALUES (" + n + ")");
            statement.execute("COMMIT");
        }
    }

    private List<Integer> stored() {
        return db.column(Integer.class, "SELECT n FROM t ORDER BY n");
    }
}
