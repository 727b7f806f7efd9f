package dev.baton.sim.memory;

import dev.baton.model.Definition;
import java.nio.charset.StandardCharsets;
import java.time.Instant;

/** The columns of a task that a user is about to write, with the schema's defaults. */
public final class Draft {
    public String name;
    public String handler;
    public String payload;
    public String schedule;
    public String zone = "UTC";
    public Instant runAt;
    public boolean paused;
    public String misfire = "once";
    public Integer maxAttempts;
    public Integer graceSeconds;
    public Integer timeoutSeconds;
    public String delivery = "at_least_once";
    public int priority;
    public Integer weight;
    public String tag;
    public String pin;
    public int shard;
    public int shards = 1;

    public Draft(String name, String handler, String schedule) {
        this.name = name;
        this.handler = handler;
        this.schedule = schedule;
    }

    public Draft(Definition d) {
        this(d.name(), d.handler(), d.schedule());
        payload = d.payload();
        zone = d.zone();
        runAt = d.runAt();
        paused = d.paused();
        misfire = d.misfire();
        maxAttempts = d.maxAttempts();
        graceSeconds = d.graceSeconds();
        timeoutSeconds = d.timeoutSeconds();
        delivery = d.delivery();
        priority = d.priority();
        weight = d.weight();
        tag = d.tag();
        pin = d.pin();
        shard = d.shard();
        shards = d.shards();
    }

    public Definition stamped(Instant editedAt) {
        return new Definition(
                name,
                handler,
                payload,
                payload == null ? 0 : payload.getBytes(StandardCharsets.UTF_8).length,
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
