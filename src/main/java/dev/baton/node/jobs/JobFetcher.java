package dev.baton.node.jobs;

import dev.baton.model.Budget;
import dev.baton.model.JobSource;
import dev.baton.model.NodeRow;
import dev.baton.model.Placement;
import dev.baton.model.ReadyJobs;
import dev.baton.model.Survey;
import dev.baton.model.TaskRow;
import dev.baton.model.Timings;
import dev.baton.node.base.DbClock;
import dev.baton.node.limits.RoomFinder;
import dev.baton.node.ownership.StallDetector;
import dev.baton.node.ownership.TaskTaker;
import dev.baton.node.run.Dispatcher;
import dev.baton.node.run.Slots;
import dev.baton.node.write.ClaimKeeper;
import dev.baton.protocol.ClusterView;
import dev.baton.store.Store;
import dev.baton.store.TaskTable;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes ready one-offs: no more than this node's share of the backlog, and only those whose turn comes in a moment. It goes
 * from the general to the particular: how many of each queue, then whose, and only then which rows.
 */
public final class JobFetcher {
    private static final TaskTable.Backlog NONE = new TaskTable.Backlog(List.of(), false, Map.of());

    private final Budget budget;
    private final Store store;
    private final DbClock clock;
    private final ClaimKeeper claims;
    private final Dispatcher dispatcher;
    private final TaskTaker taker;
    private final ListFinder finder;
    private final RoomFinder limits;
    private final LocalEnqueues enqueues;
    private final KeyRooms rooms;
    private final KnownLists known;
    private final JobChooser chooser;
    private final JobLocker locker;
    private final StallDetector stalls = new StallDetector();

    /** The last count of a long backlog of plain jobs. It is used again as long as every fetch gets all that it asks for. */
    private TaskTable.@Nullable Backlog longBacklog;

    /** The queues of plain jobs that that count has left out. */
    private Set<String> leftOut = Set.of();

    /** The long queues of plain jobs from which the last round has taken a quarter of a batch or more. */
    private Set<String> flowing = Set.of();

    private long sampledAt;
    private boolean cameAwayEmpty;

    private int lastTaken;
    private boolean leftSome;

    public JobFetcher(
            Budget budget,
            Store store,
            DbClock clock,
            ClaimKeeper claims,
            Dispatcher dispatcher,
            Slots slots,
            TaskTaker taker,
            ListFinder finder,
            RoomFinder limits,
            LocalEnqueues enqueues) {
        this.enqueues = enqueues;
        this.budget = budget;
        this.store = store;
        this.clock = clock;
        this.claims = claims;
        this.dispatcher = dispatcher;
        this.taker = taker;
        this.finder = finder;
        this.limits = limits;
        this.known = finder.known;
        this.rooms = new KeyRooms(budget, clock, known, limits);
        this.chooser = new JobChooser(budget, clock, known, rooms, new OrderedJobs(store, known, limits, slots));
        this.locker = new JobLocker(budget, store, clock, finder);
    }

    /** How many jobs its last step took. */
    int lastTaken() {
        return lastTaken;
    }

    /** Whether its last step may have left ready jobs that this node could run. */
    public boolean leftSome() {
        return leftSome;
    }

    public Duration step(ClusterView view) {

        lastTaken = 0;
        leftSome = true;
        Survey.Work work = view.survey().work();
        finder.oldNodesUp(view.nodes().stream().anyMatch(view.survey()::isOld));
        if (!work.readyLists()) {
            finder.forgetAll();
        }
        boolean aboutToResume = dispatcher.paused() && !view.settings().paused();
        if (!(work.ready() || work.readyLists()) || dispatcher.keepsJobsOut() || aboutToResume) {
            known.countedPlain(List.of(), Set.of());
            flowing = Set.of();
            dispatcher.plan(List.of());
            dispatcher.leaveReady(List.of());
            leftSome = false;
            return Timings.IDLE;
        }
        Map<Placement, Boolean> takes = new HashMap<>();
        Predicate<JobSource> runnable = source -> takes.computeIfAbsent(
                source.placement(), placement -> view.takes(view.self().name(), placement));
        Predicate<ReadyList> mine =
                list -> (!view.settings().paused() || list.rank == TaskTable.REQUESTED) && runnable.test(list.source);

        known.tidy(at -> clock.passed(at, Timings.BRISK));
        rooms.begin(view, mine);
        Set<Long> claimed = claims.allIds(view.survey().claims());
        TaskTable.Backlog backlog = countPlain(work.ready(), claimed);
        boolean moreToFind =
                work.readyLists() && finder.look(source -> runnable.test(source) && !rooms.isFull(source.queue()));
        reviewMalformed(view);
        rooms.find(view, known.all().stream().filter(mine).toList(), false);
        List<ReadyJobs> heads = chooser.heads(mine);
        locker.keepOnly(heads);

        JobShares shares = shares(view, backlog, heads, enqueues.untaken());
        List<JobShares.Grant> grants = shares.grant(dispatcher.plan(shares.open()));
        int wanted = grants.stream().mapToInt(JobShares.Grant::count).sum();
        int taken = 0;
        try {
            taken = wanted == 0 ? 0 : take(view, backlog, claimed, grants);
        } finally {
            dispatcher.leaveReady(wanted == 0 ? shares.open() : shares.within(chooser.heads(mine)));
        }
        longBacklog = backlog.partial() && taken >= wanted ? backlog : null;

        enqueues.taken(taken);
        lastTaken = taken;
        leftSome = moreToFind || longBacklog != null || !chooser.heads(mine).isEmpty();
        if (taken >= budget.batch() || moreToFind) {
            return Timings.NOW;
        }
        if (taken < wanted
                && (cameAwayEmpty || taken > 0 || !chooser.heads(mine).isEmpty())) {
            return Timings.SOON;
        }
        return known.all().stream().anyMatch(mine) || taken > 0 ? Timings.BRISK : Timings.IDLE;
    }

    /**
     * A long backlog is counted only a few times a second. One that a limit holds back is not counted again, and neither is one
     * that gives hundreds of jobs a round: a new job of a higher priority is at the head of its next batch anyway.
     */
    private TaskTable.Backlog countPlain(boolean any, Set<Long> claimed) {
        Set<String> skipped = new HashSet<>(any ? known.blockedPlainQueues(rooms::isFull) : Set.of());
        skipped.addAll(any ? flowing : Set.of());
        TaskTable.Backlog backlog = any ? longBacklog : NONE;
        if (backlog == null || (any && (clock.passed(sampledAt, Timings.BRISK) || !skipped.containsAll(leftOut)))) {
            sampledAt = clock.nanos();
            leftOut = skipped;
            TaskTable.Backlog counted = store.tasks().ready(budget.jobs(), claimed, skipped);
            backlog =
                    new TaskTable.Backlog(counted.heads(), counted.partial() || !flowing.isEmpty(), counted.heldJobs());
        }
        longBacklog = null;
        flowing = Set.of();
        known.countedPlain(backlog.heads(), skipped);
        return backlog;
    }

    /** No node has a handler or tag with a malformed name, so any node reviews such jobs, and makes them invalid. */
    private void reviewMalformed(ClusterView view) {
        Set<JobSource> checked = new HashSet<>();
        known.all().stream()
                .filter(list -> list.count > 0 && checked.add(list.source) && !list.source.wellFormed())
                .findFirst()
                .ifPresent(list -> taker.take(view, batch -> locker.lockMalformed(batch, list, budget.batch())));
    }

    private int take(ClusterView view, TaskTable.Backlog backlog, Set<Long> claimed, List<JobShares.Grant> grants) {
        JobChooser.Choice choice = chooser.choose(view, grants, dispatcher.runningByKey());
        if (choice.size() == 0) {
            cameAwayEmpty = false;
            return 0;
        }
        int taken = 0;
        try {
            // In a long backlog, peers have most likely claimed more since the survey.
            boolean stale = view.nodes().size() > 1 && (backlog.partial() || budget.isMany(choice.size()));
            Set<Long> except = stale ? claims.allIds(store.claims().all()) : claimed;
            taken = taker.take(view, batch -> {
                List<TaskRow> jobs = locker.lock(batch, choice, except);
                return limits.knowsLimitsOf(view, jobs) ? jobs : List.of();
            });
        } finally {
            // Getting nothing once is common when peers take from the same queue. Twice, and the lists rest
            // for a moment, so that jobs which cannot be had do not use up the others' turns.
            if (taken == 0 && cameAwayEmpty) {
                long nanos = clock.nanos();
                Stream.concat(choice.picks().stream(), choice.inOrder().keySet().stream())
                        .forEach(pick -> pick.list().exhaustedAt = nanos);
            }
            cameAwayEmpty = taken == 0;
        }
        if (budget.isMany(taken)) {
            flowing = choice.picks().stream()
                    .map(KeyTurns.Pick::list)
                    .filter(list -> list.plain && list.counted >= budget.jobs())
                    .map(list -> list.name)
                    .collect(Collectors.toSet());
        }
        return taken;
    }

    /** @param enqueuedHere so many jobs are this node's whatever its share, since its peers would look only later */
    private JobShares shares(ClusterView view, TaskTable.Backlog backlog, List<ReadyJobs> heads, int enqueuedHere) {
        Set<ReadyJobs> stalled =
                stalls.look(heads, head -> List.of(head.source(), head.rank(), head.firstId()), clock.nanos());
        Map<String, Long> held = new HashMap<>();
        for (NodeRow node : view.nodes()) {
            long claimed =
                    (view.isSelf(node.incarnation()) ? claims.ownIds() : view.claimedBy(node.incarnation())).size();
            // Only the count of plain jobs says how many each node holds. Without it, the heartbeats give an idea.
            long inRows = view.survey().work().ready()
                    ? backlog.heldJobs().getOrDefault(node.incarnation(), 0L)
                    : node.vitals().running();
            held.put(node.key(), inRows + claimed);
        }
        // Shares do not matter in a queue that is too long to count, is limited, or that nobody is taking from.
        return new JobShares(
                view,
                heads,
                held,
                head -> head.count() >= budget.jobs()
                        || rooms.isLimited(head.source().queue())
                        || stalled.contains(head),
                source -> Math.max(enqueuedHere, dispatcher.negligible(source)));
    }
}
