package dev.baton.node.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.druid.pool.DruidDataSource;
import dev.baton.testing.Intercepted;
import dev.baton.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LentConnectionTest {
    private final TestDatabase db = TestDatabase.empty();

    @AfterEach
    void drop() {
        db.close();
    }

    @Test
    void aClosedStatementCannotCancelItsNextUseFromAPoolsCache() throws SQLException {
        try (DruidDataSource pool = new DruidDataSource()) {
            pool.setUrl(db.url());
            pool.setUsername(db.user());
            pool.setPassword(db.password());
            pool.setPoolPreparedStatements(true);
            try (Connection connection = pool.getConnection()) {
                Statement statement = LentConnection.of(connection).prepareStatement("SELECT 1");
                statement.close();
                assertThatThrownBy(statement::cancel).hasMessage("statement is closed");
            }
        }
    }

    @Test
    void aLayerThatHidesTheDriversStatementGetsTheCancel() throws SQLException {
        List<String> calls = new ArrayList<>();
        try (Connection connection = db.dataSource().getConnection();
                Statement drivers = connection.createStatement()) {
            Statement hidden = Intercepted.of(Statement.class, drivers, (method, call) -> {
                calls.add(method);
                if (method.equals("unwrap")) {
                    throw new SQLFeatureNotSupportedException();
                }
                return call.run();
            });
            LentConnection.of(Intercepted.of(Connection.class, connection, (method, call) -> hidden))
                    .createStatement()
                    .cancel();
        }
        assertThat(calls).endsWith("cancel");
    }
}
