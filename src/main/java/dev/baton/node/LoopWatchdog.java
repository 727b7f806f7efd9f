package dev.baton.node;

import static dev.baton.model.Proxies.forward;
import static java.util.Objects.requireNonNull;

import dev.baton.model.Timings;
import dev.baton.model.Words;
import dev.baton.node.base.DbClock;
import dev.baton.node.base.Fence;
import dev.baton.node.base.Loop;
import dev.baton.store.Store;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out that the work loop or the timer is stuck or dead, so that the heartbeat stops vouching for the node.
 *
 * <p>A loop is stuck if it has not moved for {@link Timings#stuck}, while every heartbeat has committed. So an outage of
 * the database does not count. Nor does a slow database, since each call of the store is a move.
 *
 * <p>A heartbeat that hangs looks like an outage, so it counts as stuck only after {@link Timings#STUCK_HEARTBEAT}.
 */
final class LoopWatchdog {
    private static final Logger LOG = LoggerFactory.getLogger(LoopWatchdog.class);

    private static final class Watch {
        volatile long movedAt;
        volatile boolean stuck;
    }

    private final String node;
    private final DbClock clock;
    private final Map<Loop, Watch> watches = Map.of(Loop.WORK, new Watch(), Loop.TIMER, new Watch());
    private volatile long heartbeatMovedAt;

    LoopWatchdog(String node, DbClock clock) {
        this.node = node;
        this.clock = clock;
        List.of(Loop.values()).forEach(this::moved);
    }

    /** Does nothing for a loop that is not watched. */
    void moved(Loop loop) {
        Watch watch = watches.get(loop);
        if (watch != null) {
            watch.movedAt = clock.nanos();
        } else if (loop == Loop.HEARTBEAT) {
            heartbeatMovedAt = clock.nanos();
        }
    }

    /** The work loop's store, which counts each call as a move. */
    Store watching(Store store) {
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    moved(Loop.WORK);
                    return forward(store, method, arguments);
                });
    }

    /** Call it before each heartbeat. A loop that is found stuck stays so until it moves. */
    void look(Fence fence) {
        Duration limit = fence.timings().stuck();
        watches.forEach((loop, watch) -> {
            boolean stuck = clock.passed(watch.movedAt, limit) && (watch.stuck || fence.steadyFor(limit));
            boolean was = watch.stuck;
            // This comes first, as it may be the log that hangs.
            watch.stuck = stuck;
            if (stuck && !was) {
                LOG.error(
                        "{} gives up its tasks, because its {} loop has not moved for {} s",
                        node,
                        Words.of(loop),
                        limit.toSeconds());
            } else if (!stuck && was) {
                LOG.warn("{}'s {} loop is moving again", node, Words.of(loop));
            }
        });
    }

    boolean stuck(Loop loop) {
        return requireNonNull(watches.get(loop)).stuck;
    }

    boolean anyStuck() {
        return watches.keySet().stream().anyMatch(this::stuck)
                || clock.passed(heartbeatMovedAt, Timings.STUCK_HEARTBEAT);
    }
}
