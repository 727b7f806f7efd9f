package dev.baton.node.ownership;

import dev.baton.model.Bottleneck;
import dev.baton.model.Budget;
import dev.baton.model.NodeVitals;
import dev.baton.model.TaskRow;
import dev.baton.model.Timings;
import dev.baton.node.base.DbClock;
import dev.baton.node.run.Dispatcher;
import dev.baton.node.run.PollIntake;
import dev.baton.node.run.Slots;
import dev.baton.protocol.ClusterView;
import dev.baton.protocol.Reviews;
import dev.baton.store.Store;
import dev.baton.store.TaskTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads this node's rows that are due soon or need attention, and keeps its {@link Slots} in step with them. */
public final class Poller {
    private final Budget budget;
    private final Store store;
    private final DbClock clock;
    private final Dispatcher dispatcher;
    private final Slots slots;
    private final PollIntake intake;
    private final Reviewer reviewer;
    private final HeldTaskReconciler reconciler;
    private final PrioritySearch priorities;
    private final Set<Long> toReadSoon = new LinkedHashSet<>();
    private long pollAt;

    /** When as much time will have passed since the last step as that took. */
    private long restedAt;

    /** Whether the last poll left due rows behind. */
    private boolean overflowed;

    /** The {@link PollIntake#turnover} as the last poll began, and as the one before it did. */
    private long turnover;

    private long earlierTurnover;

    /** How many due rows the last poll could list, and how many runs had started by then. */
    private int dueRows;

    private long starts;

    /** How many rows the last poll did list. */
    private int listedRows;

    private volatile @Nullable Instant syncedAt;

    public Poller(
            Budget budget,
            Store store,
            DbClock clock,
            Dispatcher dispatcher,
            Slots slots,
            PollIntake intake,
            Reviewer reviewer,
            HeldTaskReconciler reconciler) {
        this.budget = budget;
        this.store = store;
        this.clock = clock;
        this.dispatcher = dispatcher;
        this.slots = slots;
        this.intake = intake;
        this.reviewer = reviewer;
        this.reconciler = reconciler;
        this.priorities = new PrioritySearch(budget, store, clock, intake);
        this.pollAt = clock.nanos();
        this.restedAt = pollAt;
    }

    /** For the heartbeat; see {@link NodeVitals#syncedAt}. Null until there has been a poll. */
    public @Nullable Instant syncedAt() {
        return syncedAt;
    }

    /** Whether a poll is due that should not wait for the end of a long round. Such polls leave other duties half the time. */
    public boolean overdue() {
        return clock.nanos() - pollAt >= 0 && clock.nanos() - restedAt >= 0;
    }

    /** Has its next step read a row that has become due, so that the run need not wait for a poll. */
    public void readSoon(long id) {
        if (toReadSoon.size() < budget.flagged()) {
            toReadSoon.add(id);
        }
    }

    public Duration step(ClusterView view) {
        long began = clock.nanos();
        slots.pauseCluster(view.settings().paused());
        List<TaskRow> attention = new ArrayList<>();
        if (!toReadSoon.isEmpty()) {
            List<Long> ids = List.copyOf(toReadSoon);
            toReadSoon.clear();
            takeIn(view, readMine(view, ids), attention, () -> {});
        }
        if (clock.nanos() - pollAt >= 0 || mayTakeMore()) {
            poll(view, attention);
        } else if (view.survey().work().flagged()) {
            List<TaskTable.Listed> flagged = store.tasks().flagged(view.self().incarnation(), budget.flagged());
            takeIn(view, readMine(view, intake.toRead(flagged)), attention, () -> {});
        }
        Duration pace = reconciler.step(view, attention);
        restedAt = clock.nanos() + (clock.nanos() - began);
        return overflowed && intake.turnover() != earlierTurnover ? Timings.sooner(pace, Timings.SOON) : pace;
    }

    /** Whether a poll ahead of its time would get runs started that the last one left behind. */
    private boolean mayTakeMore() {
        return overflowed && intake.turnover() != turnover && !dispatcher.closed() && fewWait();
    }

    private boolean fewWait() {
        return dispatcher.waitingCount() < dueRows / 4;
    }

    private void poll(ClusterView view, List<TaskRow> attention) {
        long began = clock.nanos();
        earlierTurnover = turnover;
        turnover = intake.turnover();
        Instant now = clock.now();
        Instant horizon = now.plus(Timings.HORIZON);
        // Rows that are running are listed too, and first. Services never end, so they must leave room for what is due.
        dueRows = rowsWorthListing();
        int limit = dueRows + dispatcher.runningCount();
        List<TaskTable.Listed> listed = store.tasks().poll(view.self().incarnation(), horizon, limit);
        listedRows = listed.size();
        overflowed = listed.size() >= limit;
        intake.overloaded(overflowed);
        // With no overflow, those that are not listed have been deleted or have moved. Reading them finds that out.
        List<Long> remembered = intake.rememberedDue(horizon, overflowed ? budget.shortLineRows() : budget.nextRuns());
        listed = with(listed, remembered);
        if (overflowed) {
            listed = with(listed, priorities.find(view.self().incarnation(), horizon));
            // A job that lost its slot would still be held, and make room for yet another.
            listed = with(listed, intake.heldJobs());
        }
        List<Long> stale = intake.toRead(listed);
        List<TaskRow> rows = readMine(view, stale);
        Set<Long> seen = listed.stream().map(TaskTable.Listed::id).collect(Collectors.toCollection(HashSet::new));
        stale.forEach(seen::remove);
        rows.forEach(row -> seen.add(row.id()));
        intake.forget(remembered.stream().filter(id -> !seen.contains(id)).toList());
        Set<Long> unseen = new LinkedHashSet<>();
        takeIn(view, rows, attention, () -> unseen.addAll(intake.polled(horizon, seen)));
        if (!unseen.isEmpty()) {
            List<TaskRow> mine = readMine(view, unseen);
            mine.forEach(row -> unseen.remove(row.id()));
            takeIn(view, mine, attention, () -> unseen.forEach(id -> slots.lose(id, Slots.GONE)));
        }
        Instant synced = intake.syncedAt(now);
        syncedAt = synced == null ? syncedAt : synced;
        pollAt = began + Timings.POLL.toNanos();
    }

    /** Adds rows that were found in another way. They may have changed since, so none is plain. */
    private static List<TaskTable.Listed> with(List<TaskTable.Listed> listed, List<Long> ids) {
        Set<Long> missing = new LinkedHashSet<>(ids);
        listed.forEach(row -> missing.remove(row.id()));
        return Stream.concat(listed.stream(), missing.stream().map(id -> new TaskTable.Listed(id, false, false)))
                .toList();
    }

    /**
     * No result is stored during a poll, and if it takes over a second, nothing starts either. So a node lists more rows only
     * as it gets through them, and one that is behind lists little more than it will start.
     */
    private int rowsWorthListing() {
        long before = starts;
        starts = dispatcher.starts();
        // A poll that comes late must not list more for that, or it would make the next one later still.
        long usual = Timings.POLL.toNanos();
        long started = (starts - before) * usual / (usual + Math.max(0, clock.nanos() - pollAt));
        boolean behind = dispatcher.slowedBy() == Bottleneck.RECORDING || (overflowed && !fewWait());
        return behind
                ? budget.dueRowsFor(started)
                : budget.dueRowsWithin(listedRows + started + (overflowed ? 0 : budget.batch()));
    }

    private List<TaskRow> readMine(ClusterView view, Collection<Long> ids) {
        return store.tasks().read(ids).stream()
                .filter(row -> view.holds(row.state()))
                .toList();
    }

    /** Runs {@code first}, and then takes in the rows, all under one lock, so that no run starts on a mix of old and new. */
    private void takeIn(ClusterView view, List<TaskRow> rows, List<TaskRow> attention, Runnable first) {
        List<TaskRow> unknown = new ArrayList<>();
        slots.change(() -> {
            first.run();
            for (TaskRow row : rows) {
                if (reconciler.notice(view, row)) {
                    attention.add(row);
                }
                if (!slots.refresh(row.state()) && !row.state().review().edited()) {
                    unknown.add(row);
                    if (slots.has(row.id())) {
                        slots.disarm(row.id());
                    }
                }
            }
        });
        if (unknown.isEmpty()) {
            return;
        }
        List<Reviews.Reviewed> reviewed = reviewer.review(intake.fitting(unknown));
        overflowed |= reviewed.size() < unknown.size();
        slots.change(() -> reviewed.forEach(task -> {
            if (task.spec() == null || !view.mayHold(task.spec().placement())) {
                slots.disarm(task.row().id());
                slots.stopService(task.row().id(), "this node may no longer run it");
            } else {
                slots.adoptPolled(task.row(), task.spec());
            }
        }));
    }
}
