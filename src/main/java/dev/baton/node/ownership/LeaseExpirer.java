package dev.baton.node.ownership;

import static java.util.Objects.requireNonNullElse;

import dev.baton.model.Budget;
import dev.baton.model.Reason;
import dev.baton.model.RunRow;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.Timings;
import dev.baton.node.base.DbClock;
import dev.baton.node.base.Fence;
import dev.baton.node.write.BatchWriter;
import dev.baton.node.write.WriteBatch;
import dev.baton.protocol.ClusterView;
import dev.baton.protocol.Grace;
import dev.baton.protocol.Ownership;
import dev.baton.protocol.RunResult;
import dev.baton.store.Scan;
import dev.baton.store.Store;
import dev.baton.store.TaskTable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Frees the tasks of nodes that are gone, and those whose lease, reservation or grace has run out. A run that such a row
 * shows as going is recorded as lost.
 */
public final class LeaseExpirer {
    private final Budget budget;
    private final Store store;
    private final DbClock clock;
    private final Fence fence;
    private final BatchWriter writer;
    private final OrphanedRunCloser orphans;
    private final RandomGenerator random;
    private List<Long> members = List.of();
    private long searchAt;
    private boolean freeing;

    public LeaseExpirer(
            Budget budget,
            Store store,
            DbClock clock,
            Fence fence,
            BatchWriter writer,
            OrphanedRunCloser orphans,
            RandomGenerator random) {
        this.budget = budget;
        this.store = store;
        this.clock = clock;
        this.fence = fence;
        this.writer = writer;
        this.orphans = orphans;
        this.random = random;
    }

    /** Whether tasks are being freed that this round's view does not show. */
    public boolean freeing() {
        return freeing;
    }

    public Duration step(ClusterView view) {
        Instant now = clock.now();
        Instant lapse = view.survey().work().nextLapse();
        boolean periodic = !members.equals(view.incarnations()) || clock.nanos() - searchAt >= 0;
        if (!periodic && !freeing && (lapse == null || lapse.isAfter(now))) {
            return Timings.until(lapse, now);
        }
        // After an outage, holders get a lease's time to renew what ran out meanwhile.
        boolean stale = fence.steadyFor(view.settings().lease());
        Scan expired =
                new Scan.Expired(view.incarnations(), view.survey().cluster().incarnations(), now, stale);
        List<TaskTable.RowVersion> seen = store.tasks().find(expired, budget.batch());
        long freed = seen.isEmpty() ? 0 : writer.write(batch -> free(view, batch, lock(batch, expired, seen)));
        boolean membersChanged = !members.equals(view.incarnations());
        freeing = freed > 0 || (membersChanged && !seen.isEmpty());
        if (periodic) {
            orphans.step(view);
            members = view.incarnations();
            searchAt = clock.nanos() + Timings.EXPIRY_SEARCH.toNanos();
        }
        return freed > 0 ? Timings.NOW : freeing ? Timings.SOON : seen.isEmpty() ? Timings.IDLE : Timings.BRISK;
    }

    /** If somebody has a whole page locked, only a scan that locks gets past it. */
    private List<TaskRow> lock(WriteBatch batch, Scan expired, List<TaskTable.RowVersion> seen) {
        List<TaskRow> rows = batch.lockUnchanged(seen);
        return rows.isEmpty() && seen.size() == budget.batch() ? batch.lock(expired, budget.batch()) : rows;
    }

    private long free(ClusterView view, WriteBatch batch, List<TaskRow> rows) {
        Instant now = clock.now();
        Set<Long> stillReserved = new ReplacementGuard(store).stillReserved(view, rows);
        Map<Long, RunRow> runs = new HashMap<>();
        if (rows.stream().anyMatch(row -> row.state().activity().runningSince() != null)) {
            store.runs()
                    .abandoned(view.incarnations(), view.survey().cluster().incarnations(), Integer.MAX_VALUE)
                    .forEach(run -> runs.put(run.taskId(), run));
        }
        long left = stillReserved.size();
        for (TaskRow task : rows) {
            TaskState row = task.state();
            TaskState after;
            if (row.lease().incarnation() != 0) {
                after = expire(view, task, runs.get(row.id()), now);
            } else if (stillReserved.contains(row.id())) {
                after = Ownership.reserve(row, row.mark(), now.plus(Timings.BRISK));
            } else {
                Reason reason = row.mark().candidate() == null
                        ? requireNonNullElse(row.mark().reason(), Reason.STALE)
                        : Reason.STALE;
                after = Ownership.release(row, reason, now);
            }
            if (after.lease().expiresAt() == null && after.activity().runningSince() != null) {
                RunResult lost = RunResult.lost(task.with(after), view.self(), now, random.nextDouble());
                if (batch.mustLeaveOut(after, lost)) {
                    left++;
                    continue;
                }
                after = batch.end(after, lost);
            }
            batch.change(row, after);
        }
        return rows.size() - left;
    }

    /** Takes a row from its holder. If a run is on record, nobody may take it until that run's grace is over. */
    private static TaskState expire(ClusterView view, TaskRow task, @Nullable RunRow run, Instant now) {
        TaskState row = task.state();
        boolean holderUp = view.node(row.lease().incarnation()) != null;
        Instant since = row.activity().runningSince();
        // The holder counts on the grace that its run started with, whatever the row says by now.
        Integer seconds = run != null && run.startedAt().equals(since)
                ? run.graceSeconds()
                : Grace.seconds(task.definition(), row.review().service());
        // A dead node's last heartbeat is at least the shortest lease ago.
        Duration grace = since == null
                ? Duration.ZERO
                : Grace.of(seconds, since, holderUp ? now : now.minus(Timings.SHORTEST_LEASE));
        return Ownership.expire(row, holderUp ? Reason.STALE : Reason.FAILOVER, now, grace);
    }
}
