package dev.baton.bench;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Where every scheduler's handler reports. It is static because Quartz and JobRunr make handlers by reflection. */
public final class Probe {
    private static volatile Probe current = new Probe(0, Instant.MAX, Instant.MAX);
    private static volatile Runnable work = () -> {};

    private final AtomicLongArray lateMicros;
    private final AtomicInteger sampled = new AtomicInteger();
    private final AtomicLong runs = new AtomicLong();
    private final Instant from;
    private final Instant until;

    private Probe(int capacity, Instant from, Instant until) {
        this.lateMicros = new AtomicLongArray(capacity);
        this.from = from;
        this.until = until;
    }

    /** Counts runs from now on, and keeps the lateness of those that are scheduled in a window. */
    static Probe watch(int capacity, Instant from, Instant until) {
        current = new Probe(capacity, from, until);
        return current;
    }

    static Probe count() {
        return watch(0, Instant.MAX, Instant.MAX);
    }

    static void alsoDo(Runnable action) {
        work = action;
    }

    static void ran(Instant scheduled) {
        current.add(scheduled, Instant.now());
        work.run();
    }

    private void add(Instant scheduled, Instant now) {
        runs.incrementAndGet();
        if (!scheduled.isBefore(from) && scheduled.isBefore(until)) {
            int index = sampled.getAndIncrement();
            if (index < lateMicros.length()) {
                lateMicros.set(index, ChronoUnit.MICROS.between(scheduled, now));
            }
        }
    }

    long runs() {
        return runs.get();
    }

    int sampled() {
        return sampled.get();
    }

    double latenessMillis(double quantile) {
        return quantile(
                        IntStream.range(0, Math.min(sampled(), lateMicros.length()))
                                .mapToLong(lateMicros::get),
                        quantile)
                / 1000;
    }

    static double quantile(LongStream values, double quantile) {
        long[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? Double.NaN : (double) sorted[(int) Math.ceil(quantile * sorted.length) - 1];
    }
}
