package dev.baton.testing;

import dev.baton.model.Proxies;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Puts a layer around a real object, such as a connection, so that a test can act at an exact call. */
public final class Intercepted {
    public interface Call {
        Object run() throws Throwable;
    }

    public interface Layer {
        Object around(String method, Call call) throws Throwable;
    }

    public interface LayerFor {
        Layer of(Connection connection) throws SQLException;
    }

    private Intercepted() {}

    /** Puts a layer around each connection that the pool gives out. */
    public static DataSource connections(DataSource pool, LayerFor layer) {
        return of(DataSource.class, pool, (method, call) -> {
            Object result = call.run();
            return result instanceof Connection connection
                    ? of(Connection.class, connection, layer.of(connection))
                    : result;
        });
    }

    public static <T> T of(Class<T> type, T target, Layer layer) {
        return type.cast(Proxy.newProxyInstance(
                Intercepted.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) ->
                        layer.around(method.getName(), () -> Proxies.forward(target, method, arguments))));
    }
}
