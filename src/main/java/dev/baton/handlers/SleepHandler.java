package dev.baton.handlers;

import dev.baton.Handler;
import dev.baton.Run;
import dev.baton.schedule.Durations;
import java.time.Duration;

/** Waits for as long as the payload says, or until the stop signal. */
final class SleepHandler implements Handler {
    private static final Duration LONGEST = Duration.ofDays(36_525);

    @Override
    public void check(String payload) {
        duration(payload);
    }

    @Override
    public void run(Run run) throws InterruptedException {
        run.awaitStop(duration(run.payload()));
    }

    private static Duration duration(String payload) {
        Duration duration = Durations.parse(payload);
        if (duration.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException("a sleep lasts at most 100 years");
        }
        return duration;
    }
}
