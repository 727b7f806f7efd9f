package dev.baton.node;

import dev.baton.model.Pile;
import dev.baton.model.TaskState;
import dev.baton.store.Store;
import dev.baton.store.TaskTable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Commits batches, and with each the node's holdings if it changes them, so that balance decides on exact figures. */
final class Writer {
    /** A DELETE leaves no trace, so holdings are recounted: every 2 s, or less often the more there are. */
    private static final long RECOUNT_NANOS = 2_000_000_000L;

    private static final long RECOUNT_NANOS_PER_TASK = 200_000;

    private final Life life;
    private Map<Pile, Long> holdings = new HashMap<>();
    private boolean inDoubt;
    private long countedAt;

    Writer(Life life) {
        this.life = life;
        this.countedAt = life.clock.nanos();
    }

    <T> T write(Function<Batch, T> work) {
        Store store = life.store;
        Batch batch = new Batch(store);
        T result;
        try {
            result = store.transaction(() -> {
                T value = work.apply(batch);
                flush(batch);
                return value;
            });
        } catch (RuntimeException | Error e) {
            inDoubt = true;
            throw e;
        }
        life.claims.committed(batch);
        batch.events.forEach(event -> Journal.tell(life.env.observer(), event));
        batch.ended.forEach(ended -> life.env.observer().run(ended.run(), ended.again()));
        return result;
    }

    private void flush(Batch batch) {
        if (life.over || !life.fence.open()) {
            throw new Fenced("this node's lease ran out during a transaction");
        }
        Store store = life.store;
        Map<Pile, Long> after = new HashMap<>(holdings);
        for (TaskTable.Change change : batch.changes) {
            count(after, change.before(), -1);
            count(after, change.after(), 1);
        }
        after.values().removeIf(count -> count == 0);
        if (!batch.changes.isEmpty()) {
            store.tasks().update(batch.changes);
        }
        if (!batch.deletes.isEmpty()) {
            store.tasks().delete(batch.deletes);
        }
        if (!batch.history.isEmpty()) {
            store.runs().save(batch.history);
        }
        if (!batch.events.isEmpty()) {
            store.events().add(batch.events);
        }
        life.claims.publish(batch);
        if (!after.equals(holdings)) {
            publish(inDoubt ? store.tasks().count(life.incarnation) : after);
        }
    }

    private void count(Map<Pile, Long> piles, TaskState state, long change) {
        if (state.lease().incarnation() == life.incarnation && state.review().pile() != null) {
            piles.merge(state.review().pile(), change, Long::sum);
        }
    }

    private void publish(Map<Pile, Long> piles) {
        life.store.nodes().saveHoldings(life.name, life.incarnation, piles);
        holdings = piles;
        inDoubt = false;
    }

    /** Reconciles the books with the table when that is due. */
    Duration recount(View view) {
        long held = holdings.values().stream().mapToLong(Long::longValue).sum();
        if (inDoubt || life.clock.nanos() - countedAt >= Math.max(RECOUNT_NANOS, held * RECOUNT_NANOS_PER_TASK)) {
            Map<Pile, Long> counted = life.store.tasks().count(life.incarnation);
            // The table is asked too, since a write that was given up for lost can land after a later one.
            Map<Pile, Long> published = view.survey().holdings().get(life.incarnation);
            if (inDoubt || !counted.equals(holdings) || !counted.equals(published)) {
                inDoubt = true;
                publish(counted);
            }
            countedAt = life.clock.nanos();
        }
        return Pace.IDLE;
    }
}
