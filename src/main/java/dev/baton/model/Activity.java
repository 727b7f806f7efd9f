package dev.baton.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The run of a task that is on record, and what an admin has asked of it.
 *
 * @param runningFor the instant that this run serves
 * @param runRequest the instant to run outside the schedule
 * @param cancelRequest the start of the run to cancel
 */
public record Activity(
        @Nullable Instant runningSince,
        @Nullable Instant runningFor,
        @Nullable Instant runRequest,
        @Nullable Instant cancelRequest) {
    public static final Activity NONE = new Activity(null, null, null, null);

    public Activity running(Instant since, Instant instant) {
        return new Activity(since, instant, runRequest, null);
    }

    public Activity idle() {
        return new Activity(null, null, runRequest, null);
    }

    public Activity withRunRequest(@Nullable Instant instant) {
        return new Activity(runningSince, runningFor, instant, cancelRequest);
    }

    public Activity cancelled() {
        return new Activity(runningSince, runningFor, runRequest, runningSince);
    }
}
