package dev.baton.testing;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waiting, for code that {@code scripts/chaos} runs with no test library at hand. */
public final class Patience {
    private Patience() {}

    /** Returns whether the condition came to hold within the limit. */
    public static boolean holds(Duration limit, Duration step, BooleanSupplier condition) {
        long began = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - began > limit.toNanos()) {
                return false;
            }
            pass(step);
        }
        return true;
    }

    public static void until(String what, BooleanSupplier condition) {
        if (!holds(Duration.ofMinutes(10), Duration.ofMillis(200), condition)) {
            throw new IllegalStateException("Waited ten minutes in vain until " + what);
        }
    }

    /** For the length of a fault, never for its effect. */
    public static void pass(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
