package dev.baton.node.ownership;

import dev.baton.balance.EvenSample;
import dev.baton.balance.FairShares;
import dev.baton.model.Budget;
import dev.baton.model.TaskBucket;
import dev.baton.model.TaskRow;
import dev.baton.model.Timings;
import dev.baton.node.base.DbClock;
import dev.baton.node.write.WriteBatch;
import dev.baton.protocol.ClusterView;
import dev.baton.store.Scan;
import dev.baton.store.Store;
import dev.baton.store.TaskTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Takes the standing tasks that are reserved for this node, and its share of those that are free. */
public final class Preempter {
    private final Budget budget;
    private final Store store;
    private final DbClock clock;
    private final TaskTaker taker;
    private final StallDetector stalls = new StallDetector();
    private boolean taking;

    /** For how many rounds in a row it has not got all of its share. */
    private int turn;

    public Preempter(Budget budget, Store store, DbClock clock, TaskTaker taker) {
        this.budget = budget;
        this.store = store;
        this.clock = clock;
        this.taker = taker;
    }

    /** Whether this node is taking free tasks, so that the loads in this round's view are out of date. */
    public boolean taking() {
        return taking;
    }

    public Duration reserved(ClusterView view) {
        if (view.reservedFor(view.self()) == 0) {
            return Timings.IDLE;
        }
        List<TaskTable.RowVersion> seen =
                store.tasks().find(new Scan.ReservedFor(view.self().name()), budget.batch());
        int taken = seen.isEmpty() ? 0 : taker.take(view, batch -> batch.lockUnchanged(seen));
        return taken == budget.batch() ? Timings.NOW : Timings.SOON;
    }

    public Duration free(ClusterView view) {
        List<TaskTable.QueueHead> heads = view.survey().work().free()
                ? store.tasks().free(budget.freeTasks()).heads()
                : List.of();
        Set<TaskTable.QueueHead> stalled =
                stalls.look(heads, head -> List.of(head.queue(), head.rank(), head.firstId()), clock.nanos());
        Map<TaskBucket, Long> free = new LinkedHashMap<>();
        heads.forEach(head -> free.put(bucket(head), head.count()));
        Map<TaskBucket, Long> mine = new LinkedHashMap<>(
                free.isEmpty()
                        ? Map.of()
                        : FairShares.free(
                                view.clusterForFreeTasks(), view.self().key(), free));
        for (TaskTable.QueueHead head : heads) {
            if (stalled.contains(head)
                    && view.takes(view.self().name(), bucket(head).placement())) {
                mine.put(bucket(head), head.count());
            }
        }
        mine.values().removeIf(count -> count == 0);
        taking = !mine.isEmpty();
        if (!taking) {
            return Timings.IDLE;
        }
        int taken = taker.take(view, batch -> {
            List<TaskRow> rows = new ArrayList<>();
            FairShares.inOneBatch(mine, budget.batch(), turn).forEach((bucket, wanted) -> {
                long among = wanted * free.getOrDefault(bucket, wanted) / mine.getOrDefault(bucket, wanted);
                rows.addAll(lockShare(view, batch, bucket, wanted.intValue(), (int) among));
            });
            return rows;
        });
        // If it got none, somebody keeps them locked, and balance must not wait for that.
        taking = taken > 0;
        turn = taken < mine.values().stream().mapToLong(Long::longValue).sum() ? turn + 1 : 0;
        return taken == budget.batch() ? Timings.NOW : taken > 0 ? Timings.SOON : Timings.BRISK;
    }

    /** Takes its rows from all along the first so many, since neighbours often share an instant. */
    private List<TaskRow> lockShare(ClusterView view, WriteBatch batch, TaskBucket bucket, int wanted, int among) {
        Scan scan = new Scan.Free(bucket);
        if (among > wanted) {
            double phase =
                    view.nodes().indexOf(view.self()) / (double) view.nodes().size();
            List<TaskRow> rows =
                    batch.lockUnchanged(EvenSample.first(store.tasks().find(scan, among), wanted, phase).stream()
                            .limit(wanted)
                            .toList());
            if (!rows.isEmpty()) {
                return rows;
            }
        }
        return batch.lock(scan, wanted);
    }

    private static TaskBucket bucket(TaskTable.QueueHead head) {
        return TaskBucket.parse(head.queue(), (int) -head.rank());
    }
}
