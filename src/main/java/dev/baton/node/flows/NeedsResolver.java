package dev.baton.node.flows;

import dev.baton.model.Budget;
import dev.baton.model.Survey;
import dev.baton.model.TaskRow;
import dev.baton.model.Timings;
import dev.baton.model.WaitRow;
import dev.baton.node.base.DbClock;
import dev.baton.node.ownership.Reviewer;
import dev.baton.node.ownership.Shortcut;
import dev.baton.node.ownership.TaskTaker;
import dev.baton.node.write.ClaimKeeper;
import dev.baton.node.write.ResultSaver;
import dev.baton.node.write.WriteBatch;
import dev.baton.protocol.ClusterView;
import dev.baton.protocol.Reviews;
import dev.baton.store.Scan;
import dev.baton.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * The duty that moves flows on. In one transaction it judges the members that are new, the tasks that wait for a fresh
 * result, and those whose wait is due for a check.
 *
 * <p>No result is missed, whatever the order of commits. A wait is due at once when it is written, so its task is judged
 * again after it has committed. A result stays fresh until all who then wait for it have been judged. So whichever of the
 * two commits second is seen by a judgment that also sees the first.
 */
public final class NeedsResolver {
    /** So many members that may start are taken at once, which saves a chain a round for each link. More are shared out. */
    private static final int TAKEN_AT_ONCE = 2;

    private final Budget budget;
    private final Store store;
    private final DbClock clock;
    private final ClaimKeeper claims;
    private final Shortcut shortcut;
    private final TaskTaker taker;
    private final ResultWaiters waiters;
    private final CycleFinder cycles;
    private final MemberJudge judge;
    private final LongConsumer onWoken;

    /** Moves on past waits whose tasks somebody keeps locked, so that they hold up no others. */
    private Instant dueFrom = Instant.EPOCH;

    /** New members and the others take turns to go first, so that neither can keep all the room in a transaction. */
    private boolean newFirst;

    /**
     * @param onReview is told of each new or edited member that does not start at once
     * @param onWoken is told the id of each task that it wakes, if this node holds it
     */
    public NeedsResolver(
            Budget budget,
            Store store,
            DbClock clock,
            ResultSaver results,
            ClaimKeeper claims,
            Shortcut shortcut,
            TaskTaker taker,
            Reviewer reviewer,
            Consumer<Reviews.Reviewed> onReview,
            LongConsumer onWoken) {
        this.budget = budget;
        this.store = store;
        this.clock = clock;
        this.claims = claims;
        this.shortcut = shortcut;
        this.taker = taker;
        this.onWoken = onWoken;
        this.waiters = new ResultWaiters(budget, store);
        this.cycles = new CycleFinder(budget, store, clock);
        this.judge = new MemberJudge(budget, store, clock, results, reviewer, cycles, onReview);
    }

    public Duration step(ClusterView view) {
        Survey.FlowWork work = view.survey().work().flows();
        Instant now = clock.now();
        boolean due = work.nextCheck() != null && !work.nextCheck().isAfter(now);
        if (!work.members() && !work.results() && !due && cycles.suspects().isEmpty()) {
            return Timings.until(work.nextCheck(), now);
        }
        long began = clock.nanos();
        Round round = commit(new Round(view, due, work.members()));
        boolean progressed = round.progressed;
        // A node can store several batches of results in a round. If it settled only one, they would pile up.
        for (int done = budget.batch();
                done < budget.unstoredResults() && round.search.hasMore() && !clock.passed(began, Timings.IDLE);
                done += budget.batch()) {
            round = commit(new Round(view, false, false));
        }
        return progressed ? Timings.NOW : Timings.SOON;
    }

    private Round commit(Round round) {
        taker.takeReviewed(round.view, round::write);
        waiters.committed(round.search);
        return round;
    }

    /** One transaction. */
    private final class Round {
        final ClusterView view;
        final boolean due;
        final boolean newMembers;
        ResultWaiters.Search search = new ResultWaiters.Search();
        boolean progressed;

        Round(ClusterView view, boolean due, boolean newMembers) {
            this.newMembers = newMembers;
            this.view = view;
            this.due = due;
        }

        /** Returns the members for this node to take. */
        List<Reviews.Reviewed> write(WriteBatch batch) {
            Survey.FlowWork work = view.survey().work().flows();
            if (work.results()) {
                search = waiters.find();
            }
            FlowCanceller.Done cancelled = new FlowCanceller(budget, store).carryOut(batch, search.cancelOrders);
            List<WaitRow> checks = due ? store.waits().due(dueFrom, clock.now(), budget.batch()) : List.of();
            Set<Long> ids = new LinkedHashSet<>(search.taskIds());
            checks.forEach(wait -> ids.add(wait.taskId()));
            ids.addAll(cycles.suspects());

            Map<Long, TaskRow> rows = new LinkedHashMap<>();
            newFirst ^= newMembers;
            if (newMembers && newFirst) {
                lockNew(batch).forEach(row -> rows.put(row.id(), row));
            }
            List<Long> unlocked =
                    ids.stream().filter(id -> !rows.containsKey(id)).toList();
            if (!unlocked.isEmpty()) {
                batch.lock(unlocked).forEach(row -> rows.put(row.id(), row));
            }
            Set<Long> gone = gone(ids, rows.keySet(), batch.putOff());
            if (newMembers && !newFirst) {
                lockNew(batch).forEach(row -> rows.putIfAbsent(row.id(), row));
            }
            rows.keySet().removeAll(cancelled.deleted());
            MemberJudge.Judged judged = judge.judge(batch, claims.unclaimed(List.copyOf(rows.values())), gone);
            cycles.forget(ids);
            batch.changes.stream()
                    .filter(change -> view.holds(change.after()))
                    .forEach(change -> onWoken.accept(change.after().id()));

            boolean checked = checks.stream().anyMatch(wait -> judged.ids().contains(wait.taskId()));
            dueFrom = checked || checks.size() < budget.batch()
                    ? Instant.EPOCH
                    : checks.get(checks.size() - 1).checkAt().plus(1, ChronoUnit.MICROS);
            boolean settled = waiters.settle(search, judged.ids(), judged.putOff());
            List<Reviews.Reviewed> taken = shortcut.take(view, batch, judged.starting(), isLink(judged.starting()));
            progressed = settled
                    || cancelled.progressed()
                    || checked
                    || !batch.changes.isEmpty()
                    || !batch.results.isEmpty()
                    || !taken.isEmpty();
            return taken;
        }

        /** Those that were not locked because their rows are no longer there. */
        private Set<Long> gone(Set<Long> ids, Set<Long> locked, Set<Long> putOff) {
            Set<Long> missing = new HashSet<>(ids);
            missing.removeAll(locked);
            missing.removeAll(putOff);
            if (!missing.isEmpty()) {
                store.tasks().read(missing).forEach(row -> missing.remove(row.id()));
            }
            return missing;
        }

        /** Behind a large batch it also takes the newest, so that a small flow does not wait for it all. */
        private List<TaskRow> lockNew(WriteBatch batch) {
            List<TaskRow> rows = new ArrayList<>(batch.lock(new Scan.Members(false), budget.batch()));
            if (rows.size() == budget.batch()) {
                rows.addAll(0, batch.lock(new Scan.Members(true), budget.listPage()));
            }
            return rows;
        }

        /** Whether these are the next links of a chain, on a cluster with no other job ready. */
        private boolean isLink(List<Reviews.Reviewed> starting) {
            Survey.Work work = view.survey().work();
            return starting.size() <= TAKEN_AT_ONCE && !work.ready() && !work.readyLists();
        }
    }
}
