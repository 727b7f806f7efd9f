package dev.baton.bench;

import dev.baton.testing.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A fresh schema with one scheduler's tables, on a server that has finished cleaning up after the last trial. */
final class Trial implements AutoCloseable {
    final TestDatabase db = TestDatabase.empty();
    final Schema schema = Schema.of(db);

    Trial() {
        awaitPurge();
    }

    void awaitPurge() {
        await(
                Duration.ofMinutes(1),
                () -> db.rows("SHOW ENGINE INNODB STATUS").toString().contains("running but idle"));
    }

    static Trial of(Contender contender) throws Exception {
        Trial trial = new Trial();
        contender.createTables(trial.schema);
        return trial;
    }

    /** All that clients have sent to the server. */
    long statements() {
        return Long.parseLong(
                (String) db.rows("SHOW GLOBAL STATUS LIKE 'Questions'").get(0).get("Value"));
    }

    /** Returns whether the condition came true in time. */
    static boolean await(Duration longest, BooleanSupplier condition) {
        Instant deadline = Instant.now().plus(longest);
        while (!condition.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                return false;
            }
            sleepUntil(Instant.now().plusMillis(20));
        }
        return true;
    }

    static void require(Duration longest, String what, BooleanSupplier condition) {
        if (!await(longest, condition)) {
            throw new IllegalStateException("gave up waiting until " + what);
        }
    }

    static void sleepUntil(Instant time) {
        while (Instant.now().isBefore(time)) {
            LockSupport.parkNanos(Duration.between(Instant.now(), time).toNanos());
        }
    }

    static double secondsSince(Instant time) {
        return Duration.between(time, Instant.now()).toNanos() / 1e9;
    }

    @Override
    public void close() throws Exception {
        try (db) {
            schema.close();
        }
    }
}
