package dev.baton.testing;

import java.net.InetSocketAddress;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How to reach a MySQL server, apart from any schema. */
record Server(String hostAndPort, String options, String user, String password) {
    private static final Pattern URL = Pattern.compile("(?i)jdbc:mysql://([^/?]+)(?:/[^?]*)?\\??(.*)");

    /** Forgets the schema that the URL may name, so that no test can touch it. */
    static Server at(String url, String user, String password) {
        Matcher parts = URL.matcher(url.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("BATON_TEST_URL must look like jdbc:mysql://host:3306/");
        }
        return new Server(parts.group(1), parts.group(2), user, password);
    }

    /** Of two options with one name, the driver takes the later. */
    String url(String schema, String moreOptions) {
        String query = Stream.of(options, moreOptions).filter(o -> !o.isEmpty()).collect(Collectors.joining("&"));
        return "jdbc:mysql://" + hostAndPort + "/" + schema + (query.isEmpty() ? "" : "?" + query);
    }

    InetSocketAddress address() {
        URI uri = URI.create("//" + hostAndPort);
        return new InetSocketAddress(uri.getHost(), uri.getPort() < 0 ? 3306 : uri.getPort());
    }

    void execute(String sql) {
        try (Connection connection = DriverManager.getConnection(url("", ""), user, password);
                Statement statement = connection.createStatement()) {
            // A transaction that a test left open would otherwise hold up a DROP for a year.
            statement.execute("SET lock_wait_timeout = 30");
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql + " failed on " + this + ": " + e.getMessage(), e);
        }
    }

    @Override
    public String toString() {
        return user + "@" + hostAndPort;
    }
}
