package dev.baton.node.write;

import dev.baton.model.Event;
import dev.baton.model.Notice;
import dev.baton.model.ResultRow;
import dev.baton.model.RunRow;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.WaitRow;
import dev.baton.protocol.Cancellation;
import dev.baton.protocol.ClaimedJob;
import dev.baton.protocol.FlowEffects;
import dev.baton.protocol.RunResult;
import dev.baton.store.Scan;
import dev.baton.store.Store;
import dev.baton.store.TaskTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The writes of one transaction, gathered so that each kind costs one statement. */
public final class WriteBatch {
    public final List<TaskTable.Change> changes = new ArrayList<>();
    final List<Long> deletes = new ArrayList<>();
    public final List<RunRow> history = new ArrayList<>();
    /** Runs that never began, though their start may be on record. */
    private final List<RunRow> withdrawn = new ArrayList<>();

    public final List<Event> events = new ArrayList<>();
    /** Beside those of the events. */
    private final List<Notice> notices = new ArrayList<>();

    public final List<ResultRow> results = new ArrayList<>();
    /** New waits, and those that get another time. Their tasks must be locked. */
    public final List<WaitRow> waits = new ArrayList<>();
    /** For listeners, once it has committed. */
    final List<RunResult.Report> reports = new ArrayList<>();
    /** The jobs that it adds to this node's claim. */
    public final Map<Long, ClaimedJob> claimed = new HashMap<>();
    /** The peers' holdings that it has tried to lock, by incarnation. */
    final Map<Long, HoldingsKeeper.Locked> holdings = new LinkedHashMap<>();
    /** It is rolled back if it takes until after this, as what it was decided on may no longer be true by then. */
    public Instant commitBy = Instant.MAX;

    private final Store store;

    private final ByteLimit limit;
    private final Predicate<String> isFlowAside;

    /** For one task, which needs no limit. */
    public WriteBatch(Store store) {
        this(store, Long.MAX_VALUE, flow -> false);
    }

    WriteBatch(Store store, long bytes, Predicate<String> isFlowAside) {
        this.store = store;
        this.isFlowAside = isFlowAside;
        this.limit = new ByteLimit(bytes);
    }

    /** Locks rows of a scan, passing over those that others have locked: no more than there is {@linkplain ByteLimit room} for. */
    public List<TaskRow> lock(Scan scan, int most) {
        return limit.lockFirst(most, some -> store.tasks().lock(scan, some), TaskRow::bytes);
    }

    /** Locks those of the rows that exist and that nobody else has locked, in this order, until there is no more room. */
    public List<TaskRow> lock(List<Long> ids) {
        return limit.lockEach(ids, store.tasks()::lock, TaskRow::id, TaskRow::bytes);
    }

    /** How many more rows of this size there is room for. */
    public long roomFor(long rowBytes) {
        return limit.roomFor(rowBytes);
    }

    /** For a caller that has locked rows itself, in one statement: the first of them, until there is no more room. */
    public List<TaskRow> fit(List<TaskRow> locked) {
        return limit.fit(locked, TaskRow::bytes);
    }

    /** The ids that there was no room for. Nothing is known of their rows. */
    public Set<Long> putOff() {
        return limit.putOff();
    }

    /** Whether it wrote rows and had no room for more, so that the next batch should follow at once. */
    public boolean cutShort() {
        return limit.reached() && !changes.isEmpty();
    }

    /** At most once for each locked row. Null deletes it. */
    public void change(TaskState before, @Nullable TaskState after) {
        if (after == null) {
            deletes.add(before.id());
        } else if (!before.equals(after)) {
            changes.add(new TaskTable.Change(before, after));
        }
    }

    /** Adds what follows from a result. Returns the row as the result leaves it, for {@link #change}. */
    public @Nullable TaskState end(@Nullable TaskState row, RunResult result) {
        RunResult.Effects effects = result.applyTo(row);
        history.addAll(effects.history());
        reports.addAll(effects.reports());
        if (result.refused() != null) {
            withdrawn.add(result.refused());
        }
        if (effects.flow().result() != null) {
            results.add(effects.flow().result());
        }
        if (effects.flow().cancelOrder() != null) {
            results.add(effects.flow().cancelOrder());
        }
        if (effects.flow().await() != null) {
            waits.add(effects.flow().await());
        }
        event(effects.event());
        if (effects.notice() != null) {
            notices.add(effects.notice());
        }
        return effects.row();
    }

    /** Whether it would write to a flow that is {@linkplain ResultSaver#isAside left aside}. Its task must then be left alone for now. */
    public boolean mustLeaveOut(TaskState row, RunResult result) {
        FlowEffects effects = result.applyTo(row).flow();
        return anyAside(Stream.of(effects.result(), effects.cancelOrder()));
    }

    /** The same for a cancellation. */
    public boolean mustLeaveOut(Cancellation cancellation) {
        return anyAside(cancellation.results.stream());
    }

    private boolean anyAside(Stream<? extends @Nullable ResultRow> rows) {
        return rows.anyMatch(row -> row != null && isFlowAside.test(row.key().flow()));
    }

    /** Adds what a cancellation writes besides its task's row. */
    public void add(Cancellation cancellation) {
        history.addAll(cancellation.history);
        results.addAll(cancellation.results);
        events.addAll(cancellation.events);
    }

    /** About how many runs it adds to the history, with those that handlers have committed in their own transactions. */
    public int runs() {
        return Math.max(history.size(), reports.size());
    }

    public void flush() {
        flush(store.results()::save);
    }

    void flush(Consumer<List<ResultRow>> saveResults) {
        if (!changes.isEmpty()) {
            store.tasks().update(changes);
        }
        if (!deletes.isEmpty()) {
            store.tasks().delete(deletes);
        }
        if (!history.isEmpty()) {
            store.runs().save(history);
        }
        if (!withdrawn.isEmpty()) {
            store.runs().withdraw(withdrawn);
        }
        if (!results.isEmpty()) {
            saveResults.accept(results);
        }
        if (!waits.isEmpty()) {
            store.waits().save(waits);
        }
        if (!events.isEmpty()) {
            store.events().add(events);
        }
        List<Notice> all = new ArrayList<>(notices);
        events.stream().map(Event::notice).filter(Objects::nonNull).forEach(all::add);
        store.notices().add(all);
    }

    public void event(@Nullable Event event) {
        if (event != null) {
            events.add(event);
        }
    }

    /** The version guard: locks the rows that have had no ownership write since they were seen. */
    public List<TaskRow> lockUnchanged(List<TaskTable.RowVersion> seen) {
        Map<Long, Long> versions = new HashMap<>();
        seen.forEach(row -> versions.put(row.id(), row.version()));
        return lock(seen.stream().map(TaskTable.RowVersion::id).toList()).stream()
                .filter(row -> Objects.equals(
                        versions.get(row.id()), row.state().lease().version()))
                .toList();
    }
}
