package dev.baton.store.sql;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The hosts behind a connection of Connector/J with a URL like {@code jdbc:mysql://a,b,c/baton?failOverReadOnly=false}.
 * The driver picks the first that answers, and has no public way to ask for another, so this calls its private ones.
 */
public final class FailoverHosts {
    private static final String HANDLER = "com.mysql.cj.jdbc.ha.FailoverConnectionProxy";

    /** A frozen server accepts a connection and never answers. The driver's {@code connectTimeout} does not end that wait. */
    private static final int LOGIN_MILLIS = 1000;

    private final Object handler;

    private FailoverHosts(Object handler) {
        this.handler = handler;
    }

    /** Null for any other kind of connection. */
    public static @Nullable FailoverHosts of(Connection pooled) throws SQLException {
        Connection driver = ConnectionLayers.connectorJ(pooled);
        if (driver == null || !Proxy.isProxyClass(driver.getClass())) {
            return null;
        }
        Object handler = Proxy.getInvocationHandler(driver);
        if (!handler.getClass().getName().equals(HANDLER)) {
            return null;
        }
        FailoverHosts hosts = new FailoverHosts(handler);
        return (Boolean) hosts.get("failoverReadOnly") ? null : hosts;
    }

    public int count() throws SQLException {
        return ((List<?>) get("hostsList")).size();
    }

    /** The place in the URL of the host that it leads to now, from 0. */
    public int place() throws SQLException {
        return (Integer) get("currentHostIndex");
    }

    /** The session on that host. Another thread can abort this, even while a statement hangs on it. */
    public Connection session() throws SQLException {
        return (Connection) get("currentConnection");
    }

    /**
     * Ends the session, and opens one on another host. If that cannot be reached, it keeps the session and throws. The new one
     * has a short network timeout, which the caller must set anew.
     */
    public void moveTo(int place) throws SQLException {
        call(handler, "switchCurrentConnectionTo", place, call(handler, "createConnectionForHost", impatient(place)));
    }

    /** A new session on one of the hosts, which is no part of this connection or of its pool. */
    public Connection openApart(int place) throws SQLException {
        return (Connection) call(session(), "getInstance", impatient(place));
    }

    /** A copy of the driver's {@code HostInfo}, whose socket timeout is {@link #LOGIN_MILLIS}, or its connect timeout if that is longer. */
    private Object impatient(int place) throws SQLException {
        Object host = ((List<?>) get("hostsList")).get(place);
        Map<Object, Object> properties = new HashMap<>((Map<?, ?>) call(host, "getHostProperties"));
        int toConnect = Integer.parseInt((String) properties.getOrDefault("connectTimeout", "0"));
        properties.put("socketTimeout", Integer.toString(Math.max(LOGIN_MILLIS, toConnect)));
        try {
            Class<?> type = host.getClass();
            return type.getConstructor(
                            type.getInterfaces()[0], String.class, int.class, String.class, String.class, Map.class)
                    .newInstance(
                            host,
                            call(host, "getHost"),
                            call(host, "getPort"),
                            call(host, "getUser"),
                            call(host, "getPassword"),
                            properties);
        } catch (ReflectiveOperationException e) {
            throw unknownDriver(e);
        }
    }

    /**
     * Keeps the driver from going back to the first host, as it would after 50 statements or 30 s. After an error it still
     * tries the next host, but does not go round them all 120 times.
     */
    public void stopOwnMoves() throws SQLException {
        try {
            field("enableFallBackToPrimaryHost").set(handler, false);
            field("retriesAllDown").set(handler, 0);
        } catch (ReflectiveOperationException e) {
            throw unknownDriver(e);
        }
    }

    private Object get(String name) throws SQLException {
        try {
            return field(name).get(handler);
        } catch (ReflectiveOperationException e) {
            throw unknownDriver(e);
        }
    }

    private Field field(String name) throws NoSuchFieldException {
        try {
            return opened(handler.getClass().getDeclaredField(name));
        } catch (NoSuchFieldException inherited) {
            return opened(handler.getClass().getSuperclass().getDeclaredField(name));
        }
    }

    private static Object call(Object target, String name, Object... arguments) throws SQLException {
        try {
            for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
                for (Method method : type.getDeclaredMethods()) {
                    if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
                        return opened(method).invoke(target, arguments);
                    }
                }
            }
            throw new NoSuchMethodException(name);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw unknownDriver(e);
        }
    }

    private static <T extends AccessibleObject> T opened(T member) {
        member.setAccessible(true);
        return member;
    }

    private static SQLException unknownDriver(ReflectiveOperationException cause) {
        return new SQLException(
                "with this version of Connector/J, Baton cannot find the primary among a URL's hosts; name one host"
                        + " that always leads to the primary",
                cause);
    }
}
