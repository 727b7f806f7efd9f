package dev.baton.node.run;

import static java.util.Objects.requireNonNull;

import dev.baton.model.Budget;
import dev.baton.model.JobSource;
import dev.baton.model.ReadyJobs;
import dev.baton.model.Scope;
import dev.baton.model.Timings;
import dev.baton.node.base.NodeConfig;
import dev.baton.protocol.PeriodClass;
import dev.baton.protocol.StartOrder;
import dev.baton.protocol.TaskSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one handler has waiting and running in one queue, of one kind and {@link PeriodClass}, and how it has been served.
 * Use it only under the {@link Dispatcher}'s lock.
 */
final class WaitingLine {
    /** Services need no thread, so they take no part in the {@link StartOrder}. */
    enum Kind {
        SERVICES,
        RECURRING,
        JOBS;

        static Kind of(TaskSpec spec) {
            return spec.service() ? SERVICES : spec.oneOff() ? JOBS : RECURRING;
        }
    }

    record Key(String queue, String handler, Kind kind, int periodClass) {
        static Key of(TaskSpec spec) {
            return new Key(
                    spec.scope().queue(), spec.placement().handler(), Kind.of(spec), PeriodClass.of(spec.schedule()));
        }

        static Key ofJobs(JobSource source) {
            return new Key(source.queue(), source.placement().handler(), Kind.JOBS, 0);
        }

        /** The line of its queue and handler that has the one-offs. */
        Key jobs() {
            return new Key(queue, handler, Kind.JOBS, 0);
        }

        /** Whether these are frequent tasks, and more so than the recurring tasks of another line. */
        boolean moreFrequentThan(Key other) {
            return kind == Kind.RECURRING && periodClass <= PeriodClass.FREQUENT && periodClass < other.periodClass;
        }
    }

    /**
     * Where a waiting run is.
     *
     * @param ready the ready jobs that it is one of; null if it has a slot
     */
    record Source(WaitingLine line, @Nullable JobSource ready) {}

    /** So many more jobs than threads are a backlog. Fewer are a batch, which a node with no other work runs at once. */
    private static final int BACKLOG = 16;

    private static final double MOMENT = (double) Timings.WORK_AHEAD.toNanos();

    final Key key;
    final String handler;
    final Kind kind;
    final SlotsInTurn due = new SlotsInTurn();

    /** Threads that the last dispatch left free for its ready jobs. */
    int promised;

    private final Source here = new Source(this, null);
    private final NodeConfig config;

    /** See {@link Timings#workAhead}. */
    private final LongSupplier aheadNanos;

    /** The same for all lines that take their turns together: those of one queue that differ only in the handler. */
    private final Key team;

    /** In the order of their starts. */
    private final Set<Execution> running = new LinkedHashSet<>();

    private final TreeMap<Long, Integer> runningByRank = new TreeMap<>();
    private List<ReadyJobs> ready = List.of();
    private long readyCount;
    private long readyAt;
    private boolean backlog;
    private long servedAt;
    private @Nullable Long passedOverAt;

    /** How long its runs have taken lately. */
    private double meanNanos = Double.POSITIVE_INFINITY;

    /** Whether a run has ended since it last had none going. Until then, those that are going may be unlike the last. */
    private boolean measured;

    /** The most jobs that it takes ahead. That shrinks while they wait too long, as behind recurring tasks. */
    private int mostAhead;

    /** How long its runs have lately taken, at most, from getting a thread to the call of their handler. */
    private long leadNanos;

    /** When a run of it last ended. */
    private long endedAt;

    WaitingLine(Key key, NodeConfig config, LongSupplier aheadNanos) {
        this.aheadNanos = aheadNanos;
        this.key = key;
        this.handler = key.handler();
        this.team = new Key(key.queue(), "", key.kind(), key.periodClass());
        this.kind = key.kind();
        this.config = config;
        this.mostAhead = config.budget().jobs();
    }

    int running() {
        return running.size();
    }

    void started(Execution run, long number, boolean recurringWait) {
        measured &= !running.isEmpty();
        running.add(run);
        runningByRank.merge(run.rank, 1, Integer::sum);
        servedAt = number;
        passedOverAt = recurringWait ? passedOverAt : null;
    }

    void ended(Execution run, long nanos) {
        running.remove(run);
        measured = true;
        endedAt = nanos;
        runningByRank.compute(run.rank, (rank, count) -> requireNonNull(count) == 1 ? null : count - 1);
        double took = (double) (nanos - run.startedNanos);
        meanNanos = Double.isInfinite(meanNanos) ? took : meanNanos * 0.9 + took * 0.1;
    }

    /** A run is about to call its handler. */
    void begins(Execution run, long nanos) {
        leadNanos = Math.max(nanos - run.startedNanos, leadNanos * 7 / 8);
    }

    Duration lead() {
        return Timings.sooner(Duration.ofNanos(leadNanos), Timings.SHORTEST_LEASE);
    }

    /** Whether it has had no work for so long. */
    boolean unusedFor(Duration time, long nanos) {
        return running.isEmpty() && size() == 0 && (Double.isInfinite(meanNanos) || nanos - endedAt > time.toNanos());
    }

    /** The keys of its runs, one for each. */
    Stream<Scope> runningKeys() {
        return running.stream().map(run -> run.started().task().spec().scope());
    }

    /** How many runs wait, here or as ready jobs. */
    long size() {
        return due.size() + readyCount;
    }

    /** A recurring task has got a thread. */
    void passOver(long nanos) {
        if (kind == Kind.JOBS && passedOverAt == null && (!due.isEmpty() || !ready.isEmpty())) {
            passedOverAt = nanos;
        }
    }

    /** Takes note of the ready jobs that this node has just counted, and would take if it had threads for them. */
    void counted(List<ReadyJobs> heads, long nanos) {
        left(heads, nanos);
        long waiting = size();
        backlog = waiting > (backlog ? 0 : config.threads() + BACKLOG);
        passedOverAt = waiting == 0 ? null : passedOverAt;
        if (due.isEmpty()) {
            mostAhead = Math.min(config.budget().jobs(), Math.max(config.threads(), 2 * mostAhead));
        } else if (nanos - due.first().dueNanos() > 2 * aheadNanos.getAsLong()) {
            mostAhead = Math.max(1, Math.min(mostAhead, due.size()) / 2);
        }
    }

    /** Takes note of those that are still there after this node has taken some. */
    void left(List<ReadyJobs> heads, long nanos) {
        ready = heads;
        readyCount = heads.stream().mapToLong(ReadyJobs::count).sum();
        readyAt = nanos;
    }

    /** Whether its ready jobs should be fetched now, as few are left here. */
    boolean runsLow() {
        // What it takes ahead beyond a moment is for the time that fetching takes.
        double whileFetching = ((double) aheadNanos.getAsLong() - MOMENT) / Math.max(1, meanNanos);
        return promised > 0 || (!ready.isEmpty() && due.size() < config.threads() * Math.max(1, whileFetching));
    }

    /** How many of its runs will be over in a moment, going by those before. */
    int endingSoon(long nanos) {
        return endingSoon(running, nanos);
    }

    /** The same for other runs that are like its own. */
    int endingSoon(Collection<Execution> runs, long nanos) {
        long ahead = aheadNanos.getAsLong();
        return (int) runs.stream()
                .filter(run -> Math.abs(nanos - run.startedNanos - meanNanos) < ahead
                        || (meanNanos < ahead && nanos - run.startedNanos < ahead))
                .count();
    }

    double usualNanos() {
        return Double.isInfinite(meanNanos) ? 0 : meanNanos;
    }

    /** How many of its runs one thread gets through in a moment; none until one has run. */
    double inAMoment() {
        return inAMoment(Duration.ZERO);
    }

    /** The same with a pause after each. */
    double inAMoment(Duration pause) {
        return (double) aheadNanos.getAsLong() / Math.max(1, meanNanos + (double) pause.toNanos());
    }

    /** Its part in handing out the threads that are free now. Null if it has nothing waiting. */
    StartOrder.@Nullable Line<Source> now(long nanos, int spare, int handlerRoom) {
        // If the work loop is held up, no thread waits for it for long.
        boolean known = nanos - readyAt < Timings.LONG_WAIT.toNanos();
        List<StartOrder.Waiting<Source>> waiting = waiting(known ? config.threads() : 0);
        return waiting.isEmpty() ? null : part(waiting, share(running.size(), nanos), 1, spare, handlerRoom);
    }

    /**
     * Its part in handing out the next moment of the threads that are free or about to be.
     *
     * @param fit how many more jobs its payload budget has room for
     * @param gated its jobs that wait at a gate and will pass it in that moment
     */
    StartOrder.Line<Source> soon(long nanos, int spare, int handlerRoom, long fit, List<Slot> gated) {
        long room = Math.min(fit, mostAhead - due.size());
        boolean urgent = !ready.isEmpty()
                && (due.isEmpty() || ready.get(0).rank() < due.first().rank());
        List<StartOrder.Waiting<Source>> waiting = waiting(urgent ? Math.max(1, room) : room);
        if (!gated.isEmpty()) {
            Slot last = Collections.max(gated, Comparator.comparingLong(Slot::rank));
            int ahead = (int) waiting.stream()
                    .takeWhile(each -> each.rank() < last.rank())
                    .count();
            waiting.add(ahead, slots(last, gated.size()));
        }
        return part(
                waiting,
                share(running.size() - endingSoon(nanos), nanos),
                Math.min(1, 1 / inAMoment()),
                spare,
                handlerRoom);
    }

    private StartOrder.Line<Source> part(
            List<StartOrder.Waiting<Source>> waiting, StartOrder.Share share, double cost, int spare, int handlerRoom) {
        return new StartOrder.Line<>(
                team, kind == Kind.RECURRING, waiting, share, cost, spare, new StartOrder.Room(handler, handlerRoom));
    }

    private StartOrder.Share share(int threads, long nanos) {
        int old = 0;
        for (Execution run : running) {
            if (nanos - run.startedNanos <= Timings.LONG_RUN.toNanos()) {
                break;
            }
            old++;
        }
        // A run that goes on and on does not stand for the line's one thread, or it would shut out the jobs behind it.
        boolean owed = passedOverAt != null && nanos - passedOverAt >= Timings.PASSED_OVER.toNanos() && threads <= old;
        long lowestRank = runningByRank.isEmpty() ? Long.MIN_VALUE : runningByRank.lastKey();
        return new StartOrder.Share(threads, servedAt, lowestRank, owed, running.size() - old);
    }

    /** Its slots, and up to so many ready jobs. At one priority the slots come first, as they were taken first. */
    private List<StartOrder.Waiting<Source>> waiting(long mostReady) {
        List<StartOrder.Waiting<Source>> waiting = new ArrayList<>(2);
        Slot first = due.isEmpty() ? null : due.first();
        long left = mostReady;
        for (ReadyJobs head : ready) {
            if (first != null && first.rank() <= head.rank()) {
                waiting.add(slots(first, due.size()));
                first = null;
            }
            if (left <= 0) {
                break;
            }
            Source source = new Source(this, head.source());
            waiting.add(new StartOrder.Waiting<>(
                    source, head.rank(), head.key(), head.firstDue(), Math.min(left, head.count())));
            left -= head.count();
        }
        if (first != null) {
            waiting.add(slots(first, due.size()));
        }
        return waiting;
    }

    private StartOrder.Waiting<Source> slots(Slot first, int count) {
        return new StartOrder.Waiting<>(here, first.rank(), first.key(), requireNonNull(first.due()), count);
    }

    /**
     * A run cannot be cut short, so other work starts promptly beside slow jobs only if they leave a thread free.
     *
     * @param contested whether it wants more threads than are free, on a node that has lately run other work too
     */
    int spareBesideJobs(long nanos, boolean contested) {
        return backlog || contested ? spare(meanNanos > MOMENT || oldestNanos(nanos) > MOMENT) : 0;
    }

    /** The most threads that it leaves free, if its runs are slow or if they are not. */
    int spare(boolean slow) {
        return Budget.spareThreads(config.threads(), slow);
    }

    /** How long a run that starts now may keep its thread; zero if no longer than a moment. */
    Duration slowRun(long nanos) {
        double length = Math.max(Double.isInfinite(meanNanos) ? 0 : meanNanos, (double) oldestNanos(nanos));
        length = measured ? length : Math.max(length, (double) Timings.UNMEASURED_RUN.toNanos());
        return length > MOMENT ? Duration.ofNanos((long) length) : Duration.ZERO;
    }

    private long oldestNanos(long nanos) {
        return running.isEmpty() ? 0 : nanos - running.iterator().next().startedNanos;
    }
}
