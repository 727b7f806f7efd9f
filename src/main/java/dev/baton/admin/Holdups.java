package dev.baton.admin;

import dev.baton.limits.Limits;
import dev.baton.limits.Rate;
import dev.baton.limits.ScopeLimit;
import dev.baton.model.Bottleneck;
import dev.baton.model.Budget;
import dev.baton.model.NodeRow;
import dev.baton.model.PermitRow;
import dev.baton.model.Placement;
import dev.baton.model.Scope;
import dev.baton.model.TaskRow;
import dev.baton.store.admin.QueueQueries;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether something rightly holds back a task that is late. A limit does so only while it is seen to be used
 * up, so that a stuck task is overdue in a limited queue too.
 *
 * @param permits those of the scopes that have been looked up
 * @param firstJobs the first job of each ordered scope that has been looked up
 */
record Holdups(
        LiveNodes nodes, Limits limits, QueueUse use, Map<Scope, PermitRow> permits, Map<Scope, TaskRow> firstJobs) {

    /** A task that has not started this long after it was due is late. */
    static final Duration LATE = Duration.ofMinutes(1);

    /** The time that nodes get to start a run once its limit allows it. */
    private static final Duration REACTION = Duration.ofSeconds(5);

    /** What holds a task back. The later ones call more for a person. */
    enum Cause {
        PAUSE,
        LIMIT,
        /** The nodes are busy with other runs. */
        CAPACITY
    }

    Holdups(LiveNodes nodes, Limits limits, QueueUse use) {
        this(nodes, limits, use, Map.of(), Map.of());
    }

    /** The same, knowing the permits and the first jobs of these keys and of their queues. */
    Holdups lookingUp(QueueQueries queries, Collection<Scope> keys) {
        Map<Scope, PermitRow> rows =
                queries.permits(scopes(keys, limit -> limit.needsPermits() || limit.rate() != null)).stream()
                        .collect(Collectors.toMap(PermitRow::scope, row -> row, (one, same) -> one));
        return new Holdups(nodes, limits, use, rows, queries.firstJobs(scopes(keys, ScopeLimit::ordered)));
    }

    /** Those of the keys and their queues whose limits pass a test. A queue comes before its key. */
    List<Scope> scopes(Collection<Scope> keys, Predicate<ScopeLimit> test) {
        return keys.stream()
                .flatMap(key -> Stream.of(key.wholeQueue(), key))
                .distinct()
                .filter(scope -> test.test(limits.of(scope)))
                .toList();
    }

    /**
     * What holds back a late task of a key; null if nothing does, so that it is overdue.
     *
     * @param holder an incarnation, or 0
     */
    @Nullable
    Cause of(Scope key, Placement placement, long holder) {
        if (nodes.paused() || limits.paused(key)) {
            return Cause.PAUSE;
        }
        List<NodeRow> runners = nodes.runners(placement, holder);
        if (runners.isEmpty()) {
            return null;
        }
        List<Scope> limited = scopes(List.of(key), ScopeLimit::restricts);
        if (limited.stream().anyMatch(this::holdsBack)) {
            return Cause.LIMIT;
        } else if (runners.stream().allMatch(this::isBusy)) {
            return Cause.CAPACITY;
        } else if (use.of(key.wholeQueue()).late() > 0) {
            // Quick runs are seldom seen going. That they start late shows that the nodes are working the queue off.
            return limited.isEmpty() ? Cause.CAPACITY : Cause.LIMIT;
        }
        return null;
    }

    private boolean holdsBack(Scope scope) {
        ScopeLimit limit = limits.of(scope);
        Instant lately = nodes.now().minus(REACTION);
        Instant nextStart = nextStart(scope);
        TaskRow first = firstJobs.get(scope);
        return used(scope) >= limit.concurrency()
                || limit.editedAt().isAfter(lately)
                || (nextStart != null && nextStart.isAfter(lately))
                || (first != null && !isLate(first));
    }

    /** How much of its concurrency is in use. A node holds a permit also for a quick run, and between two runs. */
    int used(Scope scope) {
        PermitRow row = permits.get(scope);
        int held = row == null
                ? 0
                : nodes.up().stream()
                        .mapToInt(node -> row.heldBy(node.incarnation()))
                        .sum();
        return Math.max(held, use.of(scope).limited());
    }

    /** The first job of an ordered scope holds up the others rightly, unless it should have started itself. */
    private boolean isLate(TaskRow job) {
        Instant due = job.state().progress().nextRunAt();
        return job.state().review().active()
                && !job.definition().paused()
                && !limits.paused(job.definition().scope())
                && job.state().activity().runningSince() == null
                && due != null
                && due.plus(LATE).isBefore(nodes.now());
    }

    /** When the scope's rate allows the next start; null if it has no rate, or no start is on record. */
    @Nullable
    Instant nextStart(Scope scope) {
        Rate rate = limits.of(scope).rate();
        PermitRow row = permits.get(scope);
        return rate == null || row == null || row.lastStart() == null
                ? null
                : row.lastStart().plus(rate.interval());
    }

    /** Slow runs leave some threads free. Services have threads of their own. */
    private boolean isBusy(NodeRow node) {
        int threads = node.profile().threads();
        int usable = Math.max(1, threads - Budget.spareThreads(threads, true));
        return node.vitals().running() - use.servicesOn(node.incarnation()) >= usable
                || node.vitals().slowedBy() == Bottleneck.RECORDING;
    }
}
