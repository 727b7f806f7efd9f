package dev.baton.model;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Baton made of a task's definition when it last looked.
 *
 * @param edited whether a user has written the row since
 * @param count how many reviews it has had, not counting a job's first
 * @param timing a digest of the columns that decide when it runs
 * @param retimings how many reviews have set its next run; the result of a run from before one must not undo that
 * @param bucket null unless it is an active standing task
 * @param jobDigest of a one-off: tells whether an edit has made it another job; 0 if it is not known
 * @param parkedRunAt the time of its next run, while that is {@linkplain TaskState#parked put aside}
 * @param editDigest of a standing task: tells whether a write was an edit; 0 if it is not known
 */
public record Review(
        boolean edited,
        int count,
        State state,
        @Nullable String error,
        long timing,
        int retimings,
        @Nullable TaskBucket bucket,
        boolean service,
        long jobDigest,
        @Nullable Instant parkedRunAt,
        long editDigest) {
    /** The {@code state} column. */
    public enum State {
        ACTIVE,
        INVALID,
        FAILED,
        /** Its set no longer declares it. */
        RETIRED;

        /** No member of a flow is ever retired. */
        public static final List<State> OF_MEMBERS = List.of(ACTIVE, INVALID, FAILED);
    }

    /** With no digest of its last edit. */
    public Review(
            boolean edited,
            int count,
            State state,
            @Nullable String error,
            long timing,
            int retimings,
            @Nullable TaskBucket bucket,
            boolean service,
            long jobDigest,
            @Nullable Instant parkedRunAt) {
        this(edited, count, state, error, timing, retimings, bucket, service, jobDigest, parkedRunAt, 0);
    }

    public boolean active() {
        return state == State.ACTIVE;
    }

    /** A retired job stays so, and is failed once it is declared again. */
    public Review failed(String why) {
        State next = state == State.RETIRED ? state : State.FAILED;
        return new Review(
                edited,
                count,
                next,
                Words.cut(why, 1000),
                timing,
                retimings,
                null,
                service,
                jobDigest,
                null,
                editDigest);
    }

    /** Whether the row has had no review, not even one that {@linkplain TaskState#untouched is not counted}. */
    public boolean never() {
        return count == 0 && retimings == 0;
    }

    public Review withCount(int other) {
        return new Review(
                edited, other, state, error, timing, retimings, bucket, service, jobDigest, parkedRunAt, editDigest);
    }

    /** As if a user had written the row since a review. */
    public Review outdated() {
        return new Review(
                true,
                Math.max(1, count),
                state,
                error,
                timing,
                retimings,
                bucket,
                service,
                jobDigest,
                parkedRunAt,
                editDigest);
    }

    /** After a review that leaves it in this state, and keeps what earlier reviews have worked out. */
    public Review next(State now, @Nullable String why) {
        return new Review(
                false, count + 1, now, why, timing, retimings, bucket, service, jobDigest, parkedRunAt, editDigest);
    }

    /** Its next run has been set anew, with no review. */
    public Review retimed() {
        return new Review(
                edited,
                count,
                state,
                error,
                timing,
                retimings + 1,
                bucket,
                service,
                jobDigest,
                parkedRunAt,
                editDigest);
    }

    public Review withJobDigest(long digest) {
        return new Review(
                edited, count, state, error, timing, retimings, bucket, service, digest, parkedRunAt, editDigest);
    }

    public Review withEditDigest(long digest) {
        return new Review(
                edited, count, state, error, timing, retimings, bucket, service, jobDigest, parkedRunAt, digest);
    }

    Review withParkedRunAt(@Nullable Instant time) {
        return new Review(edited, count, state, error, timing, retimings, bucket, service, jobDigest, time, editDigest);
    }

    public Review withBucket(@Nullable TaskBucket other) {
        return new Review(
                edited, count, state, error, timing, retimings, other, service, jobDigest, parkedRunAt, editDigest);
    }
}
