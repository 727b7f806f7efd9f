package dev.baton.protocol;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one order in which waiting runs get threads. A node follows it both when it takes jobs and when it starts runs.
 *
 * <ol>
 *   <li>Higher priority first.
 *   <li>Then recurring tasks, before one-offs. So that they cannot shut one-offs out, a line of one-offs that they have
 *       passed over for a while competes with them for one thread.
 *   <li>Then lines take turns: the one with the fewest threads goes first, and of equals the one served longest ago.
 *   <li>Within a line, keys take turns, and within a key runs go by due time.
 * </ol>
 *
 * <p>A <i>line</i> is the one-offs of one queue, or its recurring tasks of one {@link PeriodClass}. If a queue has several
 * handlers, the line has a part for each, and they share its turns. An instance hands out some threads, one run at a time,
 * and touches nothing outside itself.
 *
 * @param <S> where the caller finds a waiting run
 */
public final class StartOrder<S> {
    /**
     * Runs of one line and one priority that wait in one place.
     *
     * @param rank the negated priority
     * @param key that of the first
     * @param due that of the first
     */
    public record Waiting<S>(S source, long rank, String key, Instant due, long count) {}

    /**
     * How a line has been served.
     *
     * @param threads how many it has
     * @param servedAt a number that rises with every start, as it was at this line's last
     * @param lowestRank the rank of its run with the lowest priority; {@link Long#MIN_VALUE} if it has none
     * @param owed whether recurring tasks have passed it over for a while, and it has no run going but long ones
     * @param young how many of its runs are not long ones yet, so that their threads are likely to come back
     */
    public record Share(int threads, long servedAt, long lowestRank, boolean owed, int young) {}

    /** How many more threads a handler may have on this node, for all its lines together. */
    public record Room(String handler, int threads) {
        public static final int ANY = Integer.MAX_VALUE;
    }

    /**
     * One handler's part of a line.
     *
     * @param team equal for the parts of one line
     * @param waiting in the order in which the line itself would start them
     * @param cost how much of a thread one run takes: 1, or less if several fit into the time that is handed out
     * @param spare how many threads it must leave free for others. That does not bind its first thread, nor a run whose
     *     priority is above that of one that it has going, nor one that it is owed under an overload of recurring tasks.
     */
    public record Line<S>(
            Object team, boolean recurring, List<Waiting<S>> waiting, Share share, double cost, int spare, Room room) {}

    /** What all parts of a line have been given so far. */
    private static final class Team {
        double threads;
        long servedAt;
    }

    /** A part of a line, with what it has been given so far. */
    private static final class Contender<S> {
        final Line<S> line;
        final Team team;
        double threads;
        long servedAt;
        long lowestRank;
        int position;
        long taken;

        Contender(Line<S> line, Team team) {
            this.line = line;
            this.team = team;
            team.threads += line.share().threads();
            team.servedAt = Math.max(team.servedAt, line.share().servedAt());
            this.threads = line.share().threads();
            this.servedAt = line.share().servedAt();
            this.lowestRank = line.share().lowestRank();
        }

        Waiting<S> head() {
            return line.waiting().get(position);
        }

        boolean goesFirst() {
            return line.recurring()
                    || (line.share().owed() && threads < line.share().threads() + 1);
        }
    }

    private static final Comparator<Contender<?>> ORDER = Comparator.<Contender<?>>comparingLong(
                    one -> one.head().rank())
            .thenComparingInt(one -> one.goesFirst() ? 0 : 1)
            .thenComparingDouble(one -> one.team.threads)
            .thenComparingLong(one -> one.team.servedAt)
            .thenComparing(StartOrder::turnsOfKeys)
            .thenComparing(one -> one.head().due());

    /** Two parts of a line take turns if their next runs are of different keys. Otherwise the due time decides. */
    private static int turnsOfKeys(Contender<?> one, Contender<?> other) {
        if (one.head().key().equals(other.head().key())) {
            return 0;
        }
        int fewer = Double.compare(one.threads, other.threads);
        return fewer != 0 ? fewer : Long.compare(one.servedAt, other.servedAt);
    }

    private final List<Contender<S>> contenders = new ArrayList<>();
    /** The threads that each handler with a limit has been given so far. */
    private final Map<String, Double> givenTo = new HashMap<>();

    private double free;
    private long starts;

    /** No {@link Waiting} may have a count of 0. */
    public StartOrder(List<Line<S>> lines, int freeThreads) {
        this.free = freeThreads;
        Map<Object, Team> teams = new HashMap<>();
        for (Line<S> line : lines) {
            contenders.add(new Contender<>(line, teams.computeIfAbsent(line.team(), first -> new Team())));
            starts = Math.max(starts, line.share().servedAt());
        }
    }

    /** Where the next run comes from; null once the threads or the runs are used up. */
    public @Nullable S next() {
        long bestRank = Long.MAX_VALUE;
        for (Contender<S> each : contenders) {
            bestRank = wantsMore(each) ? Math.min(bestRank, each.head().rank()) : bestRank;
        }
        Contender<S> best = null;
        for (Contender<S> each : contenders) {
            if (wantsMore(each)
                    && (findsThread(each, bestRank) || competes(each, bestRank))
                    && (best == null || ORDER.compare(each, best) < 0)) {
                best = each;
            }
        }
        return best == null ? null : serve(best);
    }

    private boolean wantsMore(Contender<S> one) {
        Room room = one.line.room();
        return one.position < one.line.waiting().size() && givenTo.getOrDefault(room.handler(), 0.0) < room.threads();
    }

    /** One-offs get no spare thread while a higher priority waits, or each backlog would keep one whatever its priority. */
    private boolean findsThread(Contender<S> one, long bestRank) {
        long rank = one.head().rank();
        boolean mayUseSpare = rank == bestRank && (one.threads < 1 || rank < one.lowestRank);
        return free > (mayUseSpare ? 0 : one.line.spare());
    }

    /**
     * One-offs that are owed a thread may have one that a recurring run would take, as it would not stay free either. But they
     * may keep it for long, so the recurring tasks must have more threads that come back than the one-offs have in all.
     */
    private boolean competes(Contender<S> one, long bestRank) {
        return !one.line.recurring()
                && one.goesFirst()
                && one.head().rank() == bestRank
                && contenders.stream()
                        .anyMatch(other -> other.line.recurring()
                                && wantsMore(other)
                                && other.head().rank() == bestRank
                                && other.line.share().young() > one.team.threads
                                && free > other.line.spare());
    }

    private S serve(Contender<S> one) {
        Waiting<S> head = one.head();
        free -= one.line.cost();
        one.threads += one.line.cost();
        one.team.threads += one.line.cost();
        if (one.line.room().threads() != Room.ANY) {
            givenTo.merge(one.line.room().handler(), one.line.cost(), Double::sum);
        }
        one.servedAt = ++starts;
        one.team.servedAt = starts;
        one.lowestRank = Math.max(one.lowestRank, head.rank());
        if (++one.taken == head.count()) {
            one.position++;
            one.taken = 0;
        }
        return head.source();
    }
}
