package dev.baton.model;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a task that users write, as they wrote them.
 *
 * @param payload null if there is none, or if it is so long that it must be read apart
 * @param editedAt when a user last wrote the row; null once that has been reviewed
 */
public record Definition(
        @Nullable String name,
        String handler,
        @Nullable String payload,
        long payloadBytes,
        @Nullable String schedule,
        @Nullable String zone,
        @Nullable Instant runAt,
        boolean paused,
        @Nullable String misfire,
        @Nullable Integer maxAttempts,
        @Nullable Integer graceSeconds,
        @Nullable Integer timeoutSeconds,
        @Nullable String delivery,
        int priority,
        @Nullable Integer weight,
        @Nullable String tag,
        @Nullable String pin,
        int shard,
        int shards,
        @Nullable Instant editedAt) {
    public static final int MAX_PAYLOAD_BYTES = 1 << 20;

    /** Whether it has a payload within the limit that has not been read yet. */
    public boolean lacksPayload() {
        return payload == null && payloadBytes > 0 && payloadBytes <= MAX_PAYLOAD_BYTES;
    }

    public String payloadOrEmpty() {
        return requireNonNullElse(payload, "");
    }

    public Definition withPayload(String text) {
        return new Definition(
                name,
                handler,
                text,
                payloadBytes,
                schedule,
                zone,
                runAt,
                paused,
                misfire,
                maxAttempts,
                graceSeconds,
                timeoutSeconds,
                delivery,
                priority,
                weight,
                tag,
                pin,
                shard,
                shards,
                editedAt);
    }
}
