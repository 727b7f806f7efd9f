package dev.baton.node.threads;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;

/** A connection whose transaction a handler can work in, but not end. */
public final class LentConnection {
    private LentConnection() {}

    public static Connection of(Connection connection) {
        return (Connection) Proxy.newProxyInstance(
                LentConnection.class.getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) -> {
                    String name = method.getName();
                    if (name.equals("close")) {
                        return null;
                    }
                    if (name.equals("equals")) {
                        return proxy == arguments[0];
                    }
                    if (name.equals("commit")
                            || (name.equals("rollback") && arguments == null)
                            || (name.equals("setAutoCommit") && (Boolean) arguments[0])) {
                        throw new SQLException(
                                name
                                        + " is not for a handler: its work commits when it returns, and rolls back if it throws");
                    }
                    try {
                        return method.invoke(connection, arguments);
                    } catch (InvocationTargetException e) {
                        throw requireNonNull(e.getCause());
                    }
                });
    }
}
