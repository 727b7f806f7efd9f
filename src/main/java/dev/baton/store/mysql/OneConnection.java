package dev.baton.store.mysql;

import static dev.baton.model.Proxies.forward;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import javax.sql.DataSource;

/** For Flyway, which takes only a data source. Holding one connection while it asks the pool for more could deadlock. */
final class OneConnection {
    private OneConnection() {}

    /** A data source like this one, which always gives this connection and leaves it open. */
    static DataSource of(DataSource dataSource, Connection connection) {
        Connection unclosed = proxy(
                Connection.class,
                (proxy, method, arguments) ->
                        method.getName().equals("close") ? null : forward(connection, method, arguments));
        return proxy(
                DataSource.class,
                (proxy, method, arguments) ->
                        method.getName().equals("getConnection") ? unclosed : forward(dataSource, method, arguments));
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(OneConnection.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
