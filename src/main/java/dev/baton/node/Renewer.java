package dev.baton.node;

import dev.baton.store.Scan;
import dev.baton.store.TaskTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Renews the leases on this node's rows at their half-life. */
final class Renewer {
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(4);

    private final Life life;
    private long renewAt;

    Renewer(Life life) {
        this.life = life;
        this.renewAt = life.clock.nanos();
    }

    Duration step(View view) {
        if (life.clock.nanos() - renewAt < 0) {
            return Pace.IDLE;
        }
        Duration lease = view.settings().taskLease();
        Instant now = life.clock.now();
        List<TaskTable.Seen> seen =
                life.store.tasks().find(new Scan.Expiring(life.incarnation, now.plus(lease.dividedBy(2))), Pace.BATCH);
        int renewed = seen.isEmpty()
                ? 0
                : life.writer.write(batch -> {
                    double load = view.load(life.self(view));
                    batch.lockUnchanged(seen)
                            .forEach(row ->
                                    batch.change(row.state(), Ownership.renew(row.state(), load, now.plus(lease))));
                    return batch.changes.size();
                });
        if (seen.size() == Pace.BATCH && renewed > 0) {
            return Pace.SOON;
        }
        renewAt = life.clock.nanos()
                + Pace.sooner(LONGEST_PAUSE, lease.dividedBy(10)).toNanos();
        return Pace.IDLE;
    }
}
