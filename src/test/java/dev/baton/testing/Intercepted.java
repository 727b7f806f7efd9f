package dev.baton.testing;

import dev.baton.model.Proxies;
import java.lang.reflect.Proxy;

/** Puts a layer around a real object, such as a connection, so that a test can act at an exact call. */
public final class Intercepted {
    public interface Call {
        Object run() throws Throwable;
    }

    public interface Layer {
        Object around(String method, Call call) throws Throwable;
    }

    private Intercepted() {}

    public static <T> T of(Class<T> type, T target, Layer layer) {
        return type.cast(Proxy.newProxyInstance(
                Intercepted.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) ->
                        layer.around(method.getName(), () -> Proxies.forward(target, method, arguments))));
    }
}
