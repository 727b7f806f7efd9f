package dev.baton.node.threads;

import static dev.baton.model.Proxies.forward;
import static java.util.Objects.requireNonNull;

import dev.baton.store.sql.ConnectionLayers;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A connection whose transaction a handler can work in, but not end. */
public final class LentConnection {
    interface Call {
        @Nullable
        Object run() throws Throwable;
    }

    /** Sees how the handler uses the connection. */
    interface Watcher {
        default @Nullable Object execute(Statement statement, String text, Call call) throws Throwable {
            return call.run();
        }

        /** The handler has got at the driver's own connection or statement, where the watcher sees nothing. */
        default void unwrapped() throws SQLException {}

        /** What has broken the connection outside the handler's calls, if anything has. */
        default @Nullable SQLException failure() {
            return null;
        }
    }

    private final Connection connection;
    private final Watcher watcher;
    private final SessionTraces traces;

    private LentConnection(Connection connection, Watcher watcher, SessionTraces traces) {
        this.traces = traces;
        this.connection = connection;
        this.watcher = watcher;
    }

    public static Connection of(Connection connection) {
        return of(connection, new Watcher() {}, new SessionTraces());
    }

    static Connection of(Connection connection, Watcher watcher, SessionTraces traces) {
        LentConnection lent = new LentConnection(connection, watcher, traces);
        return (Connection) lent.proxy(Connection.class, lent::onConnection);
    }

    private Object proxy(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(
                LentConnection.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        if (method.getName().equals("unwrap")) {
                            traces.unwrapped();
                            watcher.unwrapped();
                        }
                        return method.getName().equals("equals")
                                ? (Object) (proxy == arguments[0])
                                : handler.invoke(proxy, method, arguments);
                    } catch (SQLException e) {
                        SQLException cause = watcher.failure();
                        throw cause == null
                                ? e
                                : new SQLException(
                                        cause.getMessage(), cause.getSQLState(), cause.getErrorCode(), cause);
                    }
                });
    }

    private @Nullable Object onConnection(Object lent, Method method, Object[] arguments) throws Throwable {
        String name = method.getName();
        if (name.equals("close")) {
            return null;
        }
        if (name.equals("isClosed") && traces.ended()) {
            return true;
        }
        if (method.getDeclaringClass() != Object.class) {
            traces.calling(name);
        }
        if (name.equals("commit")
                || (name.equals("rollback") && arguments == null)
                || (name.equals("setAutoCommit") && (Boolean) arguments[0])) {
            throw new SQLException(
                    name + " is not for a handler: its work commits when it returns, and rolls back if it throws");
        }
        Object result = forward(connection, method, arguments);
        if (!(result instanceof Statement statement)) {
            return result;
        }
        traces.opened(statement);
        return watched(method.getReturnType(), statement, text(arguments, ""), lent);
    }

    private Object watched(Class<?> type, Statement statement, String prepared, Object lent) {
        AtomicReference<Statement> cancellable = new AtomicReference<>(ConnectionLayers.cancellable(statement));
        return proxy(type, (proxy, method, arguments) -> {
            if (method.getName().equals("close") || traces.ended()) {
                // A pool that caches the driver's statement may now lend that to somebody else.
                cancellable.set(statement);
            }
            Statement target = method.getName().equals("cancel") ? requireNonNull(cancellable.get()) : statement;
            Call call = () -> forward(target, method, arguments);
            if (method.getName().startsWith("execute")) {
                String text = text(arguments, prepared);
                traces.executing(text);
                return watcher.execute(statement, text, call);
            }
            return method.getName().equals("getConnection") ? lent : call.run();
        });
    }

    private static String text(Object @Nullable [] arguments, String otherwise) {
        return arguments != null && arguments[0] instanceof String text ? text : otherwise;
    }
}
