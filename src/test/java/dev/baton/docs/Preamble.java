package dev.baton.docs;

import dev.baton.Baton;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.time.ZoneId;
import javax.sql.DataSource;

/** The names that a Java example may use without declaring them. */
public abstract class Preamble {
    public record Invoice(long customerId) {}

    protected final ZoneId berlin = ZoneId.of("Europe/Berlin");
    protected final MeterRegistry registry = new SimpleMeterRegistry();
    protected DataSource dataSource;
    /** Commits when the example ends. */
    protected Connection connection;
    /** A node that is up, and has the handler {@code invoice}. */
    protected Baton baton;

    /** The example's statements. */
    protected abstract void example() throws Exception;

    /** Stands for the reader's own code. */
    protected static void bill(Object... what) {}
}
